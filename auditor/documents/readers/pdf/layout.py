"""Words -> lines in reading order.

Programs mostly draw text in the order in which it is read, so that order stands unless the places of the
words speak against it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import inf
from statistics import median_high

from auditor.documents.lines import MARKER, NOTE_MARK
from auditor.documents.readers.pdf.words import Page, Word

_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@dataclass(eq=False)
class Line:
    text: str
    words: list[Word]
    left: float
    right: float
    baseline: float
    size: float
    cell: bool  # of a table
    page: int
    aside: bool = False  # not part of the flow: a running head, a footnote, text set at an angle


def lines_of(page: Page, number: int) -> Iterator[Line]:
    for direction, drawn in enumerate(page.rows):
        rows = _with_drop_caps(_merged(_without_line_numbers(drawn)))
        for words, cell in _with_cells_apart(list(_by_columns([_cells(_tidied(row)) for row in rows]))):
            text = " ".join(word.text for word in words)
            left, right = min(words[0].left, words[-1].left), max(words[0].right, words[-1].right)
            typical = sorted(words, key=lambda word: word.size)[len(words) // 2]
            aside = direction > 0 or (text.isdecimal() and not cell)
            yield Line(text, words, left, right, typical.baseline, max(typical.size, 1), cell, number, aside)


def _with_cells_apart(rows: list[list[list[Word]]]) -> Iterator[tuple[list[Word], bool]]:
    """A table's gaps line up with those of the rows around them. The gaps of justified text do not."""
    for index, cells in enumerate(rows):
        around = rows[max(0, index - 1) : index] + rows[index + 1 : index + 3]
        tabs = {round(cell[0].left) for row in around for cell in row}
        if any(round(cell[0].left) in tabs for cell in cells[1:]):
            yield from ((cell, True) for cell in cells)
        else:
            yield [word for cell in cells for word in cell], False


def top_down(lines: list[Line]) -> list[Line]:
    """A box of text comes before what lies under it or in the next column, though it was drawn later."""
    boxes: list[list[Line]] = []
    for above, line in zip(lines[:1] + lines, lines, strict=False):
        if not 0 < above.baseline - line.baseline < 3 * line.size or not _overlap(above, line):
            boxes.append([])
        boxes[-1].append(line)
    ordered: list[Line] = []
    for box in boxes:
        top, widest = box[0].baseline - box[0].size / 2, max(box, key=lambda line: line.right - line.left)
        after = (
            place
            for place, line in enumerate(ordered)
            if (line.baseline < top and _overlap(widest, line)) or _is_next_column(line, box, widest)
        )
        place = next(after, len(ordered))
        ordered[place:place] = box
    return ordered


def _is_next_column(line: Line, box: list[Line], widest: Line) -> bool:
    alike = 0.7 < (line.right - line.left) / max(widest.right - widest.left, 1) < 1.3
    return len(box) > 4 and alike and line.left > widest.right and abs(line.baseline - box[0].baseline) < 1


def _overlap(one: Line, other: Line) -> bool:
    shared = min(one.right, other.right) - max(one.left, other.left)
    return 2 * shared > min(one.right - one.left, other.right - other.left)


def _without_line_numbers(rows: list[list[Word]]) -> list[list[Word]]:
    """They stand to one side of all the words, on many lines or on every fifth."""
    words = [word for row in rows for word in row]
    sides = [side for word in words if not word.text.isdecimal() for side in (word.left, word.right)]
    left, right = min(sides, default=-inf), max(sides, default=inf)
    numbers = {word for word in words if max(left - word.right, word.left - right) > 0.5 * word.size}
    if len(numbers) < 3 and not all(word.text.endswith(("0", "5")) for word in numbers):
        return rows
    return [kept for row in rows if (kept := [word for word in row if word not in numbers])]


def _merged(rows: list[list[Word]]) -> list[list[Word]]:
    """Browsers draw positioned words, such as links, after their lines. Some printers draw all twice."""
    merged: list[list[Word]] = []
    levels: defaultdict[int, list[list[Word]]] = defaultdict(list)
    lefts = Counter(round(row[0].left) for row in rows)
    for row in rows:
        level, room = round(row[0].baseline), 0.6 * row[0].size
        for earlier in (each for near in (level, level - 1, level + 1) for each in levels[near]):
            next_column = row[0].left > earlier[-1].left and lefts[round(row[0].left)] >= 3
            if (
                not next_column
                and row[0].left < earlier[-1].right + room
                and earlier[0].left < row[-1].right + room
            ):
                both = _once(sorted(earlier + row, key=lambda word: word.left))
                if all(a.right < b.left + room for a, b in pairwise(both)):
                    earlier[:] = both
                    break
        else:
            merged.append(list(row))
            levels[level].append(merged[-1])
    return merged


