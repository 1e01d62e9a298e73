"""Screenshots, photos and scans. Each frame of a TIFF file is a page."""

import io
from typing import Any

from auditor.documents.content import Content
from auditor.documents.options import Limits
from auditor.documents.readers import ocr
from auditor.documents.readers.embedded import NARROWEST
from auditor.documents.readers.pdf.flow import content_of
from auditor.documents.readers.pdf.scans import scale_for, scanned_page
from auditor.documents.readers.pdf.words import Page
from auditor.errors import DocumentError

_FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP", "HEIF", "AVIF")


def read(data: bytes, limits: Limits) -> Content:
    ocr.require("The file is a picture. Reading it")
    pages = []
    with opened(data) as file:
        frames = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
        limits.check("pages", frames)
        _check_size(file, limits)
        for frame in range(frames):
            if frame:
                file.seek(frame)
            pages.append(scanned_page(_as_shown(file)) or Page([], 0, 0, is_picture=True))
    if all(page.is_picture for page in pages):
        raise DocumentError(f"The file is a picture. {ocr.FOUND_NOTHING}")
    return content_of(pages)


def opened(data: bytes) -> Any:
    from PIL import Image

    Image.init()
    Image.MAX_IMAGE_PIXELS = None  # `parser_mb` is the limit
    return Image.open(io.BytesIO(data), formats=[each for each in _FORMATS if each in Image.OPEN])


def content_in(picture: Any) -> Content:
    """Of a picture inside a document, which may well show no text."""
    _check_size(picture, Limits())
    page = scanned_page(_as_shown(picture)) if picture.width >= NARROWEST else None
    return content_of([page]) if page else Content("")


def _check_size(picture: Any, limits: Limits) -> None:
    limits.check("parser_mb", 8 * picture.width * picture.height / 1e6)  # two copies, of four bytes a pixel


def _as_shown(frame: Any) -> Any:
    from PIL import Image, ImageOps

    picture = ImageOps.exif_transpose(frame)
    if picture.mode.startswith("I;16"):  # converting would clip it to white
        picture = picture.convert("I").point(lambda value: value / 256)
    picture = picture.convert("RGBA")
    scale = scale_for(*picture.size)
    picture.thumbnail((max(1, picture.width * scale), max(1, picture.height * scale)))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
