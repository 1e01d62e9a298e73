"""Spares the encoder the sentences that a stream repeats, such as spam, quotations and boilerplate."""

import hashlib
import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from auditor.encoder.protocol import Encoded, Encoder
from auditor.finding import Precision

SENTENCES = 10_000  # about 35 MB with the built-in encoder

_Entry = tuple[NDArray[np.float32], bool, Precision]


class CachedEncoder:
    """An encoder that keeps the vectors of the sentences that it met last."""

    def __init__(self, encoder: Encoder, size: int = SENTENCES) -> None:
        self._encoder = encoder
        self._entries: LRUCache[tuple[Precision, bytes], _Entry] = LRUCache(size)
        self._lock = threading.Lock()

    def encode(self, sentences: Sequence[str], precision: Precision = "exact") -> Encoded:
        if not sentences:
            return self._encoder.encode(sentences, precision)
        # A hash, so that long sentences take no more room than short ones.
        names = [(precision, hashlib.sha256(text.encode()).digest()) for text in sentences]
        with self._lock:
            found = {name: self._entries[name] for name in names if name in self._entries}
        if new := {name: text for name, text in zip(names, sentences, strict=True) if name not in found}:
            encoded = self._encoder.encode(list(new.values()), precision)
            for name, vector, cut in zip(new, encoded.vectors, encoded.cut, strict=True):
                found[name] = vector.copy(), cut, encoded.precision
        with self._lock:
            self._entries.update(found)
        vectors, cuts, precisions = zip(*(found[name] for name in names), strict=True)
        return Encoded(np.array(vectors), np.array(cuts), precisions[0])
