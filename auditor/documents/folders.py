"""The files in a folder on disk."""

import io
import os
import stat
from functools import partial
from pathlib import Path

from auditor.documents.courses import EMPTY_FOLDER
from auditor.documents.document import Ignored, Unreadable
from auditor.documents.entry import BUFFER, Opener
from auditor.errors import DocumentError

Listing = list[tuple[str, Opener | Unreadable | Ignored]]  # by path in a folder; an empty one ends in "/"


def listing_of(root: Path) -> Listing:
    """Each path under `root`, sorted, with the way to open it or the reason why it will not be."""
    listing: Listing = []
    pending = [root]
    while pending:
        path = pending.pop()
        name = path.relative_to(root).as_posix()
        try:
            mode = (path.stat() if path is root else path.lstat()).st_mode
            if not stat.S_ISDIR(mode) or (path is not root and path.name == ".git"):
                obstacle = None if stat.S_ISREG(mode) else _obstacle(path, root)
                listing.append((name, obstacle or partial(open_file, path)))
            elif children := sorted(path.iterdir(), key=lambda child: child.name, reverse=True):
                pending += children
            else:
                listing.append((f"{name}/", Ignored("", EMPTY_FOLDER)))
        except OSError as error:
            listing.append((name, Unreadable(name, f"It cannot be opened: {error.strerror}.")))
    return listing


def _obstacle(path: Path, root: Path) -> Unreadable | Ignored | None:
    """A link in an unpacked submission must not draw the examiner's own files into a report."""
    if not Path(os.path.realpath(path)).is_relative_to(root.resolve()):
        return Unreadable(
            "", "It is a link that leads out of the folder. To scan its target, name it directly."
        )
    if path.is_dir():
        return Ignored("", "A link to a folder that is read under its own name.")
    return None if path.is_file() else Unreadable("", "It is a broken link, a pipe or a device, not a file.")


def open_file(path: Path) -> io.BufferedReader:
    try:
        return io.BufferedReader(io.FileIO(path), BUFFER)
    except (OSError, ValueError) as error:
        raise DocumentError(f"The file cannot be opened: {getattr(error, 'strerror', error)}.") from None
