"""The Detector of any scheme whose evidence is a sum over trials, in a text or pooled over a group."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from auditor.keys import Key
from auditor.schemes.batch import Batch
from auditor.schemes.common import passages
from auditor.schemes.common.exchange import warnings
from auditor.schemes.common.search import Flags, Floats, Hits, Ints, Series, p_values
from auditor.schemes.protocol import Location, Score
from auditor.sentences import Prose

DECOY_CELLS = 1 << 21  # decoys x trials that are held at once


class CountingDetector(ABC):
    def __init__(self, key: Key) -> None:
        self.notes = warnings(key)

    @abstractmethod
    def trials(self, proses: Sequence[Prose], batch: Batch) -> Sequence[Series]:
        """No trial spans two members of a group."""

    @abstractmethod
    def spans(self, prose: Prose) -> Ints:
        """[place, 2]: where in the document each token or sentence lies."""

    def score(self, proses: Sequence[Prose], batch: Batch, alpha: float) -> list[Score]:
        tried = self._tried(proses, batch)
        return [Score(float(p_values(each)[0]), each.published_z) for each in tried]

    def locate(self, prose: Prose, batch: Batch, alpha: float) -> Location:
        (trials,) = self._tried([prose], batch)
        spans = self.spans(prose)[trials.places]
        return passages.locate(prose, trials, spans, members_of(prose, spans[:, 0]), alpha)

    def decoys(self, proses: Sequence[Prose], batch: Batch, alpha: float, seed: int, count: int) -> Floats:
        seeds = np.random.SeedSequence(seed).generate_state(count, np.uint64).astype(np.uint64)
        rows = np.ones((len(proses), count))
        for row, trials in zip(rows, self._tried(proses, batch), strict=True):
            if size := len(trials.places):
                parts = np.array_split(seeds, min(count, 1 + count * size // DECOY_CELLS))
                row[:] = np.concatenate([p_values(trials, trials.decoy_outcomes(part)) for part in parts])
        return rows

    def _tried(self, proses: Sequence[Prose], batch: Batch) -> list[Series]:
        known: dict[Prose, Series] = batch.shared(self, dict)
        if new := [prose for prose in proses if prose not in known]:
            known.update(zip(new, self.trials(new, batch), strict=True))
        return [known[prose] for prose in proses]


def members_of(prose: Prose, offsets: Ints | Sequence[int]) -> Ints:
    """Which member of its group each offset lies in, by number."""
    return np.searchsorted([member.start for member in prose.document.members], offsets, "right")


def z_score(hits: Flags | Hits, share: float, *, draws: int = 1, extra_variance: float = 0) -> float | None:
    """The makers' statistic, in which every repeat counts."""
    if not (count := len(hits) * draws):
        return None
    return float((int(hits.sum()) - share * count) / np.sqrt(count * (share * (1 - share) + extra_variance)))
