"""What each kind of caller is told. These classes are also the OpenAPI description."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from fastapi.responses import JSONResponse

from auditor.audit import Auditor
from auditor.examination import Examination
from auditor.finding import Finding, Note, Verdict
from auditor.outputs.caveats import KEY_WARNINGS, within_chance
from auditor.outputs.spool import Spool
from auditor.pages.document import describe_run, document_page


@dataclass(frozen=True)
class VerdictOnly:
    """For an ordinary token: nothing that varies with the score, which would help a forger."""

    id: str
    verdict: Verdict
    reason: str | None
    alpha: float
    notes: tuple[Note, ...]

    @classmethod
    def of(cls, finding: Finding, keys: int) -> "VerdictOnly":
        # Among several keys, a warning would tell which came nearest.
        told = keys == 1 or finding.verdict is Verdict.DETECTED
        warnings = tuple(note for note in finding.notes if told and note.code in KEY_WARNINGS)
        return cls(finding.id, finding.verdict, finding.reason, finding.alpha, warnings)


@dataclass(frozen=True)
class Findings:
    findings: list[Finding | VerdictOnly]


@dataclass(frozen=True)
class Page:
    id: str
    verdict: Verdict
    within_chance: bool  # a flag that fails the threshold once the size of the upload is allowed for
    html: str


@dataclass(frozen=True)
class Pages:
    pages: list[Page]

    @classmethod
    def of(cls, examinations: Sequence[Examination], auditor: Auditor) -> "Pages":
        run, pages = describe_run(auditor), []
        with closing(Spool[int]()) as spool:
            for number, examination in enumerate(examinations):
                spool.add(number, examination.finding.p_value)
            for number, holm in spool.adjusted():
                finding = examinations[number].finding
                chance = finding.verdict is Verdict.DETECTED and within_chance(holm, finding.alpha)
                html = document_page(examinations[number], run, holm, spool.tested)
                pages.append(Page(finding.id, finding.verdict, chance, html))
        return cls(pages)


class Answer(JSONResponse):
    def render(self, content: Any) -> bytes:
        # As ASCII: users' text may hold half of a surrogate pair, which UTF-8 cannot.
        return json.dumps(content, default=vars).encode()


RECORD = {
    "type": "object",
    "required": ["text"],
    "properties": {"text": {"type": "string"}, "id": {"type": "string"}},
}
RECORDS = {
    "type": "object",
    "required": ["documents"],
    "properties": {"documents": {"type": "array", "items": RECORD}},
}
FILE = {"type": "string", "format": "binary"}
REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"description": "The body is not what this route takes"},
    401: {"description": "No valid token"},
    413: {"description": "Too many bytes or documents"},
    429: {"description": "The token's quota is used up; see Retry-After"},
    503: {"description": "The service is full; see Retry-After"},
}


def takes(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    """Describes a body that the route reads itself. FastAPI would read it whole, before the token."""
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}
