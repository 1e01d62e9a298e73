"""Documents -> groups. A group is one document, whose text is its members' in input order."""

import hashlib
import json
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import groupby
from typing import Any

from auditor.documents.document import Document, Ignored, Item, Member, Source, Unreadable
from auditor.documents.options import DEFAULTS, ReadOptions
from auditor.errors import AuditorError, DocumentError
from auditor.finding import Note, counted

SEPARATOR = "\n\n"

_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE groups (number INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE members (number INTEGER PRIMARY KEY, owner INTEGER, item BLOB);
CREATE INDEX by_owner ON members (owner);
"""


def grouped(items: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    """The items themselves, unless `options.group_by` is set. Groups wait on disk until the input ends."""
    if not options.group_by:
        yield from items
        return
    with sorter() as groups:
        for item in items:
            name = None if isinstance(item, Ignored) or not item.source else item.source.group
            if not isinstance(item, Document):
                yield item
            elif name is None and not item.text.strip():  # such as a chat's notice that somebody joined
                yield Ignored(item.id, f"It has no text, and no {options.group_by!r}.", item.source)
                continue
            if isinstance(item, Document) or name is not None:
                groups.add(name, item)
        alone = Note("no_group", f"It has no {options.group_by!r} to group by, so it was tested alone.")
        for name, members in groups:
            if name is None:
                yield from (replace(item, notes=(*item.notes, alone)) for item in members)
            else:
                yield group_of(name, members, options)


def group_of(name: str, items: Iterable[Item], options: ReadOptions = DEFAULTS) -> Document | Unreadable:
    """Its source's hash covers its members' hashes, in order."""
    limits = options.limits
    members: list[Member] = []
    count, unread, start, digest, submitters = 0, 0, 0, hashlib.sha256(), set()
    for item in items:
        count += 1
        submitters.add(item.source.submitter if item.source else None)
        if not isinstance(item, Document):
            unread += 1
            continue
        digest.update(f"{item.source and item.source.sha256}\n".encode())
        if item.text.strip() or not members:
            if start <= limits.characters and len(members) <= limits.sentences:
                members.append(Member(start, item))
            start += len(item.text) + len(SEPARATOR)
    submitter = submitters.pop() if len(submitters) == 1 else None
    source = Source(digest.hexdigest(), "group", submitter, name, members=count, name=name)
    try:
        limits.check("characters", start - len(SEPARATOR))
        limits.check("sentences", len(members))
    except DocumentError as error:
        return Unreadable(name, f"The group's documents are tested as one text. {error}", source)
    if not members:
        return Unreadable(name, "None of the group's documents could be read.", source)
    notes = _notes(members)
    if unread:
        message = f"Not tested, because they could not be read: {counted(unread, 'document')} of {count:,}."
        notes.append(Note("unread_members", message))
    regions = tuple(
        replace(region, start=member.start + region.start, end=member.start + region.end)
        for member in members
        for region in member.document.regions
    )
    text = SEPARATOR.join(member.document.text for member in members)
    source = replace(source, fields=_fields(members))
    return Document(name, text, source, regions, notes=tuple(notes), members=tuple(members))


def _notes(members: list[Member]) -> list[Note]:
    """One note of each kind, which says to how many members that kind applies."""
    kinds: dict[str, list[tuple[Document, Note]]] = {}
    for member in members:
        for note in member.document.notes:
            kinds.setdefault(note.code, []).append((member.document, note))
    notes = []
    for (document, note), *others in kinds.values():
        name = (document.source and document.source.name) or document.id
        more = f" The like holds for {counted(len(others), 'other document')}." if others else ""
        notes.append(Note(note.code, f"In {name}: {note.message}{more}"))
    return notes


def _fields(members: list[Member]) -> dict[str, Any]:
    """For each kept field, the value that all members share, or else each member's value by its id."""
    values: dict[str, list[tuple[str, Any]]] = {}
    for member in members:
        for name, value in (member.document.source.fields if member.document.source else {}).items():
            values.setdefault(name, []).append((member.document.id, value))
    return {
        name: own[0][1] if len(own) == len(members) and all(v == own[0][1] for _, v in own) else dict(own)
        for name, own in values.items()
    }


class Sorter:
    """Takes items with their group's name, and gives them back by group, in the order of first members."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def add(self, name: str | None, item: Item) -> None:
        # As JSON, since a name may hold half of a surrogate pair. Each NULL is a group of its own.
        stored = (None if name is None else json.dumps(name),)
        known = self._execute("SELECT number FROM groups WHERE name = ?", stored).fetchone()
        owner = known[0] if known else self._execute("INSERT INTO groups VALUES (NULL, ?)", stored).lastrowid
        self._execute("INSERT INTO members VALUES (NULL, ?, ?)", (owner, pickle.dumps(item)))

    def __iter__(self) -> Iterator[tuple[str | None, Iterator[Any]]]:
        rows = self._execute(
            "SELECT owner, name, item FROM members JOIN groups ON groups.number = owner"
            " ORDER BY owner, members.number"
        )
        for (_, name), held in groupby(rows, lambda row: row[:2]):
            yield name and json.loads(name), (pickle.loads(row[2]) for row in held)


@contextmanager
def sorter() -> Iterator[Sorter]:
    try:
        # An empty name gives a private temporary file, which SQLite removes however the process ends.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.executescript(_TABLES)
            yield Sorter(database)
    except sqlite3.OperationalError as error:
        raise AuditorError(f"Cannot hold the groups in the folder for temporary files: {error}.") from None
