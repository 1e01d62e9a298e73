"""Which tokens are green. The null hypothesis: each seed's list is a random one, unknown to the writer."""

from collections.abc import Sequence
from functools import reduce
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from auditor.errors import UsageError
from auditor.keys import Key
from auditor.schemes.common.detector import z_score
from auditor.schemes.common.generator import SEEDS, Shuffles, stream_check
from auditor.schemes.common.search import Flags, Ints, Trials, latest_equal
from auditor.schemes.common.tokens import TokenDetector, by_text

_MODULUS = 2**64 - 1  # transformers' own


class GreenRedDetector(TokenDetector):
    def __init__(self, key: Key) -> None:
        settings = key.settings
        self._seeding, self._device = settings["seeding"], settings["device"]
        self._size, self._share = settings["vocabulary_size"], settings["green_share"]
        self._green = int(self._size * self._share)
        self._secret = int(key.tables["secret"][0])
        self._shuffled: Ints = key.tables["shuffled"].astype(np.int64)
        super().__init__(key, settings["context_width"] + (self._seeding != "selfhash"), self._share)
        self._lists()  # a key that needs a GPU fails now, and not in the middle of a scan
        if "stream_check" in settings and settings["stream_check"] != stream_check(self._size):
            raise UsageError(
                f"This GPU, or this torch, draws other lists than the {settings['gpu']} on which the key was "
                "imported, and would miss every mark. Scan on that model of GPU."
            )

    def ngram_trials(self, texts: Sequence[Ints]) -> list[Trials]:
        ngrams = np.concatenate(texts)
        seeds = self._seeds(ngrams)
        # Contexts that share a seed share a list, so it is the seed that makes a repeat.
        names = seeds % SEEDS << 32 | ngrams[:, -1].astype(np.uint64)
        green = self._are_green(seeds, ngrams[:, -1])
        return [
            self._trials(*each) for each in zip(by_text(names, texts), by_text(green, texts), strict=True)
        ]

    def _trials(self, names: NDArray[np.uint64], green: Flags) -> Trials:
        places = np.flatnonzero(names >> 32)  # seed 0 draws the same list under every key
        return Trials(
            places=places,
            names=names[places],
            previous=latest_equal(names[places]),
            hits=green[places].astype(np.uint8),
            chances=np.full(len(places), self._green / self._size),
            published_z=z_score(green, self._share),
        )

    def _are_green(self, seeds: NDArray[np.uint64], tokens: Ints) -> Flags:
        """Each list is drawn once for the whole batch."""
        lists, pairs = self._lists(), list(zip(seeds.tolist(), tokens.tolist(), strict=True))
        green: dict[tuple[int, int], bool] = {}
        for seed, group in groupby(sorted(set(pairs)), lambda pair: pair[0]):
            asked = list(group)
            green.update(zip(asked, lists.holds(seed, [token for _, token in asked]), strict=True))
        return np.array([green[pair] for pair in pairs], bool)

    def _lists(self) -> Shuffles:
        return Shuffles(self._size, self._green, self._device)

    def _seeds(self, ngrams: Ints) -> NDArray[np.uint64]:
        if self._seeding == "lefthash":  # the last token alone, whatever the context width
            return np.array([self._secret * token % _MODULUS for token in ngrams[:, -2].tolist()], np.uint64)
        ngrams = ngrams % self._size
        if self._seeding == "selfhash":
            factors = self._shuffled[ngrams] + 1
            least: Ints = (self._secret * factors * factors[:, -1:]).min(1)  # wraps around, as in torch
            return least.astype(np.uint64) - (least < 0)  # a negative number, modulo 2^64 - 1
        window, function = self._seeding.split()
        factor = self._shuffled[ngrams[:, -1]] if window == "self" else self._secret % self._size
        return np.asarray(self._markllm_hash(function, ngrams[:, :-1]) * factor % self._size, np.uint64)

    def _markllm_hash(self, function: str, contexts: Ints) -> Ints:
        if function == "time":
            contexts = reduce(lambda product, token: product * token % self._size, contexts.T)[:, None]
        elif function == "additive":
            contexts = contexts.sum(1, keepdims=True) % self._size
        elif function == "skip":
            contexts = contexts[:, :1]
        return np.asarray(self._shuffled[contexts].min(1))
