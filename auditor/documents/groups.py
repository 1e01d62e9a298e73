"""Documents -> groups. A group is one document, whose text is its members' in input order."""

import hashlib
import json
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby

from auditor.documents.document import Document, Ignored, Item, Member, Source, Unreadable
from auditor.documents.options import DEFAULTS, ReadOptions
from auditor.errors import AuditorError, DocumentError
from auditor.finding import Note, counted

SEPARATOR = "\n\n"

_TABLES = """
CREATE TABLE groups (number INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE members (number INTEGER PRIMARY KEY, owner INTEGER, item BLOB);
CREATE INDEX by_owner ON members (owner);
"""


def grouped(items: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    """The items themselves, unless `options.group_by` is set. Groups wait on disk until the input ends."""
    if not options.group_by:
        yield from items
        return
    try:
        # An empty name gives a private temporary file, which SQLite removes however the process ends.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.executescript(_TABLES)
            for item in items:
                if not isinstance(item, Document):
                    yield item
                if isinstance(item, Document) or _name(item, options) is not None:
                    _hold(database, _name(item, options), item)
            yield from _groups(database, options)
    except sqlite3.OperationalError as error:
        raise AuditorError(f"Cannot hold the groups in the folder for temporary files: {error}.") from None


def group_of(name: str, items: Iterable[Item], options: ReadOptions = DEFAULTS) -> Document | Unreadable:
    """Its source's hash covers its members' hashes, in order."""
    members: list[Member] = []
    count, start, digest, submitters = 0, 0, hashlib.sha256(), set()
    for item in items:
        count += 1
        source = None if isinstance(item, Ignored) else item.source
        submitters.add(source.submitter if source else None)
        if isinstance(item, Document):
            digest.update(f"{source and source.sha256}\n".encode())
            if start <= options.limits.characters:
                members.append(Member(start, item))
            start += len(item.text) + len(SEPARATOR)
    submitter = submitters.pop() if len(submitters) == 1 else None
    source = Source(digest.hexdigest(), "group", submitter, name, members=count)
    try:
        options.limits.check("characters", start - len(SEPARATOR))
    except DocumentError as error:
        return Unreadable(name, f"The group's documents are tested as one text. {error}", source)
    if not members:
        return Unreadable(name, "None of the group's documents could be read.", source)
    notes = dict.fromkeys(note for member in members for note in member.document.notes)
    if unread := count - len(members):
        message = f"Not tested, because they could not be read: {counted(unread, 'document')} of {count:,}."
        notes[Note("unread_members", message)] = None
    regions = tuple(
        replace(region, start=member.start + region.start, end=member.start + region.end)
        for member in members
        for region in member.document.regions
    )
    text = SEPARATOR.join(member.document.text for member in members)
    return Document(name, text, source, regions, notes=tuple(notes), members=tuple(members))


def _name(item: Item, options: ReadOptions) -> str | None:
    if isinstance(item, Ignored) or item.source is None:
        return None
    return item.source.group or (item.source.submitter if options.group_by == "submitter" else None)


def _hold(database: sqlite3.Connection, name: str | None, item: Item) -> None:
    # As JSON, since a name may hold half of a surrogate pair. Each NULL is a group of its own.
    stored = None if name is None else json.dumps(name)
    known = database.execute("SELECT number FROM groups WHERE name = ?", (stored,)).fetchone()
    owner = (
        known[0] if known else database.execute("INSERT INTO groups VALUES (NULL, ?)", (stored,)).lastrowid
    )
    database.execute("INSERT INTO members VALUES (NULL, ?, ?)", (owner, pickle.dumps(item)))


def _groups(database: sqlite3.Connection, options: ReadOptions) -> Iterator[Item]:
    rows = database.execute(
        "SELECT owner, name, item FROM members JOIN groups ON groups.number = owner"
        " ORDER BY owner, members.number"
    )
    alone = Note("no_group", f"It has no {options.group_by!r} to group by, so it was tested alone.")
    for (_, name), held in groupby(rows, lambda row: row[:2]):
        items = (pickle.loads(row[2]) for row in held)
        if name is None:
            yield from (replace(item, notes=(*item.notes, alone)) for item in items)
        else:
            yield group_of(json.loads(name), items, options)
