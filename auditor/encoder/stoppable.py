"""Lets a caller give up in the middle of a long document."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from auditor.encoder.protocol import Encoded, Encoder
from auditor.errors import Abandoned
from auditor.finding import Precision

STEP = {"exact": 64, "screen": 256}  # sentences: a second or so


@dataclass(frozen=True)
class Stoppable:
    encoder: Encoder
    stop: threading.Event

    def encode(self, sentences: Sequence[str], precision: Precision = "exact") -> Encoded:
        parts = []
        for first in range(0, max(len(sentences), 1), STEP[precision]):
            if self.stop.is_set():
                raise Abandoned
            parts.append(self.encoder.encode(sentences[first : first + STEP[precision]], precision))
        vectors, cut = np.concatenate([p.vectors for p in parts]), np.concatenate([p.cut for p in parts])
        return Encoded(vectors, cut, parts[0].precision)
