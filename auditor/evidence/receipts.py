"""A signed statement of one text's verdict. Anyone may get one, so nothing in it varies with the score."""

import json
from typing import TYPE_CHECKING, Any

from auditor.audit import Examination
from auditor.documents import Document, InputFile, ReadOptions, group_of
from auditor.errors import AuditorError, UsageError
from auditor.evidence import signing
from auditor.evidence.inputs import Inputs
from auditor.evidence.verification import Verification, well_formed
from auditor.outputs.caveats import KEY_WARNINGS
from auditor.pages.run import now
from auditor.version import __version__

if TYPE_CHECKING:
    from auditor.audit import Auditor

FORMAT = "pmark-auditor receipt"
FORMAT_VERSION = 1
PAYLOAD_TYPE = "application/vnd.pmark-auditor.receipt+json"


def receipt(examination: Examination, auditor: "Auditor", signer: signing.Signer) -> dict[str, Any] | None:
    """A DSSE envelope as JSON values, or None where there was no text."""
    finding, source = examination.finding, examination.source
    if not (source and source.sha256):
        return None
    detected = {each.key for each in finding.detections}
    notes = finding.notes if detected else auditor.key_notes
    statement = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "signer": signer.public_key,
        "time": now(),
        "release": __version__,
        "sha256": source.sha256,
        "members": finding.members,
        "verdict": finding.verdict.value,
        "alpha": finding.alpha,
        # In the server's order, which does not tell which key came nearest.
        "keys": [
            {"fingerprint": key.fingerprint, "scheme": key.scheme, "detected": key.fingerprint in detected}
            for key in auditor.keys
        ],
        "warnings": [note.message for note in notes if note.code in KEY_WARNINGS],
    }
    return signer.envelope(PAYLOAD_TYPE, json.dumps(statement).encode())


def verify_receipt(
    content: bytes, *, public_key: str | None = None, inputs: Inputs | None = None
) -> Verification:
    """`content` is an envelope, or an answer of the service with one or more. `inputs` hold the texts."""
    with well_formed("receipt"):
        stored = json.loads(content)
        answers = stored.get("findings", [stored])
        envelopes = [found for each in answers if (found := each.get("receipt", each)) and "payload" in found]
        if not envelopes:
            raise AuditorError("The file holds no receipt. To check a report, name its folder.")
        statements = [_statement(each) for each in envelopes]
        outcome = Verification(str(statements[0]["signer"]), public_key)
        for envelope in envelopes:
            if not signing.signs(envelope, PAYLOAD_TYPE, signing.payload_of(envelope), str(outcome.signer)):
                outcome.problems.append("Changed: the receipt. The signature does not fit.")
                return outcome
        outcome.check_signer()
        outcome.passed.extend(map(_described, statements))
        outcome.warnings.extend(dict.fromkeys(str(line) for each in statements for line in each["warnings"]))
        wanted = [str(each["sha256"]) for each in statements]
    if inputs:
        _check_texts(wanted, inputs, outcome)
    return outcome


def _statement(envelope: Any) -> Any:
    statement = json.loads(signing.payload_of(envelope))
    if statement["format"] != FORMAT:
        raise AuditorError("The file is no receipt. To check a report, name its folder.")
    if statement["format_version"] > FORMAT_VERSION:
        raise UsageError("The receipt was written by a newer release. Upgrade pmark-auditor.")
    return statement


def _described(statement: dict[str, Any]) -> str:
    keys = [key for key in statement["keys"] if key["detected"]] or statement["keys"]
    names = ", ".join(f"{key['fingerprint']} ({key['scheme']})" for key in keys)
    return (
        f"Receipt: {statement['verdict']} at alpha {statement['alpha']} under {names}, for the text with"
        f" SHA-256 {statement['sha256']}; release {statement['release']}, {statement['time']}."
    )


def _check_texts(wanted: list[str], inputs: Inputs, outcome: Verification) -> None:
    files: list[InputFile] = []
    documents = [item for item in inputs(ReadOptions(), on_file=files.append) if isinstance(item, Document)]
    present = {
        item.source.sha256: item.id
        for item in (group_of("all the inputs, as a group", documents), *documents)
        if item.source
    }
    present |= {file.sha256: file.path for file in files if file.sha256}
    for digest in dict.fromkeys(wanted):
        if digest in present:
            outcome.passed.append(f"Matched: {present[digest]} is the text with SHA-256 {digest}.")
        else:
            outcome.problems.append(
                f"Input missing or changed: the text with SHA-256 {digest}. A file must hold exactly that"
                " text in UTF-8: an added line end counts."
            )
