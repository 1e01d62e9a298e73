"""Tells whether an endpoint marks its own candidates with the key, which would void the p-value.

An honest model's candidates know nothing of the pivots, so along a pivot they look as they do along any
random direction, however lopsided that is. A marking endpoint keeps one side of a threshold.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.resampling import FEWEST_CANDIDATES

Floats = NDArray[np.floating[Any]]

REFUSED_ABOVE = 4.5  # an honest endpoint exceeds it for about one document in 100,000
DIRECTIONS = 512
MOST_POOLS = 100
PROMPT_SENTENCES = 8  # the most that an endpoint may have counted before the document

# [restarts at row 1 or goes on at the next row, marks online or offline, feature], as
# `python -m benchmarks.marking` prints them.
WEIGHTS = np.array(
    [
        [
            [1.0, 0.52, 0.14, 0.3, 0.01, 0.23, -0.09, 0.26, 0.45, 0.01],
            [0.09, 0.92, 0.08, 0.01, -0.13, 1.0, 0.0, 0.0, 0.05, 0.09],
        ],
        [
            [1.0, 0.61, 0.06, 0.41, 0.02, 0.32, 0.59, 0.14, 0.36, -0.03],
            [0.07, 1.0, -0.1, 0.01, -0.12, 0.96, 0.11, -0.01, 0.04, 0.04],
        ],
    ]
)


def marking_score(
    pools: Sequence[Floats], pivots: Floats, rows: NDArray[np.intp], sentences: Floats
) -> float:
    """How far the pivots stand out from random directions, in standard deviations.

    `pools` holds the [candidate, dimension] of each of the document's `sentences`.
    """
    dimension, channels = pivots.shape
    used = np.flatnonzero([len(pool) >= FEWEST_CANDIDATES for pool in pools[: len(rows)]])[:MOST_POOLS]
    if not len(used):
        return 0.0
    random = np.random.default_rng(0).standard_normal((dimension, DIRECTIONS), np.float32)
    axes = np.hstack([pivots, random / np.linalg.norm(random, axis=0)])
    drawn = [pools[i] @ axes for i in used.tolist()]
    return score_of(features(drawn, sentences[used] @ axes), used, rows, channels)


def score_of(found: Floats, places: NDArray[np.intp], rows: NDArray[np.intp], channels: int) -> float:
    """From the `features` of the pools at `places`, along the pivots and then along random directions."""
    guesses = [np.ones_like(places)], [places + start for start in range(PROMPT_SENTENCES + 1)]
    best = -np.inf
    for weights, guessed in zip(WEIGHTS, guesses, strict=True):
        bits = rows[np.array(guessed) % len(rows), None] >> np.arange(channels) & 1
        values = np.einsum("vf,bfpa->bpva", weights, found)
        totals = np.tensordot(np.stack([1 - bits, bits]), values, ([0, 2], [0, 1]))
        own = np.einsum("gcvc->gcv", totals[..., :channels])  # [guess, channel, variant]
        score = _normal_scores(own, totals[..., channels:]).sum(1).max() / np.sqrt(channels)
        # Near the threshold, this is the Bonferroni correction for the number of guesses.
        best = max(best, score - np.log(len(guessed)) / REFUSED_ABOVE)
    return float(best)


def features(pools: Sequence[Floats], own: Floats) -> Floats:
    """[bit, feature, pool, axis]: signs that a pool's [candidate, axis] cosines were chosen for that bit."""
    means = np.array([pool.mean(0) for pool in pools])
    widths = np.array([pool.std(0) for pool in pools]) + 1e-9
    usual = _root_mean_square(widths)
    narrow = -np.log(widths / usual + 0.1)
    # In a pool of few distinct meanings, many random directions are narrow too.
    trust = 1 / (narrow.var(1, keepdims=True) + 0.01)
    skew, side, edge = np.stack([_shape(*each) for each in zip(pools, usual, strict=True)], 1)
    # Where the rows change from one sentence to the next, a pool stands apart from the others.
    apart, gap = (np.tanh(each / _root_mean_square(each)) for each in (means - means.mean(0), means - own))
    lowest, highest = (np.array([extreme(pool, 0) for pool in pools]) for extreme in (np.min, np.max))
    outside = (own < lowest) * 1.0 - (own > highest)
    # Offline, candidates crowd up to zero from one side and do not cross it.
    above, below = ((near > 0) * np.exp(-np.abs(near) / usual) for near in (lowest, -highest))
    signed = np.array([skew, side, edge, apart, gap, outside, side - np.sign(own)])
    narrow *= trust / trust.mean()
    return np.array([[narrow, below, above, *-signed], [narrow, above, below, *signed]])


def _shape(pool: Floats, usual: Floats) -> Floats:
    """Along each axis: the skewness, the lean to one side of zero, and that lean close to zero."""
    standard = (pool - pool.mean(0)) / (pool.std(0) + 1e-9)
    signs, nearness = np.sign(pool), np.exp(-2 * np.abs(pool) / usual)
    return np.array([np.tanh((standard**2 * standard).mean(0)), signs.mean(0), (signs * nearness).mean(0)])


def _normal_scores(own: Floats, others: Floats) -> Floats:
    """Each value's rank among its `others`, as a quantile of the standard normal distribution."""
    ranks = (others < own[..., None]).sum(-1) + (others == own[..., None]).sum(-1) / 2
    scores = np.vectorize(NormalDist().inv_cdf)((ranks + 0.5) / (others.shape[-1] + 1))
    # Ranks end at about 3. What lies beyond all others counts at half its distance, for a long tail's sake.
    beyond = (own - others.max(-1)) / (others.std(-1) + 1e-6)
    return np.asarray(scores + beyond.clip(0) / 2)


def _root_mean_square(values: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(values).mean(-1, keepdims=True)) + 1e-9)
