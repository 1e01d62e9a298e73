"""A folder on disk, as the mapping of paths to contents that `verify` takes."""

import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path


class Folder(Mapping[str, bytes]):
    """It is listed once, so no path that a manifest names is ever opened unless the folder holds it."""

    def __init__(self, root: Path) -> None:
        # Some file systems of macOS store names decomposed.
        self._paths = {
            unicodedata.normalize("NFC", path.relative_to(root).as_posix()): path
            for path in root.rglob("*")
            if path.is_symlink() or not path.is_dir()
        }

    def __getitem__(self, name: str) -> bytes:
        """A link is not followed, and a pipe is not read: both count as empty."""
        path = self._paths[name]
        return path.read_bytes() if path.is_file() and not path.is_symlink() else b""

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)
