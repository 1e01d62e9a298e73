import io
import socket
import textwrap

import pytest

from auditor.documents import Document, Limits
from auditor.documents.readers import ocr, pdf, picture
from auditor.documents.readers.pdf.flow import content_of
from auditor.documents.readers.pdf.scans import scanned_page
from auditor.errors import DocumentError
from tests.documents.support import PROSE, SENTENCES, document, notes, refusal, sample, sentences

SHORT = " ".join(SENTENCES[:3])


@pytest.mark.parametrize(
    ("reader", "data"), [(picture, b"\x89PNG"), (pdf, sample("scan.pdf"))], ids=["png", "pdf"]
)
def test_without_the_extra_a_picture_says_how_to_get_it(reader, data, monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    with pytest.raises(DocumentError, match=r'pip install "\.\[ocr\]"'):
        reader.read(data, Limits())


def test_recognised_lines_are_read_column_by_column(monkeypatch):
    texts = textwrap.wrap(PROSE, 36)
    half = len(texts) // 2 + 1
    lines = [ocr.Line("A Title Across Both Columns", 300, 900, 200, 60, 1)] + [
        ocr.Line(
            text,
            (left := 100 + 530 * (n // half) + n % 3),
            left + 490,
            300 + 50 * (n % half) + n % 2,
            38 + n % 5,
            1,
        )
        for n, text in enumerate(texts)
    ]
    monkeypatch.setattr(ocr, "lines_in", lambda _: (lines, 2000))
    assert content_of([scanned_page(None)]).text.split() == f"A Title Across Both Columns {PROSE}".split()


def test_a_scan_s_running_heads_and_hollow_bullets_stay_out_of_its_sentences(monkeypatch):
    monkeypatch.setattr(ocr, "lines_in", lambda lines: (lines, 2200))

    def page(*texts):
        body = [ocr.Line(text, 200, 1500, 250 + 50 * n, 40, 1) for n, text in enumerate(texts)]
        head, foot = ocr.Line("Coursework", 700, 900, 50, 36, 1), ocr.Line("draft", 60, 200, 2140, 36, 1)
        return scanned_page([head, *body, foot])

    content = content_of(
        [page(SENTENCES[0], SENTENCES[1][:44]), page(SENTENCES[1][45:], f"o{SENTENCES[2]}", SENTENCES[3])]
    )
    found = sentences(Document("a", content.text, regions=content.regions))
    assert [text for text in found if len(text) > 20] == SENTENCES[:4]


def typeset(text, height=420, step=44):
    from PIL import Image, ImageDraw, ImageFont

    page = Image.new("RGB", (800, height), "white")
    for number, line in enumerate(textwrap.wrap(text, 46)):
        ImageDraw.Draw(page).text((40, 90 + step * number), line, "black", ImageFont.load_default(30))
    return page


def saved(page, format, **options):
    file = io.BytesIO()
    page.save(file, format, **options)
    return file.getvalue()


@pytest.mark.full
@pytest.mark.parametrize(
    ("format", "angle"), [("PNG", 0), ("JPEG", 4), ("WEBP", 90), ("BMP", 180), ("PDF", 270)]
)
def test_a_picture_is_read_however_it_lies_and_the_finding_says_so(format, angle):
    item = document("a", saved(typeset(SHORT).rotate(angle, expand=True, fillcolor="white"), format))
    assert sentences(item) == SENTENCES[:3]
    assert "OCR" in notes(item)["ocr"]


@pytest.mark.full
def test_a_scrolling_screenshot_gives_each_line_once():
    item = document("a", saved(typeset(PROSE, 5200, 390), "PNG"))
    assert item.text.split() == PROSE.split()


@pytest.mark.full
def test_a_tiff_file_s_frames_are_pages_and_one_without_text_is_disclosed():
    item = document("a", saved(typeset(""), "TIFF", save_all=True, append_images=[typeset(SHORT)]))
    assert (item.page_at(0), "1 page" in notes(item)["pages_without_text"]) == (2, True)
    assert "found no text" in refusal("a", saved(typeset(""), "PNG"))


@pytest.mark.full
def test_ocr_needs_no_network(monkeypatch):
    ocr._engine.cache_clear()
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It reached for the network."))
    assert picture.read(saved(typeset(SHORT), "PNG"), Limits()).text == SHORT
