"""Fits and measures the check for an endpoint that marks, with endpoints played from the corpus's pools.

python -m benchmarks.marking              prints WEIGHTS for auditor/schemes/pmark/marking.py
python -m benchmarks.marking --measure    writes the table of docs/online.md, from held-out texts
"""

import argparse
from itertools import product

import numpy as np

from auditor.schemes.pmark import marking
from benchmarks.corpus import store
from benchmarks.tables import publish, table

SENTENCES, SAMPLES, CHANNELS = 12, 32, 4
GENERATOR_SAMPLES = 64
VARIANTS = ("online", "offline")
ROWS = {"row 1": np.ones(SENTENCES, int), "the next row": np.arange(1, SENTENCES + 1)}
SUPPLIES = ("smoothed", "replayed")


def corpus_texts(part):
    """The key that marked each, the vectors of its first sentences, and those of their other candidates."""
    texts = []
    for record in store.records(part):
        sentences, pools = record["sentences"][:SENTENCES], record["pools"][:SENTENCES]
        if len(pools) == SENTENCES:
            for sentence, pool in zip(sentences, pools, strict=True):
                pool.remove(sentence)
            own, *others = map(store.pool_vectors, (sentences, *pools))
            texts.append((store.seeded_key(record["key_seed"]), own, others))
    return texts


def smoothed(pool, rng):
    """256 candidates with the pool's mean and covariance, by the smoothed bootstrap (Silverman 1986)."""
    noise = rng.standard_normal((256, len(pool))) / np.sqrt(len(pool))
    mix = np.sqrt(0.75) * np.eye(len(pool))[rng.integers(len(pool), size=256)] + 0.5 * noise
    return pool.mean(0) + mix.astype(np.float32) @ (pool - pool.mean(0))


def marked(pool, variant, row, rng):
    """What a marking endpoint gives. `pool` is [candidate, axis], and the first axes are the pivots."""
    cosines = pool[:, :CHANNELS] * (2 * (row >> np.arange(CHANNELS) & 1) - 1)
    drawn = rng.integers(len(pool), size=(SAMPLES, GENERATOR_SAMPLES))
    if variant == "offline":
        return pool[drawn[np.arange(SAMPLES), (cosines[drawn] >= 0).sum(-1).argmax(1)]]
    for channel in cosines.T:
        drawn = np.take_along_axis(drawn, channel[drawn].argsort(1), 1)[:, drawn.shape[1] // 2 :]
    return pool[drawn[np.arange(SAMPLES), rng.integers(drawn.shape[1], size=SAMPLES)]]


def directions(count, rng):
    drawn = rng.standard_normal((768, count), np.float32)
    return drawn / np.linalg.norm(drawn, axis=0)


def trials(texts, count, rng):
    """((guess, variant, supply), rows, features) for each text and marking endpoint, under fresh keys."""
    random = directions(count, rng)
    for _, own, pools in texts:
        shared = [vectors @ random for vectors in (own, *pools)]
        for guess, variant, supply in product(ROWS, VARIANTS, SUPPLIES):
            pivots, rows = store.seeded_key(rng.integers(2**63))
            sentences, *supplies = (
                np.hstack([v @ pivots, s]) for v, s in zip((own, *pools), shared, strict=True)
            )
            supplies = [smoothed(pool, rng) if supply == "smoothed" else pool for pool in supplies]
            given = [marked(p, variant, row, rng) for p, row in zip(supplies, rows[ROWS[guess]], strict=True)]
            yield (guess, variant, supply), rows, marking.features(given, sentences)


def fit(texts, rng):
    """Fisher's linear discriminant between the pivots and random directions, over whole documents."""
    shifts, nulls = ({case: [] for case in product(ROWS, VARIANTS)} for _ in range(2))
    for (guess, variant, _), rows, found in trials(texts * 2, 48, rng):
        for channel in range(CHANNELS):
            means = found[rows[ROWS[guess]] >> channel & 1, :, np.arange(SENTENCES)].mean(0)
            means -= means[:, CHANNELS:].mean(1, keepdims=True)
            shifts[guess, variant].append(means[:, channel])
            nulls[guess, variant].append(means[:, CHANNELS:])
    weights = []
    for case, shift in shifts.items():
        covariance = np.cov(np.hstack(nulls[case]))
        found = np.linalg.solve(covariance + 0.02 * np.diag(covariance.diagonal()), np.mean(shift, 0))
        weights.append(found / np.abs(found).max())
    return np.reshape(weights, (len(ROWS), len(VARIANTS), -1)).round(2)


def honest_scores(texts, keys, rng):
    """Under the key that marked each text, and under `keys` - 1 others."""
    for (pivots, rows), own, pools in texts:
        yield marking.marking_score(pools, pivots, rows, own)
        axes = directions(CHANNELS * keys + marking.DIRECTIONS, rng)
        found = marking.features([pool @ axes for pool in pools], own @ axes)
        for first in range(CHANNELS, CHANNELS * keys, CHANNELS):
            some = found[..., np.r_[first : first + CHANNELS, -marking.DIRECTIONS : 0]]
            yield marking.score_of(some, np.arange(SENTENCES), rng.integers(0, 16, 250), CHANNELS)


def refusals(texts, rng):
    """Endpoint -> its scores."""
    scores = {"honest": list(honest_scores(texts, 50, rng))}
    for case, rows, found in trials(texts * 3, marking.DIRECTIONS, rng):
        scores.setdefault(case, []).append(marking.score_of(found, np.arange(SENTENCES), rows, CHANNELS))
    return scores


def measure(texts, rng):
    refused = {case: np.greater(each, marking.REFUSED_ABOVE) for case, each in refusals(texts, rng).items()}
    cases = list(product(ROWS, VARIANTS))
    shares = [[refused[*case, supply].mean() for case in cases] for supply in SUPPLIES]
    ranges = [f"{min(each):.0%} to {max(each):.0%}" for each in shares]
    honest = f"{refused['honest'].sum()} of {len(refused['honest']):,}"
    return table(
        ["Endpoint", "Honest", *(f"Marking, {each}" for each in SUPPLIES)], [["Refused", honest, *ranges]]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--measure", action="store_true")
    generator = np.random.default_rng(0)
    if parser.parse_args().measure:
        publish("online.md", "refusals", measure(corpus_texts("held-out"), generator))
    else:
        print(fit(corpus_texts("fit") + corpus_texts("base-fit"), generator).tolist())
