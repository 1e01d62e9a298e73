import io
import os
import subprocess
import sys
import textwrap
from base64 import b64encode
from pathlib import Path

import pytest

from auditor.documents import Document, Limits
from auditor.documents.readers import docx, html, ocr, odt, pdf, picture, pptx, rtf
from auditor.documents.readers.pdf.flow import content_of
from auditor.documents.readers.pdf.scans import scanned_page
from auditor.errors import AuditorError
from tests.documents import support
from tests.documents.support import PROSE, SENTENCES, document, notes, refusal, sample, sentences, zipped

SHORT = " ".join(SENTENCES[:3])


@pytest.mark.parametrize(
    ("reader", "data"), [(picture, b"\x89PNG"), (pdf, sample("scan.pdf"))], ids=["png", "pdf"]
)
def test_without_the_extra_a_picture_says_how_to_get_it(reader, data, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(AuditorError, match=r'pip install "\.\[ocr\]"'):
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


def relations(kind, target):
    return f'<all><Relationship Id="a" Type="x/{kind}" Target="{target}"/></all>'


def pasted(format, png):
    """A file with one sentence of its own, and a picture."""
    words = SENTENCES[4]
    body = f'<d><body><p><r><t>{words}</t><blip embed="a"/><image href="media/a.png"/></r></p></body></d>'
    members = {
        docx: {"word/document.xml": body, "word/_rels/document.xml.rels": relations("image", "/media/a.png")},
        odt: {"mimetype": "", "content.xml": body},
        pptx: {
            "ppt/presentation.xml": "<all/>",
            "ppt/_rels/presentation.xml.rels": relations("slide", "one.xml"),
            "ppt/one.xml": body,
            "ppt/_rels/one.xml.rels": relations("image", "../media/a.png"),
        },
    }
    if format is rtf:
        return rf"{{\rtf1 {words}{{\*\shppict{{\pict\picw80\pngblip {png.hex()}}}}}}}".encode()
    if format is html:
        return f'<html><p>{words}<img src="data:image/png;base64,{b64encode(png).decode()}">'.encode()
    return zipped(members[format] | {"media/a.png": png})


@pytest.mark.parametrize("format", [docx, odt, pptx, rtf, html])
@pytest.mark.parametrize("extra", [False, True])
def test_a_picture_that_cannot_be_read_is_disclosed_and_costs_no_text(format, extra, monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: extra)
    content = format.read(pasted(format, b"\x89PNG" * 50), Limits())
    assert content.text.endswith(SENTENCES[4])
    assert [(note.code, "1 picture" in note.message) for note in content.notes] == [("pictures", True)]


def test_a_picture_on_a_page_of_text_and_a_page_of_outlines_are_disclosed(monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    image = f"q 300 0 0 90 72 300 cm BI /W 200 /H 1 /CS /G /BPC 8 /F /AHx ID {'F0' * 200}> EI Q "
    outlines = "".join(f"{x} 700 m {x} 709 l {x + 1} 709 l f " for x in range(50, 550)) * 2
    content = pdf.read(support.pdf(support.drawn(SENTENCES) + image, outlines), Limits())
    assert [note.code for note in content.notes] == ["pages_without_text", "pictures"]


@pytest.mark.full
@pytest.mark.parametrize("format", [docx, odt, pptx, rtf, html])
def test_a_pasted_screenshot_is_read(format):
    item = document("a", pasted(format, saved(typeset(SHORT), "PNG")))
    assert (sentences(item), set(notes(item))) == ([SENTENCES[4], *SENTENCES[:3]], {"ocr"})


@pytest.mark.full
def test_a_screenshot_among_a_pdf_s_text_is_read_on_its_own_page():
    pixels = typeset(SHORT).convert("L").tobytes().hex()
    image = f"q 400 0 0 210 72 300 cm BI /W 800 /H 420 /CS /G /BPC 8 /F /AHx ID {pixels}> EI Q "
    item = document("a", support.pdf(support.drawn(SENTENCES[3:6]) + image, support.drawn(SENTENCES[6:])))
    assert sentences(item) == SENTENCES[3:6] + SENTENCES[:3] + SENTENCES[6:]
    assert [item.page_at(item.text.index(each)) for each in (SHORT, SENTENCES[6])] == [1, 2]


@pytest.mark.full
def test_ocr_neither_needs_nor_tries_the_network(tmp_path):
    """In a network namespace, under strace, and without the variables that turn libraries' telemetry off."""
    (tmp_path / "a.png").write_bytes(saved(typeset(SHORT), "PNG"))
    command = ["unshare", "--map-root-user", "--net", "strace", "-f", "-e", "trace=connect,sendto,sendmsg"]
    script = "import sys; from auditor.documents import read; print(next(read(sys.argv[1:])).text)"
    done = subprocess.run(
        [*command, sys.executable, "-c", script, tmp_path / "a.png"],
        env={"PATH": os.environ["PATH"], "HOME": str(tmp_path)},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert (done.stdout.strip(), "AF_INET" in done.stderr) == (SHORT, False)
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]  # no queue of telemetry
