"""How often unmarked text is flagged under a fresh key, by our p-value and by the makers' detectors."""

from dataclasses import replace

import numpy as np
from scipy.special import gammaincc, ndtr

from auditor.documents import Document
from auditor.schemes import Batch, scheme
from auditor.schemes.common.bins import valid_bins
from auditor.schemes.common.search import p_values
from auditor.schemes.sglang.synthid import null_tables
from auditor.sentences import split, split_text
from benchmarks import data
from benchmarks.schemes import answers, corpus
from benchmarks.tables import publish, table

ALPHAS = (0.01, 0.001)
TRIALS = {"servers": 4000, "others": 2000}
SYNTHID_TRIALS = 100  # under each of SGLang's SynthID keys, whose null is slow to sample


def fresh(key, rng):
    """The same settings under a new secret."""
    tables, secret = dict(key.tables), int(rng.integers(1, 2**32))
    if key.scheme == "green-red":
        tables["secret"] = np.array([secret])
    elif key.scheme == "synthid":
        tables["keys"] = rng.integers(0, 2**16, len(tables["keys"]))
    elif key.scheme in ("vllm", "sglang"):
        tables["keys"] = rng.integers(0, 2**64, len(tables["keys"]), np.uint64).view(tables["keys"].dtype)
        tables |= null_tables(tables["keys"]) if "null_counts" in tables else {}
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


def templated(sentences, rng):
    """A form letter: three sentences, twenty times, with two words of each filled in anew."""
    forms = [sentence.split() for sentence in sentences[:3]]
    slots = [rng.integers(len(form), size=2) for form in forms]
    return "\n\n".join(
        " ".join(str(rng.integers(1000)) if place in own else word for place, word in enumerate(form))
        for form, own in list(zip(forms, slots, strict=True)) * 20
    )


def unmarked(folder, family, rng):
    """Kind of text -> the texts."""
    texts = [record["text"] for record in data.records(folder, "human")]
    sentences = [split_text(text) for text in texts]
    kinds = {"Web": texts, "Repetitive": [" ".join(some[:10] * 8) for some in sentences if len(some) >= 10]}
    if family == "servers":
        return kinds | {"Templated": [templated(some, rng) for some in sentences]}
    long = [place for place, some in enumerate(sentences) if len(some) >= 20]
    closeness = {place: np.linalg.norm(data.vectors(sentences[place]).mean(0)) for place in long}
    return kinds | {"Single topic": [texts[place] for place in sorted(long, key=closeness.get)[-50:]]}


def makers_p_value(key, trials):
    """From `published_z`, which the tests show to be the makers' score. Their Gumbel tails are Gamma's."""
    z = trials.published_z or 0
    if "gumbel" not in key.settings.get("algorithm", ""):
        return ndtr(-z)
    share, padded = key.settings.get("second_key_share", 0), 4 * (key.scheme == "vllm")
    count = min(padded + (trials.previous < 0).sum(), np.inf if padded else 4096)
    shape = count / (share**2 + (1 - share) ** 2)
    return gammaincc(shape, shape + z * shape**0.5)


def rates(key, kinds, batch, count, rng):
    """[alpha, kind, ours or the makers']."""
    results = np.zeros((count, len(kinds), 2))
    for trial, result in enumerate(results):
        if trial % (SYNTHID_TRIALS if "null_counts" in key.tables else 1) == 0:
            detector = scheme(key.scheme).detector(fresh(key, rng))
        tried = detector.trials([proses[trial % len(proses)] for proses in kinds.values()], batch)
        result[:] = [(p_values(each)[0], makers_p_value(key, each)) for each in tried]
    return [(results <= alpha).mean(0) for alpha in ALPHAS]


def main():
    parser = data.parser(__doc__)
    parser.add_argument("family", choices=TRIALS)
    arguments, rng, rows = parser.parse_args(), np.random.default_rng(0), []
    family, batch = arguments.family, Batch(data.StoredEncoder)
    kinds = {
        kind: [split(Document("", text)) for text in texts]
        for kind, texts in unmarked(arguments.data, family, rng).items()
    }
    if family == "servers":
        configs = {record["mark"]: record["config"] for record in answers.records("fit")}
        keys = {title: answers.key(mark, configs[mark]) for mark, title in answers.MARKS.items()}
    else:
        keys = {title: corpus.key(name) for name, title in corpus.NAMES.items() if name != "pmark"}
    for title, key in keys.items():
        measured = np.concatenate(rates(key, kinds, batch, TRIALS[family], rng))
        rows.append([title, *(f"{100 * ours:.2f}/{100 * theirs:.2f}" for ours, theirs in measured)])
    header = ["Mark", *(f"{kind}, {100 * alpha:g}%" for alpha in ALPHAS for kind in kinds)]
    publish(corpus.PAGE, f"false-positives-{family}", table(header, rows))


if __name__ == "__main__":
    main()
