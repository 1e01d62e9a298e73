"""Gives busy workers a session each.

Threads that share a session also share its scratch memory, which then moves between their cores' caches.
"""

import itertools
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

WORTH_A_COPY = 12  # batches on one thread; a shorter job would not repay the opening


class Copies(Generic[T]):
    def __init__(self, open_one: Callable[[], T], most: int) -> None:
        self._open_one, self._most = open_one, most
        self.first = open_one()
        self._tickets = itertools.count()
        self._here = threading.local()

    def for_this_thread(self) -> T:
        """The first thread to get busy keeps the first session, as do those that come after `most`."""
        here = self._here
        here.uses = getattr(here, "uses", 0) + 1
        if here.uses == WORTH_A_COPY and 0 < next(self._tickets) < self._most:
            here.copy = self._open_one()
        return getattr(here, "copy", self.first)
