"""The text of a page, with its passages: a document's, or that of each member of a group."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from auditor.documents import Member, holds_key
from auditor.pages import annotation
from auditor.pages.annotation import Bar, Piece, Span
from auditor.pages.names import own_name
from auditor.sentences import Prose

EXCERPT = 200  # characters; the template shortens it further


@dataclass(frozen=True)
class Part:
    """A document, or one member of a group."""

    number: int
    name: str
    pieces: Sequence[Piece]  # none where the text is withheld
    keys: tuple[int, ...]  # whose evidence it carries
    withheld: bool  # it seems to hold a key


@dataclass(frozen=True)
class Excerpt:
    """A passage, or a sentence that was left out."""

    anchor: str
    text: str
    first_page: int | None
    last_page: int | None


@dataclass(frozen=True)
class Body:
    parts: Sequence[Part] = ()
    passages: Sequence[Sequence[Excerpt]] = ()  # of each detected key
    left_out: Sequence[Excerpt] = ()
    styles: frozenset[str] = frozenset()  # that the legend must explain


def body(prose: Prose, marked: Sequence[Sequence[Span]], chart: Sequence[Bar]) -> Body:
    document = prose.document
    withheld = {member.start for member in annotation.members(document) if holds_key(member.document.text)}
    anchors = {f"sentence-{bar.first}": bar.start for bar in chart}

    def excerpt(start: int, end: int, anchor: str = "") -> Excerpt:
        member = document.member_at(start)
        first, last = (member.document.page_at(at - member.start) for at in (start, end - 1))
        if anchor:
            anchors[anchor], end = start, min(end, start + EXCERPT)
        return Excerpt(anchor, "" if member.start in withheld else document.text[start:end], first, last)

    passages = [
        [excerpt(*span, f"passage-{key}-{number}") for number, span in enumerate(own, 1)]
        for key, own in enumerate(marked, 1)
    ]
    left_out = [excerpt(sentence.start, sentence.end) for sentence in prose.left_out]
    pieces = annotation.pieces(prose, marked, anchors)
    parts = [
        _part(number, member, pieces, member.start in withheld)
        for number, member in enumerate(annotation.members(document), 1)
    ]
    styles = frozenset(style for part in parts for piece in part.pieces for style in piece.styles.split())
    return Body(parts, passages, left_out, styles)


def _part(number: int, member: Member, pieces: Sequence[Piece], withheld: bool) -> Part:
    first, end = (bisect_left(pieces, at, key=lambda piece: piece.start) for at in (member.start, member.end))
    own = pieces[first:end]
    keys = tuple(sorted({key for piece in own for key in piece.keys}))
    name = own_name(member.document.id, member.document.source)
    return Part(number, name, () if withheld else own, keys, withheld)
