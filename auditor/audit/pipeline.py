"""Runs a stream through a batcher, so that reading, encoding and testing overlap."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future

from auditor.audit.batcher import THREADS, Batcher, Result, Work, size
from auditor.documents import Item


class _Intake:
    """Reads one batch ahead of the batcher's threads, on a thread of its own because a pipe may block."""

    def __init__(self, items: Iterable[Item], work: Work, limit: int) -> None:
        self._changed = threading.Condition()
        self._pending: deque[tuple[Future[Result], int]] = deque()
        self._room = (THREADS + 1) * limit
        self._refill = limit / 2  # waking the reader for each item would be dear
        self._open = True
        self._error: BaseException | None = None
        threading.Thread(target=self._read, args=(items, work, limit), daemon=True).start()

    def _read(self, items: Iterable[Item], work: Work, limit: int) -> None:
        batcher = Batcher(limit)
        try:
            for item in items:
                with self._changed:
                    if not self._open:
                        return
                    (result,), taken = batcher.submit(work, [item]), min(size(item), limit)
                    self._pending.append((result, taken))
                    self._room -= taken
                    self._changed.notify()
                    if self._room <= 0:
                        self._changed.wait_for(lambda: self._room >= self._refill or not self._open)
        except BaseException as error:
            self._error = error
        finally:
            self._close()

    def results(self) -> Iterator[Result]:
        try:
            while self._any_pending():
                first, taken = self._pending[0]
                result = first.result()
                with self._changed:
                    self._pending.popleft()
                    self._room += taken
                    if self._room >= self._refill:
                        self._changed.notify()
                yield result
            if self._error:
                raise self._error
        finally:
            self._close()
            for unwanted, _ in reversed(self._pending):  # the last first, so that none is started meanwhile
                unwanted.cancel()

    def _any_pending(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._pending or not self._open)
            return bool(self._pending)

    def _close(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify()


def in_batches(items: Iterable[Item], work: Work, limit: int) -> Iterator[Result]:
    """The results of `work`, lazily and in order. Closing the iterator stops the work."""
    yield from _Intake(items, work, limit).results()
