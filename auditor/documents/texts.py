"""One text, or one record -> a document."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

from auditor.documents.decoding import well_formed
from auditor.documents.document import Document, Source, Unreadable
from auditor.documents.fields import MISSING, kept, name_at, no_text_field, paths_in, value_at
from auditor.documents.options import DEFAULTS, ReadOptions
from auditor.errors import DocumentError

PROMPT_FIELD = "prompt"


def from_text(
    text: str, id: str, prompt: str | None = None, options: ReadOptions = DEFAULTS, format: str = "text"
) -> Document | Unreadable:
    """Its source's hash is that of the text in UTF-8."""
    id = well_formed(id)
    try:
        options.limits.check("characters", len(text))
    except DocumentError as error:
        return Unreadable(id, str(error))
    text = well_formed(text)
    source = Source(hashlib.sha256(text.encode()).hexdigest(), format)
    return Document(id, text, source, prompt=prompt and well_formed(prompt))


def from_record(
    record: Mapping[str, object], fallback_id: str, options: ReadOptions = DEFAULTS, format: str = "record"
) -> Document | Unreadable:
    value = value_at(record, options.text_field, MISSING)
    text = _joined(value) if isinstance(value, list) else value
    if isinstance(text, str):
        id, prompt = name_at(record, options.id_field) or fallback_id, value_at(record, PROMPT_FIELD)
        item = from_text(text, id, prompt if isinstance(prompt, str) and prompt else None, options, format)
        return _labelled(item, record, options, format)
    if text is MISSING:
        problem = no_text_field("The record", paths_in(record), options)
    else:
        fault = "is empty" if text is None else "does not hold text"
        problem = f"The record's field {options.text_field!r} {fault}."
    return unreadable_record(record, fallback_id, options, format, problem)


def unreadable_record(
    record: Mapping[str, object], fallback_id: str, options: ReadOptions, format: str, problem: str
) -> Document | Unreadable:
    """It keeps its name, its fields and its place in its group."""
    id = name_at(record, options.id_field) or well_formed(fallback_id)
    return _labelled(Unreadable(id, problem), record, options, format)


def _labelled(
    item: Document | Unreadable, record: Mapping[str, object], options: ReadOptions, format: str
) -> Document | Unreadable:
    if not (options.group_by or options.keep_fields):
        return item
    sha256 = item.source.sha256 if item.source else ""
    return replace(
        item, source=Source(sha256, format, None, name_at(record, options.group_by), kept(record, options))
    )


def _joined(pieces: list[object]) -> object:
    """Telegram writes a text that has links or bold type as a list of strings and {"text": ...} objects."""
    texts = [piece.get("text") if isinstance(piece, dict) else piece for piece in pieces]
    strings = [text for text in texts if isinstance(text, str)]
    return pieces if len(strings) < len(pieces) else ("\n" if strings == pieces else "").join(strings)
