"""What SemStamp and k-SemStamp share: each sentence falls in a bin, which says where the next may fall.

The null hypothesis: each bin's valid successors are a random set, unknown to the writer.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache, reduce
from math import comb
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from auditor.encoder import EncoderId, identify
from auditor.errors import UsageError
from auditor.keys import Key
from auditor.schemes.batch import Batch, Vectors
from auditor.schemes.common.config import MAX_SECRET, Config
from auditor.schemes.common.detector import CountingDetector, z_score
from auditor.schemes.common.generator import PUBLISHED_PRIME, SEEDS, Shuffles
from auditor.schemes.common.search import Flags, Floats, Hits, Ints, Trials, latest_equal, scrambled
from auditor.schemes.length import too_few_sentences, trials_needed
from auditor.sentences import Prose

MAX_BINS = 1024
UNUSED = "max_new_tokens min_new_tokens N_max margin_m threshold domain_data path_to_embedder"


def encoder_of(config: Config) -> EncoderId:
    return identify(config.text("path_to_embedder" if "encoder" not in config else "encoder"))


def bin_key(scheme: str, config: Config, encoder: EncoderId, bins: int, directions: NDArray[Any]) -> Key:
    """`directions` [direction, dimension] are the hyperplanes' normals or the centroids."""
    prime, share = config.integer("prime_P", 1, MAX_SECRET // MAX_BINS), config.share("gamma")
    if not int(bins * share):
        raise UsageError("With this gamma no bin is ever valid.")
    if prime % (SEEDS // MAX_BINS) == 0:
        raise UsageError("With this prime_P, which is no prime, different bins draw the same valid set.")
    settings = {
        "encoder": asdict(encoder),
        "bins": bins,
        "valid_share": share,
        "device": config.device(),
        "public": prime % SEEDS == PUBLISHED_PRIME,
    }
    tables = {"directions": directions, "valid": valid_bins(prime, bins, share, config.device())}
    return config.key(scheme, settings, tables, unused=UNUSED)


def valid_bins(prime: int, bins: int, share: float, device: str | None) -> Ints:
    """[bin, successor]: the bins that may follow each."""
    shuffles = Shuffles(bins, int(bins * share), device)
    return np.array([shuffles.head(prime * previous) for previous in range(bins)])


@dataclass(frozen=True, kw_only=True)
class Transitions(Trials):
    """A name is the previous bin x `bins` + the next."""

    SHORTEST_WINDOW: ClassVar[int] = 10

    bins: int
    valid: int  # successors of each bin

    def tail(self, windows: Ints, counted: Flags, hits: Ints) -> Floats:
        tails = np.empty(hits.shape)
        for place, (sources, new) in enumerate(zip(self.names[windows] // self.bins, counted, strict=True)):
            fans = np.bincount(sources[new])
            tails[:, place] = _tail(self.bins, self.valid, tuple(sorted(fans[fans > 0])))[hits[:, place]]
        return tails

    def decoy_hits(self, seeds: NDArray[np.uint64]) -> Hits:
        hits = np.zeros((len(seeds), len(self.names)), np.uint8)
        for source in np.unique(self.names // self.bins):
            ranks = scrambled(seeds, source * self.bins + np.arange(self.bins)).argsort().argsort()
            leaving = self.names // self.bins == source
            hits[:, leaving] = ranks[:, self.names[leaving] % self.bins] < self.valid
        return hits


class BinDetector(CountingDetector):
    def __init__(self, key: Key) -> None:
        super().__init__(key)
        self._encoder, self._share = EncoderId(**key.settings["encoder"]), key.settings["valid_share"]
        self._directions, self._valid = key.tables["directions"], key.tables["valid"]

    @abstractmethod
    def bins(self, vectors: Vectors) -> Ints: ...

    def too_short(self, prose: Prose, alpha: float) -> str | None:
        bins, valid = self._valid.shape
        return too_few_sentences(prose, 1 + trials_needed(alpha, np.log2(bins / valid)))

    def trials(self, proses: Sequence[Prose], batch: Batch) -> list[Trials]:
        groups = [[sentence.text for sentence in prose.sentences] for prose in proses]
        return [self.transitions(self.bins(vectors)) for vectors in batch.vectors(self._encoder, groups)]

    def transitions(self, path: Ints) -> Trials:
        """`path` holds each sentence's bin."""
        bins, valid = self._valid.shape
        hits = (self._valid[path[:-1]] == path[1:, None]).any(1)
        keyed = np.flatnonzero(path[:-1])  # bin 0 draws the same set under every key
        names = path[keyed] * bins + path[keyed + 1]
        return Transitions(
            places=keyed + 1,
            names=names,
            previous=latest_equal(names),
            hits=hits[keyed].astype(np.uint8),
            chances=np.full(len(keyed), valid / bins),
            published_z=z_score(hits, self._share),
            bins=bins,
            valid=valid,
        )

    def spans(self, prose: Prose) -> Ints:
        return np.array([(sentence.start, sentence.end) for sentence in prose.sentences])


@lru_cache(maxsize=4096)
def _tail(bins: int, valid: int, fans: tuple[int, ...]) -> Floats:
    """P(at least k hits) for each k, where each fan is the number of different successors of one bin."""
    chances = reduce(np.convolve, [_hypergeometric(bins, valid, int(fan)) for fan in fans])
    return np.cumsum(chances[::-1])[::-1]


@lru_cache(maxsize=4096)
def _hypergeometric(bins: int, valid: int, fan: int) -> Floats:
    ways = [comb(valid, hits) * comb(bins - valid, fan - hits) for hits in range(min(fan, valid) + 1)]
    return np.array([way / comb(bins, fan) for way in ways])
