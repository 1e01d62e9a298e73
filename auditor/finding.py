"""The result for one document: the single source of the table, JSONL, CSV and HTML."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal, Self

FORMAT_VERSION = 1

Mode = Literal["offline", "online"]
Precision = Literal["exact", "screen"]


class Verdict(StrEnum):
    DETECTED = "detected"
    NOT_DETECTED = "not_detected"
    INSUFFICIENT_TEXT = "insufficient_text"
    ERROR = "error"


@dataclass(frozen=True)
class Note:
    """Something that a reader must know. The accused may read it, so it says nothing secret."""

    code: str
    message: str


@dataclass(frozen=True)
class Passage:
    """Where evidence lies, in code points of the document's text, end excluded."""

    start: int
    end: int
    text: str
    page: int | None = None
    member: str | None = None  # in a group: the document to which the offsets and the page refer
    key: str | None = None  # the fingerprint of the key whose mark it carries


@dataclass(frozen=True)
class Detection:
    """One key whose mark was found."""

    key: str
    key_name: str | None
    scheme: str
    p_value: float


@dataclass(frozen=True, kw_only=True)
class Finding:
    format_version: int = FORMAT_VERSION
    id: str
    verdict: Verdict
    reason: str | None = None
    p_value: float | None = None
    alpha: float
    sentences: int = 0
    passages: tuple[Passage, ...] = ()
    key: str | None = None
    key_name: str | None = None
    scheme: str | None = None
    mode: Mode = "offline"
    precision: Precision = "exact"
    notes: tuple[Note, ...] = ()
    published_z: float | None = None
    detections: tuple[Detection, ...] = ()  # strongest first
    members: int | None = None  # only for a group
    fields: dict[str, Any] = field(default_factory=dict, hash=False)  # of --keep-field

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        fields = asdict(self)
        return fields | {
            "verdict": self.verdict.value,
            "passages": list(fields["passages"]),
            "notes": list(fields["notes"]),
            "detections": list(fields["detections"]),
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "verdict": Verdict(fields["verdict"]),
            "passages": tuple(Passage(**passage) for passage in fields["passages"]),
            "notes": tuple(Note(**note) for note in fields["notes"]),
            "detections": tuple(Detection(**each) for each in fields.get("detections", ())),
        }
        return cls(**fields | nested)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
