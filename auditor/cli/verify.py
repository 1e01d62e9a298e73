"""`auditor verify`: check an evidence folder or a receipt."""

import sys
from functools import partial
from pathlib import Path

import click

from auditor.cli.options import FILE, load_keys
from auditor.documents import read
from auditor.evidence import load_public_key, verify, verify_receipt
from auditor.evidence.folder import Folder
from auditor.outputs import terminal_text

PATH = click.Path(exists=True, path_type=Path)


@click.command("verify", short_help="Check an evidence folder or a receipt.")
@click.argument("evidence", metavar="DIR|RECEIPT", type=PATH)
@click.argument("paths", metavar="[INPUT]...", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option(
    "--public-key", type=FILE, help="The signer's Ed25519 public key, from a source that you trust."
)
@click.option(
    "--key",
    "keys",
    multiple=True,
    type=PATH,
    help="Recompute the findings from the INPUTs. Give every key that the scan had.",
)
def command(evidence: Path, paths: tuple[str, ...], public_key: Path | None, keys: tuple[Path, ...]) -> None:
    """Check a report's folder, or one document's, for changed, missing and added files; or check a receipt.

    With INPUTs, also check that they are the documents that were tested. Exit status 1 means a mismatch.
    """
    if keys and not (paths and evidence.is_dir()):
        raise click.UsageError(
            "To recompute, name a folder and its inputs: auditor verify DIR INPUT... --key KEY"
        )
    trusted = load_public_key(public_key.read_bytes(), str(public_key)) if public_key else None
    inputs = partial(read, paths) if paths else None
    if evidence.is_dir():
        outcome = verify(Folder(evidence), public_key=trusted, inputs=inputs, keys=load_keys(keys))
    else:
        outcome = verify_receipt(evidence.read_bytes(), public_key=trusted, inputs=inputs)
    warnings = [f"Warning: {message}" for message in outcome.warnings]
    lines = [*outcome.passed, *warnings, *outcome.problems, f"{evidence}: {outcome.conclusion}"]
    click.echo("\n".join(map(terminal_text, lines)).encode())
    sys.exit(0 if outcome.ok else 1)
