"""A record's fields: finding one by its name or dotted path, and what --group-by and --keep-field take."""

import json
import math
from collections.abc import Collection, Mapping
from typing import Any

from auditor.documents.decoding import well_formed
from auditor.documents.options import ReadOptions

MISSING: Any = object()
_DEEPEST = 20  # levels of a kept value


def field_named(wanted: str, fields: Collection[str]) -> str | None:
    """The field of that name, or else the only one that differs from it in case or padding."""
    if wanted in fields:
        return wanted
    wanted = wanted.casefold()
    alike = [field for field in fields if str(field).strip().casefold() == wanted]
    return alike[0] if len(alike) == 1 else None


def value_at(record: object, path: str, default: object = None) -> object:
    """`a.b` is the field of that very name, or else `b` inside `a`. A number picks from a list."""
    if isinstance(record, list):
        index, _, rest = path.partition(".")
        if not (index.isdecimal() and int(index) < len(record)):
            return default
        return value_at(record[int(index)], rest, default) if rest else record[int(index)]
    if not isinstance(record, Mapping):
        return default
    if (field := field_named(path, record)) is not None:
        return record[field]
    outer, _, rest = path.partition(".")
    field = field_named(outer, record) if rest else None
    return default if field is None else value_at(record[field], rest, default)


def name_at(record: Mapping[str, object], path: str | None) -> str | None:
    """A value as an id or a group's name. 7, "7" and 7.0, as pandas may store it, are one name."""
    value = _as_json(value_at(record, path)) if path else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or isinstance(value, str):
        return (value or "").strip() or None
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def kept(record: Mapping[str, object], options: ReadOptions) -> dict[str, Any]:
    return {well_formed(path): _as_json(value_at(record, path)) for path in options.keep_fields}


def paths_in(record: Mapping[str, object]) -> list[str]:
    """For a message that lists a record's fields: those of the first two levels."""
    return [
        path
        for name, value in record.items()
        for path in ([f"{name}.{inner}" for inner in value] if isinstance(value, Mapping) else [name])
    ]


def no_text_field(subject: str, fields: Collection[str], options: ReadOptions) -> str:
    names = ", ".join(repr(str(field)[:30]) for field in list(fields)[:15]) or "none"
    return (
        f"{subject} has no field {options.text_field!r}; its fields are {names}. "
        "Name the one that holds the text with --text-field."
    )


def _as_json(value: object, depth: int = 0) -> Any:
    """What every output can write: no NaN, no half of a surrogate pair, and a date as text."""
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping | list | tuple) and depth == _DEEPEST:
        return "…"
    if isinstance(value, Mapping):
        return {well_formed(str(name)): _as_json(each, depth + 1) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(each, depth + 1) for each in value]
    return value.decode(errors="replace") if isinstance(value, bytes) else well_formed(str(value))
