"""Lines -> paragraphs that run on across columns and pages, as far as their places tell."""

import re
from collections import Counter, defaultdict, deque
from itertools import zip_longest

from auditor.documents.blocks import QUOTATION_INDENT, Blocks, Kind
from auditor.documents.content import Content
from auditor.documents.hyphens import Hyphenation
from auditor.documents.lines import MARKER, is_closed
from auditor.documents.readers.pdf.layout import Line, lines_of, top_down
from auditor.documents.readers.pdf.margins import NOTE_NUMBER, set_footnotes_aside, set_heads_aside
from auditor.documents.readers.pdf.words import Page

_CAPTION = re.compile(r"(?:Figure|Fig\.|Table) [\dIVX.]+[:.] ", re.IGNORECASE)
_LEADERS = re.compile(r"(?:\. ?){5}\s*\d*\Z")  # in a table of contents
_FLOAT_PARAGRAPHS = 60  # how much may stand between the halves of a sentence: a table, a caption


def content_of(pages: list[Page]) -> Content:
    lines = [list(lines_of(page, number)) for number, page in enumerate(pages)]
    sizes: Counter[float] = Counter()
    for line in (line for own in lines for line in own):
        sizes[round(line.size, 1)] += len(line.text)
    size = max(sizes, key=sizes.__getitem__, default=0)
    needless = set_heads_aside(pages, lines, size)
    flow, asides = [], []
    for own in lines:
        ordered = top_down([line for line in own if not line.aside])
        set_footnotes_aside(ordered, size)
        flow += [line for line in ordered if not line.aside]
        asides += _paragraphs([line for line in own if line.aside and line not in needless])
    # A footnote goes before the paragraph that runs over from its page, and so stays on that page.
    paragraphs = sorted(_paragraphs(flow) + asides, key=lambda each: (each[0].page, each[-1].page))
    blocks = _written(paragraphs, size, pages)
    blocks.counts["running_heads"] += sum(len(line.words) for line in needless)
    for page in pages:
        unread = page.is_picture or 3 * page.garbled > page.characters
        blocks.counts.update(page.counts, pages_without_text=int(unread), ocr=int(page.is_recognised))
    return blocks.content()


def _written(paragraphs: list[list[Line]], size: float, pages: list[Page]) -> Blocks:
    blocks = Blocks()
    pictures = deque((number, each) for number, page in enumerate(pages) for each in page.pictures)

    def add_pictures(before: int) -> None:
        while pictures and pictures[0][0] < before:
            blocks.turn_to(pictures[0][0])
            blocks.append(pictures.popleft()[1])

    hyphenation = Hyphenation([line.text for lines in paragraphs for line in lines])
    margins: defaultdict[int, set[int]] = defaultdict(set)
    for line in (line for lines in paragraphs for line in lines[1:] if not line.aside):
        margins[line.page].add(round(line.left))
    by_right = sorted((line for lines in paragraphs for line in lines), key=lambda line: line.right)
    edges = {(line.page, round(line.left)): line.right for line in by_right}
    for lines in paragraphs:
        add_pictures(lines[-1].page)
        wraps = 3 * sum(line.text[0].islower() for line in lines) > len(lines)
        for line, below in zip_longest(lines, lines[1:]):
            blocks.turn_to(line.page)
            _write(blocks, line, hyphenation.joinable(line.text, below.text) if below else line.text)
            edge = 0 if wraps else edges[line.page, round(line.left)]
            if below and _may_break(line, below, edge):
                blocks.line_break()
        first = lines[0]
        flush = len(lines) > 1 and abs(first.left - lines[1].left) < 2 and not MARKER.match(first.text)
        inset = any(QUOTATION_INDENT <= first.left - left <= 80 for left in margins[first.page])
        blocks.end_paragraph(_kind(lines, size), QUOTATION_INDENT if flush and inset else 0)
    add_pictures(len(pages))
    return blocks


def _may_break(line: Line, below: Line, edge: float) -> bool:
    """A list item or a line without a stop may end here, or the wrap fell so. The test gets both forms."""
    short = (
        below.text[0].isupper() and not is_closed(line.text) and _fits(below, edge - line.right - line.size)
    )
    return short or bool(MARKER.match(below.text))


