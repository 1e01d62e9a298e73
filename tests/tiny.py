"""A hashing encoder and a marker for it, so that most tests run in milliseconds."""

import hashlib

import numpy as np

from auditor.encoder import Encoded, EncoderId
from auditor.schemes.pmark.payload import Payload, orthonormal_pivots
from auditor.schemes.pmark.randomness import REFERENCE_SENTENCES

TINY = EncoderId("tiny", "0", "0" * 64, 768)
WORDS = ["river", "harbour", "garden", "window", "letter", "market", "winter", "bridge", "engine", "forest"]
WORDS += ["teacher", "village", "signal", "valley", "kitchen", "station", "meadow", "lantern"]


class TinyEncoder:
    """A sentence's vector is random and fixed by its text. With `noise`, it also plays the screen."""

    def __init__(self, noise=0.0):
        self.noise, self.seen = noise, []

    def encode(self, sentences, precision="exact"):
        self.seen += [(sentence, precision) for sentence in sentences if sentence not in REFERENCE_SENTENCES]
        screening = precision == "screen" and self.noise > 0
        vectors = np.array([_direction(sentence) for sentence in sentences]).reshape(-1, TINY.dimension)
        vectors += screening * self.noise * np.roll(vectors, 1, axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        cut = np.array([len(sentence.split()) > 384 for sentence in sentences], bool)
        return Encoded(vectors.astype(np.float32), cut, "screen" if screening else "exact")


def _direction(sentence):
    seed = int.from_bytes(hashlib.sha256(sentence.encode()).digest()[:8])
    return np.random.default_rng(seed).standard_normal(TINY.dimension)


def make_key(seed=0, channels=4, bits=1000, encoder=TINY, name="Test key"):
    drawn = np.random.default_rng(seed).integers(0, 2, bits, dtype=np.uint8)
    return Payload(drawn, orthonormal_pivots(2**70 + seed, encoder.dimension, channels), encoder).to_key(name)


def unmarked(count, seed=0):
    rng = np.random.default_rng([seed, 1])
    return [_sentence(rng) for _ in range(count)]


def marked(key, count, seed=0, first_row=1):
    """Sentences that carry the key's rows under the tiny encoder."""
    rng, payload = np.random.default_rng([seed, 2]), Payload.of(key)
    weights = 1 << np.arange(payload.channels)
    sentences = []
    for row in payload.rows[first_row : first_row + count]:
        sentence = _sentence(rng)
        while (_direction(sentence) @ payload.pivots >= 0) @ weights != row:
            sentence = _sentence(rng)
        sentences.append(sentence)
    return sentences


def _sentence(rng):
    return "The {} near the {} kept a {} and a {} beside the {}.".format(*rng.choice(WORDS, 5))
