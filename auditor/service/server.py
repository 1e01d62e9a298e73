"""Runs the service until it is told to stop."""

import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from auditor.audit import Auditor
from auditor.errors import UsageError
from auditor.service import connections
from auditor.service.gate import Capacity

_SPARE_CONNECTIONS = 512  # beyond the admitted requests: idle ones, health checks, refusals
_OPEN_FILES = 8192  # for those, and for the 2,048 that may be accepted before any is closed


def bind(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    # asyncio sets this only on its own sockets. Without it an answer can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def warm_up(auditor: Auditor) -> None:
    """Loads what a test may need, so that a missing model stops the start and no caller waits for one."""
    # Only an abbreviation loads the whole sentence splitter, and only a doubtful text the exact encoder.
    text = " ".join(f"Dr. Lee warms up encoder {number}." for number in range(20))
    for each in (auditor, auditor.replace(exact=True)):
        each.scan_text(text)


def run(app: FastAPI, listener: socket.socket, capacity: Capacity, ready: Callable[[], None]) -> None:
    """On SIGTERM or Ctrl-C, stops accepting, answers the admitted clients that still wait, and returns."""
    config = uvicorn.Config(
        app,
        access_log=False,  # a URL can hold a document's name
        log_level="error",
        lifespan="off",
        ws="none",
        server_header=False,
        http=connections.protocol(capacity.requests + _SPARE_CONNECTIONS),
        timeout_keep_alive=int(connections.IDLE_SECONDS),
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has finished, which by default would kill the process.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    _allow_open_files(capacity.requests + _OPEN_FILES)
    ready()
    server.run([listener])


def _allow_open_files(wanted: int) -> None:
    """A process begins with 256 on macOS and 1,024 on Linux, and may raise that itself."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:  # a negative limit is none
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < wanted else wanted, hard))
