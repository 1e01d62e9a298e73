"""A picture -> a page like a PDF's, so that its lines are joined by the same rules."""

import math
import re
from itertools import groupby
from statistics import median
from typing import Any

from auditor.documents.readers import ocr
from auditor.documents.readers.pdf.words import Page, Word

_SHORTER_SIDE = 1700  # pixels: a page at 200 dpi
_MOST_PIXELS = 60_000_000
_SIZE = 12  # points, to which the usual line is scaled
_MARGIN = 0.08  # of the height: where a page has its head and foot, and a phone its bars
_HOLLOW_BULLET = re.compile(r"\A[o。°] ?(?=[A-Z][a-z ])")  # as OCR reads it
_BOX = 1.2  # the height of the box around a line, in type sizes


def scale_for(width: float, height: float) -> float:
    """More pixels than these read no better."""
    return min(
        1, _SHORTER_SIDE / max(min(width, height), 1), math.sqrt(_MOST_PIXELS / max(width * height, 1))
    )


def scanned_page(picture: Any) -> Page | None:
    lines, height = ocr.lines_in(picture)
    if not lines:
        return None
    usual = median(line.height for line in lines for _ in line.text)
    points = _SIZE * _BOX / usual
    words = [
        # A box's height varies with the letters in it, so only a marked difference is one of type.
        Word(
            line.text,
            line.left * points,
            line.right * points,
            (height - line.middle) * points,
            _SIZE if 0.7 < line.height / usual < 1.3 else line.height / usual * _SIZE,
        )
        for line in lines
    ]
    rows = [row for column in _columns(words) for row in _rows(column)]
    for row in rows:
        row[0] = row[0]._replace(text=_HOLLOW_BULLET.sub("• ", row[0].text))
    # The boxes do not show that running heads are set in smaller type, which is how they are known.
    for outer, inner in (rows[:2], rows[:-3:-1]) if len(rows) > 2 else ():
        apart = abs(outer[0].baseline - inner[0].baseline) > 3 * _SIZE
        if apart and not _MARGIN < outer[0].baseline / (height * points) < 1 - _MARGIN:
            outer[:] = (word._replace(size=0.8 * _SIZE) for word in outer)
    return Page([rows], 0, height * points, sum(len(word.text) for word in words), is_recognised=True)


def _columns(words: list[Word]) -> list[list[Word]]:
    """In reading order. A gutter lies where lines of several words begin beside other such lines."""
    words = sorted(words, key=lambda word: -word.baseline)
    long = [word for word in words if word.text.count(" ") >= 2]
    beside = [
        word.left
        for at, word in enumerate(long)
        for other in long[max(0, at - 3) : at + 4]
        if other.right < word.left and abs(other.baseline - word.baseline) < _SIZE
    ]
    gutter = min(beside, key=lambda x: -sum(0 <= other - x < _SIZE for other in beside), default=0)
    if sum(0 <= other - gutter < _SIZE for other in beside) < 3:
        return [words]
    columns = []
    for straddles, band in groupby(words, lambda word: word.left < gutter - _SIZE and word.right > gutter):
        own = list(band)
        left, right = ([word for word in own if (word.right > gutter) == side] for side in (False, True))
        columns += [own] if straddles or not (left and right) else [*_columns(left), *_columns(right)]
    return columns


def _rows(words: list[Word]) -> list[list[Word]]:
    """The pieces of one line become one word, as the gaps between their boxes mean little."""
    rows: list[list[Word]] = []
    for word in words:
        if rows and rows[-1][0].baseline - word.baseline < _SIZE / 2:
            rows[-1].append(word)
        else:
            rows.append([word])
    for row in rows:
        row.sort(key=lambda word: word.left)
        for at in reversed(range(len(row) - 1)):
            first, second = row[at : at + 2]
            if second.left - first.right < 2 * _SIZE:
                longer = max(first, second, key=lambda word: len(word.text))
                row[at : at + 2] = [
                    longer._replace(text=f"{first.text} {second.text}", left=first.left, right=second.right)
                ]
    return rows
