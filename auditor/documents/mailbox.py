"""An mbox file -> its messages, one at a time. Python's `mailbox` reads only files on disk."""

import io
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise

from auditor.documents.decoding import narrowed, unicode_form
from auditor.documents.entry import Entry, in_memory, whole
from auditor.documents.options import MEGABYTE, Limits
from auditor.documents.stamps import ENVELOPE


def messages(entry: Entry, stream: io.BufferedReader) -> Iterator[Entry]:
    """Named by their number, unless there is only one: mail programs also save a single message so."""
    if unicode_form(stream.peek(4)) != "utf-8":
        stream = in_memory(narrowed(whole(entry, stream)))
    found = _split(stream, entry.options.limits)
    first = list(islice(found, 2))
    # Each message's attachments are counted afresh, unless the mailbox is itself somebody's attachment.
    allowance = entry.allowance if entry.enclosed else None
    for number, data in enumerate(chain(first, found), 1):
        id = f"{entry.id}:{number}" if len(first) > 1 else entry.id
        role = entry.role._replace(format="eml")
        yield replace(entry, id=id, open=partial(in_memory, data), role=role, size=0, allowance=allowance)


def _split(stream: io.BufferedReader, limits: Limits) -> Iterator[bytes]:
    """Each message with its envelope line. One that is past the limit is cut just after it."""
    message = bytearray()
    text = io.TextIOWrapper(stream, "latin-1", newline="")  # finds every kind of line end
    for line, following in pairwise(chain(iter(partial(text.readline, MEGABYTE), ""), [""])):
        if line.startswith("From ") and ENVELOPE.match(line + following) and message.strip():
            yield bytes(message)
            message = bytearray()
        if len(message) <= limits.file_mb * MEGABYTE:
            message += line.encode("latin-1")
    yield bytes(message)
