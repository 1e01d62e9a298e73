"""What a manifest of any release says was tested, and how."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import PurePosixPath
from typing import Any, Self

from auditor.documents import Limits, ReadOptions
from auditor.evidence.manifest import CANDIDATES, FINDINGS
from auditor.evidence.matching import Exhibit
from auditor.finding import Verdict
from auditor.pages.names import steps
from auditor.version import __version__


@dataclass(frozen=True)
class RecordedMark:
    low: float  # the range of its p-value
    high: float
    passages: list[tuple[int, int]]


@dataclass(frozen=True)
class RecordedDocument:
    id: str
    submitter: str | None
    verdict: Verdict
    sha256: str | None
    text_sha256: str | None
    inputs: list[str]
    marks: dict[str, RecordedMark]  # by the key's fingerprint
    candidates: str | None  # a file of the folder


@dataclass(frozen=True)
class Recorded:
    release: str
    batch: bool
    files: list[Exhibit]
    documents: list[RecordedDocument]
    keys: list[str]
    reading: ReadOptions
    online: bool
    options: dict[str, Any]  # for the Auditor

    @classmethod
    def of(cls, manifest: dict[str, Any], folder: Mapping[str, bytes]) -> Self:
        """Raises what `well_formed` catches. The folder's files must have been checked."""
        records, settings = manifest["documents"], manifest["settings"]
        findings = folder[FINDINGS].splitlines() if FINDINGS in folder else [b"{}"] * len(records)
        ignored = {str(item["id"]) for item in manifest.get("ignored", ())}
        hashes = {str(file["path"]): str(file["sha256"]) for file in manifest["inputs"] if file["sha256"]}
        documents = [
            _document(record, json.loads(line), folder, hashes)
            for record, line in zip(records, findings, strict=True)
        ]
        used = {steps(path) for document in documents for path in document.inputs}
        litter = set(map(steps, ignored)) - used
        reading = _known(ReadOptions, settings["reading"])
        limits = Limits(**{name: int(value) for name, value in _known(Limits, reading["limits"]).items()})
        reading |= {"limits": limits, "keep_fields": ()}
        return cls(
            release=str(manifest["software"]["pmark-auditor"]),
            batch=manifest["scope"] == "batch",
            files=[file_exhibit(path, each) for path, each in hashes.items() if steps(path) not in litter],
            documents=documents,
            keys=[str(key["fingerprint"]) for key in manifest["keys"]],
            reading=ReadOptions(**reading),
            online=settings["mode"] == "online",
            options={
                "alpha": float(settings["alpha"]),
                "exact": bool(settings["exact"]),
                "ignore_text": str(settings["ignore_text"]),
            },
        )

    @property
    def same_method(self) -> bool:
        """Releases that differ only in their last number give the same findings."""
        return self.release.split(".")[:2] == __version__.split(".")[:2]


def file_exhibit(path: str, sha256: str) -> Exhibit:
    return Exhibit("standard input", (), sha256) if path == "-" else Exhibit(path, steps(path), sha256)


def _document(
    record: dict[str, Any], finding: dict[str, Any], folder: Mapping[str, bytes], files: Mapping[str, str]
) -> RecordedDocument:
    exact = {each["key"]: float(each["p_value"]) for each in finding.get("detections", ())}
    marks = {}
    # Only a flag has a bound. Other p-values may come from the screen, which differs between CPUs.
    for mark in record.get("detections", ()):
        key, bound = str(mark["key"]), float(mark["p_value_at_most"])
        passages = [(int(start), int(end)) for start, end in mark["passages"]]
        marks[key] = RecordedMark(exact.get(key, bound / 10), exact.get(key, bound), passages)
    id, candidates = str(record["id"]), PurePosixPath(record["folder"], CANDIDATES).as_posix()
    return RecordedDocument(
        id,
        record.get("submitter") and str(record["submitter"]),
        Verdict(record["verdict"]),
        (digest := record["sha256"] or record["text_sha256"]) and str(digest),
        record["text_sha256"],
        # Before release 0.3.0 only the id told of the file.
        [str(path) for path in record.get("inputs", [id] if id in files else [])],
        marks,
        candidates if candidates in folder else None,
    )


def _known(kind: Any, values: dict[str, Any]) -> dict[str, Any]:
    """Options come and go between releases."""
    return {field.name: values[field.name] for field in fields(kind) if field.name in values}
