"""Continuations kept on disk for their owner alone, so that a stopped run resumes and a repeat is free."""

import hashlib
import json
from dataclasses import asdict, dataclass, field

from auditor.errors import AuditorError
from auditor.private import cache_folder, write_atomically
from auditor.resampling.pools import Sampling


@dataclass
class Draws:
    """All that a server has written after one context, in order of arrival."""

    texts: list[str] = field(default_factory=list)
    context_tokens: int = 0
    shortened: bool = False  # the start of the context was left out, to fit the model's window
    neutral: bool = True
    exhausted: bool = False  # the server began to repeat its replies


class CacheEntry:
    """The file of one context's draws. Its name is a hash, so the context itself is not stored."""

    def __init__(
        self, url: str, model: str, context: str, sampling: Sampling, stops: tuple[str, ...]
    ) -> None:
        settings = sampling.temperature, sampling.top_p, sampling.max_tokens
        request = json.dumps([url, model, context, settings, stops])
        self._path = cache_folder("candidates") / f"{hashlib.sha256(request.encode()).hexdigest()}.json"

    def read(self) -> Draws:
        try:
            return Draws(**json.loads(self._path.read_bytes()))
        except (OSError, TypeError, ValueError):
            return Draws()

    def write(self, draws: Draws) -> None:
        try:
            write_atomically(self._path, json.dumps(asdict(draws)).encode())
        except OSError as error:
            raise AuditorError(f"Cannot cache candidates in {self._path.parent}: {error.strerror}.") from None

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
