"""SynthID-Text with DeepMind's hash of June 2025, which has no table.

Its layers are correlated, differently under each key, so a token's score is not binomial. The score is ranked
among those of random n-grams under the same key instead.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from auditor.keys import Key
from auditor.schemes.common.congruential import MULTIPLIER, absorb, context_hashes
from auditor.schemes.common.scores import Hashed, ScoringDetector
from auditor.schemes.common.search import Ints, scrambled

SAMPLES = 1 << 20
# The sample's own error is the same for every token, so it adds up in a large group. The mean of SAMPLES
# Exp(1) variables has a standard error of 0.1%, and every token gives up four of those.
MARGIN = 1 - 4 / SAMPLES**0.5


class SynthIdDetector(ScoringDetector):
    SHAPE = 20.0  # a tournament raises many tokens a little

    def __init__(self, key: Key) -> None:
        super().__init__(key, key.settings["context_width"] + 1)
        self._keys, self._weights = key.tables["keys"], key.tables["layer_weights"]
        self._start, self._counts = start_value(self._keys), key.tables["null_counts"].astype(np.int64)
        self._above = self._counts.sum() - self._counts.cumsum()

    def hashed(self, ngrams: Ints) -> Hashed:
        contexts = context_hashes(ngrams, self._start)
        hashes = absorb(contexts, ngrams[:, -1])
        layers = g_values(self._keys, hashes)
        scores = self._weights @ layers
        # A randomised p-value, which counts the token itself. The key's hash breaks the ties.
        luck = (scrambled(np.zeros(1, np.uint64), hashes)[0] + 0.5) / 2.0**64
        tails = (self._above[scores] + luck * (self._counts[scores] + 1)) / (self._counts.sum() + 1)
        published = (2 * layers.sum(0) - len(layers)) / np.sqrt(len(layers))
        return Hashed(context_hashes(ngrams), -np.log(tails) * MARGIN, published)


def null_tables(keys: Ints) -> dict[str, NDArray[np.int64]]:
    """The layers' weights, DeepMind's from 10 down to 1, and how often each weighted sum comes by chance."""
    weights = np.linspace(100, 10, len(keys)).round().astype(np.int64)
    hashes = scrambled(np.zeros(1, np.uint64), np.arange(SAMPLES)).view(np.int64).reshape(-1, 1024)
    scores = np.concatenate([weights @ g_values(keys, block) for block in hashes])
    return {"layer_weights": weights, "null_counts": np.bincount(scores, minlength=weights.sum() + 1)}


def start_value(keys: Ints) -> int:
    return int.from_bytes(hashlib.sha256(keys.astype("<i8").tobytes()).digest()) % (2**63 - 1)


def g_values(keys: Ints, hashes: Ints) -> Ints:
    """[layer, n-gram]."""
    states = absorb(hashes, keys[:, None])
    for _ in range(12):  # absorb(states, 1) >> 5, in place
        states *= MULTIPLIER
        states += MULTIPLIER + 1
        states >>= 5
    return states >> 30 & 1
