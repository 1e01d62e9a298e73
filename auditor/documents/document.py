"""What reading gives: a document, or the reason why there is none."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any, Literal

from auditor.finding import Note

# All are tested. A "note" (a footnote, a caption, a running head) is no part of the prose around it.
# "hidden" text may or may not be seen.
RegionKind = Literal["quotation", "heading", "code", "table", "references", "note", "hidden", "bold"]


@dataclass(frozen=True)
class Region:
    start: int
    end: int
    kind: RegionKind


@dataclass(frozen=True)
class Source:
    """The bytes that a document came from: a file, an archive's member, or one record."""

    sha256: str
    format: str
    submitter: str | None = None  # from a course platform's export
    group: str | None = None  # the value that ReadOptions.group_by names
    fields: dict[str, Any] = field(default_factory=dict, hash=False)  # those of ReadOptions.keep_fields
    members: int | None = None  # only for a group: its documents, readable or not
    name: str | None = None  # the document's id without the folders of the path as typed
    file: str | None = None  # the input file that holds it, as `InputFile.path`


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    source: Source | None = None
    regions: tuple[Region, ...] = ()
    page_starts: tuple[int, ...] = ()
    prompt: str | None = None
    notes: tuple[Note, ...] = ()
    members: tuple["Member", ...] = ()  # only for a group, whose text is theirs, end to end

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) or None

    def member_at(self, offset: int) -> "Member":
        """A document that is no group is its own only member."""
        if not self.members:
            return Member(0, self)
        return self.members[bisect_right(self.members, offset, key=lambda member: member.start) - 1]


@dataclass(frozen=True)
class Member:
    start: int  # of its text in the group's
    document: Document

    @property
    def end(self) -> int:
        return self.start + len(self.document.text)


@dataclass(frozen=True)
class Unreadable:
    """Gets the verdict `error`."""

    id: str
    reason: str
    source: Source | None = None


@dataclass(frozen=True)
class Ignored:
    """System litter: listed in a report, and given no verdict."""

    id: str
    reason: str
    source: Source | None = None


Item = Document | Unreadable | Ignored
