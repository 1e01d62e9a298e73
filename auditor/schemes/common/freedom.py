"""How free a model's choice of each token probably was, judged from the text alone.

A forced token carries no mark, and only adds noise. The weights do not depend on the key, so a wrong guess
costs power and never validity.
"""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from auditor.schemes.common.search import Ints, latest_equal

# [kind, use]: the mean evidence of a token, over that of all. `python -m benchmarks.schemes.fit_freedom`
FREEDOM = np.array(
    [
        [0.75, 0.42, 0.18],
        [0.32, 0.13, 0.1],
        [1.38, 0.72, 0.58],
        [1.65, 1.16, 0.55],
    ]
)
SYMBOL, WORD_ENDING, SHORT_WORD, LONG_WORD = range(4)
NEW, USED_BEFORE, USED_AFTER_SAME_TOKEN = range(3)
MEMORY = 400  # tokens: about one answer
_LATIN = re.compile("[A-Za-z]")


def token_classes(tokenizer: Any, ngrams: Ints) -> Ints:
    """For the last token of each n-gram of one text, its place in FREEDOM.ravel()."""
    tokens, before = ngrams[:, -1], ngrams[:, -2]
    distinct, inverse = np.unique(ngrams[:, -2:], return_inverse=True)
    traits = np.array([_traits(tokenizer, token) for token in distinct.tolist()], np.int64).reshape(-1, 3)
    earlier, own = inverse.reshape(-1, 2).T
    kinds = np.where(traits[own, 1] & traits[earlier, 2], WORD_ENDING, traits[own, 0])
    return np.asarray(kinds * FREEDOM.shape[1] + _recent(tokens) + _recent(before << 32 | tokens))


def _recent(names: Ints) -> Ints:
    previous = latest_equal(names)
    return np.asarray((previous >= 0) & (np.arange(len(names)) - previous <= MEMORY), np.int64)


@lru_cache(maxsize=1 << 17)
def _traits(tokenizer: Any, token: int) -> tuple[int, bool, bool]:
    """Its kind, and whether it starts and ends with a Latin letter, with no mark for a space."""
    if token < 0:  # padding
        return SYMBOL, False, False
    piece, text = tokenizer.id_to_token(token), tokenizer.decode([token]).strip()
    if not any(letter.isalpha() or letter == "\ufffd" for letter in text):
        return SYMBOL, False, False
    kind = SHORT_WORD if len(text) <= 3 and text.isascii() else LONG_WORD
    return kind, bool(_LATIN.match(piece)), bool(_LATIN.match(piece[-1]))
