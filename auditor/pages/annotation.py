"""A document and its evidence, as the plain data that a page shows. No exact score gets through."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from auditor.documents import Document, Member
from auditor.finding import Passage
from auditor.schemes import Location
from auditor.sentences import Prose, Sentence

# A sentence's own score would tell of its row of the key, so a bar sums several, in one of four steps.
FEWEST_IN_A_BAR = 3
MOST_BARS = 40
STEPS_IN_BITS = (1.0, 3.0, 6.0)
REGION_STYLES = {"quotation": "quoted", "hidden": "unseen"}

Span = tuple[int, int]


@dataclass(frozen=True)
class Piece:
    """A stretch of text that looks the same throughout."""

    start: int
    text: str
    keys: tuple[int, ...]  # the detected keys, counted from 1, whose evidence it carries
    styles: str  # `left-out`, and those of REGION_STYLES
    anchors: tuple[str, ...]
    page: int | None  # the page that starts here


@dataclass(frozen=True)
class Bar:
    first: int  # sentences, counted from 1
    last: int
    step: int
    start: int
    page: int | None


def members(document: Document) -> tuple[Member, ...]:
    return document.members or (Member(0, document),)


def spans(document: Document, passages: Iterable[Passage]) -> Iterator[Span]:
    """Where one key's passages lie in the text that was tested, which for a group is all its members'."""
    parts, at, reached = members(document), 0, 0
    for passage in passages:
        # Records may share an id, so the place and the wording count too.
        while passage.member is not None and not (
            parts[at].document.id == passage.member
            and parts[at].start + passage.start >= reached
            and parts[at].document.text[passage.start : passage.end] == passage.text
        ):
            at += 1
        reached = parts[at].start + passage.end
        yield parts[at].start + passage.start, reached


def evidence(prose: Prose, location: Location) -> tuple[float, ...]:
    """Each sentence's bits, and none outside the passages, where some schemes count against the mark."""
    ends = [end for _, end in location.spans]

    def inside(sentence: Sentence) -> bool:
        following = bisect_right(ends, sentence.start)
        return following < len(ends) and location.spans[following][0] < sentence.end

    return tuple(b if inside(s) else 0.0 for s, b in zip(prose.sentences, location.bits, strict=True))


def bars(prose: Prose, bits: tuple[float, ...]) -> list[Bar]:
    count = min(max(len(bits) // FEWEST_IN_A_BAR, 1), MOST_BARS)
    chart = []
    for first, end in pairwise(len(bits) * number // count for number in range(count + 1)):
        start = prose.sentences[first].start
        step = bisect_right(STEPS_IN_BITS, sum(bits[first:end]))
        chart.append(Bar(first + 1, end, step, start, prose.document.page_at(start)))
    return chart


def pieces(prose: Prose, marked: Sequence[Sequence[Span]], anchors: Mapping[str, int]) -> list[Piece]:
    """The whole text, cut wherever its look changes, a link leads, or a member begins or ends.

    `marked` holds the spans of each detected key.
    """
    document = prose.document
    looks: list[tuple[int, int, int | str]] = [
        *((start, end, key) for key, own in enumerate(marked, 1) for start, end in own),
        *((s.start, s.end, "quoted") for s in prose.sentences if s.quoted),
        *((s.start, s.end, "left-out") for s in prose.left_out),
        *((r.start, r.end, REGION_STYLES[r.kind]) for r in document.regions if r.kind in REGION_STYLES),
    ]
    changes: defaultdict[int, Counter[int | str]] = defaultdict(Counter)
    for start, end, look in looks:
        changes[start][look] += 1
        changes[end][look] -= 1
    targets: defaultdict[int, list[str]] = defaultdict(list)
    for name, offset in anchors.items():
        targets[offset].append(name)
    parts = members(document)
    pages = {
        member.start + start: number
        for member in parts
        for number, start in enumerate(member.document.page_starts, 1)
    }
    edges = {edge for member in parts for edge in (member.start, member.end)}

    depth: Counter[int | str] = Counter()
    cut = []
    for start, end in pairwise(sorted({*edges, *changes, *targets, *pages})):
        depth += changes.get(start, Counter())
        keys = tuple(sorted(look for look in depth if isinstance(look, int)))
        styles = " ".join(sorted(look for look in depth if isinstance(look, str)))
        here = tuple(targets.get(start, ()))
        cut.append(Piece(start, document.text[start:end], keys, styles, here, pages.get(start)))
    return cut


def in_quotations(prose: Prose, bits: tuple[float, ...]) -> Literal["most", "some"] | None:
    """How much of the evidence lies in quoted sentences."""
    quoted = sum(max(b, 0) for sentence, b in zip(prose.sentences, bits, strict=True) if sentence.quoted)
    if quoted > sum(max(b, 0) for b in bits) / 2:
        return "most"
    return "some" if quoted >= STEPS_IN_BITS[0] else None
