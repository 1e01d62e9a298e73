"""Lets in only as much as the service can hold, and only for as long as the client waits."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from fastapi import HTTPException, Request
from starlette.types import Message

CLIENT_LEFT = 499  # as nginx logs it; only the metrics see it
_SMALL_BODY = 64_000  # bytes for which there is always room


@dataclass(frozen=True)
class Capacity:
    body_bytes: int = 20_000_000  # of one request, and of the text in one upload
    upload_bytes: int = 300_000_000  # of the files in one upload, which may be mostly pictures
    requests: int = 256  # at once
    documents: int = 1000  # in one request
    backlog: int = 2_000_000  # characters that wait for the encoder: about a minute of two cores
    body_seconds: float = 60  # for each `body_bytes` to arrive

    def check_documents(self, count: int) -> None:
        if count > self.documents:
            raise HTTPException(
                413, f"One request may hold at most {self.documents:,} documents. Send them in parts."
            )


class Gate:
    """Room for `places` requests and twice `largest` bytes. Only the event loop uses it."""

    def __init__(self, capacity: Capacity, places: int, largest: int) -> None:
        self._capacity, self._places, self.largest = capacity, places, largest
        self.requests = self._bytes = 0

    @asynccontextmanager
    async def admitted(self, request: Request) -> AsyncIterator[Request]:
        """The request, with limits on its body. The block is cancelled if the client leaves."""
        self._check_size(int(request.headers.get("content-length", 0)))
        if self.requests >= self._places:
            raise full()
        capacity, loop = self._capacity, asyncio.get_running_loop()
        began, held = loop.time(), 0
        watcher: asyncio.Task[None] | None = None

        async def receive() -> Message:
            nonlocal held, watcher
            message = await request.receive()
            if message["type"] == "http.disconnect":
                raise HTTPException(CLIENT_LEFT, "The client left.")
            held += len(chunk := message.get("body", b""))
            self._bytes += len(chunk)
            self._check_size(held)
            if held > min(_SMALL_BODY, self.largest // 2) and self._bytes > 2 * self.largest:
                raise full()
            if message.get("more_body"):
                timeout.reschedule(began + capacity.body_seconds * (1 + held // capacity.body_bytes))
            else:
                timeout.reschedule(None)
                watcher = asyncio.create_task(watch())
            return message

        async def watch() -> None:
            await request.receive()  # after the body, the only message is that the client has left
            timeout.reschedule(0)

        self.requests += 1
        try:
            async with asyncio.timeout(capacity.body_seconds) as timeout:
                try:
                    yield Request(request.scope, receive)
                finally:
                    if watcher:
                        watcher.cancel()
        except TimeoutError:
            if not timeout.expired():
                raise
            if watcher:
                raise HTTPException(CLIENT_LEFT, "The client left.") from None
            raise HTTPException(408, "The request's body did not arrive in time.") from None
        finally:
            self.requests -= 1
            self._bytes -= held

    def _check_size(self, size: int) -> None:
        if size > self.largest:
            raise HTTPException(
                413, f"The request is larger than {self.largest:,} bytes. Send less at a time."
            )


def full() -> HTTPException:
    return HTTPException(503, "The service is full. Try again shortly.", {"Retry-After": "1"})
