"""Runs batches of work behind a stream, so that reading, encoding and testing overlap."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

IN_FLIGHT = 2  # one batch keeps the encoder busy while the other is split or tested


class _Intake(Generic[T]):
    """Reads ahead by one batch, on a thread of its own because a pipe may block for long."""

    def __init__(self, items: Iterable[T], share: Callable[[T], float]) -> None:
        self.changed = threading.Condition()
        self.items: list[T] = []
        self.filled = 0.0
        self.finished = self.abandoned = False
        self.error: BaseException | None = None
        threading.Thread(target=self._read, args=(items, share), daemon=True).start()

    def _read(self, items: Iterable[T], share: Callable[[T], float]) -> None:
        try:
            for item in items:
                with self.changed:
                    self.items.append(item)
                    self.filled += share(item)
                    if len(self.items) == 1 or self.filled >= 1:
                        self.changed.notify_all()
                    self.changed.wait_for(lambda: self.filled < 1 or self.abandoned)
                    if self.abandoned:
                        return
        except BaseException as error:
            self.error = error
        finally:
            self.finished = True
            self.wake()

    def take(self) -> list[T]:
        taken, self.items, self.filled = self.items, [], 0.0
        self.changed.notify_all()
        return taken

    def wake(self, _: object = None) -> None:
        with self.changed:
            self.changed.notify_all()


def in_batches(
    items: Iterable[T], work: Callable[[Sequence[T]], Sequence[R]], share: Callable[[T], float]
) -> Iterator[R]:
    """The results of `work`, in order. `share` is the part of a full batch that an item fills.

    A batch never waits to fill while the workers are idle, so a slow source gets each result at once.
    """
    intake = _Intake(items, share)
    running: deque[Future[Sequence[R]]] = deque()
    workers = ThreadPoolExecutor(IN_FLIGHT)

    def can_start() -> bool:
        worthwhile = not running or intake.filled >= 1 or intake.finished
        return bool(intake.items) and worthwhile and len(running) < IN_FLIGHT

    def over() -> bool:
        return intake.finished and not intake.items and not running

    try:
        while True:
            with intake.changed:
                intake.changed.wait_for(lambda: can_start() or over() or (running and running[0].done()))
                if over():
                    break
                results = running.popleft().result() if running and running[0].done() else ()
                if can_start():
                    running.append(workers.submit(work, intake.take()))
                    running[-1].add_done_callback(intake.wake)
            yield from results
        if intake.error:
            raise intake.error
    finally:
        intake.abandoned = True
        intake.wake()
        workers.shutdown(wait=False, cancel_futures=True)
