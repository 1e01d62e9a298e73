"""Screenshots, photos and scans. Each frame of a TIFF file is a page."""

import io
from typing import Any

from auditor.documents.content import Content
from auditor.documents.formats import NEEDS_OCR
from auditor.documents.options import Limits
from auditor.documents.readers import ocr
from auditor.documents.readers.pdf.flow import content_of
from auditor.documents.readers.pdf.scans import scale_for, scanned_page
from auditor.documents.readers.pdf.words import Page
from auditor.errors import DocumentError

_FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP", "HEIF", "AVIF")


def read(data: bytes, limits: Limits) -> Content:
    if not ocr.available():
        raise DocumentError(f"The file is a picture. {NEEDS_OCR}")
    from pi_heif import register_heif_opener
    from PIL import Image

    register_heif_opener()  # an iPhone's photos
    Image.init()
    Image.MAX_IMAGE_PIXELS = None  # `parser_mb` is the limit
    pages = []
    with Image.open(io.BytesIO(data), formats=[each for each in _FORMATS if each in Image.OPEN]) as file:
        frames = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
        limits.check("pages", frames)
        limits.check("parser_mb", 8 * file.width * file.height / 1e6)  # two copies, of four bytes a pixel
        for frame in range(frames):
            if frame:
                file.seek(frame)
            pages.append(scanned_page(_as_shown(file)) or Page([], 0, 0, is_picture=True))
    if all(page.is_picture for page in pages):
        raise DocumentError(f"The file is a picture. {ocr.FOUND_NOTHING}")
    return content_of(pages)


def _as_shown(frame: Any) -> Any:
    from PIL import Image, ImageOps

    picture = ImageOps.exif_transpose(frame)
    if picture.mode.startswith("I;16"):  # converting would clip it to white
        picture = picture.convert("I").point(lambda value: value / 256)
    picture = picture.convert("RGBA")
    scale = scale_for(*picture.size)
    picture.thumbnail((max(1, picture.width * scale), max(1, picture.height * scale)))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
