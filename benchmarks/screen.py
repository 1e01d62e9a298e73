"""How far the int8 screen's vectors lie from the exact ones, on texts that it was not calibrated on."""

import random

import numpy as np

from auditor.encoder import DEFAULT_ENCODER, identify, load
from auditor.sentences import split_text
from benchmarks import data
from benchmarks.corpus import store
from benchmarks.tables import publish, table

TRIED_ON = 100  # the first texts of human.jsonl served to choose among the screen's short cuts
SENTENCES = 1000
PIVOTS = 1000


def row(label, texts):
    sentences = sorted({sentence for text in texts for sentence in split_text(text)})
    sentences = random.Random(0).sample(sentences, min(SENTENCES, len(sentences)))
    encoded = load(identify(DEFAULT_ENCODER)).encode(sentences, "screen")
    if encoded.precision != "screen":
        raise SystemExit("This machine has no screen.")
    exact = data.vectors(sentences)
    pivots = np.random.default_rng(0).standard_normal((exact.shape[1], PIVOTS))
    pivots /= np.linalg.norm(pivots, axis=0)
    cosines, errors = (exact * encoded.vectors).sum(1), (encoded.vectors - exact) @ pivots
    flipped = np.mean((exact @ pivots >= 0) != (encoded.vectors @ pivots >= 0))
    return [
        label,
        f"{len(sentences):,}",
        f"{cosines.mean():.4f}",
        f"{cosines.min():.3f}",
        f"{errors.std() * np.sqrt(len(pivots)):.2f}",
        f"{flipped:.1%}",
    ]


def main():
    folder = data.parser(__doc__).parse_args().data
    answers = [record for part in ("held-out", "larger") for record in store.records(part)]
    sets = {
        "Chat": ["".join(record["sentences"]) for record in answers],
        "Web": [record["text"] for record in data.records(folder, "human")[TRIED_ON:]],
    }
    header = [
        "Text",
        "Sentences",
        "Mean cosine",
        "Least cosine",
        "Standardised error",
        "Signs flipped",
    ]
    rows = [row(label, texts) for label, texts in sets.items()]
    publish("encoders.md", "screen", table(header, rows))


if __name__ == "__main__":
    main()
