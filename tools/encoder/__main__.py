"""Makes models/all-mpnet-base-v2 again: python -m tools.encoder --data FOLDER"""

import tempfile
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper
from transformers import MPNetModel

from auditor.encoder import profiles, runtime, store
from auditor.encoder.protocol import EncoderId
from benchmarks import data
from benchmarks.screen import CALIBRATION_TEXTS
from tools.encoder import mpnet
from tools.encoder.calibration import UNUSUAL, calibrate
from tools.encoder.graph import Graph, Weights
from tools.encoder.screen import Screen

REVISION = "e8c3b32edf5434bc2275fc9bab85f82640a19130"


def probe():
    """The largest products that the screen can meet, for `runtime.int8_is_sound`."""
    g = Graph(None)
    sums = g.MatMulIntegerToFloat("levels", np.full((64, 64), 127, np.int8), 1.0, 1.0)
    return g.serialize([helper.make_tensor_value_info("levels", TensorProto.UINT8, [8, 64])], [sums])


def files(folder, sentences):
    published = (profiles.TOKENIZER, profiles.PUBLISHED_WEIGHTS)
    for name in published:
        hf_hub_download(profiles.DEFAULT_ENCODER, name, revision=REVISION, local_dir=folder)
    weights = Weights.from_safetensors(folder / profiles.PUBLISHED_WEIGHTS)
    tokenizer = runtime.open_tokenizer(folder / profiles.TOKENIZER, mpnet.MAX_TOKENS)
    model = MPNetModel.from_pretrained(profiles.DEFAULT_ENCODER, revision=REVISION)
    screen = Screen(weights, folder, tokenizer, calibrate(model, tokenizer, sentences))

    hashes = {name: store.sha256(folder / name) for name in published}
    hashes[screen.weights.name] = screen.sha256
    identity = EncoderId(profiles.DEFAULT_ENCODER, REVISION, hashes[profiles.PUBLISHED_WEIGHTS], mpnet.WIDTH)
    return {
        profiles.EXACT_GRAPH: mpnet.exact(weights),
        "screen.onnx": screen.graph,
        "recipe.onnx": screen.recipe,
        "probe.onnx": probe(),
        profiles.PROFILE: profiles.Profile(
            identity, mpnet.MAX_TOKENS, hashes, screen=screen.weights.name
        ).dumps(),
    }


def main():
    texts = data.records(data.parser(__doc__).parse_args().data, "human")[:CALIBRATION_TEXTS]
    sentences = [text["text"][start:end] for text in texts for start, end in text["sentence_spans"]]
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in files(Path(scratch), sentences + UNUSUAL).items():
            (profiles.GRAPHS / name).write_bytes(content)


if __name__ == "__main__":
    main()
