"""Resamples held-out texts of the corpus from a real llama-server, into corpus/resampled.jsonl.xz.

The model's BF16 weights need a llama.cpp that was compiled for your CPU: conda-forge's x86 build has no AVX.
docs/evaluation.md has the detection rates. Each of these calls adds the texts that the file still lacks:

python -m benchmarks.online prompt --essays 4 --others 8
python -m benchmarks.online no-prompt --others 6
python -m benchmarks.online stand-in --others 6
python -m benchmarks.online prompt --essays 4 --edit polished
"""

import argparse
import json
import lzma

from auditor.documents import from_text
from auditor.private import write_atomically
from auditor.resampling import Resampler, Sampling, resampled_sentences
from auditor.resampling.chat import load_template
from auditor.sentences import split
from benchmarks.corpus import store
from tools import llama

FILE = store.FOLDER / "resampled.jsonl.xz"
GENERATOR = store.MODELS["held-out"]
MODELS = {"prompt": GENERATOR, "no-prompt": GENERATOR, "stand-in": "HuggingFaceTB/SmolLM2-135M-Instruct"}
PORT = 18135
SAMPLES = 16
OPENING = 14  # the sentences that are kept of an answer that is no essay


def chosen(essays, others, edit):
    """(record, text) for the first essays, and for the first of the other answers."""
    records = store.records("held-out")
    for record in [each for each in records if each["kind"] == "essay"][:essays]:
        yield (
            record,
            "".join(record["sentences"]) if edit == "untouched" else store.edited(edit)[record["id"]],
        )
    for record in [each for each in records if each["kind"] != "essay"][:others]:
        yield record, "".join(record["sentences"][:OPENING])


def resample(condition, essays, others, edit):
    lines = store.records("resampled") if FILE.exists() else []
    done = {line["id"] for line in lines if (line["edit"], line["condition"]) == (edit, condition)}
    sampling, model = Sampling(chat=load_template(GENERATOR)), MODELS[condition]
    with llama.serve(model, precision="BF16", port=PORT, slots=2 * SAMPLES, window=6144) as url:
        resampler = Resampler(url, model, SAMPLES, concurrency=2)
        for record, text in chosen(essays, others, edit):
            if record["id"] in done:
                continue
            prose = split(
                from_text(text, record["id"], None if condition == "no-prompt" else record["prompt"])
            )
            pools = resampler.pools(prose, sampling)
            sentences = [sentence.text for sentence in resampled_sentences(prose, sampling)]
            names = {"id": record["id"], "edit": edit, "condition": condition}
            lines.append(names | {"text": text, "sentences": sentences, "candidates": pools.candidates})
            write_atomically(FILE, lzma.compress("".join(json.dumps(line) + "\n" for line in lines).encode()))
            print(*names.values(), len(sentences), *(note.code for note in pools.notes), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("condition", choices=MODELS)
    parser.add_argument("--essays", type=int, default=0)
    parser.add_argument("--others", type=int, default=0)
    parser.add_argument(
        "--edit", choices=("untouched", "polished"), default="untouched", help="of the essays"
    )
    resample(**vars(parser.parse_args()))
