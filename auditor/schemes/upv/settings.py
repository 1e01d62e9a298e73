"""Reads MarkLLM's UPV.json and the generator network that it names."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from auditor.errors import UsageError
from auditor.keys import Key
from auditor.schemes.common.config import Config
from auditor.schemes.common.tokens import MAX_WIDTH
from auditor.schemes.common.vocabulary import Vocabulary
from auditor.schemes.upv.network import BLOCK, TOKEN_LAYERS, UNITS

# Of the last layer's weights in generator_model_b16_p1.pt, which ships with MarkLLM.
PUBLISHED_SHA256 = "f3e5f1a07da97b3e943c27b8cfa06e765893774b146eab22311d209b85ece3fb"
UNUSED = "delta z_threshold default_top_k detector_model_name detect_mode"


def import_key(file: Path, options: Mapping[str, str]) -> Key:
    config = Config(file, options, "generator_model_name")
    config.is_markllm("UPV")
    bits = config.integer("bit_number", BLOCK.bit_length() - 1, 32)
    width = config.integer("prefix_length", 0, MAX_WIDTH)
    weights = config.tensors("generator_model_name")
    if {name: array.shape for name, array in weights.items()} != _shapes(bits, width + 1):
        raise UsageError(
            "These weights are not those of a generator network with this bit_number and prefix_length. "
            "UPV's detector network will not do: it gives no p-value."
        )
    vocabulary = Vocabulary(config)
    digest = hashlib.sha256(weights["output_layer.weight"].astype("<f4").tobytes()).hexdigest()
    settings = {
        "token_bits": bits,
        "context_width": width,
        "green_share": config.share("gamma"),
        "sigma": config.share("sigma"),
        "tokenizer": vocabulary.setting,
        "public": digest == PUBLISHED_SHA256,
    }
    return config.key("upv", settings, {**weights, "tokenizer": vocabulary.table}, unused=UNUSED)


def _shapes(bits: int, window: int) -> dict[str, tuple[int, ...]]:
    layers = dict.fromkeys(TOKEN_LAYERS, (UNITS, UNITS)) | {TOKEN_LAYERS[0]: (UNITS, bits)}
    layers |= {"combine_layer": (UNITS, window * UNITS), "output_layer": (1, UNITS)}
    biases = {f"{name}.bias": shape[:1] for name, shape in layers.items()}
    return {**biases, **{f"{name}.weight": shape for name, shape in layers.items()}}
