"""`auditor key`: make, import, export and show keys."""

from dataclasses import replace
from pathlib import Path

import click

from auditor.cli.group import LazyGroup
from auditor.cli.options import FILE, stacked
from auditor.encoder import DEFAULT_ENCODER
from auditor.errors import UsageError
from auditor.keys import Key
from auditor.outputs import terminal_text
from auditor.private import write_new
from auditor.resampling import Sampling
from auditor.schemes import SCHEMES, scheme
from auditor.schemes.pmark import new_key

MAX_NEW_BITS = 1_000_000

_naming = stacked(
    click.option("--output", required=True, type=click.Path(path_type=Path), help="The key file to create."),
    click.option("--name", default="", help="What findings and reports call the key."),
    click.option(
        "--encoder", help=f"The generator's sentence encoder.  [PMark's default: {DEFAULT_ENCODER}]"
    ),
    click.option("--temperature", type=float, help=f"The generator's.  [default: {Sampling.temperature}]"),
    click.option("--top-p", type=float, help=f"The generator's.  [default: {Sampling.top_p}]"),
)


@click.group("key", cls=LazyGroup, modules=("check", "pair"))
def command() -> None:
    """Make, import, inspect and check keys."""


@command.command()
@click.option("--channels", type=int, default=4, show_default=True, help="Bits a sentence, from 1 to 8.")
@click.option("--bits", type=click.IntRange(0, MAX_NEW_BITS), help="The key's length.  [default: 250 rows]")
@_naming
def new(
    channels: int, bits: int | None, output: Path, name: str, encoder: str | None, **given: float | None
) -> None:
    """Draw a new PMark key from the system's entropy."""
    sampling = replace(Sampling(), **{option: value for option, value in given.items() if value is not None})  # type: ignore[arg-type]
    save(
        new_key(channels, bits=bits, encoder=encoder or DEFAULT_ENCODER, sampling=sampling, name=name), output
    )


@command.command("import", short_help="Make a key file from a generator's own files.")
@click.argument("file", type=FILE)
@click.option("--scheme", "scheme_name", type=click.Choice(list(SCHEMES)), default="pmark", show_default=True)
@click.option("--channels", metavar="INTEGER", help="PMark: bits a sentence.")
@click.option("--pivot-seed", metavar="INTEGER", help="PMark: the seed that the pivots were drawn from.")
@click.option("--pivots", type=FILE, help="PMark: the pivots themselves, as a .npy file.")
@click.option("--tokenizer", help="Token-level schemes: the generating model's name or folder.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A setting that FILE lacks.")
@_naming
def import_(
    file: Path, scheme_name: str, settings: tuple[str, ...], output: Path, name: str, **given: object
) -> None:
    """Make a key file from a generator's own files, such as PMark's secret_mbit.json."""
    if not all("=" in setting for setting in settings):
        raise UsageError("--set takes NAME=VALUE.")
    options = dict(setting.split("=", 1) for setting in settings)
    options |= {option: str(value) for option, value in given.items() if value is not None}
    save(replace(scheme(scheme_name).import_key(file, options), name=name), output)


@command.command()
@click.argument("key", type=FILE)
@click.option("--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="A folder.")
def export(key: Path, output: Path) -> None:
    """Write a key's secrets as a generator reads them."""
    loaded = Key.load(key)
    files = scheme(loaded.scheme).export_key(loaded)
    if taken := [name for name in files if (output / name).exists()]:
        raise UsageError(
            f"{output / taken[0]} exists, and a key is never overwritten. Choose another folder."
        )
    output.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, content in files.items():
        write_new(output / name, content)
    click.echo(
        terminal_text(f"Wrote {', '.join(files)} to {output}. Keep them as secret as the key."), err=True
    )
    _warn(loaded)


@command.command()
@click.argument("key", type=FILE)
def show(key: Path) -> None:
    """Print a key's settings and fingerprint, and nothing secret."""
    _show(Key.load(key))


def save(key: Key, output: Path) -> None:
    key.save(output)
    _show(key)
    click.echo(terminal_text(f"Wrote {output}. Keep it secret: whoever has it can forge the mark."), err=True)


def _show(key: Key) -> None:
    facts = {"Name": key.name or "(none)", "Fingerprint": key.fingerprint, "Scheme": key.scheme}
    facts |= scheme(key.scheme).describe(key)
    width = max(map(len, facts))
    for label, value in facts.items():
        click.echo(terminal_text(f"{label:{width}}  {value}"))
    _warn(key)


def _warn(key: Key) -> None:
    for note in scheme(key.scheme).detector(key).notes:
        click.echo(f"Warning: {note.message}")
