import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.documents import Document, Region
from auditor.sentences import IgnoredText, punkt, running_text, split, split_text
from tests.disguises import HOSTILE_UNITS

PIECES = [
    *HOSTILE_UNITS,
    "Word ",
    "word",
    "Mr. ",
    "\n\n",
    "\r\n",
    "\u2029",
    "ﬃ",
    "“",
    "”",
    "\ud800",
    "\0",
    "• ",
    *("**", "](", "<p>", "&amp;", "(Lee, 2019)", "[1]", "😀", "| "),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=40).map("".join)
KINDS = st.sampled_from(["quotation", "heading", "code", "note", "bold"])
REGIONS = st.lists(st.builds(Region, st.integers(0, 60), st.integers(0, 60), KINDS), max_size=4)
seeded = settings(derandomize=True, deadline=None, max_examples=300)


@seeded
@given(TEXTS, REGIONS)
def test_sentences_are_ordered_apart_trimmed_and_encodable(text, regions):
    done = 0
    for sentence in split(
        Document("essay", text, regions=tuple(regions)), IgnoredText("Word word")
    ).sentences:
        assert done <= sentence.start < sentence.end <= len(text)
        source = text[sentence.start : sentence.end]
        assert source == source.strip()
        assert sentence.text.encode().decode() == " ".join(sentence.text.split())
        done = sentence.end


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.none(), max_size=40))
def test_each_word_is_in_one_sentence_whose_offsets_hold_it(pieces):
    text = "".join(piece or f"Q{number}q" for number, piece in enumerate(pieces))
    words = re.compile(r"Q\d+q").findall
    prose = split(Document("essay", f"So {text}"))
    assert [word for sentence in prose.verbatim for word in words(sentence.text)] == words(text)
    assert all(words(prose.document.text[s.start : s.end]) == words(s.text) for s in prose.verbatim)


@seeded
@given(TEXTS)
def test_running_text_points_at_its_source(text):
    text = f"So {text}"
    running, offsets = running_text(split(Document("essay", text)))
    assert list(offsets) == sorted(offsets)
    for character, offset in zip(running, offsets, strict=True):
        source = text[offset]
        letter = unicodedata.normalize("NFD", character)[0]
        assert (
            source == letter
            or not source.isascii()
            or (source.isspace() and letter in " \n")
            or unicodedata.combining(letter)
        )


@seeded
@given(st.lists(st.sampled_from(["Dr", "the", "The", "J", "in", "7", ".", ". ", ".\n", " ", '"', "?", ","])))
def test_the_shortcut_changes_none_of_punkts_decisions(pieces):
    text = "So" + "".join(pieces)
    assert list(punkt.punkt_spans(text)) == list(punkt.tokenizer().span_tokenize(text))


@pytest.mark.parametrize("unit", HOSTILE_UNITS, ids=ascii)
def test_hostile_repetition_loses_no_prose(unit):
    sentences = split_text(f"First one. Then {unit * (5_000 // len(unit))} ends.\n\nLast one.")
    assert (sentences[0], sentences[-1]) == ("First one.", "Last one.")
