import subprocess
import sys
import textwrap

import pytest

from auditor.documents import Document, Limits, Region, group_of
from auditor.errors import DocumentError
from auditor.sentences import IgnoredText, punkt, running_text, split, split_text


def with_regions(text, **parts):
    regions = [
        Region(text.index(part), text.index(part) + len(part), kind) for kind in parts for part in parts[kind]
    ]
    return Document("essay", text, regions=tuple(regions))


def texts(sentences):
    return [sentence.text for sentence in sentences]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Watson left at 5 p.m. on Monday.", "Was he late?", "No!"],
        ["It is made in the U.S.", "The U.S. Navy buys it."],
        ["J. S. Bach wrote it.", "We chose plan B.", "They did not."],
        ['She said "It costs $3.50."', '"Why?"', "He paid (in cash.).", "That was all."],
        ["今天下雨。", "我们不出门！", "你呢？"],
    ],
)
def test_joined_sentences_come_apart_again(sentences):
    assert split_text(" ".join(sentences)) == sentences


def test_cleaning_follows_the_generator():
    assert split_text("He said “it’s  done.” So it ends (here)") == [
        'He said "it’s done."',
        "So it ends (here).",
    ]


@pytest.mark.parametrize("text", ["", " \n\t", "* * *", "...", "\u200b"])
def test_text_without_words_has_no_sentences(text):
    assert split_text(text) == []


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n \r\n"])
def test_a_title_does_not_join_the_first_sentence(gap):
    assert split_text(f"My Essay{gap}Rivers move silt.") == ["My Essay.", "Rivers move silt."]


def test_quoted_sentences_are_flagged():
    text = (
        'He wrote: “Rivers move silt. They never rest.” I call that the "short" view of it. '
        "‘It’s a long way down,’ she said. The boys' boat wasn't the girls' boat.\n\nDeltas grow.\n\n"
        'A stray " quotes nothing at all.'
    )
    prose = split(with_regions(text, quotation=["Deltas grow."]))
    assert [sentence.quoted for sentence in prose.sentences] == [True, True, False, True, False, True, False]


@pytest.mark.parametrize(
    ("limits", "words"), [(Limits(sentences=2), "2 sentences"), (Limits(sentence_chars=9), "9 char")]
)
def test_limits_refuse_the_document(limits, words):
    with pytest.raises(DocumentError, match=words):
        split(Document("essay", "One here. Two there. Three."), limits=limits)


ASSIGNMENT = IgnoredText("Question 1\n\nExplain why the river's “delta” grows each year. Cite two sources.")


@pytest.mark.parametrize(
    "copy",
    [
        'EXPLAIN  why the river’s "delta"\ngrows each year.',
        "Q1: Explain why the river's delta grows each year?",
        "Explain why the river's delta grows each year; cite two sources.",
        "Cite two sour\u200bсes!",
    ],
)
def test_the_assignments_wording_is_left_out_however_it_was_copied(copy):
    prose = split(Document("essay", f"{copy} Silt settles."), ASSIGNMENT)
    assert texts(prose.sentences) == ["Silt settles."]
    assert [(sentence.start, sentence.end) for sentence in prose.left_out] == [(0, len(copy))]
    assert "ignored_text" in [note.code for note in prose.notes]


def test_an_answer_that_echoes_the_question_is_kept():
    answer = (
        "The river's delta grows each year because floods bring more silt than the tide removes. Two sources."
    )
    assert not split(Document("essay", answer), ASSIGNMENT).left_out


def test_running_text_keeps_spacing_and_markup_and_drops_what_is_ignored():
    text = "Question 1\r\n\r\nCite two sources.\r\n  “Sіlt”\xa0**set\u200btles**."
    running, offsets = running_text(split(Document("essay", text), ASSIGNMENT))
    assert running == "\n\n\n  “Silt” **settles**."
    start = running.index("settles")
    assert text[offsets[start] : offsets[start + 6] + 1] == "set\u200btles"


def test_a_stream_of_new_words_leaves_nothing_in_punkt():
    known = len(punkt.tokenizer()._params.ortho_context)
    split_text(" ".join(f"Dr. Name{'x' * number} left." for number in range(50)))
    assert len(punkt.tokenizer()._params.ortho_context) == known


def test_nltk_is_not_loaded_until_a_stop_is_in_doubt():
    script = """if True:
        import sys
        from auditor.sentences import split_text
        assert len(split_text("One here. Two there.")) == 2
        assert "nltk" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_clauses_and_alternatives_count_towards_the_limit_on_sentences():
    for text in ("One is here; two is there; three is gone.", "One is **here**. Two is **there**."):
        assert split(Document("essay", text), limits=Limits(sentences=4))
        with pytest.raises(DocumentError, match="3 sentences"):
            split(Document("essay", text), limits=Limits(sentences=3))


@pytest.mark.parametrize("line", ["Zm9v+/", "Zm9v+/" * 12 + "\n"])
def test_encoded_data_is_disclosed_and_costs_the_prose_nothing(line):
    data = line * (120_100 // len(line))
    prose = split(Document("essay", f"Silt settles.\n\n{data}\n\nDeltas grow."), limits=Limits())
    assert texts(prose.sentences) == ["Silt settles.", "Deltas grow."]
    assert [(note.code, "(120," in note.message) for note in prose.notes] == [("unread", True)]


def test_running_text_undoes_wraps_and_puts_styles_back():
    paragraph = "The river carries its silt to the sea. There it settles, and the delta grows each year. " * 4
    text = f"Deltas\n\n{textwrap.fill(paragraph, 60)}\n\n• Mud matters"
    running, _ = running_text(split(with_regions(text, heading=["Deltas"], bold=["Mud"])))
    assert running == f"### Deltas\n\n{paragraph.strip()}\n\n* **Mud** matters"


def group(*posts):
    return group_of("account", [Document(str(number), post) for number, post in enumerate(posts)])


def test_a_group_is_split_member_by_member_and_its_notes_are_summed():
    prose = split(posts := group("Silt\u200b settles", "and **deltas** gr\u200bow."))
    assert texts(prose.sentences) == ["Silt settles.", "and deltas grow."]
    assert texts(prose.verbatim) == ["Silt settles.", "and **deltas** grow."]
    assert prose.sentences[1].start == posts.members[1].start
    assert ": 2." in prose.notes[0].message
    running, offsets = running_text(prose)
    assert "".join(posts.text[offset] for offset in offsets) == running == posts.text.replace("\u200b", "")


def test_a_long_member_costs_a_group_only_itself():
    prose = split(group("It goes on. " * 3, "Silt settles.", "Deltas grow."), limits=Limits(sentences=4))
    assert texts(prose.sentences) == ["Silt settles.", "Deltas grow."]
    assert [note.code for note in prose.notes] == ["untested_members"]
