"""The SHA-256 of the very bytes that a file's readers were given."""

import hashlib
import io
from contextlib import suppress

from auditor.documents.entry import Seekable, Sequential
from auditor.errors import DocumentError

_BLOCK = 1 << 18


class HashedPipe(Sequential):
    def __init__(self, pipe: io.BufferedReader) -> None:
        super().__init__(self._read_on)
        self._pipe, self._digest, self._ended = pipe, hashlib.sha256(), False

    def _read_on(self, size: int) -> bytes:
        data = self._pipe.read1(size)
        self._digest.update(data)
        self._ended = not data
        return data

    def sha256(self) -> str | None:
        return self._digest.hexdigest() if self._ended else None


class HashedFile(Seekable):
    """ZIP and Parquet are read out of order. So blocks are hashed in order, and checked when read again."""

    def __init__(self, file: io.BufferedReader) -> None:
        super().__init__(file.seek(0, io.SEEK_END))
        self._file, self._digest = file, hashlib.sha256()
        self._seen: list[bytes] = []  # each block's own digest
        self._held = -1, b""

    def bytes_at(self, start: int, size: int) -> bytes:
        number, start = divmod(start, _BLOCK)
        self._hash_before(number)
        return self._block(number)[start : start + size]

    def sha256(self) -> str | None:
        with suppress(DocumentError, OSError):
            self._hash_before(-(-self.size // _BLOCK))
            return self._digest.hexdigest()
        return None

    def _hash_before(self, end: int) -> None:
        for number in range(len(self._seen), end):
            self._block(number)

    def _block(self, number: int) -> bytes:
        if self._held[0] != number:
            size = min(_BLOCK, self.size - self._file.seek(number * _BLOCK))
            data = self._file.read(size)
            digest = hashlib.sha256(data).digest()
            if len(data) < size or self._seen[number : number + 1] not in ([], [digest]):
                raise DocumentError("The file changed while it was being read. Scan it again.")
            if number == len(self._seen):
                self._seen.append(digest)
                self._digest.update(data)
            self._held = number, data
        return self._held[1]
