"""What a watermark scheme provides. docs/adding-a-scheme.md walks through it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from auditor.finding import Note
from auditor.keys import Key
from auditor.schemes.batch import Batch
from auditor.sentences import Prose


@dataclass(frozen=True)
class Score:
    p_value: float  # for this key alone; never 0
    published_z: float | None = None
    notes: tuple[Note, ...] = ()
    screened: bool = False  # rests on approximate vectors, and so must not reach alpha


@dataclass(frozen=True)
class Location:
    """Where a detected mark lies."""

    spans: tuple[tuple[int, int], ...]  # offsets into Document.text, in order and apart
    bits: tuple[float, ...]  # [sentence]: the evidence that it adds
    workings: tuple[Mapping[str, str], ...]  # SECRET: the examiner's table, as rows of column -> value

    @staticmethod
    def joined(locations: Sequence["Location"]) -> "Location":
        """Of several marks in one text."""
        return Location(
            merged(span for location in locations for span in location.spans),
            tuple(np.sum([location.bits for location in locations], axis=0).tolist()),
            tuple(row for location in locations for row in location.workings),
        )


def merged(spans: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    """In order and apart."""
    apart: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if apart and start <= apart[-1][1]:
            start, end = apart[-1][0], max(end, apart.pop()[1])
        apart.append((start, end))
    return tuple(apart)


class Detector(Protocol):
    """Tests for one key. `alpha` is that key's share of the run's threshold."""

    @property
    def notes(self) -> tuple[Note, ...]:
        """What every finding must say of this key, such as that it is public."""

    def too_short(self, prose: Prose, alpha: float) -> str | None:
        """Why this text cannot be judged, decided without the encoder and without the key's secrets."""

    def score(self, proses: Sequence[Prose], batch: Batch, alpha: float) -> list[Score]: ...

    def locate(self, prose: Prose, batch: Batch, alpha: float) -> Location:
        """Called only after a detection."""

    def decoys(
        self, proses: Sequence[Prose], batch: Batch, alpha: float, seed: int, count: int
    ) -> NDArray[np.float64]:
        """[prose, decoy]: p-values under `count` random keys, which depend on `seed` and not on the texts."""


class Scheme(Protocol):
    """A scheme's package has these functions.

    It may add `alternatives(key) -> list[Key]`: keys, named for a setting that is easily got wrong, which
    `auditor key check` tries when marked texts are missed; and `sampling(key) -> Sampling`, if its detector
    asks for resampled candidates.
    """

    def import_key(self, file: Path, options: Mapping[str, str]) -> Key:
        """`options` holds what the user gave, such as `tokenizer`. Guess nothing; refuse the unknown."""

    def export_key(self, key: Key) -> Mapping[str, bytes]:
        """File name -> content, as a generator reads them."""

    def describe(self, key: Key) -> Mapping[str, str]:
        """Label -> value, for `key show` and for reports: nothing secret."""

    def detector(self, key: Key) -> Detector:
        """Raises UsageError unless the key is fit to test with."""


class Drawing(Scheme, Protocol):
    """A scheme that `auditor key new` offers."""

    def draw_key(self, options: Mapping[str, str]) -> Key:
        """From the system's entropy."""
