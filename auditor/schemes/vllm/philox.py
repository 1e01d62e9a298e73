"""vLLM's keyed hash, `philox4x32-10-v1`: an n-gram -> a number between 0 and 1."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.schemes.common.search import Floats, Ints

Words = NDArray[Any]  # 32 bits each, held in uint64 to leave room for their products

_LOW = 0xFFFFFFFF
_CONTEXT_DOMAIN, _TOKEN_DOMAIN = 0x574D4358, 0x574D544B


def uniforms(key: int, ngrams: Ints) -> Floats:
    """`ngrams` is [n-gram, token]: a context, oldest first, and then the token that was chosen."""
    *context, tokens = np.ascontiguousarray(ngrams.T & _LOW).view(np.uint64)
    low, high = key & _LOW, key >> 32
    state = [np.full_like(tokens, word) for word in (_CONTEXT_DOMAIN, len(context), 0, 0)]
    for offset in range(0, len(context), 4):
        block = context[offset : offset + 4]
        block += [_LOW - slot for slot in range(len(block), 4)]
        state = philox([word ^ ids for word, ids in zip(state, block, strict=True)], low ^ offset, high)
    outputs = philox([tokens >> 2, *state[:3]], low ^ state[3], high ^ _TOKEN_DOMAIN)
    words = np.choose((tokens & 3).astype(np.intp), outputs)
    return np.asarray(((words >> 8) + 1) / (2**24 + 1), np.float32).astype(np.float64)


def philox(counter: list[Words], first: int | Words, second: int) -> list[Words]:
    """Philox4x32-10 (Salmon et al., SC 2011), under a key of two words."""
    a, b, c, d = counter
    for _ in range(10):
        p, q = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = q >> 32 ^ b ^ first, q & _LOW, p >> 32 ^ d ^ second, p & _LOW
        first, second = first + 0x9E3779B9 & _LOW, second + 0xBB67AE85 & _LOW
    return [a, b, c, d]


def two_keys(master: int) -> list[int]:
    """Keys A and B of `dual_key_gumbel`."""
    digests = [hashlib.sha256(label + master.to_bytes(8)).digest() for label in (b"key_a", b"key_b")]
    return [int.from_bytes(digest[:8]) for digest in digests]
