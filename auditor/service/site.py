"""The page's own files, which hold nothing secret."""

import mimetypes
from pathlib import Path

from fastapi import HTTPException, Response

from auditor.pages import script_hashes, stylesheet

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class Site:
    def __init__(self) -> None:
        # Some Windows hosts call a script text/plain, and browsers then refuse it. /docs uses this table too.
        for suffix, media_type in _TYPES.items():
            mimetypes.add_type(media_type, suffix)
        self._files = {file.name: file.read_bytes() for file in Path(__file__).with_name("page").iterdir()}
        self._files["report.css"] = stylesheet().encode()
        # A report is shown within the page. Of inline scripts, only the templates' own may run.
        scripts = " ".join(f"'{each}'" for each in script_hashes())
        self._policy = (
            f"default-src 'none'; script-src 'self' {scripts}; style-src 'self' 'unsafe-inline'; "
            "img-src data:; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
        )

    async def page(self) -> Response:
        return await self.file("index.html")

    async def file(self, name: str) -> Response:
        if name not in self._files:
            raise HTTPException(404)
        headers = {"Content-Security-Policy": self._policy}
        return Response(self._files[name], headers=headers, media_type=_TYPES.get(Path(name).suffix))
