"""What each kind of caller is told. These classes are also the OpenAPI description."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

from fastapi.responses import JSONResponse

from auditor.finding import Finding, Note, Verdict
from auditor.outputs.caveats import KEY_WARNINGS


@dataclass(frozen=True)
class VerdictOnly:
    """For an ordinary token: nothing that varies with the score, which would help a forger."""

    id: str
    verdict: Verdict
    reason: str | None
    alpha: float
    notes: tuple[Note, ...]
    members: int | None = None
    fields: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, finding: Finding, keys: int) -> Self:
        # Among several keys, a warning would tell which came nearest.
        told = keys == 1 or finding.verdict is Verdict.DETECTED
        warnings = tuple(note for note in finding.notes if told and note.code in KEY_WARNINGS)
        return cls(
            finding.id,
            finding.verdict,
            finding.reason,
            finding.alpha,
            warnings,
            finding.members,
            finding.fields,
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if value or name not in ("members", "fields")
        }


@dataclass(frozen=True)
class Findings:
    findings: list[Finding | VerdictOnly]


@dataclass(frozen=True)
class Page:
    id: str
    verdict: Verdict
    within_chance: bool  # a flag that fails the threshold once the size of the upload is allowed for
    submitter: str | None
    html: str


@dataclass(frozen=True)
class Pages:
    pages: list[Page]


@dataclass(frozen=True)
class Verified:
    """`authenticated` needs a signature by the key that was sent, or else by this server's."""

    ok: bool
    intact: bool  # the evidence itself, whatever the originals
    authenticated: bool
    lines: list[str]


@dataclass(frozen=True)
class Settings:
    text_field: str
    group_by: str | None
    keep_fields: tuple[str, ...]
    upload_bytes: int


def as_json(content: Any) -> bytes:
    # As ASCII: users' text may hold half of a surrogate pair, which UTF-8 cannot.
    return json.dumps(content, default=vars).encode()


class Answer(JSONResponse):
    def render(self, content: Any) -> bytes:
        return as_json(content)
