"""One prompt for all the documents of a run."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from auditor.documents.document import Document, Item


def prompted(items: Iterable[Item], prompt: str | None) -> Iterator[Item]:
    """Gives it to each document, and each member of a group, that has none of its own."""
    return (_with(item, prompt) if prompt and isinstance(item, Document) else item for item in items)


def _with(document: Document, prompt: str) -> Document:
    members = tuple(replace(member, document=_with(member.document, prompt)) for member in document.members)
    return replace(document, prompt=document.prompt or prompt, members=members)
