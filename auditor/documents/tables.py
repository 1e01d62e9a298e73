"""CSV -> a document for each row, as the rows arrive and in constant memory."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from auditor.documents.document import Document, Item, Unreadable
from auditor.documents.fields import field_named, no_text_field
from auditor.documents.options import ReadOptions
from auditor.documents.streams import Line, Text
from auditor.documents.texts import from_record
from auditor.errors import DocumentError
from auditor.finding import Note

_LINES_ABOVE_HEADER = 50


class _Row(NamedTuple):
    line: int  # its first
    cells: Sequence[str] = ()
    problem: str | None = None
    notes: tuple[Note, ...] = ()


def records(name: str, stream: io.BufferedReader, options: ReadOptions) -> Iterator[Item]:
    csv.field_size_limit(2**31 - 1)  # the module's own limit would refuse a long essay
    lines = Text(stream).lines(2 * options.limits.characters)
    header, delimiter = _header(lines, options)
    number = 0
    for line, cells, problem, notes in _rows(lines, delimiter, len(header), options):
        if not problem and (cells == header or not any(map(str.strip, cells))):
            continue
        number += 1
        if any(map(str.strip, cells[len(header) :])):
            problem = (
                f"Line {line} has {len(cells)} cells and the header has {len(header)}. "
                f"Put quotes around a text that holds {delimiter!r}."
            )
        if problem:
            yield Unreadable(f"{name}:{number}", problem)
            continue
        record = dict.fromkeys(header) | dict(zip(header, cells, strict=False))
        item = from_record(record, f"{name}:{number}", options, "csv")
        yield replace(item, notes=item.notes + notes) if notes and isinstance(item, Document) else item


def _header(lines: Iterator[Line], options: ReadOptions) -> tuple[list[str], str]:
    """The first line that names the text field, and the delimiter under which it does."""
    widest: list[str] = []
    for _, line in islice(lines, _LINES_ABOVE_HEADER):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line or ""], delimiter=delimiter, skipinitialspace=True), [])
            if [cell.strip().casefold() for cell in cells].count(options.text_field.casefold()) > 1 and (
                cells.count(options.text_field) != 1
            ):
                raise DocumentError(f"Two columns are named {options.text_field!r}. Rename one of them.")
            if field_named(options.text_field, cells) is not None:
                return cells, delimiter if len(cells) > 1 else "\x1f"  # a lone column's commas are text
            widest = max(widest, cells, key=len)
    raise DocumentError(no_text_field("The table", widest, options))


def _rows(lines: Iterator[Line], delimiter: str, columns: int, options: ReadOptions) -> Iterator[_Row]:
    """A quote that is never closed swallows the lines after it. They are read again, but only once."""
    again: deque[Line] = deque()
    taken: list[Line] = []
    read_again = 0  # the last line that has been put back

    def feed() -> Iterator[str]:
        size = 0
        while entry := (again.popleft() if again else next(lines, None)):
            size = (size if taken else 0) + len(entry[1] or "")
            taken.append(entry)
            if entry[1] is None or size > 2 * options.limits.characters:
                raise options.limits.refusal("characters")
            yield entry[1]

    while True:
        try:
            for row in csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True):
                if len(taken) > 1 and (apart := _swallowed(taken, row, delimiter, columns)):
                    yield from apart
                else:
                    yield _Row(taken[0][0], row)
                taken.clear()
            return
        except (csv.Error, DocumentError) as error:
            (first, line), last = taken[0], taken[-1][0]
            if first > read_again:
                again.extendleft(reversed(taken[1:]))
                read_again, last = last, first
            taken.clear()
            if isinstance(error, DocumentError):
                yield _Row(first, problem=str(error))
            elif line and first == last and line.count('"') % 2 == 0:  # no quoting: the quotes are the text's
                yield _Row(first, line.rstrip("\r\n").split(delimiter))
            else:
                where = f"line {first}" if first == last else f"lines {first} to {last}"
                yield _Row(
                    first, problem=f"The row on {where} has a quote that is not closed, or not doubled."
                )


def _swallowed(taken: list[Line], cells: list[str], delimiter: str, columns: int) -> list[_Row]:
    """The rows that two stray quotes have made one cell of: every line of it is laid out like the first."""
    column = next(index for index, cell in enumerate(cells) if "\n" in cell or "\r" in cell)
    rows = [(number, line.rstrip("\r\n").split(delimiter)) for number, line in taken if line and line.strip()]
    layouts = {_layout(row, column, columns) for _, row in rows}
    if columns == 1 or len(layouts) > 1 or None in layouts:
        return []
    message = (
        f"Quotes on lines {rows[0][0]} and {rows[-1][0]} enclose what look like {len(rows)} rows, and each "
        "was read as one. To be sure, export the table again with every text in quotes."
    )
    return [_Row(number, row, notes=(Note("stray_quotes", message),)) for number, row in rows]


def _layout(cells: list[str], column: int, columns: int) -> tuple[tuple[bool, ...], ...] | None:
    """What the cells around `column` look like. Prose has a space after its commas, or writes 1,000."""
    after = len(cells) - (columns - column - 1)
    if after <= column or (column and re.match(r"\s|\d{3}\b", cells[column])):
        return None
    return tuple(
        (not cell, cell.startswith(" "), cell.startswith('"'), any(map(str.isdigit, cell)))
        for cell in cells[:column] + cells[after:]
    )
