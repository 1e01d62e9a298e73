"""Paths, folders, uploads and standard input -> items."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from auditor.documents.courses import roles
from auditor.documents.decoding import well_formed
from auditor.documents.document import Ignored, Item, Unreadable
from auditor.documents.entry import Entry, borrowed, in_memory, opening
from auditor.documents.groups import grouped
from auditor.documents.options import DEFAULTS, ReadOptions
from auditor.documents.unpacking import items
from auditor.errors import DocumentError

Paths = Iterable[str | os.PathLike[str]]


def read(paths: Paths, options: ReadOptions = DEFAULTS) -> Iterator[Item]:
    """Every document or group under `paths`, lazily and in order. "-" is standard input."""
    return grouped(_ungrouped(paths, options), options)


def _ungrouped(paths: Paths, options: ReadOptions) -> Iterator[Item]:
    for path in (os.fspath(each) for each in paths):
        if path == "-":
            yield from items(Entry("-", _standard_input, options, named=True))
        elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            yield from _folder(path, options)
        else:
            yield from _file(path, options)


def read_bytes(name: str, data: bytes, options: ReadOptions = DEFAULTS) -> Iterator[Item]:
    """The documents in an upload, which is treated as a file of that name."""
    return grouped(items(Entry(well_formed(name), partial(in_memory, data), options, named=True)), options)


def input_files(paths: Paths) -> Iterator[Path]:
    """The regular files that `read` would open or pass over, in its order."""
    for path in (os.fspath(each) for each in paths):
        if os.path.isdir(path):  # noqa: PTH112
            yield from (Path(path, name) for name, problem in _listing(Path(path)) if not problem)
        elif path != "-" and os.path.isfile(path):  # noqa: PTH113
            yield Path(path)


def _file(path: str, options: ReadOptions) -> Iterator[Item]:
    opener = partial(_open, Path(path))
    (role,) = roles([Path(path).name], lambda _: opening(opener))
    return items(Entry(well_formed(path), opener, options, role, named=True))


def _folder(path: str, options: ReadOptions) -> Iterator[Item]:
    # Listed whole at the start, so that what the run writes into the folder is not read.
    listing = _listing(Path(path))
    if not listing:
        yield Unreadable(well_formed(path), "The folder holds no files.")
    plain_files = {name for name, problem in listing if not problem}
    found = roles(
        [name for name, _ in listing],
        lambda name: opening(partial(_open, Path(path, name))) if name in plain_files else b"",
    )
    for (name, problem), role in zip(listing, found, strict=True):
        id = well_formed(os.path.join(path, *name.split("/")))  # noqa: PTH118 (Path would drop a "./")
        if problem and not role.ignored:
            yield type(problem)(id, problem.reason)
        else:
            yield from items(Entry(id, partial(_open, Path(path, name)), options, role))


def _listing(root: Path) -> list[tuple[str, Unreadable | Ignored | None]]:
    """Each path under `root`, sorted, with the reason why it will not be opened."""
    listing: list[tuple[str, Unreadable | Ignored | None]] = []
    pending = [root]
    while pending:
        path = pending.pop()
        name = path.relative_to(root).as_posix()
        try:
            mode = (path.stat() if path is root else path.lstat()).st_mode
            if stat.S_ISDIR(mode) and (path is root or path.name != ".git"):
                pending += sorted(path.iterdir(), key=lambda child: child.name, reverse=True)
            else:
                listing.append((name, None if stat.S_ISREG(mode) else _obstacle(path, root)))
        except OSError as error:
            listing.append((name, Unreadable(name, f"It cannot be opened: {error.strerror}.")))
    return listing


def _obstacle(path: Path, root: Path) -> Unreadable | Ignored | None:
    """A link in an unpacked submission must not draw the examiner's own files into a report."""
    if not Path(os.path.realpath(path)).is_relative_to(root.resolve()):
        return Unreadable(
            "", "It is a link that leads out of the folder. To scan its target, name it directly."
        )
    if path.is_dir():
        return Ignored("", "A link to a folder that is read under its own name.")
    return None if path.is_file() else Unreadable("", "It is a broken link, a pipe or a device, not a file.")


def _open(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except (OSError, ValueError) as error:
        raise DocumentError(f"The file cannot be opened: {getattr(error, 'strerror', error)}.") from None


def _standard_input() -> io.BufferedReader:
    if sys.stdin is None:
        raise DocumentError("Standard input is closed.")
    # Unbuffered, since a thread that waits inside sys.stdin.buffer aborts the interpreter at exit.
    return borrowed(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer).read)
