"""`auditor key`: make, import, export and show keys."""

from dataclasses import replace
from pathlib import Path
from typing import Any, cast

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
from auditor.schemes.common.config import exported_scheme
from auditor.schemes.protocol import Drawing

MAX_NEW_BITS = 1_000_000

_shared = stacked(
    click.option("--output", required=True, type=click.Path(path_type=Path), help="The key file to create."),
    click.option("--name", default="", help="What findings and reports call the key."),
    click.option("--tokenizer", help="Token-level schemes: the generating model's name or folder."),
    click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Add or replace a setting."),
    click.option(
        "--encoder", help=f"The generator's sentence encoder.  [PMark's default: {DEFAULT_ENCODER}]"
    ),
    click.option(
        "--temperature", type=float, help=f"PMark: the generator's.  [default: {Sampling.temperature}]"
    ),
    click.option("--top-p", type=float, help=f"PMark: the generator's.  [default: {Sampling.top_p}]"),
    click.option(
        "--chat-template",
        metavar="MODEL",
        help="PMark: the generator is this chat model: its name, its folder, or its template's file.",
    ),
    click.option(
        "--system-prompt-file",
        type=FILE,
        help="PMark: the chat model's system prompt, which the key keeps secret.",
    ),
)


@click.group("key", cls=LazyGroup, modules=("check", "pair"))
def command() -> None:
    """Make, import, inspect and check keys."""


@command.command()
@click.option(
    "--scheme",
    "scheme_name",
    type=click.Choice(["pmark", "vllm", "sglang"]),
    default="pmark",
    show_default=True,
)
@click.option(
    "--algorithm", help="vLLM and SGLang: gumbel (the default), dual_key_gumbel, or SGLang's synthid."
)
@click.option("--channels", type=int, help="PMark: bits a sentence, from 1 to 8.  [default: 4]")
@click.option("--bits", type=click.IntRange(0, MAX_NEW_BITS), help="PMark: the length.  [default: 250 rows]")
@_shared
def new(scheme_name: str, output: Path, name: str, **given: Any) -> None:
    """Draw a new key from the system's entropy."""
    draw = cast(Drawing, scheme(scheme_name)).draw_key
    save(replace(draw(_options(**given)), name=name), output)


@command.command("import", short_help="Make a key file from a generator's own files.")
@click.argument("file", type=FILE)
@click.option(
    "--scheme",
    "scheme_name",
    type=click.Choice(list(SCHEMES)),
    help="[default: that of the key from which FILE was exported, or else pmark]",
)
@click.option("--channels", metavar="INTEGER", help="PMark: bits a sentence.")
@click.option("--pivot-seed", metavar="INTEGER", help="PMark: the seed that the pivots were drawn from.")
@click.option("--pivots", type=FILE, help="PMark: the pivots themselves, as a .npy file.")
@_shared
def import_(file: Path, scheme_name: str | None, output: Path, name: str, **given: Any) -> None:
    """Make a key file from a server's watermark config, PMark's secret_mbit.json or the like."""
    scheme_name = scheme_name or exported_scheme(file) or "pmark"
    if scheme_name == "pmark" and given["tokenizer"]:
        raise UsageError("Give --scheme too, such as vllm or sglang: their configs look alike.")
    save(replace(scheme(scheme_name).import_key(file, _options(**given)), name=name), output)


def _options(settings: tuple[str, ...], **given: object) -> dict[str, str]:
    if not all("=" in setting for setting in settings):
        raise UsageError("--set takes NAME=VALUE.")
    options = dict(setting.split("=", 1) for setting in settings)
    return options | {option: str(value) for option, value in given.items() if value is not None}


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
