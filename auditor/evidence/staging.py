"""Saves a report to folders that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from auditor.errors import AuditorError, UsageError
from auditor.evidence.report import Report


@contextmanager
def saved(report: Report, folder: Path | None, examiner: Path | None = None) -> Iterator[Report]:
    """Refuses unfit folders at once, and writes what the block has added to the report if it ends well."""
    if folder and examiner:
        first, second = folder.resolve(), examiner.resolve()
        if first.is_relative_to(second) or second.is_relative_to(first):
            raise UsageError("The examiner's view is secret. Give it a folder apart from the report's.")
    with ExitStack() as stack:
        stack.enter_context(report)
        wanted = [(folder, report.files()), (examiner, report.secret_files())]
        drafts = [(stack.enter_context(_staged(target)), files) for target, files in wanted if target]
        # The drafts stay empty until the end, as they may lie in a folder that is being scanned.
        yield report
        for draft, files in drafts:
            _write(draft, files)


def _write(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """A draft that only its owner can read, which becomes `folder` if the block ends well."""
    target = folder.resolve()
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise UsageError(f"{folder} exists, and a report is never overwritten. Choose another name.")
        if target == Path.cwd() or os.path.ismount(target):
            raise UsageError(f"A report cannot take the place of {folder}. Name a new folder inside it.")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".incomplete-report-", dir=target.parent))
    except OSError as error:
        raise UsageError(f"Cannot write a report to {folder}: {error.strerror}.") from None
    try:
        yield draft
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    try:
        # Both calls refuse a folder that another run has filled since.
        if target.exists():
            target.rmdir()
        draft.rename(target)
    except OSError as error:
        raise AuditorError(f"Cannot create {folder}: {error.strerror}. The report is in {draft}.") from None
