"""Checks an evidence folder: its files and signature, then its inputs, then its findings."""

import json
import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from auditor.errors import AuditorError, UsageError
from auditor.evidence import signing
from auditor.evidence.inputs import InputCheck, Inputs
from auditor.evidence.manifest import ENVELOPE, FORMAT, FORMAT_VERSION, MANIFEST, PAYLOAD_TYPE, sha256
from auditor.evidence.recompute import P_VALUE_FACTOR, PASSAGE_OVERLAP, differences
from auditor.evidence.recorded import Recorded
from auditor.evidence.verification import Verification, well_formed
from auditor.finding import Verdict, counted
from auditor.keys import Key
from auditor.version import __version__

# What Finder and Explorer leave in a folder that someone has only looked at or copied.
_LITTER = re.compile(r"(?:^|/)(?:\.DS_Store|\._[^/]*|Thumbs\.db)\Z")


def verify(
    folder: Mapping[str, bytes],
    *,
    public_key: str | None = None,
    inputs: Inputs | None = None,
    keys: Sequence[Key] = (),
) -> Verification:
    """`folder` maps paths to contents. With `inputs` and `keys`, the findings are recomputed."""
    if MANIFEST not in folder:
        raise AuditorError(f"There is no {MANIFEST}, so this is not a complete evidence folder.")
    content = folder[MANIFEST]
    with well_formed():
        manifest = json.loads(content)
        if manifest["format"] != FORMAT:
            raise ValueError
        if manifest["format_version"] > FORMAT_VERSION:
            raise UsageError("The evidence was written by a newer release. Upgrade pmark-auditor.")
        outcome = Verification(str(manifest["signer"]) if manifest["signer"] else None, public_key)
        outcome.passed.append(f"Manifest SHA-256: {sha256(content)}")
        outcome.passed.extend(f"{n.title()}: {manifest[n]}" for n in ("case", "analyst") if manifest.get(n))
        _check_files(folder, manifest, content, outcome)
        outcome.warnings.extend(map(str, manifest["warnings"]))
        recorded = Recorded.of(manifest, folder) if inputs and outcome.ok else None
    if inputs and recorded:
        _check_inputs(folder, recorded, inputs, keys, outcome)
    return outcome


def _check_files(
    folder: Mapping[str, bytes], manifest: dict[str, Any], content: bytes, outcome: Verification
) -> None:
    found, listed = set(folder) - {MANIFEST}, manifest["files"]
    if outcome.signer:
        found.discard(ENVELOPE)
    if litter := {name for name in found - listed.keys() if _LITTER.search(name)}:
        outcome.warnings.append(
            f"Added by a file manager, and no part of the evidence: {', '.join(sorted(litter))}"
        )
        found -= litter
    changes = [
        f"{'Missing' if name not in found else 'Changed' if name in listed else 'Added'}: {name}"
        for name in sorted(found | listed.keys())
        if not (name in found and name in listed and sha256(folder[name]) == listed[name])
    ]
    outcome.problems.extend(changes)
    if not changes:
        outcome.passed.append(f"Files: {len(listed):,}, as in the manifest of {manifest['time']}.")
    if outcome.signer and ENVELOPE not in folder:
        outcome.problems.append(f"Missing: {ENVELOPE}")
    elif outcome.signer and not signing.signs(
        _parsed(folder[ENVELOPE]), PAYLOAD_TYPE, content, outcome.signer
    ):
        outcome.problems.append(f"Changed: {MANIFEST} or {ENVELOPE}. The signature does not fit.")
    else:
        outcome.check_signer()


def _check_inputs(
    folder: Mapping[str, bytes],
    recorded: Recorded,
    inputs: Inputs,
    keys: Sequence[Key],
    outcome: Verification,
) -> None:
    given = {key.fingerprint: key for key in keys}
    if given and (lacking := [each for each in recorded.keys if each not in given]):
        raise UsageError(f"The evidence was made with a key that was not given: {', '.join(lacking)}.")
    check, found = InputCheck(recorded, inputs), []
    if keys and recorded.same_method:
        found = list(differences(check.pairs(), recorded, [given[each] for each in recorded.keys], folder))
    else:
        deque(check.pairs(), maxlen=0)
    check.conclude(outcome, recomputed=bool(keys) and recorded.same_method)
    outcome.problems.extend(found)
    if keys and not recorded.same_method:
        outcome.warnings.append(
            f"The findings were not recomputed. Release {recorded.release} made them, by another method than"
            f" that of this release, {__version__}. To recompute them, install release {recorded.release}."
        )
    elif keys and outcome.ok:
        errors = sum(each.verdict is Verdict.ERROR for each in recorded.documents)
        outcome.passed.append(
            f"Findings: {counted(len(recorded.documents) - errors, 'document')} recomputed. Verdicts are the"
            f" same; each flag's p-value agrees within a factor of {P_VALUE_FACTOR}, and its passages by at"
            f" least {PASSAGE_OVERLAP:.0%}."
        )
        if errors:
            outcome.passed.append(f"Not recomputed: {counted(errors, 'document')} with the verdict error.")


def _parsed(envelope: bytes) -> object:
    try:
        return json.loads(envelope)
    except (ValueError, RecursionError):
        return None
