"""Threads that several callers share."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from auditor import stopping

T = TypeVar("T")


class Workers:
    """Earliest deadline first: calls of like size keep their order, and a post does not wait for a book."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, thread_name_prefix="encoder")
        self._waiting: list[tuple[float, int, Callable[[], object], Future[object]]] = []
        self._tickets = itertools.count()
        self._lock = threading.Lock()

    def run(self, work: Callable[[T], object], items: Sequence[T], patience: float) -> None:
        """Do `work` on every item. `patience` is the seconds to the deadline, which only sets the order."""
        deadline = time.monotonic() + patience
        futures: list[Future[object]] = [Future() for _ in items]
        try:
            for item, future in zip(items, futures, strict=True):
                task: Callable[[], object] = partial(work, item)
                with self._lock:
                    heapq.heappush(self._waiting, (deadline, next(self._tickets), task, future))
                self._pool.submit(self._run_most_urgent)
            for future in futures:
                while not wait([future], stopping.INTERVAL).done:
                    stopping.check()
                future.result()
                stopping.check()
        finally:
            for future in futures:
                future.cancel()

    def _run_most_urgent(self) -> None:
        with self._lock:
            *_, task, future = heapq.heappop(self._waiting)
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)
