"""Decides which blocks of a text are prose, in the same way for every format.

A file's styles are its author's word, so they are not enough to keep a block from being tested. Nothing
here sees a key, so nothing here can bias a p-value.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from auditor.documents.document import Region, RegionKind
from auditor.finding import Note, counted

# "indented" is a quotation unless most of the text is indented. None is prose.
Kind = RegionKind | Literal["indented"] | None

_LABELS: dict[Kind, str] = {
    "heading": "headings and other short lines",
    "table": "tables",
    "code": "code",
    "references": "references and footnotes",
}
_FLOWING = (None, "indented")
_BULLET = re.compile(r"[-*+•◦▪–] ")
_STOP = re.compile(r"[.?!…](?![^\W\d_])(?<!\d\.(?=\d))|[。？！।؟]")
_LEADERS = re.compile(r"(?:\. ?){5}\s*\d+\Z")
_WORD = re.compile(r"[^\W\d_]+")
_SYMBOL = re.compile(r"[\d=(){}\[\]<>_/\\|*+#$%^&~@]")
_DATE_OR_ADDRESS = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|\bn\.d\.|https?://|\bdoi\b|\b[Ii]bid\b")
_REFERENCES = re.compile(
    r"[\W\d]*+(?:references?(?: list| cited)?|bibliogra\w+|(?:works?|literature|sources) cited|sources"
    r"|citations|(?:end|foot)notes|literatur(?:verzeichnis)?|références|referencias|referências)\W*+",
    re.IGNORECASE,
)
_LONGEST_HEADING = 120
_SHORTEST_SENTENCE = 20
_RUNNING_PROSE = 250  # characters: two or three sentences, fewer than any verdict needs


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind = None


def classify(text: str, spans: Sequence[Span]) -> tuple[tuple[Region, ...], tuple[Note, ...]]:
    """The regions of a text whose blocks are `spans`, and a note on what they leave untested."""
    blocks = [text[start:end] for start, end, _ in spans]
    kinds = list(_by_appearance(blocks, [span.kind for span in spans]))
    if not any(kinds):
        return (), ()
    kinds = _without_false_quotations(blocks, _with_prose_restored(blocks, kinds))
    regions = tuple(
        Region(span.start, span.end, "quotation" if kind == "indented" else kind)
        for span, kind in zip(spans, kinds, strict=True)
        if kind
    )
    return regions, _disclosure(blocks, kinds)


def is_contents_line(text: str) -> bool:
    return bool(_LEADERS.search(text[-30:]))


def is_closed(text: str) -> bool:
    """Whether it ends as a sentence does."""
    return text[-8:].rstrip("\"'”’»)]」 ").endswith(tuple(".?!…。？！।؟"))


def _by_appearance(blocks: list[str], kinds: list[Kind]) -> Iterator[Kind]:
    """Few writers use styles, and plain text has none, so headings and references are known by their look."""
    under_references = False
    for block, kind, listed in zip(blocks, kinds, _list_items(blocks, kinds), strict=True):
        if len(block) < 40 and _REFERENCES.fullmatch(block):
            under_references = True
            yield "heading"
        elif under_references and _is_reference(block):
            yield "references"
        elif kind in _FLOWING and not listed and _is_label(block):
            yield "heading"
        else:
            yield kind


def _list_items(blocks: list[str], kinds: list[Kind]) -> Iterator[bool]:
    """Sentences that have lost their full stops: unlike headings, they come in runs or are long."""
    pairs = zip(blocks, kinds, strict=True)
    for unclosed, group in groupby(pairs, lambda pair: pair[1] in _FLOWING and not is_closed(pair[0])):
        run = [block for block, _ in group]
        phrases = [index for index, block in enumerate(run) if unclosed and _is_phrase(block)]
        for index, block in enumerate(run):
            if len(phrases) >= 3:
                yield phrases[0] <= index <= phrases[-1] or bool(_BULLET.match(block))
            elif index in phrases:
                words = block.split()
                sentence_case = 2 * sum(map(str.islower, words)) > len(words)
                yield bool(_BULLET.match(block)) or (
                    sentence_case and (len(phrases) == 2 or len(words) >= 10)
                )
            else:
                yield False


def _is_phrase(block: str) -> bool:
    start = block[:_LONGEST_HEADING]
    return len(_WORD.findall(start)) >= 4 and _is_wordy(start) and not _is_entry(block)


def _is_label(block: str) -> bool:
    if _is_entry(block):
        return True
    if len(block) > _LONGEST_HEADING or is_closed(block) or _STOP.search(block, 8):
        return False
    return not (block.endswith((",", ";", ":")) and _is_wordy(block))


def _is_entry(block: str) -> bool:
    """Of a table of contents."""
    return is_contents_line(block) and len(block.rstrip(". 0123456789")) <= _LONGEST_HEADING


def _is_reference(block: str) -> bool:
    """Dated, and richer in names and numbers than prose is."""
    if 600 * len(_DATE_OR_ADDRESS.findall(block)) < len(block):
        return False
    words = block.split()
    ordinary = sum(word.rstrip(".,").isalpha() and not word.istitle() for word in words)
    return ordinary <= 0.7 * len(words)


def _is_wordy(text: str) -> bool:
    return 8 * len(_SYMBOL.findall(text)) <= len(text)


def _prose_in(block: str) -> int:
    """How many characters stand in whole sentences, or 0 where those are a small part of a small block."""
    sentences = [" ".join(piece.split()) for piece in _STOP.split(block)[:-1]]
    amount = sum(len(each) for each in sentences if len(each) >= _SHORTEST_SENTENCE and _is_wordy(each))
    return amount if amount >= min(len(block) / 2, _RUNNING_PROSE) else 0


def _with_prose_restored(blocks: list[str], kinds: list[Kind]) -> list[Kind]:
    aside = [index for index, kind in enumerate(kinds) if kind in _LABELS and not _is_entry(blocks[index])]
    prose = {
        index: _prose_in(blocks[index])
        for index in aside
        if not (kinds[index] == "references" and _is_reference(blocks[index]))
    }
    prose_by_kind: Counter[Kind] = Counter()
    for index, amount in prose.items():
        prose_by_kind[kinds[index]] += amount
    running = {index for index in prose if prose[index] and prose_by_kind[kinds[index]] >= _RUNNING_PROSE}
    # However it is dressed, the greater part of a text's words never goes untested.
    wordy = [index for index in aside if index not in running and _is_wordy(blocks[index])]
    tested = sum(map(len, blocks)) - sum(len(blocks[index]) for index in aside if index not in running)
    if sum(len(blocks[index]) for index in wordy) > tested:
        running.update(wordy)
    return [None if index in running else kind for index, kind in enumerate(kinds)]


def _without_false_quotations(blocks: list[str], kinds: list[Kind]) -> list[Kind]:
    indented = sum(len(block) for block, kind in zip(blocks, kinds, strict=True) if kind == "indented")
    flush = sum(len(block) for block, kind in zip(blocks, kinds, strict=True) if kind is None)
    return [None if kind == "indented" and indented > flush else kind for kind in kinds]


def _disclosure(blocks: list[str], kinds: list[Kind]) -> tuple[Note, ...]:
    words: Counter[str] = Counter()
    for block, kind in zip(blocks, kinds, strict=True):
        if kind in _LABELS:
            words[_LABELS[kind]] += len(block.split())
    parts = "; ".join(f"{label} ({counted(number, 'word')})" for label, number in words.items())
    return (Note("not_prose", f"Not tested, because it is not running prose: {parts}."),) if words else ()
