"""The options that every command which tests documents shares."""

from collections.abc import Callable, Sequence
from functools import reduce, wraps
from pathlib import Path
from typing import Any

import click

from auditor.audit import DEFAULT_ALPHA
from auditor.documents import INPUT_FORMATS, Document, Limits, ReadOptions, read
from auditor.errors import UsageError
from auditor.keys import Key

Command = Callable[..., Any]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def stacked(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, decorator: decorator(inner), reversed(decorators), command)


def load_keys(paths: Sequence[Path]) -> list[Key]:
    """The keys in these files, and in the *.key files of these folders."""
    keys: list[Key] = []
    for path in paths:
        files = (
            sorted(file for file in path.iterdir() if file.suffix.lower() == ".key")
            if path.is_dir()
            else [path]
        )
        if not files:
            raise UsageError(f"The folder {path} holds no .key file.")
        keys += map(Key.load, files)
    return keys


def text_of(path: Path) -> str:
    """The text of a file in any format that can be scanned."""
    items = list(read([path], ReadOptions()))
    for item in items:
        if not isinstance(item, Document):
            raise UsageError(f"Cannot read {path}: {item.reason}")
    return "\n\n".join(item.text for item in items if isinstance(item, Document))


keys_option = click.option(
    "--key",
    "keys",
    multiple=True,
    required=True,
    type=click.Path(exists=True, path_type=Path),
    callback=lambda _context, _option, paths: load_keys(paths),
    help="A key file, or a folder of .key files. Repeat it to try several.",
)


def auditor_options(command: Command) -> Command:
    """Adds the options, and hands `command` their values as `settings`: keyword arguments for `Auditor`."""

    @stacked(
        click.option(
            "--alpha",
            type=click.FloatRange(0, 1, min_open=True, max_open=True),
            default=DEFAULT_ALPHA,
            show_default=True,
            help="The accepted chance of flagging an unmarked document.",
        ),
        click.option("--ignore-text", type=FILE, help="Wording to leave out, such as the assignment's."),
        click.option("--exact", is_flag=True, help="Use fp32 throughout, without the int8 screen."),
        click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu", show_default=True),
        click.option("--workers", type=click.IntRange(1), help="Encoder threads.  [default: one a core]"),
        click.option(
            "--input-format", type=click.Choice(list(INPUT_FORMATS)), help="What standard input holds."
        ),
        click.option(
            "--text-field", default="text", show_default=True, help="A record's text, as in data.text."
        ),
        click.option("--id-field", default="id", show_default=True, help="Where a record has its name."),
        click.option(
            "--group-by",
            metavar="FIELD",
            help="Test documents together, by a record's field, by `submitter` or by `sender`.",
        ),
        click.option(
            "--keep-field",
            "keep_fields",
            multiple=True,
            metavar="FIELD",
            help="Copy this field into the finding.",
        ),
        click.option("--limit", "limits", multiple=True, metavar="NAME=VALUE", help="Change an input limit."),
    )
    @wraps(command)
    def gathered(**options: Any) -> Any:
        settings = {name: options.pop(name) for name in ("alpha", "exact", "device", "workers")}
        names = ("input_format", "text_field", "id_field", "group_by", "keep_fields")
        reading = {name: value for name in names if (value := options.pop(name))}
        settings["reading"] = ReadOptions(**reading, limits=Limits.parse(options.pop("limits")))
        settings["ignore_text"] = text_of(path) if (path := options.pop("ignore_text")) else ""
        return command(settings=settings, **options)

    return gathered
