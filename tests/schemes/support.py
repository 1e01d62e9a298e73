"""Keys of every scheme for tests, made without torch."""

import json
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from auditor import Auditor
from auditor.documents import Document
from auditor.schemes import scheme
from auditor.schemes.common.config import Config
from auditor.sentences import split
from tests import tiny
from tests.schemes import answers, corpus, makers

VECTORS = Path(__file__).with_name("vectors.json")
GREEN_RED, SYNTHID, SEMSTAMP, K_SEMSTAMP = (
    json.loads(corpus.config(name).read_bytes())
    for name in ("green-red", "synthid", "semstamp", "k-semstamp")
)
KGW = {"algorithm_name": "KGW", "gamma": 0.5, "delta": 2.0, "hash_key": 982451653, "z_threshold": 4.0}
KGW |= {"prefix_length": 1, "f_scheme": "time", "window_scheme": "left"}
UPV = {"algorithm_name": "UPV", "gamma": 0.5, "delta": 2.0, "z_threshold": 4.0, "prefix_length": 2}
UPV |= {"bit_number": 16, "sigma": 0.01, "default_top_k": 20, "detect_mode": "key"}
UPV |= {"generator_model_name": "generator.pt", "detector_model_name": "detector.pt"}
FIELDS = {
    "green-red": GREEN_RED,
    "synthid": SYNTHID,
    "upv": UPV,
    "semstamp": SEMSTAMP,
    "k-semstamp": K_SEMSTAMP,
}


def network(bits=16):
    """An untrained generator for the UPV fields."""
    state, weights = np.random.RandomState(0), {}
    shapes = {f"sub_net.layers.{place}": (64, 64 if place else bits) for place in range(0, 11, 2)}
    for name, shape in (shapes | {"combine_layer": (64, 192), "output_layer": (1, 64)}).items():
        drawn = state.randn(*shape) * (2 / shape[1]) ** 0.5
        weights[f"{name}.weight"] = (drawn - drawn.mean(1, keepdims=True)).astype(np.float32)
        weights[f"{name}.bias"] = (state.randn(shape[0]) / 100).astype(np.float32)
    return weights


def centroids():
    return np.random.RandomState(0).randn(8, 768).astype(np.float32)


@cache
def tokenizer_folder():
    from huggingface_hub import hf_hub_download

    hf_hub_download(makers.MODEL, "config.json")
    return str(Path(hf_hub_download(makers.MODEL, "tokenizer.json")).parent)


def imported(name, fields=None, tensors=None, **options):
    """`tensors` stand in for the pickle that the fields name."""
    if name in (*corpus.TOKEN_LEVEL, "vllm", "sglang"):
        options.setdefault("tokenizer", tokenizer_folder())
    if name in FIELDS and name != "upv":
        options.setdefault("device", "cpu")
    options = {option: value for option, value in options.items() if value is not None}
    tensors = tensors or {"upv": network(), "k-semstamp": {"": centroids()}}.get(name)

    def read(config, field):
        config.text(field)
        return tensors

    with TemporaryDirectory() as folder, patch.object(Config, "tensors", read) if tensors else nullcontext():
        file = Path(folder, "config.json")
        file.write_text(json.dumps(FIELDS[name] if fields is None else fields), encoding="utf-8")
        return scheme(name).import_key(file, options)


@cache
def key(name):
    return imported(name)


def marked_answers(mark):
    """Eight chat answers that a server's own marker marked under `server_key(mark)`."""
    return [record for record in answers.records("fit") if record["mark"] == mark]


@cache
def server_key(mark):
    return imported(answers.server(mark), marked_answers(mark)[0]["config"])


def auditor(*keys, **options):
    return Auditor(keys, encoders=lambda _: tiny.TinyEncoder(), **options)


def prose(text):
    return split(Document("text", text))


def stamped(key, count, seed=0):
    """Sentences that carry either SemStamp under the tiny encoder."""
    candidates = tiny.unmarked(40 * count, seed + 1000)
    bins = scheme(key.scheme).detector(key).bins(tiny.TinyEncoder().encode(candidates).vectors)
    chosen = [0]
    for place, candidate in enumerate(bins[1:], 1):
        if candidate in key.tables["valid"][bins[chosen[-1]]]:
            chosen.append(place)
    return [candidates[place] for place in chosen[:count]]
