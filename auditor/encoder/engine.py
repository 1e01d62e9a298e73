"""Runs an encoder: one-thread workers, each on a batch of its own."""

import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any

import numpy as np

from auditor.encoder import profiles, runtime, screen, store
from auditor.encoder.copies import Copies
from auditor.encoder.profiles import EXACT_GRAPH, GRAPHS, TOKENIZER, Profile
from auditor.encoder.protocol import Encoded, Encoder, EncoderId
from auditor.encoder.workers import Workers
from auditor.finding import Precision

# A short post waits for the batches that are running, and fp32 takes five times as long as the screen.
BATCH_TOKENS = {("cpu", "screen"): 512, ("cpu", "exact"): 256, ("cuda", "exact"): 8192}
SESSIONS = {"screen": 8, "exact": 1}  # at most; fp32 has three times the weights, and gains less
PATIENCE_PER_TOKEN = 1e-3  # seconds; several times what a token takes


def load(identity: EncoderId, *, device: str = "cpu", workers: int | None = None) -> Encoder:
    """Cheap: files are fetched, checked and opened when they are first needed."""
    from joblib import cpu_count  # heeds affinity and container quotas

    runtime.check_device(device)
    return Engine(profiles.find(identity), device, Workers(workers or cpu_count()))


class Engine:
    def __init__(self, profile: Profile, device: str, workers: Workers) -> None:
        self._profile, self._device, self._workers = profile, device, workers
        self._sessions: dict[Precision, Copies[Any]] = {}
        self._starting = threading.Lock()
        self._opening = {"exact": threading.Lock(), "screen": threading.Lock()}

    def encode(self, sentences: Sequence[str], precision: Precision = "exact") -> Encoded:
        with self._starting:
            tokenizer = self._tokenizer
            if precision == "screen" and not self._has_screen:
                precision = "exact"
        tokens, cut = runtime.tokenize(tokenizer, sentences, self._profile.prompt)
        vectors = np.empty((len(tokens), self._profile.identity.dimension), np.float32)
        if not tokens:
            return Encoded(vectors, np.zeros(0, bool), precision)
        sessions = self._opened(precision)

        def run(batch: list[int]) -> None:
            session = sessions.for_this_thread()
            vectors[batch] = runtime.unit_vectors(session, [tokens[index] for index in batch])

        lengths = [len(each) for each in tokens]
        batches = runtime.batches(lengths, self._workers.count, BATCH_TOKENS[self._device, precision])
        self._workers.run(run, batches, sum(lengths) * PATIENCE_PER_TOKEN)
        return Encoded(vectors, np.array(cut, bool), precision)

    @cached_property
    def _has_screen(self) -> bool:
        profile = self._profile
        if not profile.built_in or self._device != "cpu":
            return False
        weights = profile.folder / profile.screen
        try:
            if not weights.exists():
                store.make_screen(profile)
        except OSError as error:
            reason = f"cannot be written to {profile.folder} ({error.strerror}); run `auditor model fetch`"
        else:
            if weights.exists() and screen.passes_self_test(self._opened("screen").first):
                return True
            self._sessions.pop("screen", None)
            reason = "fails its self-test on this machine"
        print(f"Scanning in fp32, which is slower: the int8 screen {reason}.", file=sys.stderr)
        return False

    @cached_property
    def _tokenizer(self) -> Any:
        profile = self._profile
        if not all((profile.folder / name).exists() for name in profile.given):
            store.fetch(profile.identity, screen=False)
        store.check(profile, [TOKENIZER])
        return runtime.open_tokenizer(profile.folder / TOKENIZER, profile.max_tokens)

    def _opened(self, precision: Precision) -> Copies[Any]:
        with self._opening[precision]:
            if precision not in self._sessions:
                self._sessions[precision] = self._open(precision)
            return self._sessions[precision]

    def _open(self, precision: Precision) -> Copies[Any]:
        profile = self._profile
        if not profile.built_in:
            store.check(profile, [EXACT_GRAPH])
        graph = ((GRAPHS if profile.built_in else profile.folder) / f"{precision}.onnx").read_bytes()
        # The weights are hashed in every process, on a core that would be idle while the session starts.
        with ThreadPoolExecutor(1) as beside:
            weights = profile.screen if precision == "screen" else profile.weights
            checked = beside.submit(store.check, profile, [weights])
            try:
                return Copies(
                    partial(runtime.open_session, graph, profile.folder, self._device), SESSIONS[precision]
                )
            finally:
                checked.result()
