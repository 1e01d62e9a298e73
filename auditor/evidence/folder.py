"""Opens an evidence folder, and checks its files and signature against its manifest."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from auditor.errors import AuditorError, UsageError
from auditor.evidence import signing
from auditor.evidence.manifest import ENVELOPE, FORMAT, FORMAT_VERSION, MANIFEST, hash_folder


@dataclass(frozen=True)
class Evidence:
    folder: Path
    content: bytes  # of the manifest
    manifest: dict[str, Any]

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).is_file():
            raise AuditorError(f"{folder} has no {MANIFEST}, so it is not a complete evidence folder.")
        content = (folder / MANIFEST).read_bytes()
        with well_formed(folder):
            manifest = json.loads(content)
            if manifest["format"] != FORMAT:
                raise ValueError
            if manifest["format_version"] > FORMAT_VERSION:
                raise UsageError(f"{folder} was written by a newer release. Upgrade pmark-auditor.")
        return cls(folder, content, manifest)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def mismatches(self, public_key: str | None = None) -> list[str]:
        """Only a `public_key` from outside the folder authenticates it."""
        # The folder is listed and compared, so no path that a manifest names is ever opened.
        found, listed, signer = hash_folder(self.folder), self.manifest["files"], self.manifest["signer"]
        del found[MANIFEST]
        problems = []
        if not signer:
            problems += ["The folder is not signed."] if public_key else []
        elif not found.pop(ENVELOPE, None):
            problems.append(f"Missing: {ENVELOPE}")
        elif not signing.signs((self.folder / ENVELOPE).read_bytes(), self.content, signer):
            problems.append(f"Changed: {MANIFEST} or {ENVELOPE}. The signature does not fit.")
        elif public_key and public_key != signer:
            problems.append("The folder was signed with another key than the one given.")
        for name in sorted(found.keys() | listed.keys()):
            if name not in found:
                problems.append(f"Missing: {name}")
            elif name not in listed:
                problems.append(f"Added: {name}")
            elif not found[name] or found[name] != listed[name]:
                problems.append(f"Changed: {name}")
        return problems


@contextmanager
def well_formed(folder: Path) -> Iterator[None]:
    """Around code that reads a manifest's fields, which anyone may have edited."""
    try:
        yield
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise AuditorError(f"The manifest of {folder} is damaged, or is not one of ours.") from None
