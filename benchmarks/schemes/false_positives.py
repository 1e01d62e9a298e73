"""How often unmarked text is flagged under a fresh key, by our p-value and by the makers' detectors.

python -m benchmarks.schemes.false_positives --data FOLDER
"""

import numpy as np
from scipy.special import gammaincc, ndtr

from auditor.documents import Document
from auditor.schemes import Batch, scheme
from auditor.schemes.common.search import p_values
from auditor.sentences import split, split_text
from benchmarks import data
from benchmarks.schemes.common import PAGE, web_texts
from benchmarks.tables import publish, table
from tests.schemes import answers, corpus
from tests.schemes.fresh import fresh

TRIALS, UPV_TRIALS = 1500, 300  # UPV's test runs a network 256 times for each token
SYNTHID_TRIALS = 100  # under each of SGLang's SynthID keys, whose null is slow to sample


def templated(sentences, rng):
    """A form letter: three sentences, twenty times, with two words of each filled in anew."""
    forms = [sentence.split() for sentence in sentences[:3]]
    slots = [rng.integers(len(form), size=2) for form in forms]
    return "\n\n".join(
        " ".join(str(rng.integers(1000)) if place in own else word for place, word in enumerate(form))
        for form, own in list(zip(forms, slots, strict=True)) * 20
    )


def unmarked(texts, rng):
    """Kind of text -> the texts, split."""
    sentences = [split_text(text) for text in texts]
    long = [place for place, some in enumerate(sentences) if len(some) >= 20]
    closeness = {place: np.linalg.norm(data.vectors(sentences[place]).mean(0)) for place in long}
    kinds = {
        "web": texts,
        "repetitive": [" ".join(some[:10] * 8) for some in sentences if len(some) >= 10],
        "templated": [templated(some, rng) for some in sentences],
        "one topic": [texts[place] for place in sorted(long, key=closeness.get)[-50:]],
    }
    return {kind: [split(Document("", text)) for text in some] for kind, some in kinds.items()}


def makers_p_value(key, trials):
    """From `published_z`, which the tests show to be the makers' score. Their Gumbel tails are Gamma's."""
    z = trials.published_z or 0
    if "gumbel" not in key.settings.get("algorithm", ""):
        return ndtr(-z)
    share, padded = key.settings.get("second_key_share", 0), 4 * (key.scheme == "vllm")
    count = min(padded + (trials.previous < 0).sum(), np.inf if padded else 4096)
    shape = count / (share**2 + (1 - share) ** 2)
    return gammaincc(shape, shape + z * shape**0.5)


def cells(key, kinds, rng):
    """Ours and the makers' rate for each kind at 1%, and for all at 0.1%."""
    count = UPV_TRIALS if key.scheme == "upv" else TRIALS
    found, batch = np.zeros((count, len(kinds), 2)), Batch(data.StoredEncoder)
    for trial, result in enumerate(found):
        if trial % (SYNTHID_TRIALS if "null_counts" in key.tables else 1) == 0:
            detector = scheme(key.scheme).detector(fresh(key, rng))
        tried = detector.trials([proses[trial % len(proses)] for proses in kinds], batch)
        result[:] = [(p_values(each)[0], makers_p_value(key, each)) for each in tried]
    rates = [*(found <= 0.01).mean(0), (found <= 0.001).mean((0, 1))]
    return [f"{100 * ours:.2f}/{100 * theirs:.2f}" for ours, theirs in rates]


def main():
    rng, rows = np.random.default_rng(0), []
    kinds = unmarked(web_texts(data.parser(__doc__).parse_args().data), rng)
    configs = {record["mark"]: record["config"] for record in answers.records("fit")}
    keys = {title: answers.key(mark, configs[mark]) for mark, title in answers.MARKS.items()}
    keys |= {title: corpus.key(name) for name, title in corpus.NAMES.items() if name != "pmark"}
    for title, key in keys.items():
        narrow = "one topic" if "semstamp" in key.scheme else "templated"
        rows.append([title, *cells(key, [kinds[kind] for kind in ("web", "repetitive", narrow)], rng)])
    header = ["Mark", "Web, 1%", "Repetitive, 1%", "Narrow, 1%", "All, 0.1%"]
    publish(PAGE, "false-positives", table(header, rows))


if __name__ == "__main__":
    main()
