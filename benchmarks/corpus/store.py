"""The corpus's files, described in README.md beside them, and the vectors of its candidates."""

import json
import lzma
from functools import cache
from pathlib import Path

import numpy as np

from auditor.encoder import DEFAULT_ENCODER
from benchmarks.data import stored
from tests.marker import seeded_key as seeded_key

FOLDER = Path(__file__).parent
MODELS = {
    "fit": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "held-out": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "larger": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "base-fit": "HuggingFaceTB/SmolLM2-135M",
    "base-held-out": "HuggingFaceTB/SmolLM2-135M",
}


class CHAT:
    @staticmethod
    def render(prompt):
        return (
            "<|im_start|>system\n"
            "You are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>\n"
            f"<|im_start|>user\n{prompt}<|im_end|>\n<|im_start|>assistant\n"
        )


def records(part):
    with lzma.open(FOLDER / f"{part}.jsonl.xz") as lines:
        return [json.loads(line) for line in lines]


def embedded(candidate):
    """What the generator gives its encoder."""
    text = " ".join(candidate.replace("“", '"').replace("”", '"').split())
    return text if text.endswith((".", "?", "!", '"')) else text + "."


def pool_vectors(candidates):
    """[candidate, dimension], from the generator's own encoder: sentence-transformers in bfloat16."""
    return stored("bfloat16", [embedded(each) for each in candidates], _encode)


def _encode(sentences):
    vectors = _generators_encoder().encode(sentences, batch_size=12).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@cache
def _generators_encoder():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(DEFAULT_ENCODER, device="cpu").bfloat16()


@cache
def edited(edit):
    """{id: text}: the model-written versions, as README.md describes them."""
    return {record["id"]: record["text"] for record in records("edits") if record["edit"] == edit}
