"""The bytes of one document -> the document, or why there is none."""

import hashlib
from dataclasses import replace
from functools import partial

from auditor.documents import isolation
from auditor.documents.content import Content
from auditor.documents.courses import is_only_a_link, typed_into
from auditor.documents.decoding import well_formed
from auditor.documents.document import Document, Ignored, Item, Unreadable
from auditor.documents.entry import Entry
from auditor.documents.formats import READERS, REFUSED, extension, format_of_office_file
from auditor.documents.readers import plain
from auditor.documents.secrets import is_key
from auditor.errors import DocumentError

_MAIL = ("eml", "msg")
_NEVER_EMPTY = ("pdf", "docx", "doc", "odt", "rtf", "pptx", "msg", "mbox", "zip", "parquet")
_NO_TEXT = "The file has no text to read."


def read_single(entry: Entry, format: str, data: bytes) -> tuple[Item, Content]:
    format = format_of_office_file(data) if format == "doc" else format
    content, problem = Content(""), None
    try:
        content = _content(entry, format, data)
    except DocumentError as error:
        problem = str(error)
    if format in READERS and format not in _MAIL and is_key(content.text):
        format, problem = "key", REFUSED["key"]
    if format in _MAIL:  # a forwarded message has a sender of its own
        entry = replace(entry, headers=content.headers or entry.headers)
    source = entry.source(hashlib.sha256(data).hexdigest(), format)
    if format == "key" and not entry.named and not entry.role.submitter:
        return Ignored(entry.id, REFUSED["key"], entry.source()), content
    if problem:
        return Unreadable(entry.id, problem, source), content
    blank = not content.text.strip()
    item: Item
    if blank and format == "receipt":
        item = Ignored(entry.id, "Blackboard's receipt for a submission, with no text typed into it.", source)
    elif blank and content.attachments and not content.notes:
        item = Ignored(
            entry.id, "A message with no text of its own. Its attachments are listed after it.", source
        )
    elif is_only_a_link(content.text, content.links):
        item = Unreadable(entry.id, REFUSED["link"], source)
    elif blank and format not in ("text", "markdown", *_MAIL):
        item = Unreadable(entry.id, " ".join((_NO_TEXT, *(note.message for note in content.notes))), source)
    else:
        text = well_formed(content.text)
        item = Document(entry.id, text, source, content.regions, content.page_starts, None, content.notes)
    return item, content


def _content(entry: Entry, format: str, data: bytes) -> Content:
    limits = entry.options.limits
    if format in REFUSED:
        raise DocumentError(REFUSED[format])
    if not data and extension(entry.id) in _NEVER_EMPTY:
        raise DocumentError("The file is empty. Ask for it again.")
    if format == "receipt":
        typed = typed_into(plain.read(data, limits).text)
        is_html = "</" in typed or "<br" in typed
        return isolation.parse("html", typed.encode(), limits) if is_html else Content(typed)
    if format in _MAIL:
        limits.check("nesting", entry.depth + 1)
    read = plain.read if READERS[format].module == "plain" else partial(isolation.parse, format)
    return read(data, limits)
