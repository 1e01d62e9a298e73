"""Marks that give each token a real-valued score, as vLLM's and SGLang's do.

The null hypothesis: each new context gives its token an independent, uniform tail probability. Lancaster's
method (1961) turns that into a Gamma variable whose shape is the token's weight, so the sum is Gamma too.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincc, gammainccinv

from auditor.schemes.common.freedom import FREEDOM, token_classes
from auditor.schemes.common.search import Flags, Floats, Ints, Series, latest_equal, scrambled
from auditor.schemes.common.tokens import TokenDetector, by_text

BLOCK = 4096  # n-grams whose hashing fits a CPU's cache
_STEPS, _MOST_NATS = 4096, 25.0  # of the table of quantiles


@dataclass(frozen=True, kw_only=True)
class Scores(Series):
    nats: Floats  # -ln of each token's tail probability, which is Exp(1) by chance
    classes: Ints  # in freedom.FREEDOM
    shape: float  # of a token of average freedom

    @property
    def shapes(self) -> Floats:
        return np.asarray(_lancaster(self.shape)[0][self.classes])

    @property
    def outcomes(self) -> Floats:
        return self._as_gamma(self.nats)

    def tails(self, sums: Floats) -> Floats:
        return np.asarray(gammaincc(self.windows.sums(self.shapes[None]), sums))

    def decoy_outcomes(self, seeds: NDArray[np.uint64]) -> Floats:
        return self._as_gamma(-np.log((scrambled(seeds, self.names) + 0.5) / 2.0**64))

    def bits(self, marked: Ints) -> Floats:
        """For a mark that scales each Gamma variable up."""
        outcomes, shapes = self.outcomes, self.shapes
        scale = max(outcomes[marked].sum() / shapes[marked].sum(), 1.01)
        return np.asarray((outcomes * (1 - 1 / scale) - shapes * np.log(scale)) / np.log(2))

    def workings(self, counted: Ints) -> dict[str, str]:
        return {
            "Draws, less repeats": str(len(counted)),
            "Weighted score": f"{self.outcomes[counted].sum():.1f}",
            "Expected by chance": f"{self.shapes[counted].sum():.1f}",
        }

    def _as_gamma(self, nats: Floats) -> Floats:
        """Rounded down to the table's step, which can only raise a p-value."""
        steps = np.sqrt(nats.clip(0, _MOST_NATS) / _MOST_NATS) * _STEPS
        return np.asarray(_lancaster(self.shape)[1][self.classes, steps.astype(np.intp)])


@cache
def _lancaster(shape: float) -> tuple[Floats, Floats]:
    """Each class's shape, and its quantiles [class, step]."""
    shapes = shape * FREEDOM.ravel() ** 2
    return shapes, gammainccinv(shapes[:, None], np.exp(-_MOST_NATS * np.linspace(0, 1, _STEPS + 1) ** 2))


class Hashed(NamedTuple):
    """For each n-gram."""

    contexts: NDArray[Any]  # equal contexts are one draw of the key, and the servers mark only the first
    nats: Floats  # as in Scores
    published: Floats  # the makers' own score, less its mean and over its deviation


class ScoringDetector(TokenDetector):
    SHAPE: ClassVar[float] = 2.0  # the larger, the more that many small scores count against a few large ones
    PUBLISHED_CONTEXTS: ClassVar[int | None] = None  # where the makers' detector stops

    @abstractmethod
    def hashed(self, ngrams: Ints) -> Hashed: ...

    def ngram_trials(self, texts: Sequence[Ints]) -> list[Scores]:
        ngrams = np.concatenate(texts)
        blocks = [self.hashed(block) for block in np.array_split(ngrams, 1 + len(ngrams) // BLOCK)]
        columns = [by_text(np.concatenate(column), texts) for column in zip(*blocks, strict=True)]
        return [self._scores(text, Hashed(*own)) for text, *own in zip(texts, *columns, strict=True)]

    def _scores(self, ngrams: Ints, hashed: Hashed) -> Scores:
        previous = latest_equal(hashed.contexts)
        published = hashed.published[previous < 0][: self.PUBLISHED_CONTEXTS]
        # A padded context is the same in every text. It repeats no real one, so the rest only move up.
        real: Flags = ngrams[:, 0] >= 0
        return Scores(
            places=np.flatnonzero(real),
            names=(hashed.contexts.astype(np.int64) * 2**20 + ngrams[:, -1])[real],
            previous=np.where(previous < 0, -1, real.cumsum()[previous] - 1)[real],
            nats=hashed.nats[real],
            classes=token_classes(self._tokenizer, ngrams)[real],
            shape=self.SHAPE,
            published_z=float(published.sum() / np.sqrt(len(published))) if len(published) else None,
        )
