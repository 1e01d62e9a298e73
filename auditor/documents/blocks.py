"""Builds the text of a laid-out document, with a blank line between blocks."""

import re
from collections import Counter
from dataclasses import replace

from auditor.documents.content import Content
from auditor.documents.document import Region, RegionKind
from auditor.documents.lines import NOTE_MARK

Kind = RegionKind | None  # None is running prose

SMALLEST_POINTS = 2.5  # smaller type is hidden text
QUOTATION_INDENT = 25  # points; style guides ask for half an inch, or a centimetre
_STYLES: tuple[tuple[re.Pattern[str], Kind], ...] = (
    (re.compile(r"caption"), "note"),
    (re.compile(r"heading|title|\btoc\b|contents \d"), "heading"),
    (re.compile(r"quot|block ?text"), "quotation"),
    (re.compile(r"preformatted|\bcode\b|sourcecode|verbatim"), "code"),
    (re.compile(r"bibliography"), "references"),
)
_RAISED = str.maketrans("0123456789ivx-–", "⁰¹²³⁴⁵⁶⁷⁸⁹ⁱᵛˣ⁻⁻")
_NUMBERED = re.compile(r"\[?(\d{1,3})(\.)?\]?(?: (?![a-z])|\Z|(?=[A-Z][a-z]))")
_GAPS = ("", " ", "\n", "\n\n")


class Blocks:
    """Takes runs of text as a reader meets them."""

    def __init__(self) -> None:
        self.label = ""  # a list's marker, which waits for the item's first word
        self.length = 0
        self.counts: Counter[str] = Counter()  # as in Content
        self.links: list[str] = []
        self._page_starts: list[int] = []
        self._pages = 0
        self._pieces: list[str] = []
        self._regions: list[Region] = []
        self._bold: list[Region] = []  # of the open block
        self._indented: list[Region] = []
        self._start: int | None = None
        self._gap = 0
        self._called: set[str] = set()  # the notes that raised marks have referred to
        self._opening = ""  # of the open block
        self._numbered: list[Region] = []  # the last numbered list after those marks

    @property
    def is_open(self) -> bool:
        return self._start is not None

    def add(
        self, text: str, *, hidden: bool | None = False, raised: bool = False, bold: bool = False
    ) -> None:
        """`hidden` is None where that is in doubt."""
        words = " ".join(text.split())
        if hidden and words:
            self.conceal(words)
            text, words = " ", ""  # white letters are typed in place of spaces to defeat checkers
        elif raised and NOTE_MARK.fullmatch(words):
            words = self._note_mark(words)
        self._gap = max(self._gap, text[:1].isspace())
        if words:
            before, start = self.length, self._write(words)
            if hidden is None:
                self._regions.append(Region(start, self.length, "hidden"))
                self.counts["maybe_hidden"] += len(words)
            if bold:
                continued = self._bold and self._bold[-1].end == before
                self._bold.append(Region(self._bold.pop().start if continued else start, self.length, "bold"))
        self._gap = max(self._gap, text[-1:].isspace())

    def _note_mark(self, mark: str) -> str:
        """After punctuation it refers to a note. After a word it may as well be an exponent."""
        if self._start is None:
            self._opening = f"{mark} "
            return ""
        self.call(mark)
        return mark.translate(_RAISED) if self._pieces[-1][-1].isalnum() else ""

    def call(self, mark: str) -> None:
        self._called.update(re.findall(r"\d+", mark))
        self._numbered = []

    def conceal(self, text: str) -> None:
        """Hidden text that takes up no room."""
        self.counts["hidden_text"] += len("".join(text.split()))

    def skip(self, what: str, text: str) -> None:
        self.counts[f"words in {what}"] += len(text.split())

    def item(self, number: int | None) -> None:
        self.label = "• " if number is None else f"{number}. "

    def line_break(self) -> None:
        self._gap = 3 if self._gap > 1 else 2

    def turn_to(self, page: int) -> None:
        """The next word lies on that page, counted from 0."""
        self._pages = page + 1

    def end_paragraph(self, kind: Kind, indent: float = 0) -> None:
        """`indent` is in points, and 0 where it hangs. An empty item's marker goes with it."""
        if self._start is not None and not kind and indent >= QUOTATION_INDENT:
            self._indented.append(Region(self._start, self.length, "quotation"))
        self.end(kind)
        self.label = ""

    def end(self, kind: Kind = None) -> None:
        if self._start is not None:
            number = _NUMBERED.match(self._opening)
            if number and number[2] and not kind:
                self._numbered = self._numbered if number[1] != "1" else []
                self._numbered.append(Region(self._start, self.length, "note"))
            elif number and number[1] in self._called:
                kind, self._numbered = kind or "note", []
            self._regions += [Region(self._start, self.length, kind)] if kind else self._bold
        self._start, self._bold, self._gap, self._opening = None, [], 3, ""

    def append(self, content: Content, kind: Kind = None) -> None:
        self.end()
        self.counts += content.counts
        self.links += content.links
        if content.text.strip():
            shift = self._write(content.text)
            self._regions += (replace(r, start=r.start + shift, end=r.end + shift) for r in content.regions)
        self.end(kind)

    def content(self, *apart: "Blocks") -> Content:
        """`apart` is what must not interrupt the prose, such as footnotes and text boxes."""
        for part in apart:
            self.append(part.content())
        self.end()
        # Indentation marks a quotation unless most of the text is indented.
        indented = sum(region.end - region.start for region in self._indented)
        regions = self._regions + self._indented * (2 * indented < self.length)
        if self._called == {str(number + 1) for number in range(len(self._numbered))}:  # a list of notes
            regions += self._numbered
        regions.sort(key=lambda region: region.start)
        text = "".join(self._pieces)
        return Content(text, tuple(regions), self.counts, tuple(self._page_starts), tuple(self.links))

    def _write(self, words: str) -> int:
        gap = _GAPS[self._gap] if self.length else ""
        if self._start is None:
            self._start, self._opening = self.length + len(gap), self._opening or self.label + words
        self._page_starts += [self.length + len(gap)] * (self._pages - len(self._page_starts))
        self._pieces.append(gap + self.label + words)
        self.length += len(self._pieces[-1])
        self.label, self._gap = "", 0
        return self.length - len(words)


def kind_of_style(name: str) -> Kind:
    return next((kind for pattern, kind in _STYLES if pattern.search(name.lower())), None)


def is_white(red: float, green: float, blue: float) -> bool:
    return min(red, green, blue) >= 245


def is_white_hex(colour: str) -> bool:
    found = re.fullmatch(r"#?([0-9a-fA-F]{6})", colour)
    return found is not None and is_white(*bytes.fromhex(found[1]))
