"""The paper's claims about online marking, replayed over the data folder's pools."""

import numpy as np

from auditor.schemes.pmark.published import published_z
from auditor.schemes.pmark.resampled import medians
from benchmarks.evaluation import pasted, rekey, texts
from benchmarks.evaluation.trials import LOOSE, detected, percent, text_of
from benchmarks.tables import publish, table
from tests.marker import VARIANTS

SAMPLES = (8, 16, 64)
CHANNELS = (1, 2, 3, 4)
SENTENCES = 12
KEYS = 5


def samples_and_channels(folder, rng):
    answers = texts.authors(folder)
    rows = [[f"N={n}", *(_cell(answers, n, channels, rng) for channels in CHANNELS)] for n in SAMPLES]
    publish("evaluation.md", "n-and-b", table(["", *(f"b={channels}" for channels in CHANNELS)], rows))


def _cell(answers, samples, channels, rng):
    ours, seen, null = [], [], []
    for answer in answers * KEYS:
        (pivots, rows), pools = pasted.fresh_key(rng, channels), answer.pools[:SENTENCES]
        fewer = rekey.Pools(pools.vectors, pools.valid & (pools.valid.cumsum(1) <= samples), pools.chosen)
        chosen = pools.vectors[np.arange(SENTENCES), rekey.replayed("online", fewer, pivots, rows, rng)]
        # The vectors are given, so the words need only split into as many sentences.
        text = text_of(
            " ".join(f"{'Word ' * 18}{'x' * i}s." for i in range(2, 2 + SENTENCES)), lambda _, c=chosen: c
        )
        ours.append(detected(text, (pivots, rows), [LOOSE], None))
        drawn = [
            rng.choice(pool[valid] @ pivots, samples)
            for pool, valid in zip(pools.vectors, pools.valid, strict=True)
        ]
        offsets = chosen @ pivots - medians(drawn)
        seen.append(published_z(offsets, rows))
        null += [published_z(offsets, rng.permutation(rows)) for _ in range(40)]
    return f"{percent(np.array(seen) > np.quantile(null, 1 - LOOSE))} / {percent(ours)}"


def distortion(folder, rng):
    """Total variation between a pool and the marker's choice from it, averaged over a row's values."""
    rows = []
    for variant, samples in [("online", n) for n in SAMPLES[:-1]] + [(variant, 64) for variant in VARIANTS]:
        distances = []
        for answer in texts.authors(folder):
            for pool, candidates in zip(answer.pools.vectors, answer.candidates, strict=True):
                _, sentence = np.unique(candidates[:samples], return_inverse=True)
                alive = rekey.survivors(variant, pool[: len(sentence)] @ rekey.random_pivots(rng), True)
                chances = (alive / alive.sum(1, keepdims=True)).mean(0)
                distances.append(np.abs(np.bincount(sentence, chances - 1 / len(sentence))).sum() / 2)
        rows.append([variant, samples, f"{np.mean(distances):.2f}", f"{np.quantile(distances, 0.95):.2f}"])
    publish("evaluation.md", "distortion", table(["Variant", "N", "Mean distance", "95th percentile"], rows))
