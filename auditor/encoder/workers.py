"""Threads that several callers share."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from auditor import stopping

T = TypeVar("T")

# A call that has had a turn is not due again for this long, or an overdue book would hold up every post.
REST_SECONDS = 5.0


@dataclass(eq=False)
class _Call:
    deadline: float
    rest: float
    tasks: deque[tuple[Callable[[], object], Future[object]]]


class Workers:
    """Earliest deadline first: large calls keep their order, and a post does not wait for a book."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, thread_name_prefix="encoder")
        self._calls: list[_Call] = []
        self._lock = threading.Lock()

    def run(self, work: Callable[[T], object], items: Sequence[T], patience: float) -> None:
        """Do `work` on every item. `patience` is the seconds to the deadline, which only sets the order."""
        futures: list[Future[object]] = [Future() for _ in items]
        call = _Call(time.monotonic() + patience, min(patience, REST_SECONDS), deque())
        call.tasks.extend((partial(work, item), future) for item, future in zip(items, futures, strict=True))
        with self._lock:
            self._calls += [call] if items else []
        try:
            for _ in items:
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
            call = min(self._calls, key=lambda call: call.deadline)
            call.deadline = max(call.deadline, time.monotonic() + call.rest)
            task, future = call.tasks.popleft()
            if not call.tasks:
                self._calls.remove(call)
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)
