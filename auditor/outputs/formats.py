"""The table of output formats."""

from importlib import import_module
from pathlib import Path
from typing import BinaryIO, NamedTuple

from auditor.outputs.protocol import Printer


class Format(NamedTuple):
    module: str  # imported on first use, since it may need an extra
    printer: str
    suffix: str
    needs_file: bool = False


FORMATS = {
    "text": Format("table", "Table", ".txt"),
    "jsonl": Format("jsonl", "JsonLines", ".jsonl"),
    "csv": Format("roster", "Roster", ".csv"),
    "parquet": Format("parquet", "Parquet", ".parquet", needs_file=True),
}


def format_for(path: Path | None) -> str:
    """The default for a file, by its ending, or for standard output."""
    if path is None:
        return "text"
    return next((name for name, each in FORMATS.items() if each.suffix == path.suffix.lower()), "jsonl")


def printer(format: str, stream: BinaryIO, *, endless: bool = False) -> Printer:
    chosen = FORMATS[format]
    kind: type[Printer] = getattr(import_module(f"auditor.outputs.{chosen.module}"), chosen.printer)
    return kind(stream, endless=endless)
