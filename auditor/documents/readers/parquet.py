"""Parquet's rows, for `documents.parquet`. Only the columns that the options name are decoded."""

from collections.abc import Iterator
from typing import Any

from auditor.documents import worker
from auditor.documents.entry import Seekable
from auditor.documents.fields import no_text_field
from auditor.documents.options import MEGABYTE, Limits
from auditor.documents.parquet import Job, Range, Row
from auditor.documents.texts import PROMPT_FIELD
from auditor.errors import DocumentError, needs_extra

with needs_extra("parquet", "Parquet"):
    import pyarrow
    from pyarrow import ArrowException, compute, types
    from pyarrow.parquet import ParquetFile

_SENT_ROWS, _SENT_BYTES = 256, 8 * MEGABYTE
_BATCH_BYTES = 100 * MEGABYTE  # if every row were as large as its whole column, as a dictionary allows
_MOST_REFUSED = 5  # huge rows in a row group; each takes time to unpack, only to be refused
_PLAUSIBLE_PACKING = 100  # a file may unpack to this many times its size, whatever `archive_mb` says
_DAMAGE = (ArrowException, OSError, ValueError, OverflowError)


def read(job: Job, limits: Limits) -> None:
    options = job.options
    try:
        file = ParquetFile(_ParentsFile(job.size), buffer_size=MEGABYTE, pre_buffer=False)
        leaves = [column.path for column in file.schema]
    except _DAMAGE:
        raise DocumentError("The Parquet file is damaged or cut short. Export it again.") from None
    if not _leaves_of(options.text_field, leaves):
        raise DocumentError(no_text_field("The file", leaves, options))
    fields = (options.text_field, options.id_field, PROMPT_FIELD, options.group_by, *options.keep_fields)
    wanted = list(dict.fromkeys(leaf for field in fields if field for leaf in _leaves_of(field, leaves)))
    rows: list[Row] = []
    unpacked = sent = 0
    for size, batch in _batches(file, wanted, limits):
        rows += batch
        unpacked += size
        too_much = unpacked > max(limits.archive_mb * MEGABYTE, _PLAUSIBLE_PACKING * job.size)
        if too_much or len(rows) >= _SENT_ROWS or unpacked - sent > _SENT_BYTES:
            worker.ask(rows)
            rows, sent = [], unpacked
        if too_much:
            raise limits.refusal("archive_mb")
    worker.ask(rows)


def _leaves_of(field: str, leaves: list[str]) -> list[str]:
    """Those at or under the field. Parquet has its own names for a list's items, so there all of the list."""
    path = field.casefold().split(".")
    path = path[: next((at for at, step in enumerate(path) if at and step.isdecimal()), len(path))]
    return [leaf for leaf in leaves if leaf.strip().casefold().split(".")[: len(path)] == path]


def _batches(file: Any, leaves: list[str], limits: Limits) -> Iterator[tuple[int, list[Row]]]:
    """Some rows, and their size unpacked."""
    end = 0
    for group in range(file.num_row_groups):
        facts = file.metadata.row_group(group)
        number, end = end, end + facts.num_rows
        chunks = map(facts.column, range(facts.num_columns))
        size = sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema in leaves)
        try:
            limits.check("file_mb", size / max(facts.num_rows, 1) / MEGABYTE)
            count = min(max(_BATCH_BYTES // max(size, 1), 1), _SENT_ROWS)
            too_long = 0
            for batch in file.iter_batches(count, [group], leaves, use_threads=False):
                rows = list(_rows(batch, number + 1, limits))
                yield batch.get_total_buffer_size(), rows
                number += len(rows)
                too_long += sum(bool(row.problem) for row in rows)
                if too_long > _MOST_REFUSED and batch.get_total_buffer_size() > _SENT_BYTES and number < end:
                    raise limits.refusal("characters")
        except (DocumentError, MemoryError, *_DAMAGE) as error:
            cause = error if isinstance(error, DocumentError) else "They are damaged."
            cause = limits.refusal("parser_mb") if isinstance(error, MemoryError) else cause
            yield 0, [Row(number + 1, {}, f"Rows {number + 1} to {end} cannot be read. {cause}")]


def _rows(batch: Any, first: int, limits: Limits) -> Iterator[Row]:
    columns = dict(zip(batch.schema.names, batch.columns, strict=True))
    if batch.get_total_buffer_size() <= limits.characters:
        for number, values in enumerate(zip(*map(_values, columns.values()), strict=True), first):
            yield Row(number, dict(zip(columns, values, strict=True)))
        return
    for index in range(batch.num_rows):
        cells = {name: _plain(column.slice(index, 1)) for name, column in columns.items()}
        record = {
            name: _values(cell)[0] for name, cell in cells.items() if _length(cell) <= limits.characters
        }
        yield Row(
            first + index, record, None if len(record) == len(cells) else str(limits.refusal("characters"))
        )


def _plain(column: Any) -> Any:
    return column.dictionary_decode() if types.is_dictionary(column.type) else column


def _length(cell: Any) -> int:
    """In characters, or the fewest that its bytes can be."""
    is_text = cell.type in (pyarrow.string(), pyarrow.large_string())
    return int((compute.utf8_length(cell)[0].as_py() or 0) if is_text else cell.nbytes // 4)


def _values(column: Any) -> list[object]:
    column = _plain(column)
    if types.is_timestamp(column.type):  # Python's own cannot hold nanoseconds
        column = column.cast("string")
    elif column.type in ("string", "large_string"):  # so that one that is not UTF-8 does not cost its batch
        column = column.cast("large_binary")
    return [cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in column.to_pylist()]


class _ParentsFile(Seekable):
    def bytes_at(self, start: int, size: int) -> bytes:
        data: bytes = worker.ask(Range(start, size))
        return data
