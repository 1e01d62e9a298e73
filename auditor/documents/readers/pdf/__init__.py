"""PDF. PDFium gives words and their places; lines, columns and paragraphs are worked out here."""

from dataclasses import replace

import pypdfium2 as pdfium

from auditor.documents.content import Content, hidden_note
from auditor.documents.formats import REFUSED
from auditor.documents.options import Limits
from auditor.documents.readers.pdf.flow import flowing_text
from auditor.documents.readers.pdf.layout import without_running_heads
from auditor.documents.readers.pdf.words import Page, read_page
from auditor.errors import DocumentError
from auditor.finding import Note, counted

_WHAT_TO_DO = "Ask for the original document, or run OCR on it (with OCRmyPDF, say) and scan the result."


def read(data: bytes, limits: Limits) -> Content:
    pages = _pages(data, limits)
    pictures = sum(page.is_picture for page in pages)
    hidden = sum(page.hidden for page in pages)
    if pictures == len(pages):
        raise DocumentError(f"The PDF is a scan: it has pictures of pages, and no text. {_WHAT_TO_DO}")
    if 3 * sum(page.garbled for page in pages) > sum(page.characters for page in pages):
        raise DocumentError(f"The PDF's fonts do not say which letters they draw. {_WHAT_TO_DO}")
    lines, dropped = without_running_heads(pages)
    content = flowing_text(lines)
    layered = sum(page.is_recognised for page in pages)
    notes = {
        "pages_without_text": pictures
        and f"Not tested: {counted(pictures, 'page')} with pictures and no text.",
        "ocr": layered
        and f"The text of {counted(layered, 'page')} comes from OCR, whose errors weaken a mark.",
        "running_heads": dropped
        and f"Not tested: running heads and page numbers ({counted(dropped, 'word')}).",
    }
    own = tuple(Note(code, message) for code, message in notes.items() if message)
    return replace(content, notes=hidden_note(hidden) + own + content.notes)


def _pages(data: bytes, limits: Limits) -> list[Page]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise DocumentError(REFUSED["encrypted"]) from None
        raise
    with document:
        limits.check("pages", len(document))
        pages, characters = [], 0
        for number in range(len(document)):
            pages.append(read_page(document, number))
            characters += pages[-1].characters
            limits.check("characters", characters)
    return pages
