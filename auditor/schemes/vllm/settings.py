"""Reads and draws the JSON of `vllm serve --watermark-config`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from auditor.errors import UsageError
from auditor.keys import Key
from auditor.schemes.common.config import Config
from auditor.schemes.common.exchange import varied
from auditor.schemes.common.servers import MAX_CONTEXT, guessable, new_secret, other_widths
from auditor.schemes.common.vocabulary import Vocabulary

ALGORITHMS = ("gumbel", "dual_key_gumbel")
DEFAULTS = {"algorithm": "gumbel", "context_width": 4, "prf": "philox", "alpha": 0.1}
UNUSED = "alpha deduplicate_contexts deduplicate_contexts_max_history allow_target_only_watermarking enforce"


def import_key(file: Path, options: Mapping[str, str]) -> Key:
    return _key(Config(file, options))


def draw_key(options: Mapping[str, str]) -> Key:
    return _key(Config({"algorithm": "gumbel", "key": new_secret(), "context_width": 4}, options))


def alternatives(key: Key) -> list[Key]:
    """With speculative decoding, the second key's share is not the config's."""
    dual = {"algorithm": "dual_key_gumbel"}
    others = {
        "algorithm=gumbel": {"algorithm": "gumbel"},
        "algorithm=dual_key_gumbel": dual | {"second_key_share": key.settings.get("second_key_share", 0.1)},
        "algorithm=dual_key_gumbel --set alpha=0.5": dual | {"second_key_share": 0.5},
    }
    return varied(key, others | other_widths("context_width"))


def _key(config: Config) -> Key:
    config.assume(DEFAULTS)
    settings: dict[str, Any] = {"algorithm": config.named("algorithm", *ALGORITHMS)}
    config.named("prf", "philox")
    if "key_file" in config:
        digits = config.file("key_file")[1].strip()
        if "key" in config or not re.fullmatch(rb"\d{1,20}", digits):
            raise UsageError(
                "Give either key, or a key_file that holds nothing but the key in decimal digits."
            )
        config.rewrite(key_file=None, key=int(digits))  # the exported config stands alone
    secret = config.integer("key", 0, 2**64 - 1, hint="A key in quotes is SGLang's: check --scheme.")
    settings["context_width"] = config.integer("context_width", 1, MAX_CONTEXT)
    if settings["algorithm"] == "dual_key_gumbel":
        settings["second_key_share"] = config.number("alpha", 0, 1)
    vocabulary = Vocabulary(config)
    settings |= {"tokenizer": vocabulary.setting, "public": guessable(secret)}
    tables: dict[str, Any] = {"keys": np.array([secret], np.uint64), "tokenizer": vocabulary.table}
    return config.key("vllm", settings, tables, unused=UNUSED)
