"""The examiner's view, which is as secret as the key."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from auditor.audit import Examination
from auditor.outputs.caveats import key_warnings
from auditor.pages.index import Row
from auditor.pages.templating import render


def examiner_pages(
    batch: Iterable[tuple[Examination, Row]], run: dict[str, Any]
) -> Iterator[tuple[str, str]]:
    """File name and content: a page for each flag, and their index."""
    flags = {}
    for examination, row in batch:
        if examination.location:
            name, finding = f"SECRET-{PurePosixPath(row.folder).name}.html", examination.finding
            # Each scheme has columns of its own.
            tables = [list(lines) for _, lines in groupby(examination.location.workings, list)]
            values = {"finding": finding, "row": row, "warnings": key_warnings(finding), "tables": tables}
            yield name, render("workings.html", run=run, **values)
            flags[name] = row
    yield "index.html", render("examiner.html", run=run, flags=flags)
