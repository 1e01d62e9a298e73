"""The SHA-256 of the very bytes that a file's readers were given."""

import hashlib
import io
from contextlib import suppress
from typing import Any

from auditor.errors import DocumentError

_BLOCK = 1 << 18


class HashedPipe(io.RawIOBase):
    def __init__(self, pipe: io.BufferedReader) -> None:
        self._pipe, self._digest, self._ended = pipe, hashlib.sha256(), False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._pipe.readinto1(buffer)
        self._digest.update(buffer[:size])
        self._ended = not size
        return size

    def sha256(self) -> str | None:
        return self._digest.hexdigest() if self._ended else None


class HashedFile(io.RawIOBase):
    """ZIP and Parquet are read out of order. So blocks are hashed in order, and checked when read again."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file, self._size, self._at = file, file.seek(0, io.SEEK_END), 0
        self._digest = hashlib.sha256()
        self._seen: list[bytes] = []  # each block's own digest
        self._held = -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (at := offset + (0, self._at, self._size)[whence]) < 0:
            raise OSError("before the start of the file")
        self._at = at
        return at

    def readinto(self, buffer: Any) -> int:
        if self._at >= self._size:
            return 0
        number, start = divmod(self._at, _BLOCK)
        self._hash_before(number)
        data = self._block(number)[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)

    def sha256(self) -> str | None:
        with suppress(DocumentError, OSError):
            self._hash_before(-(-self._size // _BLOCK))
            return self._digest.hexdigest()
        return None

    def _hash_before(self, end: int) -> None:
        for number in range(len(self._seen), end):
            self._block(number)

    def _block(self, number: int) -> bytes:
        if self._held[0] != number:
            size = min(_BLOCK, self._size - self._file.seek(number * _BLOCK))
            data = self._file.read(size)
            digest = hashlib.sha256(data).digest()
            if len(data) < size or self._seen[number : number + 1] not in ([], [digest]):
                raise DocumentError("The file changed while it was being read. Scan it again.")
            if number == len(self._seen):
                self._seen.append(digest)
                self._digest.update(data)
            self._held = number, data
        return self._held[1]
