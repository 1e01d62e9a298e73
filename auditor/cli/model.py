"""`auditor model`: fetch, export and carry sentence encoders."""

from pathlib import Path

import click

from auditor.cli.options import FILE
from auditor.encoder import DEFAULT_ENCODER, EncoderId, identify
from auditor.encoder import fetch as fetch_files
from auditor.outputs import terminal_text


@click.group("model")
def command() -> None:
    """Fetch, export and carry sentence encoders."""


def _say(done: str, *identities: EncoderId) -> None:
    for identity in identities:
        click.echo(terminal_text(f"{done} {identity.name} (weights SHA-256 {identity.sha256})"))


@command.command()
@click.argument("name", default=DEFAULT_ENCODER)
def fetch(name: str) -> None:
    """Download the built-in encoder, or check and repair it. With NAME, check an exported one."""
    identity = identify(name)
    folder = fetch_files(identity)
    _say("Checked", identity)
    click.echo(terminal_text(f"It is in {folder}"))


@command.command()
@click.argument("name")
@click.option("--revision", help="A commit, tag or branch on the hub.  [default: main]")
def export(name: str, revision: str | None) -> None:
    """Make a sentence-transformers model usable. NAME is its name on the hub, or its folder."""
    from auditor.encoder.export import export

    _say("Exported", export(name, revision))


@command.command()
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="encoders.zip",
    show_default=True,
    help="The file to create.",
)
def bundle(output: Path) -> None:
    """Pack the built-in encoder and every exported one, for a machine without a network."""
    from auditor.encoder.bundle import pack

    _say("Packed", *pack(output))
    click.echo(terminal_text(f"On the other machine, run: auditor model install {output.name}"))


@command.command()
@click.argument("bundle", type=FILE)
def install(bundle: Path) -> None:
    """Check and install the encoders in a bundle."""
    from auditor.encoder.bundle import install

    _say("Installed", *install(bundle))
