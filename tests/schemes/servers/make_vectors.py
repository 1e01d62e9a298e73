"""Writes vectors.json: what vLLM's and SGLang's own code scores chat answers that it marked."""

import json
from pathlib import Path

from auditor.schemes.common.vocabulary import stored_tokenizer
from tests.schemes import answers, support

VECTORS = Path(__file__).with_name("vectors.json")
# A mark, and changes to its config.
CASES = {mark: (mark, {}) for mark in answers.MARKS} | {
    "vllm, narrow": ("vllm", {"context_width": 1, "key": 2**64 - 2}),
    "vllm, wide": ("vllm", {"context_width": 9}),
    "vllm, even keys": ("vllm-dual", {"alpha": 0.5}),
    "vllm, second key alone": ("vllm-dual", {"alpha": 1}),
    "sglang, narrow": ("sglang", {"context_window": 1, "key": "0xFFFFFFFF0000000a"}),
    "sglang, uneven keys": ("sglang-dual", {"mixing_probability": 0.8, "context_window": 7}),
    "synthid, shallow": ("sglang-synthid", {"keys": [-(2**63), 2**63 - 1, 7], "ngram_len": 2}),
}


def case(name):
    """The server, its config and a text."""
    mark, changes = CASES[name]
    record = support.marked_answers(mark)[0]
    return answers.server(mark), record["config"] | changes, record["text"]


def makers_z(server, config, text):
    from tests.schemes import wheels

    tokenizer = stored_tokenizer(support.server_key("vllm").tables["tokenizer"].tobytes())
    score, count, _ = wheels.detector(server, config)(tokenizer.encode(text, add_special_tokens=False).ids)
    mean, variance = 1, 1
    if "keys" in config:
        mean, variance = len(config["keys"]) / 2, len(config["keys"]) / 4
    elif config.get("algorithm") == "dual_key_gumbel":
        variance = config.get("alpha", 0.1) ** 2 + (1 - config.get("alpha", 0.1)) ** 2
    return (score - count * mean) / (count * variance) ** 0.5


if __name__ == "__main__":
    VECTORS.write_text(json.dumps({name: makers_z(*case(name)) for name in CASES}, indent=1) + "\n")
