"""Scores tokens as vLLM does: the server favours those whose number u is high, and -ln(1 - u) is Exp(1)."""

import numpy as np
from scipy.special import exprel

from auditor.keys import Key
from auditor.schemes.common.congruential import context_hashes
from auditor.schemes.common.scores import Hashed, ScoringDetector
from auditor.schemes.common.search import Floats, Ints
from auditor.schemes.vllm.philox import two_keys, uniforms


class GumbelDetector(ScoringDetector):
    def __init__(self, key: Key) -> None:
        super().__init__(key, key.settings["context_width"] + 1)
        master = int(key.tables["keys"][0])
        self._weights = {master: 1.0}
        if key.settings["algorithm"] == "dual_key_gumbel":
            share = key.settings["second_key_share"]
            both = zip(two_keys(master), (1 - share, share), strict=True)
            self._weights = {secret: weight for secret, weight in both if weight}

    def ngrams(self, tokens: Ints) -> Ints:
        """The makers' detector pads the start with -1. Only `published_z` counts those n-grams."""
        return super().ngrams(np.concatenate([np.full(self._width - 1, -1), tokens]))

    def hashed(self, ngrams: Ints) -> Hashed:
        parts = [-weight * np.log1p(-uniforms(secret, ngrams)) for secret, weight in self._weights.items()]
        scores, weights = np.sum(parts, 0), sorted(self._weights.values())
        nats = scores if len(weights) == 1 else sum_nats(scores, *weights)
        return Hashed(context_hashes(ngrams), nats, (scores - 1) / np.linalg.norm(weights))


def sum_nats(scores: Floats, smaller: float, larger: float) -> Floats:
    """-ln P(smaller x E + larger x E' >= score) for two Exp(1) variables: the hypoexponential tail."""
    scaled = scores / larger
    return np.asarray(scaled - np.log1p(scaled * exprel(scaled - scores / smaller)))