def _once(row: list[Word]) -> list[Word]:
    return row[:1] + [b for a, b in pairwise(row) if a.text != b.text or 2 * b.left > a.left + a.right]


def _with_drop_caps(rows: list[list[Word]]) -> list[list[Word]]:
    """A large initial belongs to the highest of the lines beside it."""
    for row in rows:
        for cap in [word for word in row if len(word.text.lstrip('"“‘')) == 1 and word.text.isupper()]:
            beside = [
                (first.baseline, index)
                for index, other in enumerate(rows)
                for first in [word for word in other[:2] if word is not cap][:1]
                if cap.size > 1.8 * first.size
                and -2 < first.baseline - cap.baseline < 0.8 * cap.size
                and -2 < first.left - cap.right < 2 * first.size
            ]
            if beside:
                row.remove(cap)
                top = rows[max(beside)[1]]
                top[0] = top[0]._replace(text=cap.text + top[0].text)
    return [row for row in rows if row]


def _tidied(row: list[Word]) -> list[Word]:
    """Without footnote marks, and with letters from a fallback font, which are drawn last, put in place."""
    if any(b.left < a.left for a, b in pairwise(row)) and not any(_RIGHT_TO_LEFT.search(w.text) for w in row):
        row = _once(sorted(row, key=lambda word: word.left))
    kept = row[:1]
    letter_spaced = 3.3 * len(row) > sum(len(word.text) for word in row)  # PDFium cuts such words up
    for before, word in pairwise(row):
        raised = word.size < 0.85 * before.size and word.baseline > before.baseline + 0.15 * before.size
        spaced = word.place == before.place + len(before.text) + 1 and word.text[0] not in ".,;:?!)"
        if raised and NOTE_MARK.fullmatch(word.text):
            kept[-1] = kept[-1]._replace(right=word.right, mark=word.text)
        elif abs(word.left - before.right) < (0.17 if letter_spaced else 0 if spaced else 0.08) * before.size:
            kept[-1] = kept[-1]._replace(text=kept[-1].text + word.text, right=word.right, mark=word.mark)
        else:
            kept.append(word)
    return kept


def _cells(row: list[Word]) -> list[list[Word]]:
    """The row, cut at gaps that are too wide for spaces even in justified text."""
    gaps = [max(b.left - a.right, a.left - b.right) for a, b in pairwise(row)]
    size = row[0].size
    usual = median_high(gaps) if gaps else 0
    widest = max(0.9 * size, min(2 * usual, 2.5 * size))
    cells = [row[:1]]
    for index, (gap, word) in enumerate(zip(gaps, row[1:], strict=True)):
        if gap > widest and not (index == 0 and MARKER.match(f"{row[0].text}\tx")):
            cells.append([])
        cells[-1].append(word)
    return cells


def _words(cell: list[Word]) -> int:
    return sum(1 + word.text.count(" ") for word in cell)  # OCR gives whole lines


def _by_columns(rows: list[list[list[Word]]]) -> Iterator[list[list[Word]]]:
    """Where rows straddle a gutter with running text on both sides, all of the left comes first."""
    starts = Counter(
        round(cell[0].left)
        for row in rows
        for before, cell in pairwise(row)
        if min(_words(before), _words(cell)) >= 3 and cell[0].text[0].islower()
    )
    gutters = sorted(x - 2 for x, rows_there in starts.most_common(3) if rows_there >= 3)

    def straddles(row: list[list[Word]]) -> bool:
        return any(cell[0].left < x < cell[-1].right for cell in row for x in gutters)

    def column(cell: list[Word]) -> int:
        return sum(x < cell[0].left for x in gutters)

    for full_width, band in groupby(rows, straddles):
        if full_width or not gutters:
            yield from band
        else:
            pieces = (list(cells) for row in band for _, cells in groupby(row, column))
            yield from sorted(pieces, key=lambda cells: column(cells[0]))
