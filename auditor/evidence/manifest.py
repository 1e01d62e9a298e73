"""The manifest of an evidence folder. Every later release must open this format: see docs/reports.md."""

import hashlib
import json
import platform
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from auditor.documents import Document, input_files
from auditor.examination import Examination
from auditor.finding import Note, Verdict
from auditor.outputs.figures import power_of_ten
from auditor.resampling import Pools, Sampling
from auditor.version import __version__

if TYPE_CHECKING:
    from auditor.evidence.signing import Signer

FORMAT = "pmark-auditor evidence"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
ENVELOPE = "manifest.dsse.json"
FINDINGS = "findings.jsonl"
CANDIDATES = "candidates.json"


def seal(folder: Path, fields: dict[str, Any], signer: "Signer | None") -> None:
    """Write the manifest of all that is in `folder`. Nothing may be added afterwards."""
    head = {"format": FORMAT, "format_version": FORMAT_VERSION, "signer": signer and signer.public_key}
    content = json.dumps(head | fields | {"files": hash_folder(folder)}, indent=1).encode() + b"\n"
    if signer:
        (folder / ENVELOPE).write_bytes(signer.envelope(content))
    (folder / MANIFEST).write_bytes(content)


def hash_folder(folder: Path) -> dict[str, str | None]:
    """Relative path -> SHA-256. A link is not followed, and has none."""
    return {
        path.relative_to(folder).as_posix(): None if path.is_symlink() else hash_file(path)
        for path in sorted(folder.rglob("*"))
        if path.is_symlink() or not path.is_dir()
    }


def hash_inputs(paths: Sequence[str | Path]) -> list[dict[str, str | None]]:
    return [{"path": str(path), "sha256": hash_file(path)} for path in input_files(paths)]


def hash_file(path: Path) -> str | None:
    """None for what cannot be read, and for a pipe, which reading would use up."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def hash_text(document: Document) -> str:
    return hashlib.sha256(document.text.encode(errors="surrogatepass")).hexdigest()


def software() -> dict[str, Any]:
    from importlib import metadata  # slow to import

    libraries = {}
    for ours in metadata.distributions(name="pmark-auditor"):
        for requirement in ours.requires or ():
            # The other extras have no part in a finding.
            if "extra" not in requirement or re.search("parquet|tokens", requirement):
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
    detected = finding.verdict is Verdict.DETECTED
    return {
        "id": finding.id,
        "sha256": (source and source.sha256) or None,
        "text_sha256": prose and hash_text(prose.document),
        "verdict": finding.verdict.value,
        "key": finding.key if detected else None,
        "p_value_at_most": power_of_ten(finding.p_value) if detected and finding.p_value else None,
        "holm_p_value_at_most": power_of_ten(holm) if detected and holm else None,
        "passages": [[passage.start, passage.end] for passage in finding.passages],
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
