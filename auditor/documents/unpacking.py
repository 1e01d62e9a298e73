"""One file -> the items in it, through any archives, compression, mailboxes and attachments."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from auditor.documents import archives, json_records, mailbox, packages, parquet, tables, tar, whatsapp
from auditor.documents.content import Attachment
from auditor.documents.courses import Role
from auditor.documents.decoding import well_formed
from auditor.documents.document import Ignored, Item, Unreadable
from auditor.documents.entry import DAMAGE, Allowance, Entry, borrowed, in_memory, whole
from auditor.documents.formats import HEAD, format_of
from auditor.documents.options import MEGABYTE
from auditor.documents.readers import plain
from auditor.documents.roster import with_every_submitter
from auditor.documents.single import read_single
from auditor.errors import DocumentError

_COMPRESSED: dict[str, Callable[[Any], Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_RECORDS = {
    "jsonl": json_records.lines,
    "json": json_records.arrays,
    "csv": tables.records,
    "parquet": parquet.records,
}
_DATA_FILE = (
    "The file is a table of data that came with a submission. To test each of its records, unpack it and "
    "name it directly."
)


def items(entry: Entry) -> Iterator[Item]:
    """Whatever goes wrong becomes an item of its own, after those that were read."""
    if entry.role.ignored:
        yield Ignored(entry.id, entry.role.ignored, entry.source())
        return
    try:
        with entry.open() as stream:
            yield from _contents(entry, stream)
    except (DocumentError, *DAMAGE) as error:
        reason = str(error)
        if not isinstance(error, DocumentError):
            cause = getattr(error, "strerror", None) or "it is damaged or cut short"
            reason = f"The file cannot be read to its end: {cause}. Copy or download it again."
        yield Unreadable(entry.id, reason, entry.source())


def _contents(entry: Entry, stream: io.BufferedReader, decompressed: bool = False) -> Iterator[Item]:
    head = stream.peek(HEAD)[:HEAD]
    format = _format(entry, head)
    if format in ("zip", "tar", "parquet") and not stream.seekable():
        stream = in_memory(whole(entry, stream))
    if format in _COMPRESSED and not decompressed:
        yield from _decompressed(entry, stream, _COMPRESSED[format])
    elif format == "zip":
        yield from _zip(entry, stream, head)
    elif format == "tar":
        yield from _archive(entry, tar.members(entry, stream))
    elif format in (*_RECORDS, "mbox", "whatsapp"):
        yield from _many(entry, format, stream) if head else _no_records(entry)
    else:
        if format == "text":  # refused before it is unpacked
            plain.check_size(entry.size, entry.options.limits)
        yield from _single(entry, "archive" if format in _COMPRESSED else format, whole(entry, stream))


def _format(entry: Entry, head: bytes) -> str:
    if entry.role.format in ("pages", "eml"):
        return entry.role.format
    format = format_of(entry.id, head, entry.options, entry.options.input_format if entry.named else None)
    return entry.role.format if entry.role.format and format in ("text", "html") else format


def _decompressed(entry: Entry, stream: io.BufferedReader, opener: Callable[[Any], Any]) -> Iterator[Item]:
    file = opener(stream)
    unpacked = borrowed(file.read1)
    # On disk, a tar file need not be held in memory, and so may be of any size.
    if stream.seekable() and _format(entry, unpacked.peek(HEAD)) == "tar":
        file.seek(0)
        yield from _archive(entry, tar.members(entry, file))
        return
    if entry.allowance:  # its size is not stated, so it is unpacked and counted
        data = whole(entry, unpacked)
        entry.allowance.spend(0, len(data), entry.options.limits)
        unpacked = in_memory(data)
    yield from _contents(replace(entry, size=0), unpacked, decompressed=True)


def _zip(entry: Entry, stream: io.BufferedReader, head: bytes) -> Iterator[Item]:
    with archives.open_zip(stream, entry.options.limits) as archive:
        format = packages.format_of_package(entry.id, archive, head)
        if format == "zip":
            yield from _archive(entry, archives.members(entry, archive, lambda _: True))
            return
        yield from _single(entry, format, whole(entry, stream))
        for member in archives.members(entry, archive, partial(packages.is_stray, format=format)):
            entry.options.limits.check("nesting", member.depth)
            yield from items(member)


def _archive(entry: Entry, members: Iterator[Entry]) -> Iterator[Item]:
    entry.options.limits.check("nesting", entry.depth + 1)
    if not (first := next(members, None)):
        raise DocumentError("The archive holds no files.")
    found = chain.from_iterable(map(items, chain([first], members)))
    yield from found if entry.role.submitter else with_every_submitter(found)


def _many(entry: Entry, format: str, stream: io.BufferedReader) -> Iterator[Item]:
    """Records and messages, of which a file may hold any number."""
    if format in _RECORDS and not entry.named and (entry.enclosed or entry.role.submitter):
        raise DocumentError(_DATA_FILE)
    limits = entry.options.limits
    if entry.allowance and entry.size > limits.file_mb * MEGABYTE:  # not counted with the documents
        entry.allowance.spend(0, entry.size, limits)
    found: Iterator[Item]
    if format == "mbox":
        found = chain.from_iterable(map(items, mailbox.messages(entry, stream)))
    elif format == "whatsapp":
        found = whatsapp.messages(entry, stream)
    else:
        found = _RECORDS[format](entry.id, stream, entry.options)
    first = next(found, None)
    yield from chain([first], found) if first else _no_records(entry)


def _no_records(entry: Entry) -> list[Item]:
    """A quiet pipe is no fault. A file without records is usually an export that failed."""
    return [] if entry.id == "-" else [Unreadable(entry.id, "The file holds no records.", entry.source())]


def _single(entry: Entry, format: str, data: bytes) -> Iterator[Item]:
    item, content = read_single(entry, format, data)
    yield item
    if content.attachments:
        message = replace(entry, headers=content.headers or entry.headers, enclosed=True)
        yield from _attachments(message, content.attachments)


def _attachments(entry: Entry, attachments: tuple[Attachment, ...]) -> Iterator[Item]:
    allowance = entry.allowance or Allowance()
    allowance.spend(len(attachments), 0, entry.options.limits)
    names = archives.distinct([well_formed(attachment.name) for attachment in attachments])
    for name, attachment in zip(names, attachments, strict=True):
        role = Role(
            ignored="A small picture or a signature inside the message." if attachment.decoration else None
        )
        yield from items(
            archives.inside(entry, name, partial(in_memory, attachment.data), role, 0, allowance)
        )
