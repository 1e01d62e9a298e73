"""One text, or one record -> a document."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import replace

from auditor.documents.decoding import well_formed
from auditor.documents.document import Document, Source, Unreadable
from auditor.documents.options import DEFAULTS, ReadOptions
from auditor.documents.readers import plain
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
    content = plain.content_of(text)
    source = Source(hashlib.sha256(text.encode()).hexdigest(), format)
    return Document(id, text, source, content.regions, (), prompt and well_formed(prompt), content.notes)


def from_record(
    record: Mapping[str, object], fallback_id: str, options: ReadOptions = DEFAULTS, format: str = "record"
) -> Document | Unreadable:
    name, text = _value(record, options.id_field), _value(record, options.text_field)
    if isinstance(name, float) and name.is_integer():  # as pandas stores whole numbers beside gaps
        name = int(name)
    id = fallback_id if name is None else str(name).strip() or fallback_id
    if isinstance(text, str):
        prompt = _value(record, PROMPT_FIELD)
        item = from_text(text, id, prompt if isinstance(prompt, str) and prompt else None, options, format)
        group = _value(record, options.group_by) if options.group_by else None
        return replace(item, source=replace(item.source, group=str(group))) if group and item.source else item
    if field_named(options.text_field, record) is None:
        return Unreadable(well_formed(id), no_text_field("The record", record, options))
    problem = "is empty" if text is None else "does not hold text"
    return Unreadable(well_formed(id), f"The record's field {options.text_field!r} {problem}.")


def field_named(wanted: str, fields: Collection[str]) -> str | None:
    """The field of that name, or else the only one that differs from it in case or padding."""
    if wanted in fields:
        return wanted
    wanted = wanted.casefold()
    alike = [field for field in fields if str(field).strip().casefold() == wanted]
    return alike[0] if len(alike) == 1 else None


def no_text_field(subject: str, fields: Collection[str], options: ReadOptions) -> str:
    names = ", ".join(repr(str(field)[:30]) for field in list(fields)[:10]) or "none"
    return (
        f"{subject} has no field {options.text_field!r}; its fields are {names}. "
        "Name the one that holds the text with --text-field."
    )


def _value(record: Mapping[str, object], wanted: str) -> object:
    field = field_named(wanted, record)
    return None if field is None else record[field]
