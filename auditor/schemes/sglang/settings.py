"""Reads and draws the JSON of SGLang's `--watermark-config`. Its fields tell the algorithms apart."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from auditor.errors import UsageError
from auditor.keys import Key
from auditor.schemes.common.config import Config
from auditor.schemes.common.exchange import varied
from auditor.schemes.common.servers import MAX_CONTEXT, SMALL, guessable, new_secret, other_widths
from auditor.schemes.common.vocabulary import Vocabulary
from auditor.schemes.sglang.synthid import null_tables
from auditor.schemes.synthid import PUBLISHED_KEYS

NEW_LAYERS = 30  # as in DeepMind's paper
UNUSED = {
    "gumbel": "mixing_probability max_probability",
    "synthid": "num_candidates context_history_size skip_first_ngram_calls",
}

Parts = tuple[dict[str, Any], dict[str, Any]]  # settings and tables


def import_key(file: Path, options: Mapping[str, str]) -> Key:
    return _key(Config(file, options))


def draw_key(options: Mapping[str, str]) -> Key:
    """Without `default_enabled`, the server would mark only the requests that ask."""
    drawn: dict[str, dict[str, Any]] = {
        "gumbel": {"key": f"{new_secret():016x}"},
        "dual_key_gumbel": {"key": f"{new_secret():016x}", "key_b": f"{new_secret():016x}"},
        "synthid": {"keys": [new_secret() - 2**63 for _ in range(NEW_LAYERS)]},
    }
    fields = drawn[Config({"algorithm": "gumbel"}, options).named("algorithm", *drawn)]
    others = {name: value for name, value in options.items() if name != "algorithm"}
    return _key(Config(fields | {"default_enabled": True}, others))


def alternatives(key: Key) -> list[Key]:
    """A request may ask for a shorter context than the server's."""
    synthid = key.settings["algorithm"] == "synthid"
    return varied(key, other_widths("ngram_len", 1) if synthid else other_widths("context_window"))


def _key(config: Config) -> Key:
    config.assume({"context_window": 4, "mixing_probability": 0.5, "ngram_len": 5})
    algorithm = "synthid" if "keys" in config else "gumbel"
    if "algorithm" in config:  # the server takes it as a flag, and refuses it as a field
        config.named("algorithm", algorithm)
        config.rewrite(algorithm=None)
    settings, tables = _synthid(config) if algorithm == "synthid" else _gumbel(config)
    vocabulary = Vocabulary(config)
    return config.key(
        "sglang",
        {"algorithm": algorithm, **settings, "tokenizer": vocabulary.setting},
        tables | {"tokenizer": vocabulary.table},
        unused=f"default_enabled enforce_all {UNUSED[algorithm]}",
    )


def _gumbel(config: Config) -> Parts:
    keys = [_hexadecimal(config, name) for name in ("key", "key_b") if name == "key" or name in config]
    settings: dict[str, Any] = {"context_width": config.integer("context_window", 1, MAX_CONTEXT)}
    if len(keys) == 2:
        settings["first_key_share"] = config.share("mixing_probability")
    return settings | {"public": any(map(guessable, keys))}, {"keys": np.array(keys, np.uint64)}


def _hexadecimal(config: Config, name: str) -> int:
    text = config.string(name)
    if text is None or not re.fullmatch(r"(0[xX])?[0-9a-fA-F]{1,16}", text):
        raise UsageError(
            f"SGLang's {name} is 1 to 16 hex digits, in quotes. A bare number is vLLM's: check --scheme."
        )
    return int(text, 16)


def _synthid(config: Config) -> Parts:
    listed = config.integers("keys", 64)
    if len(set(listed)) < len(listed):
        raise UsageError("SGLang's SynthID keys must all differ.")
    keys = np.array(listed, np.int64)
    few_bits = sum(key.bit_length() for key in listed) < SMALL.bit_length()
    evenly_spaced = len(keys) > 2 and not np.diff(keys, 2).any() and abs(listed[0]) < SMALL
    settings = {
        "context_width": config.integer("ngram_len", 2, 17) - 1,
        "depth": len(keys),
        "public": few_bits or evenly_spaced or listed[: len(PUBLISHED_KEYS)] == PUBLISHED_KEYS,
    }
    return settings, {"keys": keys, **null_tables(keys)}
