"""What stands around a page's text: running heads, page numbers and footnotes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from auditor.documents.lines import MARKER, is_closed
from auditor.documents.readers.pdf.layout import Line
from auditor.documents.readers.pdf.words import Page

_NUMBER = re.compile(r"\d+|\b[ivxlc]+\b")
_PAGE_NUMBER = re.compile(r"\W*(?:page|p\.|seite)?\W*#(?: ?(?:of|/|von) ?#)?\W*")
_GLUED_NUMBER = re.compile(r"\d+[A-Z][a-z]")
NOTE_NUMBER = re.compile(r"\d{1,3} [A-Z]")
_MARGIN = 0.2  # of the page's height
_SMALL = 0.93  # of the usual size of type


def set_heads_aside(pages: list[Page], lines: list[list[Line]], size: float) -> set[Line]:
    """Returns the page numbers, and the running heads that a later page repeats."""
    found = [each for page, own in zip(pages, lines, strict=True) for each in _in_margins(page, own)]
    places: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
    for line, _ in found:
        for shift in (-1, 0, 1):
            places[_pattern(line), round(line.baseline / 3) + shift].add(line.page)
    needless = set()
    for line, set_apart in found:
        on_pages = places[_pattern(line), round(line.baseline / 3)]
        label = len(line.text) < 60 and (not is_closed(line.text) or bool(NOTE_NUMBER.match(line.text)))
        numbering = label and _PAGE_NUMBER.fullmatch(_pattern(line))
        heading = line.size > size / _SMALL or line.words[0].bold or line in lines[0][:1]
        prose = line.text[0].islower() or line.text[-1] == ":" or MARKER.match(line.text)
        if numbering or (len(on_pages) > 1 and (set_apart or label)):
            line.aside = True
            if numbering or line.page < max(on_pages):
                needless.add(line)
        elif set_apart and (
            line.size < _SMALL * size or (set_apart == 1 and label and not (heading or prose))
        ):
            line.aside = True
    return needless


def set_footnotes_aside(flow: list[Line], size: float) -> None:
    """At the foot of a column: small type below text of the usual size, or all after a note's number."""
    ends = [index for index, (a, b) in enumerate(pairwise(flow), 1) if b.baseline > a.baseline + 5 * size]
    for start, end in pairwise([0, *ends, len(flow)]):
        first = end
        while first > start and flow[first - 1].size < _SMALL * size:
            first -= 1
        if not start < first < end or flow[first].text[0].isalpha():
            first = next((n for n in range(start + 1, end) if _opens_a_note(flow[n - 1], flow[n])), end)
        for line in flow[first:end]:
            line.aside = True


def _opens_a_note(above: Line, line: Line) -> bool:
    raised = line.text[0].isdecimal() and line.words[0].size < 0.85 * line.size
    return bool(raised or _GLUED_NUMBER.match(line.text)) and above.baseline - line.baseline > 1.4 * line.size


def _pattern(line: Line) -> str:
    return _NUMBER.sub("#", line.text.lower())


def _in_margins(page: Page, lines: list[Line]) -> Iterator[tuple[Line, int]]:
    """The outermost lines at the top and the bottom, and how many of them a gap parts from the text."""
    upright = sorted(
        (line for line in lines if line.words[0].angle == lines[0].words[0].angle),
        key=lambda line: line.baseline,
    )
    levels = [list(level) for _, level in groupby(upright, lambda line: round(line.baseline))]
    reach = _MARGIN * (page.top - page.bottom)
    for inward, edge in ((levels, page.bottom), (levels[::-1], page.top)):
        steps = [abs(a[0].baseline - b[0].baseline) for a, b in pairwise(inward[:12])]
        outer = [level for level in inward[:3] if abs(level[0].baseline - edge) < reach]
        usual = sorted(steps)[len(steps) // 3] if len(steps) > 1 else 0
        gaps = [
            n
            for n, level in enumerate(outer[: len(steps)])
            if steps[n] > max(1.25 * usual, 1.7 * level[0].size)
        ]
        for level in outer[: gaps[0] + 1] if gaps else outer[:1]:
            yield from ((line, gaps[0] + 1 if gaps else not steps) for line in level)
