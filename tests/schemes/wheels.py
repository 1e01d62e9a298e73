"""vLLM's and SGLang's own markers and detectors, imported straight from their wheels, which need no GPU.

`make test-full` downloads the wheels into the virtual environment. AUDITOR_WHEELS names another folder.
"""

import logging
import os
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import torch

_SGLANG = "sglang.srt.sampling.watermarking"
# Their __init__ files would start the whole server.
_EMPTY_PACKAGES = f"""vllm vllm.config vllm.v1 vllm.v1.watermarking sglang sglang.srt sglang.srt.sampling
{_SGLANG} sglang.kernels sglang.kernels.ops sglang.kernels.ops.sampling"""
_STAND_INS = {
    "vllm.logger": {"init_logger": logging.getLogger},
    "vllm.config.utils": {"config": lambda **_: lambda unchanged: unchanged},
    "vllm.v1.worker.gpu.sample.gumbel": {"gumbel_sample": None},
}


@cache
def module(name):
    folder = Path(os.environ.get("AUDITOR_WHEELS", Path(sys.prefix, "wheels")))
    for package in _EMPTY_PACKAGES.split():
        if not (wheel := next(folder.glob(f"{package.partition('.')[0]}-*.whl"), None)):
            raise FileNotFoundError(f"{folder} lacks the servers' wheels. `make test-full` downloads them.")
        sys.modules.setdefault(package, ModuleType(package)).__path__ = [
            str(Path(wheel, *package.split(".")))
        ]
    for stand_in, members in _STAND_INS.items():
        vars(sys.modules.setdefault(stand_in, ModuleType(stand_in))).update(members)
    return import_module(name if name.startswith("vllm") else f"{_SGLANG}.{name}")


def detector(server, config):
    """Token ids -> (the makers' score, the number of tokens that it covers, their p-value)."""
    if server == "vllm":
        theirs = _vllm("WatermarkDetector", config)
        return lambda ids: ((found := theirs.detect(ids)).score, found.num_scored_tokens, found.p_value)
    if "keys" in config:
        return lambda ids: _mean_g_value(config, ids)
    theirs = module("gumbel.detector").WatermarkDetector(**config)
    return lambda ids: (
        (found := theirs.detect_tokens(ids).combined).score,
        found.num_contexts,
        found.p_value,
    )


def _mean_g_value(config, ids):
    """SGLang has no SynthID detector. This is DeepMind's mean score on its g-values, as a normal deviate."""
    theirs, width = module("synthid.algorithm"), config.get("ngram_len", 5)
    first = {tuple(ids[end - width + 1 : end]): ids[end] for end in reversed(range(width - 1, len(ids)))}
    contexts = theirs.hash_contexts(torch.tensor(list(first)), theirs.compute_hash_iv(config["keys"]))
    tokens = torch.tensor(list(first.values()))[:, None]
    g_values = theirs.compute_g_values_torch(contexts, tokens, torch.tensor(config["keys"])).double()
    z = (2 * g_values - 1).sum() / g_values.numel() ** 0.5
    return g_values.sum().item(), len(first), torch.special.ndtr(-z).item()


def marked_choice(server, config, contexts, chances, vocabulary):
    """The column of `chances` [row, column] that the makers' marker picks after `contexts` [row, token].

    `vocabulary` holds each column's token id. Hashing only the tokens that have a chance changes no choice.
    """
    if server == "vllm":
        marker, philox = _vllm("Watermarker", config), module("vllm.v1.watermarking.prfs.philox").PhiloxPRF
        uniform = philox.uniform
        with patch.object(philox, "uniform", lambda prf, given, at: uniform(prf, given, vocabulary[at])):
            return marker.sample(chances.log(), contexts, lambda logits: drawn(logits.softmax(1))).token_ids
    if "keys" in config:
        theirs, everywhere = module("synthid.algorithm"), torch.ones(len(chances), dtype=torch.bool)
        hashes = theirs.hash_contexts(contexts, theirs.compute_hash_iv(config["keys"]))
        candidates, keys = vocabulary.expand_as(chances), torch.tensor(config["keys"])
        logits = theirs.synthid_tournament_torch(chances.log(), candidates, hashes, keys, everywhere)
        return drawn(logits.softmax(1))
    theirs, parse = module("gumbel.algorithm"), module("config").parse_watermark_key
    keys = [parse(config[name]) for name in ("key", "key_b") if name in config]
    keys += [int(config.get("mixing_probability", 0.5) * 2**32)] * ("key_b" in config)
    hashes = theirs.hash_contexts(contexts, torch.full((len(contexts),), contexts.shape[1]))
    hash32 = theirs._watermark_hash32_torch
    with patch.object(theirs, "_watermark_hash32_torch", lambda key, of, at: hash32(key, of, vocabulary[at])):
        return theirs.select_watermark_tokens_torch(
            chances, hashes, *(torch.full_like(hashes, k) for k in keys)
        )


def drawn(chances):
    return torch.multinomial(chances, 1)[:, 0]


def _vllm(kind, config):
    settings = {name: value for name, value in config.items() if name != "algorithm"}
    prefix = "DualKey" if config.get("algorithm") == "dual_key_gumbel" else ""
    return getattr(module("vllm.v1.watermarking.gumbel"), f"{prefix}Gumbel{kind}")(**settings)
