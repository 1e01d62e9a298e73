"""The makers' own code: transformers, and MarkLLM, whose PyPI release lacks both SemStamps.

Those need a clone of THU-BPM/MarkLLM (commit 112fa74), and `pip install --no-deps nearpy bitarray future
kmeans-pytorch`.
"""

import json
import sys
from functools import cache, partial
from importlib import import_module, resources
from pathlib import Path
from unittest.mock import MagicMock, patch

from auditor.sentences import split_text

MODEL = "HuggingFaceTB/SmolLM2-135M"


@cache
def tokenizer():
    """The model's tokenizer.json as it stands. In transformers 5, AutoTokenizer drops its rule for digits."""
    from transformers import PreTrainedTokenizerFast

    loaded = PreTrainedTokenizerFast.from_pretrained(MODEL, padding_side="left")
    loaded.pad_token = loaded.eos_token
    return loaded


@cache
def model():
    from transformers import AutoModelForCausalLM

    return AutoModelForCausalLM.from_pretrained(MODEL, dtype="bfloat16").eval()


def packaged(name):
    return Path(str(resources.files("markllm") / name))


def watermarking(config):
    """transformers' reading of a Green-Red or SynthID file."""
    from transformers import GenerationConfig

    return GenerationConfig(watermarking_config=json.loads(config.read_bytes())).watermarking_config


def markllm(config, checkout=None, generator=None, **sampling):
    """MarkLLM's watermark for a file. `checkout` is a clone of THU-BPM/MarkLLM, for the SemStamps."""
    algorithm = json.loads(config.read_bytes())["algorithm_name"]
    setting = import_module("markllm.utils.transformers_config").TransformersConfig
    given = setting(generator, tokenizer(), device="cpu", **sampling)
    if algorithm in ("KGW", "UPV"):
        import torch

        module = import_module(f"markllm.watermark.{algorithm.lower()}")
        with patch(
            "torch.load", partial(torch.load, map_location="cpu")
        ):  # their weights were saved on a GPU
            watermark = getattr(module, algorithm)(str(config), given)
        watermark.config.detect_mode = "key"
        return watermark
    sys.path.append(str(checkout))
    package, name = ("semstamp", "SemStamp") if algorithm == "SEMSTAMP" else ("k_semstamp", "KSemStamp")
    import_module("sentence_transformers")
    sys.modules.setdefault("datasets", MagicMock())  # used only to train centroids
    module = import_module(f"watermark.{package}.{package}")
    del sys.modules["datasets"]
    module.sent_tokenize = split_text  # NLTK's data is not to be had everywhere
    # They would load the embedder anew for every text.
    module.SentenceTransformer, module.models = lambda modules: _embedder(), MagicMock()
    watermark = getattr(module, name)(str(config), given)
    watermark.config.path_to_centroids = config.parent / "centroids.pt"
    return watermark


def detector(config, checkout=None, vocabulary_size=49152):
    """Text -> the makers' z-score."""
    fields = json.loads(config.read_bytes())
    if "algorithm_name" in fields:
        watermark = markllm(config, checkout)
        return lambda text: float(watermark.detect_watermark(text)["score"])

    def tokens(text):
        return tokenizer()(text, add_special_tokens=False, return_tensors="pt").input_ids

    if "hashing_key" in fields:
        from transformers import LlamaConfig, WatermarkDetector

        theirs = WatermarkDetector(LlamaConfig(vocab_size=vocabulary_size, bos_token_id=0), "cpu", fields)
        return lambda text: float(theirs(tokens(text), return_dict=True).z_score[0])
    processor = watermarking(config).construct_processor(vocabulary_size, "cpu")

    def mean_g_value_as_z(text):
        ids = tokens(text)
        g_values = processor.compute_g_values(ids)[processor.compute_context_repetition_mask(ids)]
        return (int(g_values.sum()) - g_values.numel() / 2) / (g_values.numel() / 4) ** 0.5

    return mean_g_value_as_z


@cache
def _embedder():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-mpnet-base-v2")
