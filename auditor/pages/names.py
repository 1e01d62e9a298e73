"""What a document is called where others may read it. An id holds the path as the user typed it."""

import os
import re
import unicodedata
from collections.abc import Iterable

import regex

from auditor.documents import Source

_SEPARATOR = re.compile(r"[/\\]")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_LONGEST_LABEL = 40


def steps(path: str) -> tuple[str, ...]:
    """The parts of a path from any system, in one Unicode form."""
    return tuple(
        each for each in _SEPARATOR.split(unicodedata.normalize("NFC", path)) if each not in ("", ".")
    )


def is_path(id: str, source: Source | None) -> bool:
    """A record's own id and a group's value are no paths, though they may hold slashes."""
    if source and source.file:
        return id.startswith(source.file)
    return source is None or source.members is None


def own_name(id: str, source: Source | None) -> str:
    """Without the folders and archives around it, which may name a user, a case or other people."""
    return (steps(id) or (id,))[-1] if is_path(id, source) else id


def common_folder(paths: Iterable[str]) -> str:
    """What all of them begin with, up to a separator."""
    shared = os.path.commonprefix(list(paths))  # noqa: RUF071 (cut at a separator below)
    return shared[: max(shared.rfind("/"), shared.rfind("\\")) + 1]


def folder_name(number: int, label: str) -> str:
    """Unique, short and valid on every system, whatever the document is called."""
    words = _WORD.findall(unicodedata.normalize("NFKC", label.lower())[:_LONGEST_LABEL])
    return "-".join([f"{number:04}", *words])
