"""The stretches of a text that the search tries, with the share of alpha that each gets."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

WHOLE_TEXT = 0.75  # its share of alpha; the other windows divide the rest


class Windows:
    """The whole text, then lengths a factor √2 apart, each moved on by a quarter of itself.

    `previous` holds, for each trial, the latest earlier one that it repeats, or -1. A repeat counts once in
    each window, so a passage loses nothing to the text before it.
    """

    def __init__(self, previous: NDArray[np.int64], shortest: int) -> None:
        self._previous, count = previous, len(previous)
        growing = (round(shortest * 2 ** (level / 2)) for level in itertools.count())
        shorter = list(itertools.takewhile(lambda length: 3 * length <= 2 * count, growing))
        lengths = np.array([count, *reversed(shorter)])
        steps = np.maximum(lengths // 4, 1)
        sizes = 1 - (lengths - count) // steps
        levels = np.arange(len(lengths)).repeat(sizes)
        ranks = np.arange(len(levels)) - (sizes.cumsum() - sizes)[levels]
        self.starts = np.minimum(ranks * steps[levels], count - lengths[levels])
        self.ends = self.starts + lengths[levels]
        self.weights = (1 - WHOLE_TEXT) / max(len(shorter), 1) / sizes[levels]
        self.weights[0] = WHOLE_TEXT if shorter else 1
        # The windows of one length that hold both a repeat and its forerunner are consecutive. Setting the
        # lengths apart on one axis finds them all in two searches.
        repeats, apart = np.flatnonzero(previous >= 0), np.arange(len(lengths)) * (count + 1)
        first = (self.ends + apart[levels]).searchsorted(repeats + apart[:, None], "right")
        stop = (self.starts + apart[levels]).searchsorted(previous[repeats] + apart[:, None], "right")
        held = first < stop
        self._repeats, self._first, self._stop = repeats[held.nonzero()[1]], first[held], stop[held]

    def counted(self, window: int) -> NDArray[np.int64]:
        """The trials of one window, less repeats."""
        start = int(self.starts[window])
        return start + np.flatnonzero(self._previous[start : self.ends[window]] < start)

    def sums(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """[row, trial] -> [row, window]: the sums over the counted trials."""
        rows, size = len(values), len(self.starts) + 1
        totals = np.zeros((rows, values.shape[1] + 1))
        np.cumsum(values, 1, np.float64, totals[:, 1:])
        repeated, bases = values[:, self._repeats].ravel(), np.arange(rows)[:, None] * size
        entering, leaving = (
            np.bincount((bases + edge).ravel(), repeated, rows * size) for edge in (self._first, self._stop)
        )
        excess = (entering - leaving).reshape(rows, size).cumsum(1)[:, :-1]
        return np.asarray(totals[:, self.ends] - totals[:, self.starts] - excess).clip(0)
