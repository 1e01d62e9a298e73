"""A page's visible words, gathered into rows."""

import ctypes
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from auditor.documents.blocks import SMALLEST_POINTS, is_white
from auditor.documents.content import Content
from auditor.documents.readers.embedded import Pictures
from auditor.documents.readers.pdf.graphics import covered, is_drawn_on, pictures_on
from auditor.documents.readers.pdf.spelling import LIGATURE, LIGATURES, mended

Box = tuple[float, float, float, float]  # left, right, bottom, top

# PDFium puts U+0002 or U+FFFE for a hyphen that ends a line, and no line break after it.
_WORD = re.compile(r"[^\s\x02\ufffe]++[\x02\ufffe]?|[\x02\ufffe]")
_NOTE_MARK = re.compile(  # where it is in small type
    r"(?<=[.,;:?!\"”’)])(?:\d[\d,–-]*|[ivx]+|[A-Za-z]|\[note)\Z|(?<=[^\W\d_]{3})\d++(?:[,–-]\d++)*+(?=[.,;:]?\Z)"
)
_BOLD = re.compile(rb"bold|black|heavy|cmbx|-medi", re.IGNORECASE)
_FILLED_IN = {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP}
_GARBLED = re.compile(r"[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_FEW_CHARACTERS = 100  # a scanner's stamp, or a caption
_FULL_PAGE = 400  # characters


class Word(NamedTuple):
    """Measured as if the page were turned to make the word upright."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int = 0
    place: int = 0  # of its first character on the page
    bold: int = 0  # how many of its characters are, from the first
    mark: str = ""  # raised after it, to refer to a note


@dataclass(frozen=True)
class Page:
    rows: list[list[list[Word]]]  # for each direction of writing, the main one first
    bottom: float
    top: float
    characters: int = 0
    garbled: int = 0
    is_picture: bool = False
    is_recognised: bool = False  # by OCR, such as an invisible layer of text over a scan
    counts: Counter[str] = field(default_factory=Counter)  # as in Content
    pictures: tuple[Content, ...] = ()


def read_page(document: pdfium.PdfDocument, number: int, pictures: Pictures) -> Page:
    with closing(document[number]) as page:
        annotations = list(_annotations(page))
        if _FILLED_IN.intersection(annotations):  # becomes part of the page when that is opened again
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    with closing(document[number]) as page:
        found = _read_turned(page, 0)
        angle = found.rows[0][0][0].angle if found.rows else 0
        found = _read_turned(page, angle) if angle in (90, 180, 270) else found
        found.counts["comments"] += annotations.count(raw.FPDF_ANNOT_TEXT)
        found.counts["embedded files"] += annotations.count(raw.FPDF_ANNOT_FILEATTACHMENT)
        # A picture that fills a page of text is its background, or the scan of that text.
        if found.is_picture or found.is_recognised or (found.characters > _FULL_PAGE and covered(page) > 0.9):
            return found
        return replace(found, pictures=tuple(pictures_on(page, pictures)))


def _annotations(page: pdfium.PdfPage) -> Iterator[int]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        yield raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)


def _read_turned(page: pdfium.PdfPage, angle: int) -> Page:
    """PDFium sorts text that it takes for one line, so it must see the main direction upright."""
    page.set_rotation(angle)
    with closing(page.get_textpage()) as textpage:
        glyphs = _Glyphs(page, textpage)
        directions: defaultdict[int, list[list[Word]]] = defaultdict(list)
        for row in glyphs.rows():
            directions[row[0].angle].append(row)
    _add_drawn_bullets(page, directions.get(0, []))
    rows = sorted(directions.values(), key=lambda direction: -sum(map(len, direction)))
    _, _, bottom, top = _turned(glyphs.frame, angle)
    sparse = len(glyphs.text) < _FEW_CHARACTERS and is_drawn_on(page, 0.25)
    garbled = len(_GARBLED.findall(glyphs.text))
    return Page(rows, bottom, top, len(glyphs.text), garbled, sparse, glyphs.recognised, glyphs.counts)


class _Glyphs:
    """Calls to PDFium cost more than anything else here, so most are made for a word, not a character."""

    def __init__(self, page: pdfium.PdfPage, textpage: pdfium.PdfTextPage) -> None:
        self._page, self._handle = page, textpage.raw
        self._rectangle, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._origin = ctypes.c_double(), ctypes.c_double()
        self._colour = [ctypes.c_uint() for _ in range(4)]
        self._font_name = ctypes.create_string_buffer(256)
        left, bottom, right, top = page.get_bbox()
        self.frame = (left, right, bottom, top)
        self.counts: Counter[str] = Counter()
        count = textpage.count_chars()
        self.text = textpage.get_text_range(errors="replace") if count > 0 else ""
        if len(self.text) != count:  # PDFium left characters out, or a pair of them made one
            codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
            self.text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        self.text = LIGATURE.sub(
            lambda code: code[0] if raw.FPDFText_IsHyphen(self._handle, code.start()) else LIGATURES[code[0]],
            self.text,
        )
        self._spans = [word.span() for word in _WORD.finditer(self.text)]
        self._undrawn = sum(self._is_undrawn(start) for start, _ in self._spans)
        self.recognised = 2 * self._undrawn > len(self._spans) and is_drawn_on(page, 0.1)

    def rows(self) -> Iterator[list[Word]]:
        words = [self._word(start, end) for start, end in self._spans]
        if not self.recognised and (self._undrawn or self._may_hide_text(words)):
            words = list(self._visible_words())
        row: list[Word] = []
        for word in words:
            if row and not _follows(row[-1], word):
                yield row
                row = []
            row.append(word)
        if row:
            yield row

    def _word(self, start: int, end: int) -> Word:
        text, matrix, (x, y) = self.text[start:end], self._matrix, self._origin
        raw.FPDFText_GetMatrix(self._handle, start, matrix)
        raw.FPDFText_GetCharOrigin(self._handle, start, x, y)
        size = abs(raw.FPDFText_GetFontSize(self._handle, start)) * math.hypot(matrix.c, matrix.d)
        first, last, baseline, angle = self._box(start), self._box(end - 1), y.value, 0
        if matrix.b or matrix.a < 0:
            angle = 15 * round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) % 360
            first, last = _turned(first, angle), _turned(last, angle)
            baseline = _turned((x.value, x.value, y.value, y.value), angle)[2]
        if 2.5 * size < first[3] - first[2]:  # a Type 3 font has a scale of its own
            size = first[3] - first[2]
        mark = ""
        if not text.isalpha():
            text = text.replace("\x02", "-").replace("\ufffe", "-")
            found = _NOTE_MARK.search(text, max(0, len(text) - 9))
            if found and self._word(start + found.start(), start + found.end()).size < 0.85 * size:
                text, mark = text[: found.start()] + text[found.end() :], found[0]
        text = text if text.isascii() else mended(text)
        bold = len(text) - (not self._is_bold(end - 1)) if self._is_bold(start) else 0
        left, right = min(first[0], last[0]), max(first[1], last[1])
        return Word(text, left, right, baseline, size, angle, start, bold, mark)

    def _may_hide_text(self, words: list[Word]) -> bool:
        """By a sample of the characters. One hit has the whole page looked at, character by character."""
        for word in words:
            box = (word.left, word.right, word.baseline, word.baseline)
            if word.size < SMALLEST_POINTS or _is_outside(box, _turned(self.frame, word.angle)):
                return True
        # A prime step falls on every part of a repeated pattern; 7 misses no phrase.
        return any(self._is_pale(at) for at in range(0, len(self.text), 7) if not self.text[at].isspace())

    def _visible_words(self) -> Iterator[Word]:
        for start, end in self._spans:
            for index in range(start, end):
                box = self._box(index)
                if (
                    self._word(index, index + 1).size < SMALLEST_POINTS
                    or self._is_undrawn(index)
                    or _is_outside(box, self.frame)
                    or (self._is_pale(index) and self._is_on_white(box))
                ):
                    self.counts["hidden_text"] += 1
                    if start < index:
                        yield self._word(start, index)
                    start = index + 1
            if start < end:
                yield self._word(start, end)

    def _is_bold(self, index: int) -> bool:
        named = raw.FPDFText_GetFontInfo(self._handle, index, self._font_name, 256, None)
        return bool(named and _BOLD.search(self._font_name.value))

    def _box(self, index: int) -> Box:
        box = self._rectangle
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        return box.left, box.right, box.bottom, box.top

    def _is_undrawn(self, index: int) -> bool:
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(self._handle, index))
        return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)

    def _is_pale(self, index: int) -> bool:
        red, green, blue, alpha = self._colour
        known = raw.FPDFText_GetFillColor(self._handle, index, red, green, blue, alpha)
        return bool(known) and (is_white(red.value, green.value, blue.value) or alpha.value < 8)

    def _is_on_white(self, box: Box) -> bool:
        """White text on a dark ground is there for all to see, and only drawing the page tells."""
        pixels, width, height, stride = self._picture
        left, right, bottom, top = self.frame
        # The middle of the letter's box, clear of its neighbours.
        first, last = (
            int((box[0] + (box[1] - box[0]) * n - left) / (right - left) * width) for n in (0.25, 0.75)
        )
        high, low = (
            int((top - box[2] - (box[3] - box[2]) * n) / (top - bottom) * height) for n in (0.7, 0.2)
        )
        rows = (pixels[y * stride : y * stride + width] for y in range(max(high, 0), min(low + 1, height)))
        return all(min(row[max(first, 0) : last + 1], default=255) >= 235 for row in rows)

    @cached_property
    def _picture(self) -> tuple[bytes, int, int, int]:
        self._page.set_rotation(0)
        with closing(self._page.render(scale=1000 / max(self._page.get_size()), grayscale=True)) as bitmap:
            return bytes(bitmap.buffer), bitmap.width, bitmap.height, bitmap.stride


def _add_drawn_bullets(page: pdfium.PdfPage, rows: list[list[Word]]) -> None:
    """Browsers draw a list's bullets as shapes."""
    for shape in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = shape.get_bounds()
        for row in rows if 1.5 < right - left < 8 and abs(right - left - top + bottom) < 0.5 else ():
            first = row[0]
            if 0 < first.left - right < 1.5 * first.size and 0 < top - first.baseline < first.size:
                row.insert(0, Word("•", left, right, first.baseline, first.size))


def _is_outside(box: Box, frame: Box) -> bool:
    return box[1] < frame[0] or box[0] > frame[1] or box[3] < frame[2] or box[2] > frame[3]


def _follows(before: Word, word: Word) -> bool:
    step = abs(before.baseline - word.baseline)
    room = 0.4 if before.size == word.size else 0.6  # for raised type
    return word.angle == before.angle and step < room * max(before.size, word.size)


def _turned(box: Box, angle: int) -> Box:
    left, right, bottom, top = box
    for _ in range(round(angle / 90) % 4):
        left, right, bottom, top = bottom, top, -right, -left
    return left, right, bottom, top
