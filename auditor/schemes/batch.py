"""The work that keys share while one batch of documents is tested."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from auditor.encoder import Encoder, EncoderId
from auditor.finding import Precision
from auditor.resampling import Pools, Sampler, Sampling
from auditor.sentences import Prose

T = TypeVar("T")
Vectors = NDArray[np.float32]


class Batch:
    def __init__(
        self,
        encoders: Callable[[EncoderId], Encoder],
        precision: Precision = "exact",
        sampler: Sampler | None = None,
    ) -> None:
        self._encoders, self._sampler = encoders, sampler
        self.screening = precision == "screen"  # whether a scheme may begin with the int8 screen
        self._vectors: dict[tuple[EncoderId, Precision], dict[str, Vectors]] = {}
        self._shared: dict[Hashable, Any] = {}
        self.cut: set[str] = set()  # sentences past an encoder's token limit
        self.resampled: dict[Prose, dict[Sampling, Pools]] = {}

    def vectors(self, encoder: EncoderId, groups: Sequence[Sequence[str]]) -> list[Vectors]:
        """An exact [sentence, dimension] array for each group."""
        every = self.encode(encoder, [text for group in groups for text in group])
        return np.split(every, np.cumsum([len(group) for group in groups], dtype=np.intp))[:-1]

    def encode(self, encoder: EncoderId, texts: Sequence[str], screen: bool = False) -> Vectors:
        """Each distinct sentence is encoded once. With `screen`, by the encoder's screen if it has one."""
        precision: Precision = "screen" if screen and self.has_screen(encoder) else "exact"
        known = self._vectors.setdefault((encoder, precision), {})
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            encoded = self._encoders(encoder).encode(new, precision)
            known.update(zip(new, encoded.vectors, strict=True))
            self.cut.update(text for text, cut in zip(new, encoded.cut, strict=True) if cut)
        return np.array([known[text] for text in texts], np.float32).reshape(-1, encoder.dimension)

    def has_screen(self, encoder: EncoderId) -> bool:
        return self.shared(
            encoder, lambda: self._encoders(encoder).encode([], "screen").precision == "screen"
        )

    def pools(self, prose: Prose, sampling: Sampling) -> Pools | None:
        """Resampled candidates, or None in an offline run."""
        if self._sampler is None:
            return None
        known = self.resampled.setdefault(prose, {})
        if sampling not in known:
            known[sampling] = self._sampler.pools(prose, sampling)
        return known[sampling]

    def shared(self, name: Hashable, compute: Callable[[], T]) -> T:
        """Anything else that several keys need, such as a text's tokens, computed once."""
        if name not in self._shared:
            self._shared[name] = compute()
        result: T = self._shared[name]
        return result
