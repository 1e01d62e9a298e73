"""A file that is about to be read, wherever it lies."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from auditor.documents.courses import Role
from auditor.documents.document import Source
from auditor.documents.fields import kept, name_at
from auditor.documents.options import MEGABYTE, Limits, ReadOptions
from auditor.errors import DocumentError

# What the standard library raises on a damaged archive.
DAMAGE = (
    *(OSError, EOFError, ValueError, OverflowError, NotImplementedError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)

BUFFER = 1 << 16  # bytes; what `peek` shows of a stream, where it has that many

Opener = Callable[[], io.BufferedReader]


@dataclass
class Allowance:
    """What an archive, with the archives inside it, has unpacked to so far."""

    members: int = 0
    size: int = 0

    def spend(self, members: int, size: int, limits: Limits) -> None:
        limits.check("members", self.members + members)
        limits.check("archive_mb", (self.size + size) / MEGABYTE)
        self.members += members
        self.size += size


@dataclass(frozen=True)
class Entry:
    id: str
    open: Opener
    options: ReadOptions
    role: Role = Role()  # noqa: RUF009 (a tuple)
    named: bool = False  # by the user, not found in a folder or an archive
    depth: int = 0  # archives and e-mails around it
    enclosed: bool = False  # in an e-mail, or in an archive inside an archive: one person's files
    size: int = 0  # where an archive states it
    allowance: Allowance | None = None
    headers: Mapping[str, str] = field(default_factory=dict)  # of the message that it is, or came with

    def source(self, sha256: str = "", format: str = "") -> Source:
        """A file's submitter and a message's headers can be grouped by and kept, like a record's fields."""
        record = {"submitter": self.role.submitter, **self.headers}
        sender = {"sender": self.headers["sender"]} if "sender" in self.headers else {}
        group = name_at(record, self.options.group_by)
        return Source(sha256, format, self.role.submitter, group, kept(record, self.options) or sender)


class Sequential(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class Seekable(Sequential):
    """A file of `size` bytes, which `bytes_at` gives."""

    def __init__(self, size: int) -> None:
        super().__init__(self._read_on)
        self.size, self._at = size, 0

    def bytes_at(self, start: int, size: int) -> bytes:
        raise NotImplementedError

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (at := offset + (0, self._at, self.size)[whence]) < 0:
            raise OSError("before the start of the file")
        self._at = at
        return at

    def _read_on(self, size: int) -> bytes:
        data = self.bytes_at(self._at, size) if self._at < self.size else b""
        self._at += len(data)
        return data


def borrowed(read: Callable[[int], bytes]) -> io.BufferedReader:
    """A stream that hands on bytes as soon as `read` has them, and whose closing closes nothing else."""
    return io.BufferedReader(Sequential(read), BUFFER)


def in_memory(data: bytes) -> io.BufferedReader:
    return io.BufferedReader(io.BytesIO(data), BUFFER)


def opening(open: Opener) -> bytes:
    """The first bytes of a file. Why it cannot be opened is told when its own turn comes."""
    try:
        with open() as stream:
            return stream.read(300)
    except (DocumentError, *DAMAGE):
        return b""


def whole(entry: Entry, stream: io.BufferedReader) -> bytes:
    limits = entry.options.limits
    size = entry.size
    if stream.seekable():
        size = stream.seek(0, io.SEEK_END)
        stream.seek(0)
    limits.check("file_mb", size / MEGABYTE)
    data = io.BytesIO()
    while chunk := stream.read(MEGABYTE):
        data.write(chunk)
        limits.check("file_mb", data.tell() / MEGABYTE)
    return data.getvalue()
