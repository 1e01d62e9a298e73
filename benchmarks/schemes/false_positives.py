"""How often unmarked text is flagged under a fresh key, by our p-value and by the makers' z-score."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from auditor.documents import Document
from auditor.schemes import Batch, scheme
from auditor.schemes.common.bins import valid_bins
from auditor.schemes.common.search import p_values
from auditor.sentences import split, split_text
from benchmarks import data
from benchmarks.schemes import corpus
from benchmarks.tables import publish, table

ALPHAS = (0.01, 0.001)


def fresh(key, rng):
    """The same settings under a new secret."""
    tables, secret = dict(key.tables), int(rng.integers(1, 2**32))
    if key.scheme == "green-red":
        tables["secret"] = np.array([secret])
    elif key.scheme == "synthid":
        tables["keys"] = rng.integers(0, 2**16, len(tables["keys"]))
    elif key.scheme == "upv":
        # It was trained on random labels for random numbers, so it might as well have learnt them with
        # their bits shuffled and flipped, or with the colours swapped.
        weight = rng.permutation(tables["sub_net.layers.0.weight"], axis=1)
        flips = rng.integers(0, 2, weight.shape[1]).astype(np.float32)
        tables["sub_net.layers.0.weight"] = weight * (1 - 2 * flips)
        tables["sub_net.layers.0.bias"] = tables["sub_net.layers.0.bias"] + weight @ flips
        for name in ("output_layer.weight", "output_layer.bias"):
            tables[name] = tables[name] * (-1) ** secret
    else:
        tables["valid"] = valid_bins(secret, key.settings["bins"], key.settings["valid_share"], "cpu")
    return replace(key, tables=tables)


def unmarked(folder):
    """Kind of text -> the texts."""
    texts = [record["text"] for record in data.records(folder, "human")]
    sentences = [split_text(text) for text in texts]
    long = [place for place, some in enumerate(sentences) if len(some) >= 20]
    closeness = {place: np.linalg.norm(data.vectors(sentences[place]).mean(0)) for place in long}
    return {
        "web text": texts,
        "10 sentences, 8 times": [" ".join(some[:10] * 8) for some in sentences if len(some) >= 10],
        "single topic": [texts[place] for place in sorted(long, key=closeness.get)[-50:]],
    }


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    arguments = parser.parse_args()
    kinds = {
        kind: [split(Document("", text)) for text in texts]
        for kind, texts in unmarked(arguments.data).items()
    }
    rng, batch, rows = np.random.default_rng(0), Batch(data.StoredEncoder), []
    for name in list(corpus.NAMES)[:-1]:
        results = np.zeros((arguments.trials, len(kinds), 2))
        for trial, result in enumerate(results):
            detector = scheme(name).detector(fresh(corpus.key(name), rng))
            tried = detector.trials([proses[trial % len(proses)] for proses in kinds.values()], batch)
            result[:] = [(p_values(each)[0], each.published_z or 0) for each in tried]
        for kind, (p, z) in zip(kinds, results.transpose(1, 2, 0), strict=True):
            rates = [rate for alpha in ALPHAS for rate in ((p <= alpha).mean(), (z >= -ndtri(alpha)).mean())]
            rows.append([corpus.NAMES[name], kind, *(f"{rate:.2%}" for rate in rates)])
        print(*rows[-len(kinds) :], sep="\n", flush=True)
    header = [
        "Scheme",
        "Text",
        *(f"{whose} at {alpha:.1%}" for alpha in ALPHAS for whose in ("Ours", "Makers'")),
    ]
    publish("schemes.md", "false-positives", f"{table(header, rows)}\n\n{arguments.trials:,} trials a row.")


if __name__ == "__main__":
    main()
