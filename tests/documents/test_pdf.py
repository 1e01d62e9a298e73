import textwrap

import pytest

from auditor.documents.hyphens import Hyphenation
from auditor.documents.readers.pdf.spelling import mended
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
    running_prose,
    sample,
    sentences,
)

LINES = textwrap.wrap(PROSE, 40)


def test_a_sentence_runs_across_pages_past_heads_numbers_and_footnotes():
    head = drawn(["A Study of Corners, Second Draft"], y=760)
    footnote = drawn(["1 Sample Reports, 2019, p. 45."], y=90, before="/F 8 Tf")
    first = head + drawn(LINES[:6]) + footnote + drawn(["1"], x=300, y=40)
    item = document("a.pdf", pdf(first, head + drawn(LINES[6:]) + drawn(["2"], x=300, y=40)))
    assert running_prose(item) == SENTENCES
    assert item.text.count("Second Draft") == 1
    assert item.text[item.page_starts[1] :].startswith(LINES[6])
    assert [item.page_at(each.start) for each in split(item).sentences if not each.aside] == [1] * 4 + [2] * 5
    assert item.page_at(item.text.index("Sample Reports")) == 1
    assert "8 words" in notes(item)["running_heads"]


def test_a_sentence_runs_on_past_a_caption_at_the_top_of_the_next_page():
    second = drawn(["Figure 1: The corner in spring."], y=600) + drawn(LINES[4:], y=560)
    assert sentences(document("a.pdf", pdf(drawn(LINES[:4]), second)))[:-1] == SENTENCES


def test_a_table_of_contents_and_references_do_not_run_into_the_prose():
    contents = drawn([f"The {place} on the corner in all seasons {'. ' * 30}2" for place in "abcdefghij"])
    entry = "Example Institute (2019). Corners of the old town. Example Press."
    references = drawn(["References"], x=280) + drawn([entry], y=680)
    assert set(sentences(document("a.pdf", pdf(contents, drawn(LINES), references)))) >= set(SENTENCES)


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
    assert sentences(document("a.pdf", pdf(page))) == [*SENTENCES, "DRAFT."]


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


def test_ligatures_and_accents_are_mended():
    assert mended("G¨odel, caf´e, don´t") == "Gödel, café, don´t"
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
    assert running_prose(book) == wanted


@pytest.mark.parametrize(
    "page",
    [
        drawn(LINES[9:], y=500) + drawn(LINES[:4]) + drawn(LINES[4:9], y=720 - 14 * 4),
        drawn(LINES) + drawn(LINES, x=72.3),
        "".join(
            drawn([row + 1], x=40, y=720 - 14 * row) + drawn([line], y=720 - 14 * row)
            for row, line in enumerate(LINES)
        ),
        drawn([LINES[0][4:]], x=91.9) + drawn(LINES[1:], y=706) + drawn(["The"]),
        drawn([LINES[0][1:], LINES[1]], x=95)
        + drawn(LINES[2:], y=692)
        + drawn("T", y=706, before="/F 32 Tf"),
    ],
    ids=["boxes out of order", "overprinted", "line numbers", "a word drawn late", "a drop cap"],
)
def test_the_places_of_words_overrule_the_order_of_drawing(page):
    assert sentences(document("a.pdf", pdf(page))) == SENTENCES


@pytest.mark.parametrize("head", ["Lee et al.", "A Study of Corners"])
def test_a_running_head_that_appears_once_cuts_no_sentence(head):
    found = sentences(document("a.pdf", pdf(drawn(LINES[:4]), drawn([head], y=760) + drawn(LINES[4:]))))
    assert found[:-1] == SENTENCES


def test_a_ligature_without_a_name_is_no_hyphen():
    named = pdf(drawn([r"The \002rst of \002ve."])).replace(
        b"/Times-Roman", b"/Times-Roman/Encoding<</Differences[2/f_i]>>"
    )
    assert document("a.pdf", named).text == "The first of five."


def test_a_bullet_that_is_drawn_as_a_shape_opens_an_item():
    dots = "".join(f"62 {722 - 14 * row} 3 3 re f " for row in range(len(SENTENCES)))
    assert sentences(document("a.pdf", pdf(dots + drawn([each[:-1] for each in SENTENCES])))) == SENTENCES


