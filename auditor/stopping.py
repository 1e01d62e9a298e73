"""Lets a caller give up on work that its thread is doing, also in the middle of a long document."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from auditor.errors import Abandoned

INTERVAL = 0.2  # seconds between checks, while waiting

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@contextmanager
def on(event: threading.Event | None) -> Iterator[None]:
    token = _stop.set(event)
    try:
        yield
    finally:
        _stop.reset(token)


def check() -> None:
    if (event := _stop.get()) and event.is_set():
        raise Abandoned
