"""Refits FREEDOM in auditor/schemes/common/freedom.py, and shows what each Lancaster shape finds.

It reads only the `fit` part of the marked answers.
"""

from unittest.mock import patch

import numpy as np
from scipy.special import digamma

from auditor.schemes import scheme
from auditor.schemes.common.freedom import FREEDOM, token_classes
from auditor.schemes.common.search import p_values
from auditor.schemes.common.vocabulary import stored_tokenizer
from tests.schemes import answers

LEAST = 0.1  # no token is written off, since other models and languages differ
TOKENS, ALPHA = 64, 1e-4


def freedom():
    """Under a Gumbel mark, a token that had the chance p scores H(1/p) on average, a harmonic number."""
    first, *_ = records = answers.records("fit")
    key = answers.key(first["mark"], first["config"])
    tokenizer = stored_tokenizer(key.tables["tokenizer"].tobytes())
    pairs = [np.stack([record["tokens"][:-1], record["tokens"][1:]], 1) for record in records]
    classes = np.concatenate([token_classes(tokenizer, each) for each in pairs])
    gains = digamma(1 + 1 / np.concatenate([record["chances"][1:] for record in records])) - digamma(2)
    means = np.bincount(classes, gains) / np.bincount(classes)
    return np.maximum(means / gains.mean(), LEAST).round(2).reshape(FREEDOM.shape)


def found(mark, shapes):
    """The share of stretches of TOKENS tokens that each shape detects."""
    records = [record for record in answers.records("fit") if record["mark"] == mark]
    key = answers.key(mark, records[0]["config"])
    detector, tokens = scheme(key.scheme).detector(key), [np.array(record["tokens"]) for record in records]
    texts = [
        detector.ngrams(each[at : at + TOKENS]) for each in tokens for at in range(0, len(each) - TOKENS, 8)
    ]
    for shape in shapes:
        with patch.object(detector, "SHAPE", shape):
            tried = detector.ngram_trials(texts)
        yield f"{shape}: {np.mean([p_values(each)[0] <= ALPHA for each in tried]):.0%}"


if __name__ == "__main__":
    print("FREEDOM =", freedom().tolist())
    for name, title in answers.MARKS.items():
        print(f"{title}, found by shape", *found(name, (0.5, 1, 2, 5, 20, 50)), sep="   ")
