"""The p-value of a text's trials, in the whole text or in its best window. docs/schemes.md derives it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc

from auditor.schemes.common.windows import Windows

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Hits = NDArray[np.uint8]

SMALLEST_P = 1e-300


@dataclass(frozen=True, kw_only=True)
class Series(ABC):
    """A text under one key: the trials, at which a marker could have raised the outcome."""

    SHORTEST_WINDOW: ClassVar[int] = 32

    places: Ints  # which token or sentence each trial is
    names: NDArray[Any]  # equal names are one draw of the key
    previous: Ints  # the latest earlier trial that this one repeats, or -1
    published_z: float | None = None

    @property
    @abstractmethod
    def outcomes(self) -> NDArray[Any]:
        """[trial]: what is summed."""

    @abstractmethod
    def tails(self, sums: Floats) -> Floats:
        """[key, window]: the chance of such a sum, or a larger one, in text written without the key."""

    @abstractmethod
    def decoy_outcomes(self, seeds: NDArray[np.uint64]) -> NDArray[Any]:
        """[key, trial], under ideal random keys, in which a name draws alike in every text."""

    @abstractmethod
    def bits(self, marked: Ints) -> Floats:
        """Each trial's log-likelihood ratio, for a mark as strong as that of the trials `marked`."""

    @abstractmethod
    def workings(self, counted: Ints) -> dict[str, str]:
        """These trials, as a row of the examiner's table."""

    @cached_property
    def windows(self) -> Windows:
        return Windows(self.previous, self.SHORTEST_WINDOW)

    @cached_property
    def own_tails(self) -> Floats:
        return self.weighted_tails(self.outcomes[None])

    def weighted_tails(self, outcomes: NDArray[Any]) -> Floats:
        """[key, window], from [key, trial]: each window's tail over its share of alpha."""
        if not len(self.places):
            return np.ones((len(outcomes), 1))
        return np.asarray(self.tails(self.windows.sums(outcomes)) / self.windows.weights)


@dataclass(frozen=True, kw_only=True)
class Trials(Series):
    """Trials that hit or miss."""

    hits: Hits
    chances: Floats  # of a hit in one draw, in text that was written without the key
    draws: int = 1  # in each trial

    @property
    def outcomes(self) -> Hits:
        return self.hits

    def tails(self, sums: Floats) -> Floats:
        """A binomial at the mean chance bounds unequal chances, and draws without replacement (Hoeffding)."""
        trials, expected = self.windows.sums(np.stack([np.ones_like(self.chances), self.chances]))
        draws = trials.astype(np.int64) * self.draws
        return np.asarray(bdtrc(sums - 1, draws, np.minimum(expected / trials, 1)))

    def decoy_outcomes(self, seeds: NDArray[np.uint64]) -> Hits:
        luck = scrambled(seeds, self.names) / 2.0**64
        if self.draws == 1:
            return (luck < self.chances).astype(np.uint8)
        bounds = bdtr(np.arange(self.draws), self.draws, self.chances[0])
        return np.searchsorted(bounds, luck).astype(np.uint8)

    def bits(self, marked: Ints) -> Floats:
        chance = self.chances[marked].mean()
        rate = (self.hits[marked].sum() + chance) / (len(marked) * self.draws + 1)
        odds = max(rate / (1 - rate) * (1 - chance) / chance, 1.01)
        return np.asarray(self.hits * np.log2(odds) - self.draws * np.log2(1 + self.chances * (odds - 1)))

    def workings(self, counted: Ints) -> dict[str, str]:
        return {
            "Draws, less repeats": str(len(counted) * self.draws),
            "Hits": str(self.hits[counted].sum()),
            "Expected by chance": f"{self.chances[counted].sum() * self.draws:.1f}",
        }


def p_values(series: Series, outcomes: NDArray[Any] | None = None) -> Floats:
    """[key], from outcomes [key, trial] or the text's own. A weighted Bonferroni bound over the windows."""
    tails = series.own_tails if outcomes is None else series.weighted_tails(outcomes)
    return np.asarray(tails.min(1).clip(SMALLEST_P, 1))


def latest_equal(names: NDArray[Any]) -> Ints:
    """For each name, the place of the last one before it that is equal, or -1."""
    order = np.argsort(names, kind="stable")
    same = names[order[1:]] == names[order[:-1]]
    previous = np.full(len(names), -1)
    previous[order[1:][same]] = order[:-1][same]
    return previous


def scrambled(seeds: NDArray[np.uint64], names: NDArray[Any]) -> NDArray[np.uint64]:
    """[seed, name]: SplitMix64 (Steele, Lea and Flood, 2014), with the name as the place in the stream."""
    state = seeds[:, None] + names.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ state >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(state ^ state >> 31)
