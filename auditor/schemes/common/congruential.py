"""SynthID's linear congruential hash, which also serves to tell one context from another."""

from functools import reduce

import numpy as np

from auditor.schemes.common.search import Ints

MULTIPLIER = 6364136223846793005


def absorb(state: Ints, value: Ints | int) -> Ints:
    """One step, which wraps around at 64 bits."""
    return (state + value) * MULTIPLIER + 1


def context_hashes(ngrams: Ints, start: int = 1) -> Ints:
    """Of all but the last token of each n-gram."""
    return reduce(absorb, ngrams.T[:-1], np.full(len(ngrams), start, np.int64))
