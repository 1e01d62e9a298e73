"""One document's page, which the accused may be handed."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from auditor.examination import Examination
from auditor.finding import Verdict
from auditor.outputs.caveats import ROUTINE, key_warnings, unusual_notes, within_chance
from auditor.pages import annotation
from auditor.pages.templating import render
from auditor.schemes import scheme

if TYPE_CHECKING:
    from auditor.audit import Auditor


def describe_run(auditor: "Auditor") -> dict[str, Any]:
    """What every page and manifest of one run says of it, as JSON values. It names no document."""
    keys = [
        {
            "fingerprint": key.fingerprint,
            "name": key.name,
            "scheme": key.scheme,
            "encoder": key.settings.get("encoder"),
            "description": dict(scheme(key.scheme).describe(key)),
        }
        for key in auditor.keys
    ]
    # Not the endpoint's address, which may be private.
    llm = {name: getattr(auditor.sampler, name, None) for name in ("model", "samples")}
    return {
        "time": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "keys": keys,
        "settings": auditor.settings,
        "resampling": llm if llm["model"] else None,
    }


def render_page(examination: Examination, auditor: "Auditor") -> str:
    """The page of a document that was tested alone."""
    return document_page(examination, describe_run(auditor))


def document_page(
    examination: Examination, run: dict[str, Any], holm: float | None = None, tested: int = 1
) -> str:
    finding, prose, location = examination.finding, examination.prose, examination.location
    detected = finding.verdict is Verdict.DETECTED
    bits = annotation.evidence(prose, location) if prose and location else ()
    chart = annotation.bars(prose, bits) if prose and bits else []
    return "".join(
        render(
            "document.html",
            finding=finding,
            source=examination.source,
            run=run,
            # Which key came nearest without a detection means nothing, and is not told.
            keys=[key for key in run["keys"] if not detected or key["fingerprint"] == finding.key],
            holm=holm if detected and tested > 1 else None,
            tested=tested,
            within_chance=detected and within_chance(holm, finding.alpha),
            warnings=key_warnings(finding),
            short=[note.message for note in finding.notes if note.code == "short_text"],
            notes=[note.message for note in unusual_notes(finding) if note.code != "short_text"],
            routine=[note.message for note in finding.notes if note.code in ROUTINE],
            chart=chart,
            quoted=annotation.in_quotations(prose, bits) if prose and bits else None,
            pieces=annotation.pieces(prose, finding.passages, chart) if prose else [],
            left_out=prose.left_out if prose else (),
            document=prose.document if prose else None,
        )
    )
