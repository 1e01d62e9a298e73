"""One document's or group's page, which the accused may be handed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from auditor.audit import Examination
from auditor.finding import Detection, Finding
from auditor.outputs.caveats import KEY_WARNINGS, MISSES, ROUTINE, key_warnings
from auditor.outputs.figures import power_of_ten
from auditor.outputs.holm import standing
from auditor.outputs.summaries import passages_of
from auditor.pages import annotation
from auditor.pages.annotation import Bar, Span
from auditor.pages.body import Body, body
from auditor.pages.names import own_name
from auditor.pages.templating import render


@dataclass(frozen=True)
class Mark:
    """A detected key."""

    name: str
    p_value: float
    doubtful: bool  # a further key, too weak for the size of the batch


@dataclass(frozen=True, kw_only=True)
class Page:
    """All that the template gets: no path, no kept field, and p-values only as a flag's powers of ten."""

    number: int
    name: str
    submitter: str | None
    members: int | None
    verdict: str
    standing: str
    reason: str | None
    marks: Sequence[Mark]  # strongest first
    holm: float | None
    tested: int
    keys: Sequence[dict[str, Any]]
    warnings: Sequence[str]
    misses: Sequence[str]
    notes: Sequence[str]
    routine: Sequence[str]
    quoted: str | None
    chart: Sequence[Bar]
    body: Body
    sha256: str | None
    format: str | None
    sentences: int
    mode: str | None
    precision: str


def marked_spans(examination: Examination) -> list[list[Span]]:
    """For each detected key, its passages' offsets in the text that was tested."""
    finding, prose = examination.finding, examination.prose
    if not prose:
        return []
    return [list(annotation.spans(prose.document, passages_of(finding, d.key))) for d in finding.detections]


def document_page(
    examination: Examination, run: dict[str, Any], holm: float | None = None, tested: int = 1, number: int = 1
) -> str:
    """`holm` is its p-value, adjusted for the `tested` documents of its batch."""
    finding, source = examination.finding, examination.source
    prose, location = examination.prose, examination.location
    bits = annotation.evidence(prose, location) if prose and location else ()
    chart = annotation.bars(prose, bits) if prose and bits else []
    keys = {key["fingerprint"]: key for key in run["keys"]}
    page = Page(
        number=number,
        name=own_name(finding.id, source),
        submitter=source.submitter if source and source.submitter != finding.id else None,
        members=finding.members,
        verdict=finding.verdict.value,
        standing=standing(finding, holm),
        reason=finding.reason,
        marks=[_mark(finding, each, tested) for each in finding.detections],
        holm=power_of_ten(holm) if holm and finding.detections and tested > 1 else None,
        tested=tested,
        # Which key came nearest without a detection means nothing, and is not told.
        keys=[keys[each.key] for each in finding.detections] or run["keys"],
        warnings=key_warnings(finding),
        misses=[note.message for note in finding.notes if note.code in MISSES],
        notes=[note.message for note in finding.notes if note.code not in KEY_WARNINGS + MISSES + ROUTINE],
        routine=[note.message for note in finding.notes if note.code in ROUTINE and note.code not in MISSES],
        quoted=annotation.in_quotations(prose, bits) if prose and bits else None,
        chart=chart,
        body=body(prose, marked_spans(examination), chart) if prose else Body(),
        sha256=source.sha256 if source else None,
        format=source.format if source else None,
        sentences=finding.sentences,
        mode=finding.mode if finding.p_value else None,
        precision=finding.precision,
    )
    return render("document.html", page=page, run=run)


def _mark(finding: Finding, detection: Detection, tested: int) -> Mark:
    # Holm's adjustment is of each document's strongest key. The others get Bonferroni's, which is no smaller.
    doubtful = detection.key != finding.key and detection.p_value * tested > finding.alpha
    return Mark(detection.key_name or detection.key, power_of_ten(detection.p_value), doubtful)