def test_the_answer_in_a_form_field_is_read():
    field = f"<</Subtype/Widget/FT/Tx/Ff 4096/F 4/T(a)/DA(/F 11 Tf)/Rect[72 300 540 700]/V({PROSE})>>"
    form = pdf(drawn(["Your answer"])).replace(b"/Type/Page/", f"/Annots[{field}]/Type/Page/".encode())
    form = form.replace(b"/Type/Catalog", b"/Type/Catalog/AcroForm<</Fields[]/DR<</Font<</F 3 0 R>>>>>>")
    assert running_prose(document("a.pdf", form)) == SENTENCES


def test_the_ocr_layer_over_a_picture_inside_a_form_object_is_read():
    picture = "BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID F0> EI"
    form = f"9 0 obj<</Subtype/Form/BBox[0 0 1 1]/Length {len(picture)}>>stream\n{picture}\nendstream"
    form += " endobj\nxref\n0"
    scan = pdf("q 612 0 0 792 0 0 cm /X Do Q " + drawn(LINES, before="3 Tr"))
    scan = scan.replace(b"/Resources<<", b"/Resources<</XObject<</X 9 0 R>>").replace(
        b"xref\n0", form.encode()
    )
    assert sentences(document("a.pdf", scan)) == SENTENCES


def test_a_tables_cells_do_not_run_into_one_another():
    rows = (
        drawn(["Place"], y=720 - 60 * row) + drawn(textwrap.wrap(each, 30), x=150, y=720 - 60 * row)
        for row, each in enumerate(SENTENCES)
    )
    assert sentences(document("a.pdf", pdf("".join(rows))))[1::2] == SENTENCES


def test_wide_letter_spacing_parts_no_words():
    spaced = (f"[{' -140 '.join(f'({letter})' for letter in line)}] TJ 0 -14 Td" for line in LINES)
    assert sentences(document("a.pdf", pdf(f"BT /F 11 Tf 72 720 Td {' '.join(spaced)} ET"))) == SENTENCES


@pytest.mark.parametrize("number", ["1", "1."])
def test_a_note_in_the_usual_type_is_known_by_the_mark_that_refers_to_it(number):
    marked = f"BT /F 11 Tf 72 700 Td ({SENTENCES[0]}) Tj /F 7 Tf 4 Ts (1) Tj 0 Ts ET "
    item = document("a.pdf", pdf(marked + drawn([SENTENCES[1], f"{number} {SENTENCES[2]}"], y=686)))
    assert running_prose(item) == SENTENCES[:2]
    assert sentences(item)[2].endswith(SENTENCES[2])


@pytest.mark.parametrize(("x", "every"), [(560, 1), (40, 10)])
def test_line_numbers_stay_out_of_the_sentences_on_either_side(x, every):
    page = "".join(
        drawn([str(n)] * (n % every == 0), x=x, y=720 - 14 * n) + drawn([line], y=720 - 14 * n)
        for n, line in enumerate(LINES, 1)
    )
    assert sentences(document("a.pdf", pdf(page))) == SENTENCES


def test_a_right_column_that_was_drawn_first_is_read_second():
    assert sentences(document("a.pdf", pdf(drawn(LINES[8:], x=320) + drawn(LINES[:8])))) == SENTENCES


def test_letters_that_are_white_inside_a_black_outline_are_read():
    item = document("a.pdf", pdf(drawn(LINES, before="1 g 0 G 2 Tr")))
    assert (sentences(item), item.notes) == (SENTENCES, ())


def test_lines_without_stops_are_offered_as_sentences_where_the_next_word_would_have_fitted():
    lines = [f"{PROSE[:90]} day.", "", *(each[:-1] for each in SENTENCES)]
    assert sentences(document("a.pdf", pdf(drawn(lines))))[-9:] == SENTENCES


def test_a_year_at_the_end_of_the_longest_line_is_no_line_number():
    lines = ["The lime tree on the corner has stood there since 1950", "and it still does."]
    assert sentences(document("a.pdf", pdf(drawn(lines)))) == [" ".join(lines)]


def test_a_pdf_with_a_binary_preamble_is_read():
    assert sentences(document("a.pdf", b"\0\5\x16\0" + bytes(170) + pdf(drawn(LINES)))) == SENTENCES
