"""A page's pictures and paths, which may show text that no font draws."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from auditor.documents.content import Content
from auditor.documents.readers.embedded import NARROWEST, Pictures

_OUTLINES = 2000  # segments of paths; a few lines of letters have as many


def pictures_on(page: pdfium.PdfPage, pictures: Pictures) -> Iterator[Content]:
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        if image.get_px_size()[0] >= NARROWEST:
            yield pictures.read(bytes(image.get_data()), partial(_decoded, image))


def _decoded(image: pdfium.PdfImage) -> Any:
    return image.get_bitmap(render=True).to_pil()


def covered(page: pdfium.PdfPage) -> float:
    """The share of the page that pictures cover."""
    bounds = {}
    for each in page.get_objects():
        if each.level == 0:
            outermost = each  # only its bounds are in the page's own units
        if each.type == raw.FPDF_PAGEOBJ_IMAGE:
            bounds[outermost] = outermost.get_bounds()
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds.values())
    return float(area / max(math.prod(page.get_size()), 1))


def is_drawn_on(page: pdfium.PdfPage, share: float) -> bool:
    """Whether pictures cover that share of it, or it has paths enough to be the outlines of letters."""
    paths = page.get_objects([raw.FPDF_PAGEOBJ_PATH])
    return covered(page) > share or sum(map(raw.FPDFPath_CountSegments, paths)) > _OUTLINES
