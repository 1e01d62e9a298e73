"""Chat answers that vLLM's and SGLang's own markers marked: texts/answers-{fit,held-out}.jsonl.xz.

A record has the `mark` (a name in MARKS), the server's `config`, the `prompt`, the `text`, its `tokens` as
they were sampled, and the `chances` that they had. Eight answers share each key.
"""

import json
import lzma
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor.schemes import scheme

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
MARKS = {
    "vllm": "vLLM",
    "vllm-dual": "vLLM, two keys",
    "sglang": "SGLang",
    "sglang-dual": "SGLang, two keys",
    "sglang-synthid": "SGLang, SynthID",
}


def path(part):
    return Path(__file__).parent / "texts" / f"answers-{part}.jsonl.xz"


@cache
def records(part):
    with lzma.open(path(part)) as lines:
        return [json.loads(line) for line in lines]


def server(mark):
    return mark.partition("-")[0]


def fresh_config(mark, rng):
    """The server's defaults, under new secrets from a `random.Random`."""
    one, other = rng.getrandbits(64), rng.getrandbits(64)
    return {
        "vllm": {"key": one},
        "vllm-dual": {"algorithm": "dual_key_gumbel", "key": one},
        "sglang": {"key": f"{one:x}"},
        "sglang-dual": {"key": f"{one:x}", "key_b": f"{other:x}"},
        "sglang-synthid": {"keys": [rng.getrandbits(63) for _ in range(30)]},
    }[mark]


def key(mark, config, tokenizer=MODEL):
    with TemporaryDirectory() as folder:
        (file := Path(folder, "watermark.json")).write_text(json.dumps(config))
        return scheme(server(mark)).import_key(file, {"tokenizer": str(tokenizer)})
