"""What the rest of the product knows of resampling."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

from auditor.errors import DocumentError
from auditor.finding import Note
from auditor.sentences import Prose, Sentence

FEWEST_CANDIDATES = 4  # a smaller pool says less about its median than the sentence's neighbours do

# The defaults of `Resampler` and of the command line.
SAMPLES = 64
CONCURRENCY = 4
MAX_REQUESTS = 2000
TIMEOUT = 300


@dataclass(frozen=True)
class ChatTemplate:
    """What a chat model reads before and after the user's prompt. SECRET: it holds the system prompt."""

    before: str = field(repr=False)
    after: str = field(repr=False)

    @property
    def digest(self) -> str:
        """Just long enough to tell the templates of one run apart."""
        return hashlib.sha256(json.dumps([self.before, self.after]).encode()).hexdigest()[:6]


@dataclass(frozen=True)
class Sampling:
    """How the generator sampled. Stored in keys and in evidence, so these fields are part of both formats."""

    temperature: float = 0.7
    top_p: float = 0.95
    max_tokens: int = 128
    chat: ChatTemplate | str | None = None  # None for a base model; only the digest once `shareable`

    def shareable(self) -> Self:
        return replace(self, chat=self.chat.digest) if isinstance(self.chat, ChatTemplate) else self


def resampled_sentences(prose: Prose, sampling: Sampling) -> tuple[Sentence, ...]:
    """The generator's own segmentation: `prose.sentences` itself, or one of `prose.alternatives`."""
    return prose.verbatim if sampling.chat else prose.sentences


@dataclass(frozen=True)
class Pools:
    """What the model might have written in the place of each of `resampled_sentences(prose, sampling)`.

    A pool is empty where nothing was sampled. Pools go into evidence, so they never hold a chat template.
    """

    sampling: Sampling
    candidates: tuple[tuple[str, ...], ...]
    notes: tuple[Note, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "sampling", self.sampling.shareable())


class Sampler(Protocol):
    def pools(self, prose: Prose, sampling: Sampling) -> Pools:
        """Raises DocumentError where this document cannot be resampled, AuditorError where none can."""


class StoredSampler:
    """Replays one document's candidates from an evidence folder, so that its result needs no LLM."""

    def __init__(self, stored: Iterable[Pools]) -> None:
        self._stored = {each.sampling: each for each in stored}

    def pools(self, prose: Prose, sampling: Sampling) -> Pools:
        found = self._stored.get(sampling.shareable())
        if found is None or len(found.candidates) != len(resampled_sentences(prose, sampling)):
            raise DocumentError("The stored candidates are not those of this document and key.")
        return found
