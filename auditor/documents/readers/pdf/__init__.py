"""PDF. PDFium gives words and their places; lines, columns and paragraphs are worked out here."""

from contextlib import closing

import pypdfium2 as pdfium

from auditor.documents.content import Content
from auditor.documents.formats import REFUSED
from auditor.documents.options import Limits
from auditor.documents.readers import ocr
from auditor.documents.readers.embedded import Pictures
from auditor.documents.readers.pdf.flow import content_of
from auditor.documents.readers.pdf.scans import scale_for, scanned_page
from auditor.documents.readers.pdf.words import Page, read_page
from auditor.errors import DocumentError

_PIXELS_A_POINT = 4  # before a large page is scaled down


def read(data: bytes, limits: Limits) -> Content:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise DocumentError(REFUSED["encrypted"]) from None
        raise
    with document:
        limits.check("pages", len(document))
        document.init_forms()  # draws the fields that were saved without their appearance
        pages, pictures, characters = [], Pictures(), 0
        for number in range(len(document)):
            pages.append(_page(document, number, pictures))
            characters += pages[-1].characters
            limits.check("characters", characters)
        forms = document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL
        pages[0].counts.update({"embedded files": document.count_attachments(), "XFA forms": forms})
    if all(page.is_picture for page in pages):
        _refuse("The PDF is a scan: it has pictures of pages, and no text.")
    if 3 * sum(page.garbled for page in pages) > characters:
        _refuse("The PDF's fonts do not say which letters they draw.")
    return content_of(pages)


def _refuse(cause: str) -> None:
    ocr.require(f"{cause} Reading it")
    raise DocumentError(f"{cause} {ocr.FOUND_NOTHING}")


def _page(document: pdfium.PdfDocument, number: int, pictures: Pictures) -> Page:
    """By OCR where it is only a picture or outlines, or where its fonts do not name their letters."""
    page = read_page(document, number, pictures)
    if not (page.is_picture or 3 * page.garbled >= page.characters) or not ocr.available():
        return page
    with closing(document[number]) as drawn:
        width, height = (side * _PIXELS_A_POINT for side in drawn.get_size())
        picture = drawn.render(_PIXELS_A_POINT * scale_for(width, height)).to_pil().convert("RGB")
    return scanned_page(picture) or page
