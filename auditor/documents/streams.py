"""A stream's text, line by line or piece by piece, in constant memory."""

import io
from collections.abc import Iterator
from itertools import count

from auditor.documents.decoding import encoding_of, unicode_form, well_formed
from auditor.documents.options import MEGABYTE

Line = tuple[int, str | None]  # its number, and its text unless it is too long


class Text:
    def __init__(self, stream: io.BufferedReader) -> None:
        head = stream.peek()
        form = unicode_form(head)
        self._errors = "surrogateescape" if form.startswith("utf-8") else "replace"
        self._text = io.TextIOWrapper(stream, form, self._errors, newline="")
        self._head = head[: head.rfind(b"\n") + 1]
        self._code_page: str | None = None

    def lines(self, longest: int) -> Iterator[Line]:
        for number in count(1):
            line = self._text.readline(longest)
            if not line:
                return
            if len(line) < longest:
                yield number, line if line.isascii() else self._mended(line)
                continue
            while line and line[-1] not in "\r\n":
                line = self._text.readline(MEGABYTE)
            yield number, None

    def read(self, characters: int) -> str:
        piece = self._text.read(characters)
        return piece if piece.isascii() else "\n".join(map(self._mended, piece.split("\n")))

    def _mended(self, line: str) -> str:
        """Only lines that are not UTF-8 get a code page, so one damaged record cannot garble the rest."""
        if well_formed(line) == line:
            return line.removeprefix("\ufeff")  # where files were joined
        raw = line.encode(errors=self._errors)
        self._code_page = self._code_page or encoding_of(self._head + raw)
        return raw.decode(self._code_page or "utf-8", "replace")
