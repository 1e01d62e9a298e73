"""Paths, folders, uploads and standard input -> items."""

import io
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from auditor.documents.courses import Role, roles
from auditor.documents.decoding import well_formed
from auditor.documents.document import Document, Ignored, Item, Source, Unreadable
from auditor.documents.entry import BUFFER, Entry, Opener, borrowed, in_memory, opening
from auditor.documents.folders import Listing, listing_of, open_file
from auditor.documents.groups import grouped
from auditor.documents.hashing import HashedFile, HashedPipe
from auditor.documents.options import DEFAULTS, ReadOptions
from auditor.documents.roster import with_every_submitter
from auditor.documents.unpacking import items
from auditor.errors import DocumentError

Paths = Iterable[str | os.PathLike[str]]
_Found = TypeVar("_Found", bound=Item)


@dataclass(frozen=True)
class InputFile:
    path: str  # as it was typed
    name: str  # without the folders that were typed
    sha256: str | None  # of the bytes that were read; None if they could not all be


OnFile = Callable[[InputFile], None] | None


def read(paths: Paths, options: ReadOptions = DEFAULTS, on_file: OnFile = None) -> Iterator[Item]:
    """Every document or group under `paths`, lazily and in order. "-" is standard input.

    `on_file` is told of each file once it has been read.
    """
    named = [(path, _opener(path)) for path in (os.fspath(each) for each in paths)]
    return _Reading(options, on_file, os.sep, lambda path: listing_of(Path(path))).all(named)


def read_uploads(
    files: Sequence[tuple[str, bytes]], options: ReadOptions = DEFAULTS, on_file: OnFile = None
) -> Iterator[Item]:
    """As `read`, for files in memory. Those whose names share the part before a "/" are a folder."""
    named: list[tuple[str, Opener | None]] = []
    folders: defaultdict[str, Listing] = defaultdict(list)
    for name, data in files:
        folder, slash, rest = name.partition("/")
        if not slash:
            named.append((name, partial(in_memory, data)))
            continue
        if folder not in folders:
            named.append((folder, None))
        folders[folder].append((rest, partial(in_memory, data)))
    for listing in folders.values():
        listing.sort(key=lambda file: file[0].split("/"))
    return _Reading(options, on_file, "/", folders.__getitem__).all(named)


def read_bytes(name: str, data: bytes, options: ReadOptions = DEFAULTS) -> Iterator[Item]:
    """The documents in one upload, which is treated as a file of that name."""
    return _Reading(options, None, "/", lambda _: []).all([(name, partial(in_memory, data))])


def input_files(paths: Paths) -> Iterator[Path]:
    """The regular files that `read` would open or pass over, in its order."""
    for path in (os.fspath(each) for each in paths):
        if os.path.isdir(path):  # noqa: PTH112
            yield from (Path(path, name) for name, found in listing_of(Path(path)) if callable(found))
        elif path != "-" and os.path.isfile(path):  # noqa: PTH113
            yield Path(path)


@dataclass(frozen=True)
class _Reading:
    options: ReadOptions
    on_file: OnFile
    separator: str
    listing_of: Callable[[str], Listing]

    def all(self, named: list[tuple[str, Opener | None]]) -> Iterator[Item]:
        """`named` has None for a folder."""
        return grouped(with_every_submitter(self._named(named)), self.options)

    def _named(self, named: list[tuple[str, Opener | None]]) -> Iterator[Item]:
        beside: defaultdict[str, dict[str, Opener]] = defaultdict(dict)
        for path, opener in named:
            if opener:
                beside[_above(path)][path.removeprefix(_above(path))] = opener
        found = {folder + n: role for folder, files in beside.items() for n, role in _roles(files).items()}
        for path, opener in named:
            if opener:
                entry = Entry(well_formed(path), opener, self.options, found[path], named=True)
                yield from self._file(entry, _above(path))
            else:
                # It is a whole export, or one student's folder among others that were named.
                (own,) = roles([f"{Path(path).name}/"], lambda _: b"")
                inside = self._folder(path, own.submitter)
                yield from inside if own.submitter else with_every_submitter(inside)

    def _folder(self, path: str, submitter: str | None) -> Iterator[Item]:
        # Listed whole at the start, so that what the run writes into the folder is not read.
        listing = self.listing_of(path)
        above = path if path.endswith(("/", self.separator)) else path + self.separator
        role_of = _roles(dict(listing), named=False)
        if submitter:
            role_of = {name: role._replace(submitter=submitter) for name, role in role_of.items()}
        listing = [
            (name, found) for name, found in listing if role_of[name].submitter or not name.endswith("/")
        ]
        if not listing:
            name = well_formed(Path(path).name)
            yield Unreadable(well_formed(path), "The folder holds no files.", Source("", "", name=name))
        for name, found in listing:
            role = role_of[name]
            id = well_formed(above + name.removeprefix("./").replace("/", self.separator))
            entry = Entry(id, found if callable(found) else partial(in_memory, b""), self.options, role)
            if callable(found):
                yield from self._file(entry, above)
            else:
                source = replace(entry.source(), name=id[len(above) :] or well_formed(Path(path).name))
                yield (
                    Ignored(id, role.ignored, source)
                    if role.ignored
                    else replace(found, id=id, source=source)
                )

    def _file(self, entry: Entry, above: str) -> Iterator[Item]:
        for item in self._hashed(entry, entry.id[len(above) :]):
            yield _placed(item, entry, above)

    def _hashed(self, entry: Entry, name: str) -> Iterator[Item]:
        if not self.on_file:
            yield from items(entry)
            return
        try:
            file = entry.open()
        except DocumentError as error:
            yield Unreadable(entry.id, str(error))
            self.on_file(InputFile(entry.id, name, None))
            return
        with file:
            hashed = HashedFile(file) if file.seekable() else HashedPipe(file)
            yield from items(replace(entry, open=lambda: io.BufferedReader(hashed, BUFFER)))
            self.on_file(InputFile(entry.id, name, hashed.sha256()))


def _placed(item: _Found, file: Entry, above: str) -> _Found:
    """With its own name and its file's path. So are the members of a group that lies within one file."""
    name = item.id[len(above) :] if item.id.startswith(file.id) else item.id
    item = replace(item, source=replace(item.source or file.source(), name=name, file=file.id))
    if isinstance(item, Document) and item.members:
        members = tuple(replace(each, document=_placed(each.document, file, above)) for each in item.members)
        return replace(item, members=members)
    return item


def _opener(path: str) -> Opener | None:
    if path == "-":
        return _standard_input
    # Path.is_dir raises where it may not look.
    return None if os.path.isdir(path) else partial(open_file, Path(path))  # noqa: PTH112


def _above(path: str) -> str:
    return path.removesuffix(os.path.basename(path))  # noqa: PTH119 (Path would drop a "./")


def _roles(files: Mapping[str, Opener | Unreadable | Ignored], named: bool = True) -> dict[str, Role]:
    found = roles(list(files), lambda n: opening(each) if callable(each := files[n]) else b"", named)
    return dict(zip(files, found, strict=True))


def _standard_input() -> io.BufferedReader:
    if sys.stdin is None:
        raise DocumentError("Standard input is closed.")
    # Unbuffered, since a thread that waits inside sys.stdin.buffer aborts the interpreter at exit.
    return borrowed(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer).read)
