"""Draws every sentence's candidates from an LLM server, and says where it fell short."""

import math
import threading
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from multiprocessing.pool import ThreadPool

from auditor import stopping
from auditor.errors import DocumentError, UsageError
from auditor.finding import Note
from auditor.resampling.cache import CacheEntry, Draws
from auditor.resampling.candidates import (
    CAREFUL_STOPS,
    QUICK_STOPS,
    candidates,
    is_noise,
    stopped_early,
    trigrams,
)
from auditor.resampling.connection import Connection
from auditor.resampling.contexts import LONGEST_CONTEXT, Context, contexts
from auditor.resampling.pools import (
    CONCURRENCY,
    FEWEST_CANDIDATES,
    MAX_REQUESTS,
    SAMPLES,
    TIMEOUT,
    Pools,
    Sampling,
)
from auditor.resampling.server import Overflow, Reply, Server
from auditor.sentences import Prose

SHORTEST_CONTEXT = 40


@dataclass(frozen=True)
class Cost:
    """What is not yet cached."""

    sentences: int
    continuations: int
    requests: int  # if the server gives as many continuations as it is asked for


class Resampler:
    def __init__(
        self,
        url: str,
        model: str,
        samples: int = SAMPLES,
        *,
        concurrency: int = CONCURRENCY,
        max_requests: int = MAX_REQUESTS,
        timeout: float = TIMEOUT,
    ) -> None:
        if samples < FEWEST_CANDIDATES:
            raise UsageError(f"Resampling needs at least {FEWEST_CANDIDATES} samples a sentence.")
        self.model, self.samples, self._concurrency = model, samples, concurrency
        self.connection = Connection(url, concurrency=concurrency, timeout=timeout, max_requests=max_requests)
        self._server = Server(self.connection, model)
        self._window = LONGEST_CONTEXT  # lowered whenever the server says that a context is too long

    def cost(self, proses: Iterable[Prose], samplings: Iterable[Sampling]) -> Cost:
        """Sends nothing."""
        distinct = set(samplings)
        missing: dict[tuple[int, Sampling], int] = {}
        for prose in proses:
            for sampling in distinct:
                for context in filter(None, chain(*contexts(prose, sampling))):
                    missing[hash(context), sampling] = self._missing(context, sampling)
        counts = list(filter(None, missing.values()))
        return Cost(len(counts), sum(counts), sum(math.ceil(count / Server.MOST) for count in counts))

    def pools(self, prose: Prose, sampling: Sampling) -> Pools:
        # Every sentence is resampled: choosing among them by their scores would void the p-value.
        responses = contexts(prose, sampling)
        drawn = self._all_draws(list(dict.fromkeys(filter(None, chain(*responses)))), sampling)
        usable = _usable(prose, drawn)
        if 4 * len(usable) < len(drawn):
            # Not worth keeping: once the server is mended, a new run must ask it again.
            for context in drawn.keys() - usable.keys():
                for stops in (QUICK_STOPS, CAREFUL_STOPS):
                    self._entry(context, sampling, stops).clear()
            raise DocumentError(
                f"The endpoint's candidates for {len(drawn) - len(usable)} of {len(drawn)} sentences were "
                "empty, all alike, or unrelated to the text. Check the server and the model."
            )
        pools = tuple(usable.get(context, ()) if context else () for context in chain(*responses))
        sizes = [len(pool) for context, pool in zip(chain(*responses), pools, strict=True) if context]
        return Pools(sampling, pools, tuple(_notes(responses, drawn, sizes, self.samples)))

    def _entry(self, context: Context, sampling: Sampling, stops: tuple[str, ...]) -> CacheEntry:
        return CacheEntry(self._server.url, self.model, context.text, sampling, stops)

    def _missing(self, context: Context, sampling: Sampling) -> int:
        draws = self._entry(context, sampling, QUICK_STOPS).read()
        if stopped_early(draws.texts[: self.samples]):
            draws = self._entry(context, sampling, CAREFUL_STOPS).read()
        return 0 if draws.exhausted else max(0, self.samples - len(draws.texts))

    def _all_draws(self, distinct: list[Context], sampling: Sampling) -> dict[Context, Draws]:
        halt = threading.Event()

        def draw(context: Context) -> Draws:
            try:
                draws = self._top_up(context, sampling, QUICK_STOPS, halt)
                early = stopped_early(draws.texts)
                return self._top_up(context, sampling, CAREFUL_STOPS, halt) if early else draws
            except BaseException:
                halt.set()
                raise

        # After a failure, replies on their way are still awaited and cached. After Ctrl-C they are not:
        # these threads are daemons, and Windows interrupts only a wait that has a timeout.
        with ThreadPool(self._concurrency) as threads:
            work = threads.map_async(draw, distinct, chunksize=1)
            try:
                while not work.ready():
                    stopping.check()
                    work.wait(stopping.INTERVAL)
            finally:
                halt.set()
        return dict(zip(distinct, work.get(), strict=True))

    def _top_up(
        self, context: Context, sampling: Sampling, stops: tuple[str, ...], halt: threading.Event
    ) -> Draws:
        entry = self._entry(context, sampling, stops)
        draws = entry.read()
        while len(draws.texts) < self.samples and not draws.exhausted and not halt.is_set():
            reply, shortened = self._ask(context, self.samples - len(draws.texts), sampling, stops)
            draws.texts += reply.texts
            # One reply may come twice by chance, but not for 16 texts on end, unless the seed is ignored.
            copies = len(draws.texts) // len(reply.texts)
            if (
                copies > 1
                and len(draws.texts) >= min(16, self.samples)
                and draws.texts == reply.texts * copies
            ):
                draws.texts, draws.exhausted = reply.texts, True
            draws.context_tokens = reply.context_tokens
            draws.shortened |= shortened
            draws.neutral &= reply.neutral
            entry.write(draws)
        del draws.texts[self.samples :]
        return draws

    def _ask(
        self, context: Context, count: int, sampling: Sampling, stops: tuple[str, ...]
    ) -> tuple[Reply, bool]:
        while True:
            sent = context.within(self._window)
            try:
                reply = self._server.continuations(sent.text, count, sampling, stops)
            except Overflow:
                if sent.length <= SHORTEST_CONTEXT:
                    raise UsageError(
                        f"The model's window cannot hold a few words and {sampling.max_tokens} new tokens."
                    ) from None
                self._window = min(self._window, max(SHORTEST_CONTEXT, sent.length * 2 // 3))
            else:
                return reply, sent != context


def _usable(prose: Prose, drawn: dict[Context, Draws]) -> dict[Context, tuple[str, ...]]:
    pools = {
        context: candidates(draws.texts, chat=bool(context.template)) for context, draws in drawn.items()
    }
    familiar = trigrams(" ".join(sentence.text for sentence in prose.sentences))
    repeats = Counter(frozenset(pool) for pool in pools.values())
    return {
        context: pool
        for context, pool in pools.items()
        if len(pool) >= FEWEST_CANDIDATES
        and len(set(pool)) > 2
        and repeats[frozenset(pool)] == 1
        and not is_noise(pool, familiar)
    }


def _notes(
    responses: list[list[Context | None]], drawn: dict[Context, Draws], sizes: list[int], samples: int
) -> Iterable[Note]:
    if unprompted := sum(response[0] is None for response in responses):
        which = f" for {unprompted} of {len(responses)} documents" if len(responses) > 1 else ""
        yield Note(
            "no_prompt",
            f"No prompt was given{which}, so the first sentence was judged without candidates, "
            "and the others were resampled from the text alone.",
        )
    if short := sum(size < 0.75 * samples for size in sizes):
        yield Note(
            "too_few_samples",
            f"For {short} of {len(sizes)} sentences the endpoint gave well under {samples} usable "
            f"candidates, and for {sizes.count(0)} of them none. That can hide a mark, but not make one.",
        )
    if shortened := sum(_shortened(list(filter(None, response)), drawn) for response in responses):
        yield Note(
            "context_shortened",
            f"For {shortened} of {len(sizes)} sentences the model saw only part of the text before them, "
            "which was too long. That can hide a mark, but not make one.",
        )
    if not all(draws.neutral for draws in drawn.values()):
        yield Note(
            "server_defaults",
            "The endpoint accepted only the standard settings, so others of its own "
            "may have applied. That can hide a mark, but not make one.",
        )


def _shortened(response: list[Context], drawn: dict[Context, Draws]) -> int:
    """How many contexts we cut, or the server did in silence: its count of tokens is too low, or stalls."""
    count = previous = 0
    for context in response:
        draws = drawn[context]
        floor = max(len(context.text.split()), previous + 1)
        count += draws.shortened or 0 < draws.context_tokens < floor
        previous = draws.context_tokens
    return count
