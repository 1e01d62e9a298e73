"""What a reader finds in a file."""

from collections import Counter
from dataclasses import dataclass, field

from auditor.documents.document import Region
from auditor.finding import Note, counted

_NOTES = {  # by code: the message, and what it counts
    "hidden_text": (
        "The file holds hidden text ({}) that a reader would not see. It was not tested.",
        "character",
    ),
    "maybe_hidden": ("A reader may not see some of the text ({}). It was tested.", "character"),
    "pages_without_text": ("Not tested: {} without text that can be read, such as a scan.", "page"),
    "pictures": ("Not tested: any text in {}. The extra `ocr` reads most pictures.", "picture"),
    "ocr": ("The text of {} comes from OCR, whose errors weaken a mark.", "picture"),
    "running_heads": ("Not tested: page numbers and the repeats of running heads ({}).", "word"),
    "alternative": ("The message's plain and formatted forms differ, so {} were tested.", "form"),
}


@dataclass(frozen=True)
class Attachment:
    name: str
    data: bytes
    decoration: bool  # a small picture inside the message, such as a logo


@dataclass(frozen=True)
class Content:
    text: str
    regions: tuple[Region, ...] = ()
    counts: Counter[str] = field(default_factory=Counter)  # by a note's code, or else by what went unread
    page_starts: tuple[int, ...] = ()
    links: tuple[str, ...] = ()  # targets that the text does not spell out
    attachments: tuple[Attachment, ...] = ()
    headers: dict[str, str] = field(default_factory=dict)  # a message's sender, date and subject

    @property
    def notes(self) -> tuple[Note, ...]:
        counts = +self.counts
        notes = [
            Note(code, message.format(counted(counts.pop(code), noun)))
            for code, (message, noun) in _NOTES.items()
            if code in counts
        ]
        if counts:
            unread = "; ".join(f"{what} ({number:,})" for what, number in counts.items())
            notes.append(Note("unread", f"Not tested: {unread}."))
        return tuple(notes)
