"""The same words, as LibreOffice and Chromium save them."""

from pathlib import Path

import pytest

from auditor import Auditor, Key
from auditor.documents import read
from auditor.sentences import split
from tests.documents import dresses, shown
from tests.documents.make_samples import ESSAYS, make_samples
from tests.documents.support import SAMPLES, document, notes, running_prose, sample

EXAMPLES = Path(__file__).parents[2] / "examples"
EDITED = [
    "The first sentence was newly revised.",
    "The second sentence looks ordinary.",
    "Another follows it.",
    "White on black is there for all to see.",
    "Жук, 東京 and 🌳 are spelled as they were typed.",
]


ANSWER = [
    "Three things matter most:\n\n1.",
    " **Banks**: Plant willows along them, since their roots hold the soil through the floods of spring.",
    "\n\n2.",
    " **Water:** Test it every month.",
    " Keep the results in one place.",
    "\n\n### Tools\n\nBring these:\n* a jar\n* a spade\n\nThat is all you need.",
]


@pytest.fixture(scope="module")
def essay():
    return running_prose(document("essay.md", sample("essay.md")))


def in_order(wanted, found):
    return [text for text in found if text in wanted] == wanted


@pytest.mark.parametrize("name", ESSAYS)
def test_every_format_gives_the_same_prose_and_tests_the_rest_too(name, essay):
    item = document(name, sample(name))
    assert len(essay) == 49
    assert in_order(essay, running_prose(item))
    asides = " ".join(sentence.text for sentence in split(item).sentences if sentence.aside)
    assert all(words in asides for words in ("Fairness", "Open lawn", "Tree planting strategy"))
    assert set(notes(item)) <= {"running_heads"}


@pytest.mark.parametrize("name", ["essay.md", *(name for name in ESSAYS if name != "essay.txt")])
def test_a_block_quotation_is_shown_as_one(name):
    quoted = [each.text for each in split(document(name, sample(name))).sentences if each.quoted]
    assert [" ".join(text.split()[:2]) for text in quoted] == ["A pipe", "A tree", "We cannot"]


@pytest.mark.parametrize("name", ["edited.docx", "edited.odt", "edited.rtf"])
def test_insertions_are_read_and_deletions_comments_and_hidden_text_are_disclosed(name):
    item = document(name, sample(name))
    assert [each.text for each in split(item).verbatim if not each.aside] == EDITED
    assert "16 characters" in notes(item)["hidden_text"]
    assert notes(item)["unread"] == "Not tested: words in tracked deletions (2); words in comments (5)."


@pytest.mark.full
def test_the_words_that_other_programs_show_are_tested_or_disclosed(tmp_path, essay):
    make_samples(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in SAMPLES.iterdir()} - {
        "essay.md"
    }
    for item in read(tmp_path / name for name in ESSAYS):
        assert len(set(essay) - set(running_prose(item))) <= 2, item.id
    dresses.save({name: dress(ANSWER) for name, dress in dresses.DRESSES.items()}, tmp_path)
    paths = [
        path
        for path in tmp_path.iterdir()
        if path.suffix in shown.PROGRAMS and path.stem not in ("locked", "scan")
    ]
    texts = shown.shown_texts(paths)
    assert set(texts) == set(paths)
    for path, text in texts.items():
        outcome, missing = shown.outcome(path, text)
        assert outcome == "Every word tested" or (path.stem, outcome) == ("edited", "Rest disclosed"), (
            path,
            missing,
        )


@pytest.mark.full
def test_a_chat_answer_keeps_its_generators_sentences_when_it_is_pasted_printed_or_posted(tmp_path):
    dresses.save({"answer": dresses.apa(ANSWER)}, tmp_path)
    dresses.convert([tmp_path / "answer.docx"], "odt", tmp_path)
    dresses.convert([tmp_path / "answer.docx"], "rtf", tmp_path)
    wanted = [" ".join(sentence.split()) for sentence in ANSWER if sentence.strip() != "2."]
    for item in read(path for path in tmp_path.iterdir() if path.name != "answer.plain.txt"):
        assert [each.text for each in split(item).alternatives[-1]][:5] == wanted, item.id


@pytest.mark.full
def test_a_marked_text_is_detected_in_every_dress_and_format(tmp_path):
    marked = split(document("a.txt", (EXAMPLES / "texts" / "marked-offline.txt").read_bytes())).verbatim
    sentences = [f" {sentence.text}" for sentence in marked]
    dresses.save({name: dress(sentences) for name, dress in dresses.DRESSES.items()}, tmp_path)
    for finding in Auditor([Key.load(EXAMPLES / "demo.key")]).scan(tmp_path):
        assert finding.verdict == "detected", finding.id
        assert bool(finding.passages[0].page) == finding.id.endswith(".pdf")
