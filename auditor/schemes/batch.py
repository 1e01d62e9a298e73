"""The work that keys share while one batch of documents is tested."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from typing import Any, Self, TypeVar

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
        self._encoders, self._precision, self._sampler = encoders, precision, sampler
        self._vectors: dict[tuple[EncoderId, Precision], dict[str, Vectors]] = {}
        self._shared: dict[Hashable, Any] = {}
        self._screens: set[EncoderId] = set()
        self.cut: set[str] = set()  # sentences past an encoder's token limit
        self.resampled: dict[Prose, dict[Sampling, Pools]] = {}

    def exact(self) -> Self:
        """A view that shares all the work done so far, and never screens."""
        view = copy(self)
        view._precision, view._screens = "exact", set()
        return view

    def vectors(
        self, encoder: EncoderId, groups: Sequence[Sequence[str]], *, may_screen: bool = False
    ) -> list[Vectors]:
        """A [sentence, dimension] array for each group. Each distinct sentence is encoded once."""
        precision = self._precision if may_screen else "exact"
        known = self._vectors.setdefault((encoder, precision), {})
        if new := list(dict.fromkeys(text for group in groups for text in group if text not in known)):
            encoded = self._encoders(encoder).encode(new, precision)
            known.update(zip(new, encoded.vectors, strict=True))
            self.cut.update(text for text, cut in zip(new, encoded.cut, strict=True) if cut)
            if encoded.precision == "screen":
                self._screens.add(encoder)
            elif precision == "screen":  # there is none, so these are exact too
                self._vectors.setdefault((encoder, "exact"), {}).update((text, known[text]) for text in new)
        shape = (-1, encoder.dimension)
        return [np.array([known[text] for text in group], np.float32).reshape(shape) for group in groups]

    def screened(self, encoder: EncoderId) -> bool:
        """Whether `may_screen` has given approximate vectors."""
        return encoder in self._screens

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
