"""What the token-level schemes share: a text, or each member of a group, as n-grams of the model's tokens."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from auditor.keys import Key
from auditor.schemes.batch import Batch
from auditor.schemes.common.detector import CountingDetector
from auditor.schemes.common.search import Ints, Series
from auditor.schemes.common.vocabulary import Vocabulary, stored_tokenizer
from auditor.schemes.length import trials_needed
from auditor.sentences import Prose, running_text

__all__ = ["MAX_WIDTH", "TokenDetector", "Vocabulary", "by_text"]

MAX_WIDTH = 32
_WORD = re.compile(r"\S{1,30}")  # the limit is for scripts without spaces


class _Running(NamedTuple):
    members: list[tuple[str, Ints]]  # each one's running text, with each character's offset in the document
    tokens: dict[Any, list[Ints]]  # by tokenizer, and then member


# All keys share this work. It begins in `too_short`, before there is a Batch, and lasts as long as the text.
_RUNNING: WeakKeyDictionary[Prose, _Running] = WeakKeyDictionary()


class TokenDetector(CountingDetector):
    """`width` tokens decide a trial: its own, and those just before it."""

    def __init__(self, key: Key, width: int, chance: float = 0.5) -> None:
        super().__init__(key)
        self._tokenizer, self._width = stored_tokenizer(key.tables["tokenizer"].tobytes()), width
        self._bits_each = min(1.0, -np.log2(chance))  # real marks seldom give a token more than a bit

    @abstractmethod
    def ngram_trials(self, texts: Sequence[Ints]) -> Sequence[Series]:
        """Each text is [n-gram, token], and a trial's place is its n-gram's. A group comes as one text."""

    def trials(self, proses: Sequence[Prose], batch: Batch) -> Sequence[Series]:
        return self.ngram_trials(
            [np.concatenate(list(map(self.ngrams, self._tokens(each)))) for each in proses]
        )

    def tokens(self, texts: list[str]) -> list[Ints]:
        encoded = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [np.array(each.ids, np.int64) for each in encoded]

    def ngrams(self, tokens: Ints) -> Ints:
        return np.asarray(tokens[np.arange(len(tokens) - self._width + 1)[:, None] + np.arange(self._width)])

    def too_short(self, prose: Prose, alpha: float) -> str | None:
        needed = trials_needed(alpha, self._bits_each)
        seen: set[tuple[int, ...]] = set()
        for tokens in map(np.ndarray.tolist, self._tokens(prose)):
            for end in range(self._width, len(tokens) + 1):
                seen.add(tuple(tokens[end - self._width : end]))
                if len(seen) >= needed:
                    return None
        return f"The test needs at least {needed} tokens, less repeats, and this text has {len(seen)}."

    def spans(self, prose: Prose) -> Ints:
        """The word in which each n-gram ends."""
        return np.concatenate([self._spans(*member) for member in _running(prose).members])

    def _tokens(self, prose: Prose) -> list[Ints]:
        members, tokens = _running(prose)
        if self._tokenizer not in tokens:
            tokens[self._tokenizer] = self.tokens([text for text, _ in members])
        return tokens[self._tokenizer]

    def _spans(self, text: str, offsets: Ints) -> Ints:
        encoded = self._tokenizer.encode(text, add_special_tokens=False)
        count = len(self.ngrams(np.array(encoded.ids, np.int64)))
        token_ends = [end for _, end in encoded.offsets[len(encoded) - count :]]
        words = np.array([word.span() for word in _WORD.finditer(text)] or [(0, len(text))])
        starts, ends = words[np.maximum(np.searchsorted(words[:, 0], token_ends) - 1, 0)].T
        return np.stack([offsets[starts], offsets[ends - 1] + 1], 1)


def by_text(values: NDArray[Any], texts: Sequence[Ints]) -> list[NDArray[Any]]:
    """Undoes `np.concatenate(texts)`."""
    return [values[start:end] for start, end in pairwise(np.cumsum([0, *map(len, texts)]).tolist())]


def _running(prose: Prose) -> _Running:
    if prose not in _RUNNING:
        text, offsets = running_text(prose)
        bounds = [(member.start, member.end) for member in prose.document.members]
        cuts = offsets.searchsorted(bounds).tolist() or [(0, len(text))]
        _RUNNING[prose] = _Running([(text[start:end], offsets[start:end]) for start, end in cuts], {})
    return _RUNNING[prose]
