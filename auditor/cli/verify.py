"""`auditor verify`: check an evidence folder, and recompute its findings."""

import sys
from pathlib import Path

import click

from auditor.cli.options import FILE, load_keys
from auditor.evidence.folder import Evidence, well_formed
from auditor.evidence.recompute import P_VALUE_FACTOR, PASSAGE_OVERLAP, Comparison
from auditor.evidence.signing import load_public_key
from auditor.finding import counted
from auditor.outputs import terminal_text


@click.command("verify", short_help="Check an evidence folder.")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option(
    "--public-key", type=FILE, help="The signer's Ed25519 public key, from a source that you trust."
)
@click.option(
    "--key",
    "keys",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Recompute the findings from the INPUTs. Give every key that the scan had.",
)
def command(folder: Path, inputs: tuple[str, ...], public_key: Path | None, keys: tuple[Path, ...]) -> None:
    """Check a report's folder, or one document's, for changed, missing and added files.

    With INPUTs, also check that they are the documents that were tested. Exit status 1 means a mismatch.
    """
    if keys and not inputs:
        raise click.UsageError("To recompute, name the inputs too: auditor verify DIR INPUT... --key KEY")
    trusted, loaded = load_public_key(public_key) if public_key else None, load_keys(keys)
    evidence = Evidence.open(folder)
    with well_formed(folder):
        manifest = evidence.manifest
        problems = evidence.mismatches(trusted)
        passed = [f"Files: {len(manifest['files']):,}, as in the manifest of {manifest['time']}."]
        warnings = [f"Warning: {message}" for message in manifest["warnings"]]
        total = len(manifest["documents"])
    if trusted:
        passed.append("Signature: made with the public key given.")
    elif manifest["signer"]:
        passed.append("Signature: present, but anyone can sign. Give the signer's key with --public-key.")
    else:
        passed.append("Signature: none. Whoever changed a file could have changed the manifest too.")
    if inputs and not problems:
        comparison = Comparison(evidence, loaded)
        problems = comparison.mismatches(inputs)
        documents = counted(comparison.documents, "document")
        passed.append(f"Inputs: {documents} found.")
        if errors := total - comparison.documents:
            passed.append(f"Not compared: {counted(errors, 'document')} with the verdict error.")
        if keys:
            passed.append(
                f"Findings: {documents} recomputed. Verdicts are the same; each flag's p-value agrees"
                f" within a factor of {P_VALUE_FACTOR}, and its passages by at least {PASSAGE_OVERLAP:.0%}."
            )
    if problems:
        lines = [*problems, f"{folder}: NOT VERIFIED"]
    else:
        standing = "consistent and authenticated" if trusted else "consistent, not authenticated"
        lines = [f"Manifest SHA-256: {evidence.sha256}", *passed, *warnings, f"{folder}: {standing}"]
    click.echo("\n".join(map(terminal_text, lines)).encode())
    sys.exit(1 if problems else 0)
