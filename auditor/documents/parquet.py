"""Parquet -> a document for each row, in constant memory.

A few bytes of Parquet can stand for gigabytes, so the child process decodes it, under its cap on memory.
It asks for the bytes that it needs, and hands back rows.
"""

import io
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from auditor.documents import isolation
from auditor.documents.document import Item
from auditor.documents.options import ReadOptions
from auditor.documents.texts import from_record, unreadable_record


class Job(NamedTuple):
    size: int
    options: ReadOptions


class Range(NamedTuple):
    start: int
    size: int


class Row(NamedTuple):
    number: int
    record: dict[str, object]
    problem: str | None = None


def records(name: str, stream: io.BufferedReader, options: ReadOptions) -> Iterator[Item]:
    job = Job(stream.seek(0, io.SEEK_END), options)
    with closing(isolation.converse("parquet", job, options.limits)) as child:
        said: Range | list[Row] | None = next(child)
        while said is not None:
            if isinstance(said, Range):
                stream.seek(said.start)
                said = child.send(stream.read(said.size))
                continue
            for number, record, problem in said:
                if problem:
                    yield unreadable_record(record, f"{name}:{number}", options, "parquet", problem)
                else:
                    yield from_record(record, f"{name}:{number}", options, "parquet")
            said = next(child)
