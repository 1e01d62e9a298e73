"""Counts every request, and keeps users' text out of the log and out of caches."""

import logging
import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from auditor.errors import AuditorError, describe_unforeseen

log = logging.getLogger(__name__)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "auditor_requests", "Requests answered", ["route", "status"], registry=registry
        )
        self.seconds = Histogram("auditor_request_seconds", "Time to answer", ["route"], registry=registry)
        self.documents = Counter("auditor_documents", "Documents tested", ["verdict"], registry=registry)
        self.in_progress = Gauge("auditor_requests_in_progress", "Requests admitted", registry=registry)
        self.backlog = Gauge(
            "auditor_backlog_characters", "Text that waits for the encoder", registry=registry
        )


class Watch:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
                route = getattr(scope.get("route"), "path", "other")  # never the caller's own words
                self._metrics.requests.labels(route, message["status"]).inc()
                self._metrics.seconds.labels(route).observe(time.monotonic() - started)
            await send(message)

        try:
            await self._app(scope, receive, counted)
        except Exception as error:
            await JSONResponse({"detail": failure(error)}, 500)(scope, receive, counted)


def failure(error: Exception) -> str:
    """Logs an error, and gives what the caller is told of it."""
    log.error(
        "A request failed: %s", error if isinstance(error, AuditorError) else describe_unforeseen(error)
    )
    return "The service failed. Its log has the cause."
