import textwrap

import pytest

from auditor.documents.hyphens import Hyphenation
from auditor.documents.readers.pdf.words import mended
from auditor.sentences import split
from tests.documents.support import (
    PICTURE,
    PROSE,
    SENTENCES,
    document,
    drawn,
    notes,
    pdf,
    refusal,
    sample,
    sentences,
)

LINES = textwrap.wrap(PROSE, 40)


def test_a_sentence_runs_across_pages_past_heads_numbers_and_footnotes():
    head = drawn(["A Study of Corners, Second Draft"], y=760)
    footnote = drawn(["1 Sample Reports, 2019, p. 45."], y=90, before="/F 8 Tf")
    first = head + drawn(LINES[:6]) + footnote + drawn(["1"], x=300, y=40)
    item = document("a.pdf", pdf(first, head + drawn(LINES[6:]) + drawn(["2"], x=300, y=40)))
    assert sentences(item) == SENTENCES
    assert item.text[item.page_starts[1] :].startswith(LINES[6])
    assert [item.page_at(each.start) for each in split(item).sentences] == [1] * 4 + [2] * 5
    assert item.page_at(item.text.index("Sample Reports")) == 1
    assert "14 words" in notes(item)["running_heads"]


def test_a_sentence_runs_on_past_a_caption_at_the_top_of_the_next_page():
    second = drawn(["Figure 1: The corner in spring."], y=600) + drawn(LINES[4:], y=560)
    assert sentences(document("a.pdf", pdf(drawn(LINES[:4]), second)))[:-1] == SENTENCES


def test_a_table_of_contents_and_references_on_a_page_of_their_own_are_left_out():
    contents = drawn([f"The {place} on the corner in all seasons {'. ' * 30}2" for place in "abcdefghij"])
    entry = "Example Institute (2019). Corners of the old town. Example Press."
    references = drawn(["References"], x=280) + drawn([entry], y=680)
    assert sentences(document("a.pdf", pdf(contents, drawn(LINES), references))) == SENTENCES


def test_a_blank_page_keeps_its_number():
    item = document("a.pdf", pdf("", drawn(SENTENCES[:1]), "", drawn(SENTENCES[1:2])))
    assert [item.page_at(each.start) for each in split(item).sentences] == [2, 4]


def test_columns_that_are_drawn_row_by_row_are_read_one_after_the_other():
    half = len(LINES) // 2 + 1
    rows = (
        drawn(LINES[row : row + 1], y=700 - 14 * row)
        + drawn(LINES[half + row :][:1], x=320, y=700 - 14 * row)
        for row in range(half)
    )
    assert sentences(document("a.pdf", pdf("".join(rows)))) == SENTENCES


@pytest.mark.parametrize("turn", ["0 1 -1 0 800 0", "0 -1 1 0 -200 700", "-1 0 0 -1 612 800"])
def test_a_page_that_lies_on_its_side_is_read(turn):
    assert sentences(document("a.pdf", pdf(f"{turn} cm {drawn(LINES)}"))) == SENTENCES


def test_a_stamp_across_the_page_does_not_interrupt_the_prose():
    stamp = "BT /F 60 Tf 0.7 0.7 -0.7 0.7 150 550 Tm (DRAFT) Tj ET "
    page = drawn(LINES[:4]) + stamp + drawn(LINES[4:], y=720 - 14 * 4)
    assert sentences(document("a.pdf", pdf(page))) == SENTENCES


@pytest.mark.parametrize(
    "hiding",
    [{"before": "1 g"}, {"before": "3 Tr"}, {"before": "/F 1 Tf"}, {"x": 900}],
    ids=["white", "undrawn", "tiny", "off the page"],
)
def test_hidden_text_is_left_out_and_disclosed(hiding):
    item = document("a.pdf", pdf(drawn(LINES) + drawn(["Nobody can see this sentence."], y=300, **hiding)))
    assert sentences(item) == SENTENCES
    assert "25 characters" in notes(item)["hidden_text"]


def test_white_on_black_is_read_and_white_on_white_is_not():
    item = document("edited.pdf", sample("edited.pdf"))
    assert "The second sentence looks ordinary. Another follows it." in item.text
    assert "White on black is there for all to see." in item.text


def test_the_ocr_layer_of_a_scan_is_read():
    item = document("a.pdf", pdf(PICTURE + drawn(LINES, before="3 Tr")))
    assert sentences(item) == SENTENCES
    assert set(notes(item)) == {"ocr"}


def test_scanned_pages_among_others_are_disclosed():
    assert "2 pages" in notes(document("a.pdf", pdf(drawn(LINES), PICTURE, PICTURE)))["pages_without_text"]


def test_a_scanner_s_stamp_is_no_text():
    assert "is a scan" in refusal("a.pdf", pdf(PICTURE + drawn(["Scanned with a phone."], y=30)))


def test_ligatures_are_mended():
    assert mended("The ﬁrst oﬃce of the naƟon, Ōsaka") == "The first office of the nation, Ōsaka"


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["an exam-", "ple of it"], "an example of it"),
        (["a well-", "known case"], "a well-known case"),
        (["a fourth-floor flat, a fourth-", "floor door"], "a fourth-floor flat, a fourth-floor door"),
        (["some thing is some-", "thing, or something"], "some thing is something, or something"),
        (["the anti-", "French party"], "the anti-French party"),
        (["both pre-", "and post-war"], "both pre- and post-war"),
        (["pages 10-", "12 say so—", "twice"], "pages 10-12 say so—twice"),
        (["a dash -", "like this"], "a dash - like this"),
    ],
)
def test_only_a_typesetter_s_hyphen_is_removed(lines, joined):
    assert "".join(map(Hyphenation(lines).joinable, lines, lines[1:])) + lines[-1] == joined


def test_too_many_pages_are_refused_by_name():
    assert "--limit pages=" in refusal("a.pdf", pdf("", "", ""), pages=2)


@pytest.mark.full
def test_a_book_of_1000_pages_passes_the_default_limits():
    wanted = [
        sentence.replace("corner", f"corner of street {n}") for n in range(5000) for sentence in SENTENCES
    ]
    lines = textwrap.wrap(" ".join(wanted), 90, break_long_words=False)
    pages = (
        drawn(["A Long Book"], y=760)
        + drawn(lines[len(lines) * page // 1000 : len(lines) * (page + 1) // 1000])
        + drawn([page + 1], x=300, y=40)
        for page in range(1000)
    )
    book = document("book.pdf", pdf(*pages))
    assert len(book.page_starts) == 1000
    assert sentences(book) == wanted
