"""Writes vectors.json: texts from the makers' generators, with the scores that their detectors give."""

import argparse
import json
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.schemes import corpus, makers, support
from tests.schemes.support import GREEN_RED, KGW

OTHER_TEXT = corpus.texts("pmark")[3]
CASES = {
    "lefthash": ("green-red", GREEN_RED | {"context_width": 2, "hashing_key": 2**62 + 135}),
    "selfhash": ("green-red", GREEN_RED | {"context_width": 3, "seeding_scheme": "selfhash"}),
    "kgw-time": ("green-red", KGW | {"prefix_length": 5}),
    "kgw-additive": ("green-red", KGW | {"prefix_length": 2, "f_scheme": "additive", "gamma": 0.25}),
    "kgw-skip": ("green-red", KGW | {"prefix_length": 3, "f_scheme": "skip"}),
    "kgw-min": ("green-red", KGW | {"prefix_length": 3, "f_scheme": "min"}),
    "synthid": (
        "synthid",
        support.SYNTHID | {"ngram_len": 3, "sampling_table_size": 50_000, "keys": [7, -9, 2**40]},
    ),
    "upv": ("upv", support.UPV),
    "semstamp": ("semstamp", support.SEMSTAMP | {"max_new_tokens": 40, "min_new_tokens": 0, "gamma": 0.5}),
    "k-semstamp": ("k-semstamp", support.K_SEMSTAMP | {"max_new_tokens": 40, "N_max": 8}),
}


def write_files(fields, folder):
    """A config file with the pickles that it names, as MarkLLM reads them."""
    import torch

    torch.save(torch.tensor(support.centroids()), folder / "centroids.pt")
    torch.save(
        {name: torch.tensor(array) for name, array in support.network().items()}, folder / "generator.pt"
    )
    unused = import_module("markllm.watermark.upv.network_model").UPVDetector(16)
    torch.save(unused.state_dict(), folder / "detector.pt")
    absolute = {name: str(folder / value) for name, value in fields.items() if name.endswith("_model_name")}
    (folder / "config.json").write_text(json.dumps(fields | absolute), encoding="utf-8")
    return folder / "config.json"


def generate(config, prompt, checkout=None):
    import torch

    torch.manual_seed(0)
    model, sampling = makers.model(), {"do_sample": True, "max_new_tokens": 60, "min_new_tokens": 60}
    if "algorithm_name" in json.loads(config.read_bytes()):
        model.config._name_or_path = "opt"  # MarkLLM's SemStamp turns away any other name
        return makers.markllm(config, checkout, model, **sampling).generate_watermarked_text(prompt)
    given = makers.tokenizer()(prompt, return_tensors="pt")
    return makers.tokenizer().decode(
        model.generate(**given, **sampling, watermarking_config=makers.watermarking(config))[0]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--markllm", type=Path, required=True, help="a clone of THU-BPM/MarkLLM")
    checkout = parser.parse_args().markllm
    vectors = json.loads(support.VECTORS.read_bytes()) if support.VECTORS.exists() else {}
    for (name, (scheme, fields)), prompt in zip(CASES.items(), corpus.texts("prompts"), strict=False):
        case = vectors.setdefault(name, {"scheme": scheme, "fields": fields})
        with TemporaryDirectory() as folder:
            config = write_files(fields, Path(folder))
            if "text" not in case:  # generating is slow, so a text is kept
                case["text"] = generate(config, prompt, checkout).replace("\xa0", " ")  # as we clean it
            theirs = makers.detector(config, checkout)
            case["z"], case["other_z"] = theirs(case["text"]), theirs(OTHER_TEXT)
        support.VECTORS.write_text(json.dumps(vectors, indent=1) + "\n", encoding="utf-8")
