"""Closes idle connections, which anyone can open without a token."""

import asyncio
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

FIRST_REQUEST_SECONDS = 10.0
# Longer than clients and proxies keep an idle connection, or one may send on it just as it closes.
IDLE_SECONDS = 75.0


def protocol(most: int) -> type[asyncio.Protocol]:
    """uvicorn's HTTP, with at most `most` connections: a new one replaces the one that was idle longest.

    uvicorn's own timeout begins only after a first answer, and any single byte ends it.
    """
    timers: dict[Any, asyncio.TimerHandle] = {}  # by connection, in the order of becoming idle

    class Connection(H11Protocol):
        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            self._wait(FIRST_REQUEST_SECONDS)
            if len(self.connections) > most:
                while not next(iter(timers))._expire():  # at worst, this one itself
                    pass

        def on_response_complete(self) -> None:
            self._wait(IDLE_SECONDS)
            super().on_response_complete()

        def pause_writing(self) -> None:
            self._wait(IDLE_SECONDS)
            super().pause_writing()

        def connection_lost(self, exc: Exception | None) -> None:
            self._forget()
            super().connection_lost(exc)

        def _wait(self, seconds: float) -> None:
            self._forget()
            timers[self] = self.loop.call_later(seconds, self._expire)

        def _forget(self) -> None:
            if timer := timers.pop(self, None):
                timer.cancel()

        def _expire(self) -> bool:
            """Closes it if the client is the one that is awaited: to send a request, or to read an answer."""
            self._forget()
            idle = self.cycle is None or self.cycle.response_complete or self.flow.write_paused
            if idle:
                self.transport.abort()
            return idle

    return Connection
