"""SynthID-Text (Dathathri et al., Nature 2024), as transformers and MarkLLM have it.

Each n-gram and each of the keys point at one bit of a table, its g-value, and the marker favours ones.
The null hypothesis: the keys are random, and unknown to the writer.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from auditor.keys import Key
from auditor.schemes.common.config import MAX_SECRET, Config, describe, export_key
from auditor.schemes.common.congruential import absorb, context_hashes
from auditor.schemes.common.detector import z_score
from auditor.schemes.common.generator import coin_flips, device_settings
from auditor.schemes.common.search import Ints, Trials, latest_equal
from auditor.schemes.common.tokens import MAX_WIDTH, TokenDetector
from auditor.schemes.common.vocabulary import Vocabulary

__all__ = ["describe", "detector", "export_key", "import_key"]

MAX_KEYS = 255
# The examples in transformers' documentation, and DeepMind's and MarkLLM's defaults, all begin so.
PUBLISHED_KEYS = [654, 400, 836]
UNUSED = "skip_first_ngram_calls debug_mode watermark_mode num_leaves detector_type threshold"


def import_key(file: Path, options: Mapping[str, str]) -> Key:
    config = Config(file, options)
    config.is_markllm("SynthID")
    keys, length = config.integers("keys", MAX_KEYS), config.integer("ngram_len", 2, MAX_WIDTH)
    seed = config.integer("sampling_table_seed", 0, MAX_SECRET)
    size = config.integer("sampling_table_size", 2, 2**24)
    vocabulary, device = Vocabulary(config), device_settings(config, size)
    settings = {
        "ngram_length": length,
        "depth": len(keys),
        "table_size": size,
        "context_history": config.integer("context_history_size", 1, MAX_SECRET),
        "tokenizer": vocabulary.setting,
        **device,
        "public": keys[: len(PUBLISHED_KEYS)] == PUBLISHED_KEYS,
    }
    flips = np.packbits(coin_flips(seed, size, device["device"]))
    tables = {"flips": flips, "tokenizer": vocabulary.table}
    return config.key("synthid", settings, {"keys": np.array(keys, np.int64), **tables}, unused=UNUSED)


class SynthIdDetector(TokenDetector):
    def __init__(self, key: Key) -> None:
        super().__init__(key, key.settings["ngram_length"])
        self._table = np.unpackbits(key.tables["flips"], count=key.settings["table_size"])
        self._chance = float(self._table.mean())  # near one half, but long texts feel the difference
        keys, self._history = key.tables["keys"], key.settings["context_history"]
        # Keys that differ by a multiple of the table's size may read the same bits, and count once.
        self._keys = keys[latest_equal(keys % len(self._table)) < 0]

    def ngram_trials(self, texts: Sequence[Ints]) -> list[Trials]:
        return [self._trials(ngrams) for ngrams in texts]

    def _trials(self, ngrams: Ints) -> Trials:
        contexts = context_hashes(ngrams)
        hashes = absorb(contexts, ngrams[:, -1])
        hits = np.zeros(len(ngrams), np.uint8)
        for key in self._keys:
            hits += self._table[absorb(hashes, key) % len(self._table)]
        # Only the hash's low bits reach the table, so different n-grams can be one draw. And the
        # marker leaves a repeated context alone.
        places, names, same_context = (
            np.arange(len(ngrams)),
            hashes % len(self._table),
            latest_equal(contexts),
        )
        makers_count = (same_context < 0) | (places - same_context > self._history)
        return Trials(
            places=places,
            names=names,
            previous=np.maximum(latest_equal(names), same_context),
            hits=hits,
            chances=np.full(len(ngrams), self._chance),
            draws=len(self._keys),
            published_z=z_score(hits[makers_count], 0.5, draws=len(self._keys)),
        )


detector = SynthIdDetector
