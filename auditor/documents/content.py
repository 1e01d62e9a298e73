"""What a reader finds in a file."""

from dataclasses import dataclass, field

from auditor.documents.document import Region
from auditor.finding import Note, counted


@dataclass(frozen=True)
class Attachment:
    name: str
    data: bytes
    decoration: bool  # a small picture inside the message, such as a logo


@dataclass(frozen=True)
class Content:
    text: str
    regions: tuple[Region, ...] = ()
    notes: tuple[Note, ...] = ()
    page_starts: tuple[int, ...] = ()
    links: tuple[str, ...] = ()  # targets that the text does not spell out
    attachments: tuple[Attachment, ...] = ()
    headers: dict[str, str] = field(default_factory=dict, hash=False)  # a message's sender, date and subject


def hidden_note(characters: int) -> tuple[Note, ...]:
    message = (
        f"The file holds hidden text ({counted(characters, 'character')}) that a reader would not see. "
        "It was not tested."
    )
    return (Note("hidden_text", message),) if characters else ()
