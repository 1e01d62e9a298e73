"""A tar file's members. They are read in memory, and nothing is ever written."""

import io
import tarfile
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from auditor.documents.archives import Listed, entries
from auditor.documents.decoding import well_formed
from auditor.documents.entry import DAMAGE, Allowance, Entry, borrowed, opening
from auditor.documents.options import MEGABYTE
from auditor.errors import DocumentError

_LONGEST_NAME = 4096


def members(entry: Entry, stream: IO[bytes]) -> Iterator[Entry]:
    """Two passes, since a file's role depends on the others' names. What precedes any damage is read."""
    allowance = entry.allowance or Allowance()
    listed: list[Listed] = []
    openings: dict[str, bytes] = {}  # taken now, as going back in a compressed file means starting again
    damaged = False
    small_reads: Any = _SmallReads(stream)
    with tarfile.open(fileobj=small_reads, mode="r:", encoding="utf-8") as archive:
        try:
            for info in archive:
                allowance.spend(1, info.size + info.offset_data - info.offset, entry.options.limits)
                name = well_formed(info.name[:_LONGEST_NAME].removeprefix("./")) + "/" * info.isdir()
                listed.append(Listed(name, partial(_open, archive, info), info.size))
                if name.endswith(".txt"):
                    openings[name] = opening(listed[-1].open)
        except (*DAMAGE, RecursionError):
            damaged = True
        yield from entries(entry, listed, lambda name: openings.get(name, b""), allowance)
        # tarfile takes a damaged header, or a file that ends between two members, for the proper end.
        stream.seek(archive.offset)
        if damaged or stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError


def _open(archive: tarfile.TarFile, info: tarfile.TarInfo) -> io.BufferedReader:
    member = archive.extractfile(info) if info.isfile() else None
    if member is None:
        raise DocumentError("It is a link, a pipe or a device, not a file.")
    return borrowed(lambda size: member.read(min(size, 1 << 16)))


class _SmallReads:
    """tarfile reads a header whole, whatever size it claims."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.seek, self.tell, self.seekable = stream, stream.seek, stream.tell, stream.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MEGABYTE:
            raise tarfile.ReadError
        return self._stream.read(size)
