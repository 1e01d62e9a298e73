"""The result for one document: the single source of the table, JSONL, CSV and HTML."""

from dataclasses import asdict, dataclass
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

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        fields = asdict(self)
        return fields | {
            "verdict": self.verdict.value,
            "passages": list(fields["passages"]),
            "notes": list(fields["notes"]),
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "verdict": Verdict(fields["verdict"]),
            "passages": tuple(Passage(**passage) for passage in fields["passages"]),
            "notes": tuple(Note(**note) for note in fields["notes"]),
        }
        return cls(**fields | nested)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
