"""Joins documents into batches, which is what keeps the encoder efficient."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from auditor.audit.examination import Examination
from auditor.documents import Document, Ignored, Item

THREADS = 2  # one batch keeps the encoder busy while the other is split or tested
_ITEM_CHARACTERS = 100  # so that empty records fill a batch too

Result = Examination | Ignored
Work = Callable[[Sequence[Item], threading.Event], Sequence[Result]]  # gives up once the event is set


def characters(item: Item) -> int:
    return len(item.text) if isinstance(item, Document) else 0


def size(item: Item) -> int:
    """The room that it takes in a batch."""
    return _ITEM_CHARACTERS + characters(item)


class _Job(NamedTuple):
    work: Work
    item: Item
    result: Future[Result]


class Batcher:
    """A batch is whatever waits when a thread comes free, up to `limit`, so a lone request never waits."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._threads, self._idle = ThreadPoolExecutor(THREADS), THREADS
        self._requests: deque[deque[_Job]] = deque()
        self._lock = threading.Lock()

    @property
    def backlog(self) -> int:
        """The characters that wait for a thread."""
        with self._lock:
            waiting = [job for jobs in self._requests for job in jobs]
        return sum(characters(job.item) for job in waiting if not job.result.cancelled())

    def submit(self, work: Work, items: Sequence[Item]) -> list[Future[Result]]:
        """A result for each item. Cancelling them drops the work, also in the middle of a document."""
        jobs = [_Job(work, item, Future()) for item in items]
        with self._lock:
            self._requests.append(deque(jobs))
            for _ in range(min(self._idle, len(jobs))):
                self._idle -= 1
                self._threads.submit(self._drain)
        return [job.result for job in jobs]

    def _drain(self) -> None:
        while batch := self._take():
            stop = _all_cancelled([job.result for job in batch])
            try:
                results = batch[0].work([job.item for job in batch], stop)
            except BaseException as error:
                for job in batch:
                    with suppress(InvalidStateError):  # cancelled
                        job.result.set_exception(error)
            else:
                for job, result in zip(batch, results, strict=True):
                    with suppress(InvalidStateError):
                        job.result.set_result(result)

    def _take(self) -> list[_Job]:
        """A document from each request in turn, so that a post does not wait for a thousand others."""
        batch: list[_Job] = []
        filled = 0
        with self._lock:
            while self._requests:
                jobs = self._requests[0]
                if not jobs or jobs[0].result.cancelled():
                    self._requests.popleft()
                    continue
                filled += size(jobs[0].item)
                # A long document goes alone, so that it can be stopped alone.
                if batch and (filled > self._limit or jobs[0].work != batch[0].work):
                    break
                batch.append(jobs.popleft())
                self._requests.rotate(-1)
            self._idle += not batch
        return batch


def _all_cancelled(results: Sequence[Future[Result]]) -> threading.Event:
    event, cancelled, total = threading.Event(), count(1), len(results)

    def note(result: Future[Result]) -> None:
        if result.cancelled() and next(cancelled) == total:
            event.set()

    for result in results:
        result.add_done_callback(note)
    return event
