"""Findings as CSV, for a spreadsheet."""

import codecs
import csv
from collections.abc import Iterable
from contextlib import closing
from typing import Any, BinaryIO

from auditor.documents import Ignored
from auditor.finding import Finding, Verdict
from auditor.outputs.holm import WITHIN_CHANCE, standing
from auditor.outputs.inert import cell_text
from auditor.outputs.protocol import Printer, Result
from auditor.outputs.spool import Spool
from auditor.outputs.summaries import kept_fields, members_with_evidence

COLUMNS = (
    "id", "submitter", "verdict", "p_value", "holm_p_value", "within_chance", "alpha", "sentences",
    "passages", "pages", "key", "key_name", "scheme", "mode", "precision", "published_z", "reason",
    "notes", "detected_keys", "members", "evidence_in",
)  # fmt: skip
LONGEST_FIELD = 30_000  # a cell of Excel holds 32,767 characters
LISTED_MEMBERS = 100


class Roster(Printer):
    waiting = True

    def __init__(self, stream: BinaryIO, *, endless: bool = False) -> None:
        super().__init__(stream, endless=endless)
        self._spool: Spool[tuple[Finding, str | None]] = Spool()
        self._fields: dict[str, None] = {}

    def add(self, result: Result) -> None:
        if not isinstance(result, Ignored):
            finding = result.finding
            self._fields.update(dict.fromkeys(finding.fields))
            submitter = result.source.submitter if result.source else None
            self._spool.add((finding, submitter), finding.p_value)

    def _end(self, complete: bool) -> None:
        with closing(self._spool):
            if complete:
                rows = (row(*entry, holm) for entry, holm in self._spool.adjusted())
                write_roster(self._stream, rows, self._fields)


def row(finding: Finding, submitter: str | None, holm: float | None) -> dict[str, Any]:
    members, flagged = members_with_evidence(finding), finding.verdict is Verdict.DETECTED
    pages = (f"p.{each.page}" for each in finding.passages if each.page and each.member is None)
    cells = (
        vars(finding)
        | {
            "submitter": submitter,
            "verdict": finding.verdict.value,
            "holm_p_value": holm,
            "within_chance": ("yes" if standing(finding, holm) == WITHIN_CHANCE else "no")
            if flagged
            else None,
            "passages": len(finding.passages),
            "pages": " ".join(dict.fromkeys(pages)),  # Excel would read "1,2" as a number and "1-2" as a date
            "notes": " ".join(note.message for note in finding.notes),
            "detected_keys": " | ".join(each.key_name or each.key for each in finding.detections),
            "evidence_in": " | ".join(members[:LISTED_MEMBERS] + ["..."] * (len(members) > LISTED_MEMBERS)),
        }
    )
    for name, text in kept_fields(finding, LONGEST_FIELD).items():
        value = finding.fields[name]
        cells[_column(name)] = value if value is None or type(value) in (int, float) else text
    return {name: cell_text(value) if isinstance(value, str) else value for name, value in cells.items()}


def write_roster(stream: BinaryIO, rows: Iterable[dict[str, Any]], fields: Iterable[str]) -> None:
    # Without a byte-order mark Excel reads the system's code page.
    text = codecs.getwriter("utf-8-sig")(stream)
    writer = csv.DictWriter(text, [*COLUMNS, *map(_column, fields)], extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    stream.flush()


def _column(field: str) -> str:
    return cell_text(f"fields.{field}")
