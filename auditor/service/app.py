"""The HTTP routes. docs/service.md describes them."""

import asyncio
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from auditor.audit import Auditor
from auditor.documents import Ignored, Item, Unreadable, from_record, read_bytes
from auditor.examination import Examination
from auditor.finding import Finding
from auditor.service import answers
from auditor.service.access import Caller, Tokens
from auditor.service.answers import Answer, Findings, Pages, VerdictOnly, takes
from auditor.service.batcher import Batcher, size
from auditor.service.gate import Capacity, Gate, full
from auditor.service.watch import Metrics, Watch
from auditor.version import __version__

_PAGE = Path(__file__).with_name("page")
# A report is shown from a blob, which inherits this policy and then narrows it with its own.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; "
    "img-src data:; frame-src blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
)
_DESCRIPTION = (
    "Tests texts for a watermark under this server's keys and alpha. An ordinary token gets verdicts only. "
    "A reviewer's token gets whole findings, and reports."
)
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


class _Service:
    def __init__(self, auditor: Auditor, tokens: Tokens, capacity: Capacity) -> None:
        self._auditor, self._tokens, self._capacity = auditor, tokens, capacity
        self._batcher = Batcher()
        self._gate = Gate(capacity, capacity.requests, capacity.body_bytes)
        self._files = ThreadPoolExecutor(1)  # one parser at a time bounds the memory that uploads take
        self.watched = Metrics()
        self.watched.in_progress.set_function(lambda: self._gate.requests)
        self.watched.backlog.set_function(self._batcher.backlog)

    async def scan(self, request: Request, credentials: Credentials) -> Response:
        """Test one text."""
        caller = self._caller(credentials)
        async with self._gate.admitted(request) as limited:
            body = await limited.body()
            item = from_record(_json_object(body), "text", self._auditor.reading)
            (examination,) = await self._examine(caller, [item])
            return Answer(self._told(caller, examination))

    async def scan_batch(self, request: Request, credentials: Credentials) -> Response:
        """Test several texts. Findings come in the same order, and a bad record gets the verdict `error`."""
        caller = self._caller(credentials)
        async with self._gate.admitted(request) as limited:
            body = await limited.body()
            records = _json_object(body).get("documents")
            if not isinstance(records, list):
                raise HTTPException(400, "The body needs a list named `documents`.")
            self._check_count(len(records))
            items = [
                from_record(record, str(number), self._auditor.reading)
                if isinstance(record, dict)
                else Unreadable(str(number), "The record is not a JSON object.")
                for number, record in enumerate(records, 1)
            ]
            return Answer(Findings([self._told(caller, each) for each in await self._examine(caller, items)]))

    async def report(self, request: Request, credentials: Credentials, name: str = "upload") -> Response:
        """Test a file in any format that can be scanned, and get each document's page. Reviewers only."""
        caller = self._caller(credentials)
        if not caller.reviewer:
            raise HTTPException(403, "Reports need a reviewer's token.")
        async with self._gate.admitted(request) as limited:
            body = await limited.body()
            items = await asyncio.wrap_future(self._files.submit(self._read, name, body))
            examinations = await self._examine(caller, items)
            return Answer(await asyncio.to_thread(Pages.of, examinations, self._auditor))

    async def metrics(self, credentials: Credentials) -> Response:
        """Prometheus metrics."""
        self._caller(credentials)
        return Response(generate_latest(self.watched.registry), media_type=CONTENT_TYPE_LATEST)

    def _caller(self, credentials: HTTPAuthorizationCredentials | None) -> Caller:
        return self._tokens.caller(credentials.credentials if credentials else "")

    async def _examine(self, caller: Caller, items: Sequence[Item]) -> list[Examination]:
        queue = self._batcher.queue(items)
        if queue.backlog >= self._capacity.backlog:
            raise full()
        caller.spend(len(items))
        results = await asyncio.gather(*queue.submit(self._auditor, items))
        examinations = [each for each in results if isinstance(each, Examination)]
        for examination in examinations:
            self.watched.documents.labels(examination.finding.verdict).inc()
        return examinations

    def _told(self, caller: Caller, examination: Examination) -> Finding | VerdictOnly:
        finding = examination.finding
        return finding if caller.reviewer else VerdictOnly.of(finding, len(self._auditor.keys))

    def _read(self, name: str, body: bytes) -> list[Item]:
        items: list[Item] = []
        characters = 0
        for item in read_bytes(name, body, self._auditor.reading):
            if not isinstance(item, Ignored):
                items.append(item)
                self._check_count(len(items))
            if (characters := characters + size(item)) > self._capacity.body_bytes:
                raise HTTPException(413, "The file unpacks to more text than one request may hold.")
        return items

    def _check_count(self, documents: int) -> None:
        if documents > self._capacity.documents:
            raise HTTPException(413, f"One request may hold at most {self._capacity.documents:,} documents.")


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise HTTPException(400, "The body must be a JSON object, in UTF-8.")
    if "alpha" in value:
        raise HTTPException(400, "Alpha is the server's, and a request cannot set it.")
    return value


async def health() -> dict[str, str]:
    """Answers once the encoder is loaded. Needs no token."""
    return {"status": "ok"}


async def page() -> Response:
    return FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _POLICY})


def create_app(auditor: Auditor, tokens: Tokens, capacity: Capacity) -> FastAPI:
    service = _Service(auditor, tokens, capacity)
    app: FastAPI = FastAPIOffline(
        title="pmark-auditor", version=__version__, description=_DESCRIPTION, redoc_url=None
    )
    for path, route, body, model in (
        ("/v1/scan", service.scan, takes("application/json", answers.RECORD), Finding | VerdictOnly),
        ("/v1/scan/batch", service.scan_batch, takes("application/json", answers.RECORDS), Findings),
        ("/v1/report", service.report, takes("application/octet-stream", answers.FILE), Pages),
    ):
        app.post(path, response_model=model, responses=answers.REFUSALS, openapi_extra=body)(route)
    app.get("/health")(health)
    app.get("/metrics", response_class=Response)(service.metrics)
    app.get("/", include_in_schema=False)(page)
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.add_middleware(Watch, metrics=service.watched)
    return app
