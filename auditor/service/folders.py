"""An evidence folder in memory, and the ZIP files in which it travels."""

import io
import re
import zipfile
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from posixpath import basename, dirname

from auditor.pages import Row
from auditor.service.events import Event


@dataclass(frozen=True)
class EvidenceFolder:
    files: dict[str, bytes]  # by path
    rows: Sequence[Row]
    case: str | None

    @property
    def name(self) -> str:
        return "-".join(["evidence", *re.findall(r"[^\W_]+", (self.case or "")[:60])])

    def page(self, row: Row) -> str:
        return self.files[f"{row.folder}/report.html"].decode()

    def zipped(self) -> bytes:
        return _zipped(self.name, self.files)

    def events(self) -> Iterator[Event]:
        """All that the page can show or offer, since it cannot ask again."""
        inside: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
        for path, content in self.files.items():
            inside[dirname(path)][basename(path)] = content
            if path.endswith(".html") or not dirname(path):
                yield {"event": "file", "path": path, "content": b64encode(content).decode()}
        for row in self.rows:
            name = basename(row.folder)
            yield _download(row.folder, name, _zipped(name, inside[row.folder]), row.submitter)
        yield _download("", self.name, self.zipped())


def _download(path: str, name: str, archive: bytes, submitter: str | None = None) -> Event:
    content = b64encode(archive).decode()
    return {"event": "folder", "path": path, "name": f"{name}.zip", "submitter": submitter, "zip": content}


def _zipped(name: str, files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(f"{name}/{path}", content)
    return packed.getvalue()
