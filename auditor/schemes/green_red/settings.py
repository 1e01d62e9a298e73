"""Reads transformers' WatermarkingConfig and MarkLLM's KGW.json, which draw different lists from one key."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from auditor.errors import UsageError
from auditor.keys import Key
from auditor.schemes.common.config import MAX_SECRET, Config
from auditor.schemes.common.generator import PUBLISHED_PRIME, SEEDS, Shuffles, device_settings, stream_check
from auditor.schemes.common.tokens import MAX_WIDTH
from auditor.schemes.common.vocabulary import Vocabulary

SELFHASH_TABLE = 1_000_003


def import_key(file: Path, options: Mapping[str, str]) -> Key:
    config = Config(file, options)
    if markllm := config.is_markllm("KGW"):
        secret, share = config.integer("hash_key", 1, MAX_SECRET), config.share("gamma")
        width = config.integer("prefix_length", 1, MAX_WIDTH)
        window = config.choice("window_scheme", "left", "self")
        seeding = f"{window} {config.choice('f_scheme', 'time', 'additive', 'skip', 'min')}"
    else:
        secret, share = config.integer("hashing_key", 1, MAX_SECRET), config.share("greenlist_ratio")
        width = config.integer("context_width", 1, MAX_WIDTH)
        seeding = config.choice("seeding_scheme", "lefthash", "selfhash")
    vocabulary = Vocabulary(config)
    size = _vocabulary_size(config, vocabulary, markllm)
    if not int(size * share):
        raise UsageError("The green share is so small that no token is green.")
    table = SELFHASH_TABLE if seeding == "selfhash" else size
    device = device_settings(config, table)
    shuffled = Shuffles(table, 0 if seeding == "lefthash" else size, device["device"]).head(secret)
    if device["device"] == "cuda":  # a scan draws the lists again
        device["stream_check"] = stream_check(size)
    settings = {
        "variant": "MarkLLM" if markllm else "transformers",
        "seeding": seeding,
        "context_width": width,
        "green_share": share,
        "tokenizer": vocabulary.setting,
        "vocabulary_size": size,
        **device,
        "public": secret % SEEDS == PUBLISHED_PRIME,
    }
    tables = {
        "secret": np.array([secret]),
        "shuffled": shuffled.astype(np.int32),
        "tokenizer": vocabulary.table,
    }
    return config.key("green-red", settings, tables, unused="bias delta z_threshold")


def _vocabulary_size(config: Config, vocabulary: Vocabulary, markllm: bool) -> int:
    """One token more or less changes every list."""
    if "vocab_size" in config:
        least = vocabulary.tokenizer.get_vocab_size(with_added_tokens=False)
        return config.integer("vocab_size", least, SELFHASH_TABLE)
    size, own = vocabulary.model_size(), vocabulary.tokenizer.get_vocab_size()
    remedy = "Give the one that the generator used, with `--set vocab_size=NUMBER`."
    if size is None or not 0 < size <= SELFHASH_TABLE:
        raise UsageError(f"No config.json beside the tokenizer gives the model's vocabulary size. {remedy}")
    if markllm and size != own:
        raise UsageError(
            f"MarkLLM may have had the model's vocabulary size, {size}, or the tokenizer's, {own}. {remedy}"
        )
    return size
