"""The evidence folder of one run, and the examiner's secret view of it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from auditor.documents import Ignored
from auditor.errors import UsageError
from auditor.evidence import manifest
from auditor.evidence.staging import staged
from auditor.examination import Examination
from auditor.finding import Verdict
from auditor.outputs.caveats import key_warnings, unusual_notes, within_chance
from auditor.outputs.printers import printer
from auditor.outputs.spool import Spool
from auditor.pages.annotation import evidence, in_quotations
from auditor.pages.document import describe_run, document_page
from auditor.pages.templating import render

if TYPE_CHECKING:
    from auditor.audit import Auditor

# The index's order: what needs a person's attention comes first.
STANDINGS = ("detected", "within_chance", "error", "insufficient_text", "not_detected")


@dataclass(frozen=True, slots=True)
class Row:
    """A document's line in the index."""

    name: str  # of its folder
    id: str
    submitter: str
    standing: str
    p_value: float | None
    holm: float | None
    sentences: int
    remark: str


class Report:
    """Collects results, and writes the folders only if the `with` block ends well."""

    def __init__(
        self,
        folder: Path | None,
        auditor: "Auditor",
        *,
        inputs: Sequence[str | Path] = (),
        examiner: Path | None = None,
        signing_key: Path | None = None,
    ) -> None:
        if folder and examiner:
            first, second = folder.resolve(), examiner.resolve()
            if first.is_relative_to(second) or second.is_relative_to(first):
                raise UsageError("The examiner's view is secret. Give it a folder apart from the report's.")
        self._signer = None
        if signing_key:
            if not folder:
                raise UsageError("--sign signs a report, so give --report too.")
            from auditor.evidence.signing import Signer  # slow to import

            self._signer = Signer(signing_key)
        self._folders, self._paths, self._auditor = (folder, examiner), inputs, auditor
        self._ignored: list[Ignored] = []
        self._decoy_flags = np.zeros(auditor.decoys, int)
        self._warnings: dict[str, None] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._draft, self._secret = (each and stack.enter_context(staged(each)) for each in self._folders)
            self._run = describe_run(self._auditor) | {"software": manifest.software()}
            self._inputs = manifest.hash_inputs(self._paths) if self._draft else []
            # The drafts stay empty until the end, as they may lie in a folder that is being scanned.
            self._spool = stack.enter_context(closing(Spool[Examination]()))
            self._stack = stack.pop_all()
        return self

    def add(self, item: Examination | Ignored) -> None:
        if isinstance(item, Ignored):
            self._ignored.append(item)
            return
        if item.location and not self._secret:
            item = replace(item, location=replace(item.location, workings=()))
        self._decoy_flags[list(item.decoy_flags)] += 1
        self._warnings.update(dict.fromkeys(key_warnings(item.finding)))
        self._spool.add(item, item.finding.p_value)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if error:
            self._stack.__exit__(kind, error, traceback)
            return
        with self._stack:
            if self._draft:
                self._write_evidence(self._draft)
            if self._secret:
                self._write_examiner(self._secret)

    def _write_evidence(self, folder: Path) -> None:
        rows, records = [], []
        with (folder / manifest.FINDINGS).open("wb") as jsonl, (folder / "roster.csv").open("wb") as csv:
            printers = printer("jsonl", jsonl), printer("csv", csv)
            for examination, row in self._batch():
                record = self._write_document(folder / "documents" / row.name, examination, row.holm)
                records.append(record | {"folder": f"documents/{row.name}"})
                rows.append(row)
                for each in printers:
                    each.add(examination)
            for each in printers:
                each.close()
        self._write_index(folder, rows)
        ignored = [{"id": item.id, "reason": item.reason} for item in self._ignored]
        self._seal(folder, "batch", inputs=self._inputs, documents=records, ignored=ignored)

    def _write_document(self, folder: Path, examination: Examination, holm: float | None) -> dict[str, Any]:
        folder.mkdir(parents=True)
        _write(folder / "report.html", [document_page(examination, self._run, holm, self._spool.tested)])
        if examination.pools:
            (folder / manifest.CANDIDATES).write_bytes(manifest.dump_candidates(examination))
        record = manifest.shareable_record(examination, holm)
        warnings = key_warnings(examination.finding)
        self._seal(folder, "document", warnings=warnings, inputs=[], documents=[record | {"folder": "."}])
        return record

    def _seal(self, folder: Path, scope: str, **fields: object) -> None:
        batch = {"tested": self._spool.tested, "warnings": list(self._warnings)}
        manifest.seal(folder, {"scope": scope} | self._run | batch | fields, self._signer)

    def _write_index(self, folder: Path, rows: list[Row]) -> None:
        flags = self._decoy_flags
        decoys = flags.size and {
            "count": flags.size,
            "mean": float(flags.mean()),
            "percentile": int(np.percentile(flags, 99, method="higher")),
        }
        page = render(
            "index.html",
            run=self._run,
            rows=sorted(rows, key=lambda row: STANDINGS.index(row.standing)),
            standings=STANDINGS,
            counts=Counter(row.standing for row in rows),
            tested=self._spool.tested,
            decoys=decoys,
            ignored=self._ignored,
            warnings=list(self._warnings),
            signer=self._signer and self._signer.public_key,
        )
        _write(folder / "index.html", page)

    def _write_examiner(self, folder: Path) -> None:
        rows = []
        for examination, row in self._batch():
            if examination.location:
                workings = examination.location.workings
                page = render(
                    "workings.html",
                    finding=examination.finding,
                    row=row,
                    warnings=key_warnings(examination.finding),
                    columns=list(dict.fromkeys(column for line in workings for column in line)),
                    workings=workings,
                )
                _write(folder / f"SECRET-{row.name}.html", page)
                rows.append(row)
        _write(folder / "index.html", render("examiner.html", run=self._run, rows=rows))

    def _batch(self) -> Iterable[tuple[Examination, Row]]:
        for number, (examination, holm) in enumerate(self._spool.adjusted(), 1):
            finding = examination.finding
            submitter = (examination.source and examination.source.submitter) or ""
            chance = finding.verdict is Verdict.DETECTED and within_chance(holm, finding.alpha)
            row = Row(
                name=_folder_name(number, submitter or re.split(r"[/\\]", finding.id)[-1]),
                id=finding.id,
                submitter=submitter,
                standing="within_chance" if chance else finding.verdict.value,
                p_value=finding.p_value,
                holm=holm,
                sentences=finding.sentences,
                remark=_remark(examination),
            )
            yield examination, row


def _folder_name(number: int, label: str) -> str:
    """Unique, short and valid on every system, whatever the document is called."""
    return "-".join([f"{number:04}", *re.findall(r"[a-z0-9]+", label.lower()[:40])])


def _remark(examination: Examination) -> str:
    finding, prose, location = examination.finding, examination.prose, examination.location
    if finding.reason:
        return finding.reason
    remarks = ["mark can be forged"] if location and key_warnings(finding) else []
    remarks += [note.code.replace("_", " ") for note in unusual_notes(finding)]
    if prose and location and (share := in_quotations(prose, evidence(prose, location))):
        remarks.append(f"{share} evidence in quotations")
    return ", ".join(dict.fromkeys(remarks))


def _write(path: Path, page: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(page)
