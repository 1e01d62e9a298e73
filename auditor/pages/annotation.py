"""A document and its evidence, as the plain data that a page shows. No exact score gets through."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from auditor.finding import Passage
from auditor.schemes import Location
from auditor.sentences import Prose, Sentence

# A sentence's own score would tell of its row of the key, so a bar sums several, in one of four steps.
FEWEST_IN_A_GROUP = 3
MOST_GROUPS = 40
STEPS_IN_BITS = (1.0, 3.0, 6.0)


@dataclass(frozen=True)
class Piece:
    """A stretch of text that looks the same throughout."""

    text: str
    marked: bool
    styles: str  # of `quoted`, `left-out` and `skipped`
    anchors: tuple[str, ...]
    page: int | None  # the page that starts here


@dataclass(frozen=True)
class Bar:
    first: int  # sentences, counted from 1
    last: int
    step: int
    start: int
    page: int | None


def evidence(prose: Prose, location: Location) -> tuple[float, ...]:
    """Each sentence's bits, and none outside the passages, where some schemes count against the mark."""
    ends = [end for _, end in location.spans]

    def inside(sentence: Sentence) -> bool:
        following = bisect_right(ends, sentence.start)
        return following < len(ends) and location.spans[following][0] < sentence.end

    return tuple(b if inside(s) else 0.0 for s, b in zip(prose.sentences, location.bits, strict=True))


def bars(prose: Prose, bits: tuple[float, ...]) -> list[Bar]:
    groups = min(max(len(bits) // FEWEST_IN_A_GROUP, 1), MOST_GROUPS)
    chart = []
    for first, end in pairwise(len(bits) * group // groups for group in range(groups + 1)):
        start = prose.sentences[first].start
        step = bisect_right(STEPS_IN_BITS, sum(bits[first:end]))
        chart.append(Bar(first + 1, end, step, start, prose.document.page_at(start)))
    return chart


def pieces(prose: Prose, passages: tuple[Passage, ...], chart: list[Bar]) -> list[Piece]:
    """The whole text, cut wherever its look changes or a link leads."""
    document = prose.document
    spans = [
        *((passage.start, passage.end, "marked") for passage in passages),
        *((s.start, s.end, "quoted") for s in prose.sentences if s.quoted),
        *((s.start, s.end, "left-out") for s in prose.left_out),
        *((r.start, r.end, "quoted" if r.kind == "quotation" else "skipped") for r in document.regions),
    ]
    changes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for start, end, style in spans:
        changes[start][style] += 1
        changes[end][style] -= 1
    anchors: defaultdict[int, list[str]] = defaultdict(list)
    for number, passage in enumerate(passages, 1):
        anchors[passage.start].append(f"passage-{number}")
    for bar in chart:
        anchors[bar.start].append(f"sentence-{bar.first}")
    pages = {start: number for number, start in enumerate(document.page_starts, 1)}

    depth: Counter[str] = Counter()
    cut = []
    for start, end in pairwise(sorted({0, len(document.text), *changes, *anchors, *pages})):
        depth.update(changes.get(start))
        styles = " ".join(style for style in ("quoted", "left-out", "skipped") if depth[style] > 0)
        here = tuple(anchors.get(start, ()))
        cut.append(Piece(document.text[start:end], depth["marked"] > 0, styles, here, pages.get(start)))
    return cut


def in_quotations(prose: Prose, bits: tuple[float, ...]) -> Literal["most", "some"] | None:
    """How much of the evidence lies in quoted sentences."""
    quoted = sum(max(b, 0) for sentence, b in zip(prose.sentences, bits, strict=True) if sentence.quoted)
    if quoted > sum(max(b, 0) for b in bits) / 2:
        return "most"
    return "some" if quoted >= STEPS_IN_BITS[0] else None
