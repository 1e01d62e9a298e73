"""The index of a batch, for the key's holder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from auditor.audit import Examination
from auditor.documents import Ignored
from auditor.finding import Verdict, counted
from auditor.outputs.caveats import key_warnings, unusual_notes
from auditor.outputs.holm import WITHIN_CHANCE
from auditor.outputs.summaries import kept_fields, members_with_evidence
from auditor.pages.annotation import evidence, in_quotations
from auditor.pages.names import common_folder, folder_name, is_path, own_name
from auditor.pages.templating import render

# In the index's order: what needs a person's attention comes first.
LABELS = {
    Verdict.DETECTED.value: "Detected",
    WITHIN_CHANCE: "Flagged, within chance",
    Verdict.ERROR.value: "Could not be tested",
    Verdict.INSUFFICIENT_TEXT.value: "Too little text",
    Verdict.NOT_DETECTED.value: "Not detected",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """A document's or a group's line in the index."""

    number: int
    id: str
    is_path: bool
    name: str
    submitter: str
    folder: str
    verdict: Verdict
    p_value: float | None
    sentences: int
    members: int | None
    remarks: tuple[str, ...]
    fields: dict[str, str]
    standing: str  # the last two are settled when the batch is whole
    holm: float | None = None

    @classmethod
    def of(cls, number: int, examination: Examination) -> Self:
        finding, source = examination.finding, examination.source
        name, submitter = own_name(finding.id, source), (source and source.submitter) or ""
        return cls(
            number=number,
            id=finding.id,
            is_path=is_path(finding.id, source),
            name=name,
            submitter=submitter,
            folder=f"documents/{folder_name(number, submitter or name)}",
            verdict=finding.verdict,
            p_value=finding.p_value,
            sentences=finding.sentences,
            members=finding.members,
            remarks=_remarks(examination),
            fields=kept_fields(finding),
            standing=finding.verdict.value,
        )


def index_page(
    rows: Sequence[Row],
    run: dict[str, Any],
    ignored: Sequence[Ignored],
    warnings: Sequence[str],
    decoy_flags: NDArray[np.int64],
    signer: str | None,
) -> str:
    """`decoy_flags` counts the documents that each decoy key flagged."""
    decoys = decoy_flags.size and {
        "count": decoy_flags.size,
        "mean": float(decoy_flags.mean()),
        "percentile": int(np.percentile(decoy_flags, 99, method="higher")),
    }
    groups = sum(row.members is not None for row in rows)
    alone = sum(row.members is None and row.p_value is not None for row in rows)
    order = list(LABELS)
    return render(
        "index.html",
        run=run,
        rows=sorted(rows, key=lambda row: order.index(row.standing)),
        unit="document" if not groups else "text" if alone else "group",
        root=common_folder([*(row.id for row in rows if row.is_path), *(item.id for item in ignored)]),
        labels=LABELS,
        counts=Counter(row.standing for row in rows),
        tested=sum(row.p_value is not None for row in rows),
        decoys=decoys,
        ignored=ignored,
        warnings=warnings,
        signer=signer,
    )


def _remarks(examination: Examination) -> tuple[str, ...]:
    finding, prose, location = examination.finding, examination.prose, examination.location
    remarks = [finding.reason] if finding.reason else []
    if finding.members is not None and (carriers := len(members_with_evidence(finding))):
        remarks.append(f"Evidence in {carriers:,} of {counted(finding.members, 'document')}.")
    if len(finding.detections) > 1:
        remarks.append(f"Keys detected: {', '.join(d.key_name or d.key for d in finding.detections)}.")
    if location and key_warnings(finding):
        remarks.append("This mark can be forged.")
    if prose and location and (share := in_quotations(prose, evidence(prose, location))):
        remarks.append(f"{share.capitalize()} of the evidence lies in quotations.")
    return (*remarks, *unusual_notes(finding))
