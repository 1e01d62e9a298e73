"""The manifest of an evidence folder. Every later release must open this format: see docs/reports.md."""

import hashlib
import json
import platform
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from auditor.audit import Examination
from auditor.documents import Document
from auditor.evidence.signing import Signer
from auditor.finding import Note
from auditor.outputs.figures import power_of_ten
from auditor.pages.document import marked_spans
from auditor.pages.names import own_name
from auditor.resampling import Pools, Sampling
from auditor.version import __version__

FORMAT = "pmark-auditor evidence"
FORMAT_VERSION = 1
PAYLOAD_TYPE = "application/vnd.pmark-auditor.manifest+json"
MANIFEST = "manifest.json"
ENVELOPE = "manifest.dsse.json"
FINDINGS = "findings.jsonl"
CANDIDATES = "candidates.json"


def sealed(
    fields: dict[str, Any], hashes: Mapping[str, str], signer: Signer | None
) -> Iterator[tuple[str, bytes]]:
    """The files that complete a folder, whose other files have these `hashes`."""
    head = {"format": FORMAT, "format_version": FORMAT_VERSION, "signer": signer and signer.public_key}
    content = _json(head | fields | {"files": dict(sorted(hashes.items()))})
    if signer:
        yield ENVELOPE, _json(signer.envelope(PAYLOAD_TYPE, content))
    yield MANIFEST, content


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_text(document: Document) -> str:
    return sha256(document.text.encode(errors="surrogatepass"))


def software() -> dict[str, Any]:
    from importlib import metadata  # slow to import

    libraries = {}
    for ours in metadata.distributions(name="pmark-auditor"):
        for requirement in ours.requires or ():
            # The other extras have no part in a finding.
            if "extra" not in requirement or re.search("ocr|parquet|tokens", requirement):
                name = re.split(r"[^\w.-]", requirement)[0]
                with suppress(metadata.PackageNotFoundError):
                    libraries[name] = metadata.version(name)
    return {
        "pmark-auditor": __version__,
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "libraries": libraries,
    }


def shareable_record(examination: Examination, holm: float | None) -> dict[str, Any]:
    """A document's result, no more exact than on its page."""
    finding, source, prose = examination.finding, examination.source, examination.prose
    detections = [
        {"key": detection.key, "p_value_at_most": power_of_ten(detection.p_value), "passages": spans}
        for detection, spans in zip(finding.detections, marked_spans(examination), strict=True)
    ]
    return {
        "id": own_name(finding.id, source),
        "submitter": source and source.submitter,
        "members": finding.members,
        "sha256": (source and source.sha256) or None,
        "text_sha256": prose and hash_text(prose.document),
        "verdict": finding.verdict.value,
        "key": finding.key if detections else None,
        "p_value_at_most": power_of_ten(finding.p_value) if detections and finding.p_value else None,
        "holm_p_value_at_most": power_of_ten(holm) if detections and holm else None,
        "passages": sorted(span for spans in marked_spans(examination) for span in spans),
        "detections": detections,
    }


def dump_candidates(examination: Examination) -> bytes:
    prompt = examination.prose and examination.prose.document.prompt
    return json.dumps({"prompt": prompt, "pools": [asdict(each) for each in examination.pools]}).encode()


def load_candidates(content: bytes) -> tuple[str | None, list[Pools]]:
    """The prompt, and what was sampled with it."""
    stored = json.loads(content)
    return stored["prompt"], [
        Pools(
            Sampling(**each["sampling"]),
            tuple(map(tuple, each["candidates"])),
            tuple(Note(**note) for note in each["notes"]),
        )
        for each in stored["pools"]
    ]


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1).encode() + b"\n"
