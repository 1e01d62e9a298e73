"""A WhatsApp export -> a document for each message."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from unicodedata import normalize

from auditor.documents.document import Document, Ignored, Item, Unreadable
from auditor.documents.entry import Entry
from auditor.documents.groups import group_of, sorter
from auditor.documents.stamps import CHAT_LINE
from auditor.documents.streams import Text
from auditor.documents.texts import from_text

_LONGEST_NOTICE = 300  # characters
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
# What the app adds, such as <Media omitted> or <This message was edited>. An iPhone sets it off with U+200E.
_ADDED = re.compile(r"\u200e?<[^<>\r\n]{1,200}>\Z|\A\u200e[^\r\n]{0,300}\Z")


def messages(entry: Entry, stream: io.BufferedReader) -> Iterator[Item]:
    """Few messages can be judged alone. So unless the user groups them, each sender's follow as a group."""
    found = (_item(entry, *message) for message in _split(stream, entry.options.limits.characters))
    if entry.options.group_by:
        yield from (item for _, item in found)
        return
    with sorter() as senders:
        for sender, item in found:
            yield item
            if sender and not isinstance(item, Ignored):
                senders.add(sender, item)
        for sender, own in senders:
            if len(first := list(islice(own, 2))) > 1:
                yield group_of(f"{entry.id}/{sender}", chain(first, own), entry.options)


def _split(stream: io.BufferedReader, longest: int) -> Iterator[tuple[int, dict[str, str], str | None]]:
    """Each message's first line, its headers, and its text unless that is too long."""
    first, headers, pieces, size = 0, dict[str, str](), list[str](), 0
    for number, line in chain(Text(stream).lines(2 * longest), [(0, "")]):
        stamp = CHAT_LINE.match((line or "").lstrip())
        if first and (stamp or not number):
            yield first, headers, "".join(pieces).strip() if size <= longest else None
        if stamp and line:
            first, headers, pieces, size = number, {"date": stamp["bracketed"] or stamp["dashed"]}, [], 0
            if stamp["sender"]:
                headers["sender"] = " ".join(
                    normalize("NFC", _DIRECTION_MARKS.sub("", stamp["sender"])).split()
                )
            line = line.lstrip()[stamp.end() :]
        size += longest + 1 if line is None else len(line)
        if line and size <= longest:
            pieces.append(line)


def _item(entry: Entry, line: int, headers: dict[str, str], text: str | None) -> tuple[str | None, Item]:
    id, sender, entry = f"{entry.id}:{line}", headers.get("sender"), replace(entry, headers=headers)
    source = entry.source("", "whatsapp")
    if text is None:
        return sender, Unreadable(id, str(entry.options.limits.refusal("characters")), source)
    text = _ADDED.sub("", text).rstrip()
    if not text or (not sender and len(text) < _LONGEST_NOTICE):
        return sender, Ignored(id, "A notice of WhatsApp's own, or a message without text.", source)
    item = from_text(text, id, options=entry.options)
    sha256 = item.source.sha256 if isinstance(item, Document) and item.source else ""
    return sender, replace(item, source=replace(source, sha256=sha256))
