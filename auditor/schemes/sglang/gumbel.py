"""SGLang's Gumbel mark. With two keys, a keyed coin says which one marked each place."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.keys import Key
from auditor.schemes.common.scores import Hashed, ScoringDetector
from auditor.schemes.common.search import Ints

Words = NDArray[Any]  # uint32, which wraps around


class GumbelDetector(ScoringDetector):
    PUBLISHED_CONTEXTS = 4096

    def __init__(self, key: Key) -> None:
        super().__init__(key, key.settings["context_width"] + 1)
        self._keys = key.tables["keys"].astype("<u8").view("<u4").reshape(-1, 2, 1)  # [key, low or high, 1]
        self._threshold = int(key.settings.get("first_key_share", 1) * 2**32)

    def hashed(self, ngrams: Ints) -> Hashed:
        *context, tokens = ngrams.T.astype(np.uint32, order="C")
        contexts, key = murmur3(context), self._keys[0]
        if len(self._keys) == 2:
            key = np.where(murmur3([*self._keys.reshape(4, 1), contexts]) < self._threshold, *self._keys)
        nats = -np.log1p(-(murmur3([*key, contexts, tokens]) + 0.5) / 2**32)
        return Hashed(contexts, nats, nats - 1)


def murmur3(words: Sequence[Words]) -> Words:
    """MurmurHash3 x86_32 (Appleby, 2011) with seed 0, of many messages at once."""
    state = np.zeros(1, np.uint32)
    for word in words:
        state = _rotated(state ^ _rotated(word * 0xCC9E2D51, 15) * 0x1B873593, 13) * 5 + 0xE6546B64
    state ^= 4 * len(words)
    state = (state ^ state >> 16) * 0x85EBCA6B
    state = (state ^ state >> 13) * 0xC2B2AE35
    return state ^ state >> 16


def _rotated(words: Words, by: int) -> Words:
    return words << by | words >> 32 - by
