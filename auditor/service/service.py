"""What the routes share: the auditor, the tokens, the queues and the metrics."""

import asyncio
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from auditor.audit import Auditor, Examination
from auditor.audit.batcher import Batcher, Result, characters
from auditor.documents import Ignored, Item
from auditor.evidence import Signer
from auditor.service.access import Caller, Tokens
from auditor.service.gate import Capacity, Gate, full
from auditor.service.watch import Metrics

BATCH_CHARACTERS = 16_000  # about 130 sentences; more would leave a thread idle with 32 clients
QUEUE_LIMITS = (4_000, 40_000)  # characters in a request: posts, essays, and all that is longer

Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


@dataclass
class Service:
    auditor: Auditor
    tokens: Tokens
    capacity: Capacity
    signer: Signer | None = None
    metrics: Metrics = field(default_factory=Metrics)

    def __post_init__(self) -> None:
        self._queues = [Batcher(BATCH_CHARACTERS) for _ in range(len(QUEUE_LIMITS) + 1)]
        self._gates: list[Gate] = []
        self.metrics.in_progress.set_function(lambda: sum(gate.requests for gate in self._gates))
        self.metrics.backlog.set_function(lambda: sum(queue.backlog for queue in self._queues))

    def gate(self, places: int, largest: int) -> Gate:
        """Each kind of request has room of its own, so that no kind can shut out another."""
        self._gates.append(Gate(self.capacity, min(places, self.capacity.requests), largest))
        return self._gates[-1]

    def caller(self, credentials: Credentials) -> Caller:
        return self.tokens.caller(credentials.credentials if credentials else "")

    def require_reviewer(self, credentials: Credentials) -> None:
        if not self.caller(credentials).reviewer:
            raise HTTPException(403, "Reports need a reviewer's token.")

    def check_backlog(self, items: Sequence[Item]) -> None:
        if self._queue(items).backlog >= self.capacity.backlog:
            raise full()

    async def examine(
        self, auditor: Auditor, items: Sequence[Item], on_result: Callable[[], None] | None = None
    ) -> list[Result]:
        futures = list(map(asyncio.wrap_future, self._queue(items).submit(auditor.examine_batch, items)))
        for item, future in zip(items, futures, strict=True):
            if on_result and not isinstance(item, Ignored):
                future.add_done_callback(lambda _: on_result())
        try:
            results = await asyncio.gather(*futures)
        finally:
            for future in futures:  # where one batch has failed, the others are of no use
                future.cancel()
        for result in results:
            if isinstance(result, Examination):
                self.metrics.documents.labels(result.finding.verdict).inc()
        return results

    def _queue(self, items: Sequence[Item]) -> Batcher:
        """One for each size of request, so that a post never waits behind a book.

        The queues share the encoder, which serves the shortest work first.
        """
        return self._queues[bisect(QUEUE_LIMITS, sum(map(characters, items)))]
