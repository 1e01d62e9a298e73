"""Tells the line breaks that end a block (a paragraph, a list item) from those that a page's width made."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from auditor.documents.hyphens import Hyphenation
from auditor.documents.lines import MARKER, is_closed
from auditor.sentences.traced import Edit, Traced

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_UNFINISHED = re.compile(r"(?:[,&(/-]|\b(?:a|an|[Tt]he|of|and|or|by|as|their))\Z")
_HYPHEN_AT_WRAP = re.compile(r"[-‐](?<=\w.)[ \t]*+\n\s*+(?=\w)")

# A wrapped line is about as long as the others. The margin allows for proportional type.
_SHORTEST, _LONGEST = 0.75, 1.5
_NARROWEST_PAGE = 45  # characters; shorter lines may be verse, code or headings


class Block(NamedTuple):
    start: int  # of its words, after any marker
    end: int
    marker: str | None  # the name of a group in MARKER


class _Line(NamedTuple):
    start: int
    end: int
    text: str
    after_blank: bool
    closed: bool
    marker: re.Match[str] | None

    @property
    def unfinished(self) -> bool:
        return bool(_UNFINISHED.search(self.text[-8:]))


def blocks(text: str, is_aside: Callable[[int], bool], undone: Counter[str]) -> Iterator[Block]:
    """The spans of `text` that no sentence crosses."""
    if not (lines := list(_lines(text))):
        return
    widths, longest = _wrap_widths(lines), max(len(line.text) for line in lines)
    first, listing = lines[0], lines[0].marker
    for above, line in pairwise(lines):
        asides = is_aside(above.start) + is_aside(line.start)
        full = _full(above, line, widths.get(line.after_blank), longest if listing else None)
        if asides == 1 or (asides and line.after_blank) or not _runs_on(above, line, full, listing):
            yield _block(first, above.end)
            first, listing = line, line.marker or (None if line.after_blank else listing)
        elif not above.closed:
            undone["wrapped_lines"] += 1
    yield _block(first, lines[-1].end)


def unwrapped(source: Traced) -> Traced:
    """With a space for each line break that a page's width plainly made."""
    lines = list(_lines(source.text))
    widths = {spacing: width for spacing, width in _wrap_widths(lines).items() if width >= _NARROWEST_PAGE}
    return source.edited(
        (above.end, line.start, " ")
        for above, line in pairwise(lines if widths else ())
        if _full(above, line, widths.get(line.after_blank), None) and _runs_on(above, line, True, line.marker)
    )


def with_whole_words(source: Traced) -> Traced:
    """Joins the words that a hyphen broke at the end of a line."""
    broken = list(_HYPHEN_AT_WRAP.finditer(source.text))
    if not broken:
        return source
    hyphenation = Hyphenation(_LINE.findall(source.text))

    def edit(start: int, end: int) -> Edit:
        above = source.text[max(0, start - 60) : start + 1]
        return start, end, hyphenation.joinable(above, source.text[end : end + 60])[len(above) - 1 :]

    return source.edited(edit(*hyphen.span()) for hyphen in broken)


def _lines(text: str) -> Iterator[_Line]:
    end = 0
    for line in _LINE.finditer(text):
        after_blank, end = text.count("\n", end, line.start()) > 1, line.end()
        yield _Line(*line.span(), line[0], after_blank, is_closed(line[0]), MARKER.match(line[0]))


def _block(first: _Line, end: int) -> Block:
    marker = first.marker
    return (
        Block(first.start + marker.end(), end, marker.lastgroup) if marker else Block(first.start, end, None)
    )


def _wrap_widths(lines: list[_Line]) -> dict[bool, float]:
    """The usual length of a line whose sentence plainly goes on: in the next line, and after a blank one."""
    widths = {}
    for spaced in (False, True):
        pairs = [
            (a, b) for a, b in pairwise(lines) if not a.closed and not b.marker and b.after_blank == spaced
        ]
        lengths = [len(above.text) for above, line in pairs if line.text[0].islower() or above.unfinished]
        if 5 * len(lengths) > len(pairs) and not (spaced and median(lengths) < _NARROWEST_PAGE):
            widths[spaced] = median(lengths)
    return widths


def _full(above: _Line, line: _Line, width: float | None, longest: int | None) -> bool:
    """Whether `above` may have ended for want of room. A list has few wraps to learn a width from."""
    with_next_word = len(above.text) + 1 + len(line.text.split(maxsplit=1)[0])
    if width is not None:
        return with_next_word >= _SHORTEST * width and len(above.text) <= _LONGEST * width
    return (
        longest is not None
        and with_next_word > longest
        and not (above.closed or line.marker or line.after_blank)
    )


def _runs_on(above: _Line, line: _Line, full: bool, listing: re.Match[str] | None) -> bool:
    if line.after_blank:
        # A page break or double spacing can fall inside a sentence.
        return not line.marker and not above.closed and (full or line.text[0].islower())
    if line.marker:
        # Wrapping also brings dashes and numbers to the front of a line.
        introduced = above.text[-1] == ":" or above.closed
        return (
            full and not introduced and line.marker.lastgroup not in (listing and listing.lastgroup, "bullet")
        )
    if full:
        return True  # Punkt decides
    first = line.text.lstrip("\"'(‘")[:1]
    heading_or_item = (first.isupper() or first.isdigit()) and not (above.text + line.text).isupper()
    return not heading_or_item or above.unfinished
