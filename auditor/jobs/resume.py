"""`--output FILE`, written so that a run killed at any moment can go on. docs/scale.md has the format.

Findings are appended as JSONL: to FILE, or for other formats to a spool from which FILE is printed at the
end. Before each goes a line of the ledger that identifies its document. Whatever both files hold in whole
lines is done, so nothing has to be written atomically.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from filelock import FileLock, Timeout

from auditor.documents import Document, Ignored, Item, Unreadable, input_files
from auditor.errors import UsageError
from auditor.evidence.manifest import hash_file
from auditor.examination import Examination
from auditor.finding import Finding
from auditor.outputs.printers import Printer, printer
from auditor.version import __version__

Result = Examination | Ignored
_AGAIN = "Put that back, or name another --output."


class Output:
    """A Printer. Take all of `earlier` before adding to it."""

    def __init__(self, path: Path, findings: BinaryIO, ledger: BinaryIO, final: Printer | None) -> None:
        self._path, self._findings, self._ledger, self._final = path, findings, ledger, final
        self._lines = printer("jsonl", findings)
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

    def add(self, item: Result) -> None:
        if isinstance(item, Examination):
            self._ledger.write(_entry(item.finding.id, item))
            self._ledger.flush()
            self.grown = True
        self._lines.add(item)
        if self._final:
            self._final.add(item)

    def close(self) -> None:
        if self._final:
            self._final.close()

    def _recalled(self, line: bytes, entry: bytes, items: Iterator[Item]) -> Iterator[Result]:
        while isinstance(item := next(items, None), Ignored):
            yield item
        if item is None or _entry(item.id, item) != entry:
            raise UsageError(f"Cannot resume {self._path}: the input has changed. {_AGAIN}")
        try:
            finding = Finding.from_dict(json.loads(line))
        except (KeyError, TypeError, ValueError):
            finding = None
        if finding is None or finding.id != item.id:
            raise UsageError(f"Cannot resume {self._path}: its findings have been edited. {_AGAIN}")
        yield Examination(finding, item.source)


@contextmanager
def open_output(
    path: Path, format: str, inputs: Sequence[str], run: Mapping[str, Any], *, resume: bool
) -> Iterator[Output]:
    """`run` holds whatever the findings depend on besides the inputs, as JSON values by name."""
    if any(path.resolve().is_relative_to(Path(each).resolve()) for each in inputs):
        raise UsageError(f"{path} lies among the inputs, and would be scanned itself. Name another --output.")
    ledger_path, spool, draft = (Path(f"{path}.{suffix}") for suffix in ("resume", "findings", "partial"))
    findings_path = path if format == "jsonl" else spool
    with ExitStack() as stack:
        stack.enter_context(_locked(path))
        header = {"format_version": 1, "release": __version__, "format": format, "input": _input_hash(inputs)}
        header |= {name: _hash(json.dumps(value, sort_keys=True)) for name, value in run.items()}
        begun = _holds_data(path) or _holds_data(findings_path)
        if begun:
            _check(path, ledger_path, header, resume)
        stack.callback(draft.unlink, missing_ok=True)
        files = stack.enter_context(ExitStack())
        final = None if format == "jsonl" else _printer(format, draft, files)
        ledger = files.enter_context(_private(ledger_path, "r+b" if begun else "w+b"))
        if begun:
            ledger.readline()
        else:
            ledger.write(json.dumps(header).encode() + b"\n")
            ledger.flush()
            os.fsync(ledger.fileno())
        output = Output(path, files.enter_context(_private(findings_path, "r+b")), ledger, final)
        yield output
        files.close()
        # Someone may have worked on a finished file since, so a repeated --resume leaves it alone.
        if final and (output.grown or not _holds_data(path)):
            draft.replace(path)
        if final and not resume:
            spool.unlink()
            ledger_path.unlink()


def _check(path: Path, ledger_path: Path, header: Mapping[str, object], resume: bool) -> None:
    try:
        with ledger_path.open("rb") as ledger:
            stored = dict(json.loads(ledger.readline()))
    except (FileNotFoundError, TypeError, ValueError):
        raise UsageError(
            f"{path} exists, with no run to resume. Remove it, or name another --output."
        ) from None
    if not resume:
        raise UsageError(f"{path} has been begun. Add --resume to go on with it, or name another --output.")
    if changed := [name for name, value in header.items() if stored.get(name) != value]:
        raise UsageError(f"Cannot resume {path}: the {' and the '.join(changed)} changed. {_AGAIN}")


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    if not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: its folder does not exist.")
    lock = FileLock(f"{path}.lock", blocking=False)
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


def _printer(format: str, path: Path, files: ExitStack) -> Printer:
    stream = files.enter_context(_private(path, "wb"))
    if format != "parquet":
        return printer(format, stream)
    from auditor.outputs.parquet import Parquet

    parquet = Parquet(stream)
    files.enter_context(parquet.writer)
    return parquet


def _holds_data(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _entry(id: str, item: Document | Unreadable | Examination) -> bytes:
    return _hash(f"{item.source and item.source.sha256} {id}")[:16].encode() + b"\n"


def _input_hash(inputs: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for file in input_files(inputs):
        digest.update(json.dumps([str(file), hash_file(file)]).encode())
    return digest.hexdigest()


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
