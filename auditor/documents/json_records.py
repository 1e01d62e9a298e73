"""JSON Lines and JSON -> a document for each record, in constant memory."""

import io
import json
import re
from collections.abc import Generator, Iterator
from itertools import count

from auditor.documents.document import Item, Unreadable
from auditor.documents.fields import MISSING, no_text_field, paths_in, value_at
from auditor.documents.options import MEGABYTE, Limits, ReadOptions
from auditor.documents.streams import Text
from auditor.documents.texts import from_record
from auditor.errors import DocumentError

_JSON = json.JSONDecoder(strict=False)  # lets a raw tab stand inside a string
_SPACE = re.compile(r"[\s\x1a\ufeff]*")
_PIECE = 1 << 16  # characters
_LONGEST_TOKEN = 20  # but for a string: a number, an escape or -Infinity may be cut at the end of a piece
_DEEPEST = 8  # objects around an array of records
_CHATS = ("chats.list", "left_chats.list")  # of a whole Telegram account: each holds an array of messages


def lines(name: str, stream: io.BufferedReader, options: ReadOptions) -> Iterator[Item]:
    for number, line in Text(stream).lines(options.limits.file_mb * MEGABYTE):
        id = f"{name}:{number}"
        if line is None:
            yield Unreadable(id, str(options.limits.refusal("file_mb")))
        elif line := line.strip().strip("\x1a"):
            try:
                record = _JSON.decode(line)
            except (ValueError, RecursionError) as error:
                column = f", column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else ""
                yield Unreadable(id, f"Line {number} is not valid JSON ({_cause(error)}{column}).")
                continue
            if isinstance(record, dict):
                yield from_record(record, id, options, "jsonl")
            else:
                yield Unreadable(id, f"Line {number} is not a JSON object. Write one object on each line.")


def arrays(name: str, stream: io.BufferedReader, options: ReadOptions) -> Iterator[Item]:
    """The records of an array, which may lie inside objects, or of objects that follow one another."""
    return _Records(name, _Cursor(stream, options.limits), options).all()


def _cause(error: Exception) -> str:
    return (
        error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "too deep or too large"
    )


class _Cursor:
    """Steps through the outer brackets. The values inside are the json module's, as in JSON Lines."""

    def __init__(self, stream: io.BufferedReader, limits: Limits) -> None:
        self._text, self._limits = Text(stream), limits
        self._held, self._at, self._lines_before = "", 0, 0

    def peek(self) -> str:
        """The next character that is no space, or "" at the end."""
        while True:
            self._at = _SPACE.match(self._held, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._held) or not self._read_on():
                return self._held[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def parts(self, closing: str) -> Iterator[None]:
        """Stops before each part of the array or object that opens here."""
        self._at += 1
        while not self.take(closing):
            yield
            if not self.take(",") and self.peek() != closing:
                raise self._invalid(f"Expecting ',' or '{closing}'", self._at)

    def key(self) -> str:
        key = self.value()
        if not (isinstance(key, str) and self.take(":")):
            raise self._invalid("Expecting a name and ':'", self._at)
        return key

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _JSON.raw_decode(self._held, self._at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._held) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
                if not (cut and self._read_on()):
                    raise self._invalid(_cause(error), error.pos) from None
            except (ValueError, RecursionError) as error:
                raise self._invalid(_cause(error), self._at) from None
            else:
                if end < len(self._held) - _LONGEST_TOKEN or not self._read_on():
                    self._at = end
                    return value

    def _read_on(self) -> bool:
        """Doubles what is held, so that a long record is parsed only a few times."""
        waiting = len(self._held) - self._at
        self._limits.check("file_mb", waiting / MEGABYTE)
        piece = self._text.read(max(_PIECE, min(waiting, self._limits.file_mb * MEGABYTE - waiting)))
        if piece:
            self._lines_before += self._held.count("\n", 0, self._at)
            self._held, self._at = self._held[self._at :] + piece, 0
        return bool(piece)

    def _invalid(self, cause: str, at: int) -> DocumentError:
        line = self._lines_before + self._held.count("\n", 0, at) + 1
        return DocumentError(
            f"The file is not valid JSON, or is cut short ({cause}, line {line}). The rest was not read."
        )


class _Records:
    def __init__(self, name: str, cursor: _Cursor, options: ReadOptions) -> None:
        self._name, self._cursor, self._options = name, cursor, options
        self._numbers = count(1)
        self._other_fields: dict[str, None] = {}  # of what was passed over for having no text

    def all(self) -> Iterator[Item]:
        found = False
        for item in self._outermost():
            found = True
            yield item
        if not found and self._other_fields:
            raise DocumentError(no_text_field("The file", self._other_fields, self._options))

    def _outermost(self) -> Iterator[Item]:
        while opening := self._cursor.peek():
            value = yield from self._inside(())
            if opening == "{" and (self._has_text(value) or self._cursor.peek()):
                yield self._item(value)
            elif opening == "{" and not self._other_fields:
                self._pass_over(value)

    def _inside(self, path: tuple[str, ...]) -> Generator[Item, None, object]:
        """Yields the records inside the next value, and returns the value without its arrays."""
        cursor, opening = self._cursor, self._cursor.peek()
        if opening == "[":
            yield from self._array(path)
            return []
        if opening != "{" or len(path) > _DEEPEST:
            return cursor.value()
        fields: dict[str, object] = {}
        for _ in cursor.parts("}"):
            key = cursor.key()
            # An object with a text of its own is a record, and its arrays are only fields.
            whole = not path and (key == self._options.text_field or self._has_text(fields))
            value = cursor.value() if whole else (yield from self._inside((*path, key)))
            if len(fields) < 1000:
                fields[key] = value
        return fields

    def _array(self, path: tuple[str, ...]) -> Iterator[Item]:
        """An array holds records if any has the text field. Others list an export's users, say."""
        passed_over: int | None = 0
        for _ in self._cursor.parts("]"):
            if ".".join(path) in _CHATS:
                yield from self._inside((*path, ""))
                continue
            record = self._cursor.value()
            if passed_over is not None and not self._has_text(record):
                passed_over += 1
                self._pass_over(record)
                continue
            for _ in range(passed_over or 0):
                problem = f"The record has no field {self._options.text_field!r}."
                yield Unreadable(f"{self._name}:{next(self._numbers)}", problem)
            passed_over = None
            yield self._item(record)

    def _has_text(self, record: object) -> bool:
        return isinstance(record, dict) and value_at(record, self._options.text_field, MISSING) is not MISSING

    def _pass_over(self, record: object) -> None:
        if isinstance(record, dict) and len(self._other_fields) < 100:
            self._other_fields |= dict.fromkeys(paths_in(record))

    def _item(self, record: object) -> Item:
        id = f"{self._name}:{next(self._numbers)}"
        if isinstance(record, dict):
            return from_record(record, id, self._options, "json")
        return Unreadable(id, "The record is not a JSON object.")
