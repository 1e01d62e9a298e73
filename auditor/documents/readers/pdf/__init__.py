"""PDF. PDFium gives words and their places; lines, columns and paragraphs are worked out here."""

import pypdfium2 as pdfium

from auditor.documents.content import Content
from auditor.documents.formats import REFUSED
from auditor.documents.options import Limits
from auditor.documents.readers.pdf.flow import content_of
from auditor.documents.readers.pdf.words import Page, read_page
from auditor.errors import DocumentError

_WHAT_TO_DO = "Ask for the original document, or run OCR on it (with OCRmyPDF, say) and scan the result."


def read(data: bytes, limits: Limits) -> Content:
    pages = _pages(data, limits)
    if all(page.is_picture for page in pages):
        raise DocumentError(f"The PDF is a scan: it has pictures of pages, and no text. {_WHAT_TO_DO}")
    if 3 * sum(page.garbled for page in pages) > sum(page.characters for page in pages):
        raise DocumentError(f"The PDF's fonts do not say which letters they draw. {_WHAT_TO_DO}")
    return content_of(pages)


def _pages(data: bytes, limits: Limits) -> list[Page]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise DocumentError(REFUSED["encrypted"]) from None
        raise
    with document:
        limits.check("pages", len(document))
        document.init_forms()  # draws the fields that were saved without their appearance
        pages, characters = [], 0
        for number in range(len(document)):
            pages.append(read_page(document, number))
            characters += pages[-1].characters
            limits.check("characters", characters)
    return pages
