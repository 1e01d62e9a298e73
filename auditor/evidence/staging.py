"""Folders that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from auditor.errors import AuditorError, UsageError


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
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
