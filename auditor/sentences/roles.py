"""Which characters of a document are quoted, and which are not running prose. Both are tested."""

import re
from collections.abc import Iterable

from auditor.documents import Document
from auditor.documents.lines import is_closed
from auditor.sentences.traced import Span, Traced

# Each alternative stops at the next opening mark or blank line, so an unclosed mark quotes nothing.
_QUOTED = re.compile(
    r"""
    ["„“”«'‘>] (?: (?<=["„“”])(?<![\w.,!?=].)(?=\S) (?:[^"„“”\n]|\n(?!\n))*+ ["“”]
                 | (?<=«) [^«»]*+ »
                 | (?<=['‘])(?<![\w.,!?=].)(?=\w) (?:[^'‘’\n]|\n(?!\n)|(?<=\w)['’](?=\w))*+ ['’]
                 | (?<=>)(?<![^\n].) .* )
    """,
    re.VERBOSE,
)
# Markdown's code, headings, tables and footnotes.
_ASIDE = re.compile(
    r"[`#|\[](?<![^\n].)(?:``.*\n(?:(?!```).*\n)*+```|(?:(?<=#)#*+ |(?<=\|)|\^[^\]\n]++\]:).*)"
)
_REFERENCES = re.compile(
    r"[\W\d]*+(?:references?(?: list| cited)?|bibliography|(?:works?|literature) cited|sources|citations"
    r"|(?:end|foot)?notes)\W*+",
    re.IGNORECASE,
)
_DATE_OR_ADDRESS = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|\bn\.d\.|https?://|\bdoi\b|\b[Ii]bid\b")
_NOTE_NUMBER = re.compile(r"[\d¹²³⁰-⁹]{1,3} ?[A-Z]")
_LONGEST_HEADING = 8  # words


class Roles:
    def __init__(self, document: Document, markdown: Traced) -> None:
        self._quoted, self._aside = bytearray(len(document.text)), bytearray(len(document.text))
        self._under_references = False
        self._in_list = False  # of sentences without their full stops
        regions = [region for region in document.regions if region.kind not in ("bold", "hidden")]
        _mark(self._quoted, ((region.start, region.end) for region in regions if region.kind == "quotation"))
        _mark(self._aside, ((region.start, region.end) for region in regions if region.kind != "quotation"))
        for mask, pattern in ((self._quoted, _QUOTED), (self._aside, _ASIDE)):
            _mark(
                mask, (markdown.span_in_document(*found.span()) for found in pattern.finditer(markdown.text))
            )

    def judge(self, block: str, span: Span, marker: str | None) -> None:
        """Takes a text's blocks in order, and tells headings and references by their look."""
        most = 3 if block[-1] == ":" else _LONGEST_HEADING  # a longer line introduces a list
        short = len(block.split(maxsplit=most)) <= most
        self._under_references |= short and bool(_REFERENCES.fullmatch(block))
        heading = False
        if marker in (None, "heading", "note"):
            heading = short and not is_closed(block) and not self._in_list
            self._in_list = not heading and not is_closed(block)
        cites = self._under_references or marker == "note" or _NOTE_NUMBER.match(block)
        if heading or (cites and _is_reference(block)):
            _mark(self._aside, [span])

    def is_quoted(self, start: int, end: int) -> bool:
        return 2 * self._quoted.count(1, start, end) > end - start

    def is_aside(self, start: int, end: int) -> bool:
        return 2 * self._aside.count(1, start, end) > end - start


def _mark(mask: bytearray, spans: Iterable[Span]) -> None:
    for start, end in spans:
        mask[start:end] = b"\1" * (end - start)


def _is_reference(block: str) -> bool:
    """Dated, and richer in names and numbers than prose is."""
    words = block.split()
    ordinary = sum(word.rstrip(".,").isalpha() and not word.istitle() for word in words)
    return ordinary <= 0.55 * len(words) and ". " in block and bool(_DATE_OR_ADDRESS.search(block))
