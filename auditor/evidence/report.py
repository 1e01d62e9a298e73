"""The evidence of one run as files, wherever they then go."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from auditor.audit import Examination
from auditor.documents import Ignored, InputFile
from auditor.evidence import manifest
from auditor.evidence.signing import Signer
from auditor.outputs import Result, roster
from auditor.outputs.caveats import key_warnings
from auditor.outputs.holm import standing
from auditor.outputs.jsonl import json_line
from auditor.outputs.spool import Spool
from auditor.pages import Row, describe_run, document_page, index_page
from auditor.pages.annotation import members
from auditor.pages.examiner import examiner_pages

if TYPE_CHECKING:
    from auditor.audit import Auditor

DECOYS = 100  # for the Auditor whose results go into a report

Files = Iterator[tuple[str, bytes]]  # a path within the folder, and its content


class Report:
    """In a `with` block: add every result, then take `files()`. Give `add_input` to `read` as `on_file`.

    Results wait in a private temporary file, unless `in_memory`. `secret_files()` needs `workings`.
    """

    def __init__(
        self,
        auditor: "Auditor",
        *,
        signer: Signer | None = None,
        case: str | None = None,
        analyst: str | None = None,
        in_memory: bool = False,
        workings: bool = False,
    ) -> None:
        self._run = describe_run(auditor, case, analyst) | {"software": manifest.software()}
        self._signer, self._workings = signer, workings
        self._spool: Spool[Examination] = Spool(in_memory=in_memory)
        self._tested = 0
        self._inputs: list[InputFile] = []
        self._ignored: list[Ignored] = []
        self._unlisted: set[str] = set()  # litter, and keys, whose hash would let a small secret be guessed
        self._decoy_flags = np.zeros(auditor.decoys, np.int64)
        self._warnings: dict[str, None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def add_input(self, file: InputFile) -> None:
        self._inputs.append(file)

    def add(self, result: Result) -> None:
        if isinstance(result, Ignored):
            self._ignored.append(result)
            self._unlisted.add(result.id)
            return
        if result.source and result.source.format == "key":
            result = replace(result, source=replace(result.source, sha256=""))
            self._unlisted.add(result.finding.id)
        if result.location and not self._workings:
            result = replace(result, location=replace(result.location, workings=()))
        self._tested += result.finding.p_value is not None
        self._decoy_flags[list(result.decoy_flags)] += 1
        self._warnings.update(dict.fromkeys(key_warnings(result.finding)))
        self._spool.add(result, result.finding.p_value)

    @property
    def rows(self) -> list[Row]:
        """In input order."""
        return [row for _, row in self._batch()]

    def files(self) -> Files:
        """The whole evidence folder."""
        records: list[dict[str, Any]] = []
        hashes = {}
        for name, content in self._contents(records):
            hashes[name] = manifest.sha256(content)
            yield name, content
        ignored = [{"id": item.id, "reason": item.reason} for item in self._ignored]
        read_from = {path for each in records if each["sha256"] for path in each["inputs"]}
        unused = self._unlisted - read_from
        inputs = [
            {"path": file.path, "sha256": file.sha256} for file in self._inputs if file.path not in unused
        ]
        fields = {
            "warnings": list(self._warnings),
            "inputs": inputs,
            "documents": records,
            "ignored": ignored,
        }
        yield from self._sealed("batch", fields, hashes)

    def secret_files(self) -> Files:
        """The examiner's view."""
        for name, page in examiner_pages(self._batch(), self._run):
            yield name, page.encode()

    def _contents(self, records: list[dict[str, Any]]) -> Files:
        """All but the batch's manifest, for which `records` is filled."""
        rows, lines, cells = [], [], []
        for examination, row in self._batch():
            record = manifest.shareable_record(examination, row.holm) | {"number": row.number}
            for name, content in self._hand_over(examination, row, record):
                yield f"{row.folder}/{name}", content
            records.append(record | {"id": row.id, "folder": row.folder, "inputs": _input_paths(examination)})
            rows.append(row)
            lines.append(json_line(examination.finding))
            cells.append(roster.row(examination.finding, row.submitter, row.holm))
        yield manifest.FINDINGS, b"".join(lines)
        roster.write_roster(table := io.BytesIO(), cells, {name: None for row in rows for name in row.fields})
        yield "roster.csv", table.getvalue()
        signer = self._signer.public_key if self._signer else None
        index = index_page(rows, self._run, self._ignored, list(self._warnings), self._decoy_flags, signer)
        yield "index.html", index.encode()

    def _hand_over(self, examination: Examination, row: Row, record: dict[str, Any]) -> Files:
        page = document_page(examination, self._run, row.holm, self._tested, row.number)
        files = {"report.html": page.encode()}
        if examination.pools:
            files[manifest.CANDIDATES] = manifest.dump_candidates(examination)
        yield from files.items()
        warnings = key_warnings(examination.finding)
        fields = {"warnings": warnings, "inputs": [], "documents": [record | {"folder": "."}]}
        hashes = {name: manifest.sha256(content) for name, content in files.items()}
        yield from self._sealed("document", fields, hashes)

    def _sealed(self, scope: str, fields: dict[str, Any], hashes: dict[str, str]) -> Files:
        head = {"scope": scope} | self._run | {"tested": self._tested}
        return manifest.sealed(head | fields, hashes, self._signer)

    def _batch(self) -> Iterable[tuple[Examination, Row]]:
        for number, (examination, holm) in enumerate(self._spool.adjusted(), 1):
            row = Row.of(number, examination)
            yield examination, replace(row, holm=holm, standing=standing(examination.finding, holm))


def _input_paths(examination: Examination) -> list[str]:
    """The files that it was read from."""
    sources = [examination.source]
    if examination.prose:
        sources += [member.document.source for member in members(examination.prose.document)]
    return list(dict.fromkeys(source.file for source in sources if source and source.file))
