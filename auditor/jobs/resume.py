"""`--output FILE`, written so that a run killed at any moment can go on. docs/scale.md has the format.

Findings are appended as JSONL: to FILE, or for other formats to a spool from which FILE is printed at the
end. Before each goes a line of the ledger, with hashes of its document and of the finding. Whatever both
files hold in whole lines is done, so nothing has to be written atomically.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from filelock import FileLock, Timeout

from auditor.audit import Examination
from auditor.documents import Document, Ignored, Item, Unreadable, input_files
from auditor.encoder.store import sha256
from auditor.errors import UsageError
from auditor.finding import Finding
from auditor.outputs import Printer, Result, printer
from auditor.outputs.jsonl import json_line
from auditor.private import write_new
from auditor.version import __version__

_AGAIN = "Put that back, or name another --output."
_HEADER_FIELDS = {"format_version", "release", "format", "input"}


class Output:
    """Take all of `earlier` before adding to it."""

    def __init__(self, path: Path, findings: BinaryIO, ledger: BinaryIO, final: Printer | None) -> None:
        self._path, self._findings, self._ledger, self._final = path, findings, ledger, final
        self.grown = False

    def earlier(self, items: Iterator[Item]) -> Iterator[Result]:
        """The results that are already written, each checked against the next of `items`."""
        while True:
            ends = self._findings.tell(), self._ledger.tell()
            line, entry = self._findings.readline(), self._ledger.readline()
            # A kill tears the last line. A power cut can also leave zeros.
            if not (line.endswith(b"\n") and entry.endswith(b"\n")) or b"\0" in line + entry:
                break
            for result in self._recalled(line, entry, items):
                if self._final:
                    self._final.add(result)
                yield result
        for file, end in zip((self._findings, self._ledger), ends, strict=True):
            file.seek(end)
            file.truncate()

    def add(self, result: Result) -> None:
        if isinstance(result, Examination):
            line = json_line(result.finding)
            for file, content in (
                (self._ledger, _entry(result.finding.id, result, line)),
                (self._findings, line),
            ):
                file.write(content)
                file.flush()
            self.grown = True
        if self._final:
            self._final.add(result)

    def _recalled(self, line: bytes, entry: bytes, items: Iterator[Item]) -> Iterator[Result]:
        while isinstance(item := next(items, None), Ignored):
            yield item
        document, finding = (b"", b"") if item is None else _entry(item.id, item, line).split()
        if item is None or not entry.startswith(document):
            raise UsageError(f"Cannot resume {self._path}: the input has changed. {_AGAIN}")
        if not entry.endswith(finding + b"\n"):
            raise UsageError(f"Cannot resume {self._path}: its findings have been edited. {_AGAIN}")
        yield Examination(Finding.from_dict(json.loads(line)), item.source)


@contextmanager
def open_output(
    path: Path, format: str, inputs: Sequence[str], run: Mapping[str, Any], *, resume: bool
) -> Iterator[Output]:
    """`run` holds whatever the findings depend on besides the inputs, as JSON values by name."""
    if any(path.resolve().is_relative_to(Path(each).resolve()) for each in inputs):
        raise UsageError(f"{path} lies among the inputs, and would be scanned itself. Name another --output.")
    ledger_path, spool, draft = Path(f"{path}.resume"), Path(f"{path}.findings"), _scratch(path, "partial")
    findings_path = path if format == "jsonl" else spool
    with ExitStack() as stack:
        stack.enter_context(_locked(path))
        header = {"format_version": 1, "release": __version__, "format": format, "input": _input_hash(inputs)}
        header |= {name: _hash(json.dumps(value, sort_keys=True)) for name, value in run.items()}
        stored = _stored_header(ledger_path)
        # Only a ledger shows that the files beside the output are ours, to change and to delete.
        for side in {ledger_path, findings_path} - {path}:
            if not stored and os.path.lexists(side):
                raise UsageError(f"{side} is in the way, and is not ours. Move it, or name another --output.")
        begun = _holds_data(path) or _holds_data(findings_path)
        if begun:
            _check(path, stored, header, resume)
        stack.callback(draft.unlink, missing_ok=True)
        with ExitStack() as files:
            final = None
            if format != "jsonl":
                final = files.enter_context(printer(format, files.enter_context(_private(draft, "wb"))))
            if not begun:
                ledger_path.unlink(missing_ok=True)
                write_new(ledger_path, json.dumps(header).encode() + b"\n")
            ledger = files.enter_context(_private(ledger_path, "r+b"))
            os.fsync(ledger.fileno())
            ledger.readline()
            output = Output(path, files.enter_context(_private(findings_path, "r+b")), ledger, final)
            yield output
        # Someone may have worked on a finished file since, so a repeated --resume leaves it alone.
        if final and (output.grown or not _holds_data(path)):
            draft.replace(path)
        if final and not resume:
            spool.unlink()
            ledger_path.unlink()


def _stored_header(ledger_path: Path) -> dict[str, object]:
    """Empty unless the file is a ledger."""
    try:
        with ledger_path.open("rb") as ledger:
            stored = dict(json.loads(ledger.readline(10_000)))
    except (OSError, TypeError, ValueError):
        return {}
    return stored if stored.keys() >= _HEADER_FIELDS else {}


def _check(path: Path, stored: Mapping[str, object], header: Mapping[str, object], resume: bool) -> None:
    if not stored:
        raise UsageError(f"{path} exists, with no run to resume. Remove it, or name another --output.")
    if not resume:
        raise UsageError(f"{path} has been begun. Add --resume to go on with it, or name another --output.")
    if changed := [name for name, value in header.items() if stored.get(name) != value]:
        raise UsageError(f"Cannot resume {path}: the {' and the '.join(changed)} changed. {_AGAIN}")


def _scratch(path: Path, purpose: str) -> Path:
    """A name that nobody else gives to a file."""
    return path.with_name(f".{path.name}.pmark-auditor-{purpose}")


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    if not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: its folder does not exist.")
    lock = FileLock(_scratch(path, "lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(f"Another run is writing {path}.") from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()


def _private(path: Path, mode: str) -> BinaryIO:
    """Exact scores help a forger, so only the owner may read them."""
    return cast(
        BinaryIO, open(path, mode, opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o600))
    )


def _holds_data(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _entry(id: str, item: Document | Unreadable | Examination, line: bytes) -> bytes:
    document = _hash(f"{item.source and item.source.sha256} {id}")
    return f"{document[:16]} {hashlib.sha256(line).hexdigest()[:16]}\n".encode()


def _input_hash(inputs: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for file in input_files(inputs):
        content = None
        with suppress(OSError):  # the scan will say why
            content = sha256(file)
        digest.update(json.dumps([str(file), content]).encode())
    return digest.hexdigest()


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