def _fits(line: Line, room: float) -> bool:
    """Whether its first word would."""
    first = line.words[0]
    return room > (first.right - first.left) / (1 + first.text.count(" "))


def _write(blocks: Blocks, line: Line, text: str) -> None:
    done = start = 0
    for word in line.words:
        if word.bold:
            blocks.add(text[done:start])
            blocks.add(text[start : (done := start + word.bold)], bold=True)
        if word.mark:
            blocks.call(word.mark)
        start += len(word.text) + 1
    blocks.add(text[done:])


def _kind(lines: list[Line], size: float) -> Kind:
    if lines[0].aside or _CAPTION.match(lines[0].text):
        return "note"
    if len(lines) <= 3 and lines[0].size > 1.12 * size:
        return "heading"
    return "table" if lines[0].cell else None


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    paragraphs: list[list[Line]] = []
    interrupted: list[Line] = []  # a paragraph whose column ended in the middle of a sentence
    current: list[Line] = []
    since, widths = 0, sorted(line.right - line.left for line in lines)
    for index, line in enumerate(lines):
        if not index or _breaks(lines, index, widths[3 * len(widths) // 4]):
            if current and _ends_column(current[-1], line) and not is_closed(current[-1].text):
                interrupted, since = current, len(paragraphs)
            if len(paragraphs) - since < _FLOAT_PARAGRAPHS and interrupted and _resumes(interrupted, line):
                current, interrupted = interrupted, []
            else:
                paragraphs.append(current := [])
        current.append(line)
    return paragraphs


def _resumes(paragraph: list[Line], line: Line) -> bool:
    last, near = paragraph[-1], line.page - paragraph[0].page <= 1
    return (
        near and _same_size(last, line) and len(last.text) > 30 and line.text[0].islower() and not line.cell
    )


def _ends_column(above: Line, line: Line) -> bool:
    return line.page != above.page or line.baseline > above.baseline - 1


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) < 0.12 * one.size


def _step(lines: list[Line], index: int) -> float | None:
    """How far line `index` lies below the one before it, if it is in the same column."""
    if not 0 < index < len(lines) or _ends_column(lines[index - 1], lines[index]):
        return None
    return lines[index - 1].baseline - lines[index].baseline


def _after_gap(lines: list[Line], index: int) -> bool:
    step = _step(lines, index)
    if step is None:
        return False
    near = [each for each in (_step(lines, index - 1), _step(lines, index + 1)) if each]
    size = lines[index].size
    return step > 3.6 * size or any(step > each + 0.3 * size for each in near if each > 0.7 * size)


def _is_short(lines: list[Line], index: int) -> bool:
    """Whether the next line's first word would have fitted on this one, with room to spare."""
    line, edge = lines[index], lines[index].right
    for direction in (-1, 1):
        for other in range(index + direction, index + 4 * direction, direction):
            lower = max(other, other - direction)
            # Beyond a gap may lie a title or an abstract that spans the columns.
            if _step(lines, lower) is None or (len(line.text) >= 25 and _after_gap(lines, lower)):
                break
            edge = max(edge, lines[other].right)
    return _fits(lines[index + 1], edge - line.right - 3.5 * line.size)


def _breaks(lines: list[Line], index: int, usual_width: float) -> bool:
    above, line = lines[index - 1], lines[index]
    closed, marker = is_closed(above.text), MARKER.match(line.text)
    in_table = line.cell or (above.cell and abs(line.left - above.left) > 1)
    if (marker and (closed or marker.lastgroup == "bullet")) or in_table or _LEADERS.search(above.text[-30:]):
        return True
    if NOTE_NUMBER.match(line.text) and (closed or "://" in above.words[-1].text):
        return True
    if line.text[0].islower() and not closed:
        return abs(above.size - line.size) > 0.25 * line.size
    short = 2 * (above.right - above.left) < usual_width or _is_short(lines, index - 1)
    if short or not _same_size(above, line) or _after_gap(lines, index):
        return True
    if _ends_column(above, line):
        stray = _after_gap(lines, index + 1) and lines[index + 1].text[0].islower()
        return closed or stray or bool(_CAPTION.match(line.text))
    return closed and abs(line.left - above.left) > 0.8 * line.size and not MARKER.match(above.text)
