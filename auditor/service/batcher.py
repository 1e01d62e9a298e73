"""Joins the documents of concurrent requests into batches, which is what keeps the encoder efficient.

Only the event loop touches the queues, so they need no lock.
"""

import asyncio
import threading
from bisect import bisect
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from auditor.audit import Auditor, Examination
from auditor.documents import Document, Ignored, Item

Result = Examination | Ignored

THREADS = 2  # of a queue: one batch keeps the encoder busy while the other is split or tested
BATCH_CHARACTERS = 16_000  # about 130 sentences; more would leave a thread idle with 32 clients
QUEUE_LIMITS = (4_000, 40_000)  # characters in a request: posts, essays, and all that is longer


@dataclass(frozen=True)
class _Job:
    auditor: Auditor
    item: Item
    result: asyncio.Future[Result]


class Queue:
    """A batch is whatever waits when a thread comes free, so a lone request waits for nothing."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(THREADS)
        self._idle = THREADS
        self._requests: deque[deque[_Job]] = deque()

    @property
    def backlog(self) -> int:
        """The characters that wait for a thread."""
        return sum(size(job.item) for jobs in self._requests for job in jobs if not job.result.done())

    def submit(self, auditor: Auditor, items: Sequence[Item]) -> list[asyncio.Future[Result]]:
        """A result for each item. Cancelling them drops the work, also in the middle of a document."""
        loop = asyncio.get_running_loop()
        jobs = deque(_Job(auditor, item, loop.create_future()) for item in items)
        results = [job.result for job in jobs]
        self._requests.append(jobs)
        self._dispatch()
        return results

    def _dispatch(self) -> None:
        while self._idle and (batch := self._take()):
            self._idle -= 1
            stop = threading.Event()
            for job in batch:
                job.result.add_done_callback(partial(_stop_if_unwanted, batch, stop))
            work = self._threads.submit(batch[0].auditor.examine_batch, [job.item for job in batch], stop)
            asyncio.wrap_future(work).add_done_callback(partial(self._finish, batch))

    def _take(self) -> list[_Job]:
        """A document from each request in turn, so that a post does not wait for a thousand others."""
        batch: list[_Job] = []
        characters = 0
        while self._requests:
            jobs = self._requests[0]
            if not jobs or jobs[0].result.cancelled():
                self._requests.popleft()
                continue
            characters += size(jobs[0].item)
            # A long document goes alone, so that it can be stopped alone.
            if batch and (characters > BATCH_CHARACTERS or jobs[0].auditor is not batch[0].auditor):
                break
            batch.append(jobs.popleft())
            self._requests.rotate(-1)
        return batch

    def _finish(self, batch: list[_Job], work: asyncio.Future[list[Result]]) -> None:
        error = work.exception()
        for place, job in enumerate(batch):
            if job.result.cancelled():
                continue
            if error:
                job.result.set_exception(error)
            else:
                job.result.set_result(work.result()[place])
        self._idle += 1
        self._dispatch()


class Batcher:
    """A queue for each size of request, so that a post never waits behind a book.

    The queues share the encoder, which serves the shortest work first.
    """

    def __init__(self) -> None:
        self._queues = [Queue() for _ in range(len(QUEUE_LIMITS) + 1)]

    def queue(self, items: Sequence[Item]) -> Queue:
        return self._queues[bisect(QUEUE_LIMITS, sum(map(size, items)))]

    def backlog(self) -> int:
        return sum(queue.backlog for queue in self._queues)


def size(item: Item) -> int:
    return len(item.text) if isinstance(item, Document) else 0


def _stop_if_unwanted(batch: list[_Job], stop: threading.Event, result: asyncio.Future[Result]) -> None:
    if result.cancelled() and not stop.is_set() and all(job.result.cancelled() for job in batch):
        stop.set()
