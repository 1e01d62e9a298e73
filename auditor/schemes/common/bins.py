"""What SemStamp and k-SemStamp share: each sentence falls in a bin, which says where the next may fall.

The null hypothesis: each bin's valid successors are a random set, unknown to the writer.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache, reduce
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from auditor.encoder import DEFAULT_ENCODER, EncoderId, identify
from auditor.encoder.profiles import MEAN_POOLED, full_name
from auditor.errors import UsageError
from auditor.keys import Key
from auditor.schemes.batch import Batch, Vectors
from auditor.schemes.common.config import MAX_SECRET, Config
from auditor.schemes.common.detector import CountingDetector, members_of, z_score
from auditor.schemes.common.generator import PUBLISHED_PRIME, SEEDS, Shuffles, device_settings
from auditor.schemes.common.search import Floats, Hits, Ints, Trials, latest_equal, scrambled
from auditor.schemes.length import too_few_sentences, trials_needed
from auditor.sentences import Prose

MAX_BINS = 1024
UNUSED = "max_new_tokens min_new_tokens N_max margin_m threshold domain_data path_to_embedder"


def encoder_of(config: Config) -> EncoderId:
    """MarkLLM takes the mean of the tokens' vectors, whatever the encoder's own pooling and last layers."""
    name = config.text("encoder" if "encoder" in config else "path_to_embedder").removesuffix(MEAN_POOLED)
    if full_name(name) == DEFAULT_ENCODER:  # its own pooling is the mean
        return identify(name)
    try:
        return identify(full_name(name) + MEAN_POOLED)
    except UsageError:
        raise UsageError(
            f"This scheme needs mean pooling. Run `auditor model export {name}{MEAN_POOLED}` first."
        ) from None


def bin_key(scheme: str, config: Config, encoder: EncoderId, bins: int, directions: NDArray[Any]) -> Key:
    """`directions` [direction, dimension] are the hyperplanes' normals or the centroids."""
    prime, share = config.integer("prime_P", 1, MAX_SECRET // MAX_BINS), config.share("gamma")
    if not int(bins * share):
        raise UsageError("With this gamma no bin is ever valid.")
    if prime % (SEEDS // MAX_BINS) == 0:
        raise UsageError("With this prime_P, which is no prime, different bins draw the same valid set.")
    settings: dict[str, Any] = {
        "encoder": asdict(encoder),
        "bins": bins,
        "valid_share": share,
        **device_settings(config, bins),
        "public": prime % SEEDS == PUBLISHED_PRIME,
    }
    tables = {"directions": directions, "valid": valid_bins(prime, bins, share, settings["device"])}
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

    def tails(self, sums: Floats) -> Floats:
        tails, hits = np.empty(sums.shape), sums.astype(np.int64)
        for window in range(sums.shape[1]):
            fans = np.bincount(self.names[self.windows.counted(window)] // self.bins)
            tails[:, window] = _tail(self.bins, self.valid, tuple(sorted(fans[fans > 0])))[hits[:, window]]
        return tails

    def decoy_outcomes(self, seeds: NDArray[np.uint64]) -> Hits:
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
        needed, sentences = trials_needed(alpha, np.log2(bins / valid)), prose.sentences
        if not prose.document.members:
            return too_few_sentences(prose, 1 + needed)
        pairs = len({(sentences[place - 1].text, sentences[place].text) for place in _successors(prose)})
        reason = (
            f"The test needs at least {needed} different pairs of adjacent sentences, and these texts have"
        )
        return f"{reason} {pairs}." if pairs < needed else None

    def trials(self, proses: Sequence[Prose], batch: Batch) -> list[Trials]:
        groups = [[sentence.text for sentence in prose.sentences] for prose in proses]
        return [
            self.transitions(self.bins(vectors), _successors(prose))
            for prose, vectors in zip(proses, batch.vectors(self._encoder, groups), strict=True)
        ]

    def transitions(self, path: Ints, successors: Ints) -> Trials:
        """`path` holds each sentence's bin, and `successors` the sentences that follow another."""
        bins, valid = self._valid.shape
        sources, targets = path[successors - 1], path[successors]
        hits = (self._valid[sources] == targets[:, None]).any(1)
        keyed = np.flatnonzero(sources)  # bin 0 draws the same set under every key
        names = sources[keyed] * bins + targets[keyed]
        return Transitions(
            places=successors[keyed],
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


def _successors(prose: Prose) -> Ints:
    """The sentences that follow another of the same member."""
    return 1 + np.flatnonzero(np.diff(members_of(prose, [each.start for each in prose.sentences])) == 0)


@lru_cache(maxsize=4096)
def _tail(bins: int, valid: int, fans: tuple[int, ...]) -> Floats:
    """P(at least k hits) for each k, where each fan is the number of different successors of one bin."""
    chances = reduce(np.convolve, [_hypergeometric(bins, valid, int(fan)) for fan in fans])
    return np.cumsum(chances[::-1])[::-1]


@lru_cache(maxsize=4096)
def _hypergeometric(bins: int, valid: int, fan: int) -> Floats:
    from scipy.stats import hypergeom  # slow to import, and no other scheme needs it

    return np.asarray(hypergeom.pmf(np.arange(min(fan, valid) + 1), bins, valid, fan))
