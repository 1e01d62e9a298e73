"""An answer that is sent while it is made, as a line of JSON for each event. The page reads it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from fastapi import HTTPException, Response
from starlette.types import Receive, Scope, Send

from auditor.service.answers import as_json
from auditor.service.watch import failure

Event = dict[str, object]
Emit = Callable[[Event], Awaitable[None]]

_PROGRESS_SECONDS = 0.3


class Events(Response):
    """A refusal before the first event has its own status. A later one is the event `error`."""

    media_type = "application/x-ndjson"

    def __init__(self, produce: Callable[[Emit], Awaitable[None]]) -> None:
        super().__init__(headers={"X-Accel-Buffering": "no"})  # or nginx would hold the progress back
        del self.headers["content-length"]
        self._produce = produce

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def emit(event: Event, more: bool = True) -> None:
            nonlocal started
            if not started:
                started = True
                await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            await send({"type": "http.response.body", "body": as_json(event) + b"\n", "more_body": more})

        last: Event = {"event": "end"}
        try:
            await self._produce(emit)
        except Exception as error:
            if not started:
                raise
            refusal = error if isinstance(error, HTTPException) else HTTPException(500, failure(error))
            last = {"event": "error", "status": refusal.status_code, "detail": refusal.detail}
        await emit(last, more=False)


@dataclass
class Progress:
    stage: str = "reading"
    done: int = 0
    total: int | None = None

    def begin(self, stage: str, total: int | None = None) -> None:
        self.stage, self.done, self.total = stage, 0, total

    def advance(self) -> None:
        self.done += 1


@asynccontextmanager
async def reporting(emit: Emit) -> AsyncIterator[Progress]:
    """Tells the progress even when there is none, since a proxy cuts off a silent answer."""
    progress = Progress()

    async def tell() -> None:
        while True:
            await emit({"event": "progress", **vars(progress)})
            await asyncio.sleep(_PROGRESS_SECONDS)

    teller = asyncio.create_task(tell())
    try:
        yield progress
    finally:
        teller.cancel()
