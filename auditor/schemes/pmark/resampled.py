"""Emission models for units whose candidates were drawn again from an LLM. docs/method.md has the reasoning.

Nothing here sees the key's bits, so a poor model costs power and never validity.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import betainc

from auditor.resampling import FEWEST_CANDIDATES
from auditor.schemes.pmark.arrays import Floats, Vectors, by_row_value, logistic
from auditor.schemes.pmark.emissions import standardised
from auditor.schemes.pmark.parameters import Parameters

GENERATOR_SAMPLES = (64, 16)  # the paper's N, and a small one. A key does not record it.
SURPRISE = 0.005  # the least chance that any model gives to a bit
REACH, FADING = 30, 6  # of the neighbours' mean, in units


def median(values: Floats) -> Floats:
    """Along the first axis, as Harrell and Davis (Biometrika 1982) estimate it."""
    return np.asarray(order_weights(len(values)) @ np.sort(values, axis=0))


@cache
def order_weights(count: int) -> Floats:
    return np.asarray(np.diff(betainc((count + 1) / 2, (count + 1) / 2, np.linspace(0, 1, count + 1))))


def medians(pools: Sequence[Floats]) -> Floats:
    """[unit, channel], from each unit's cosines; zero, as offline, where it has no candidates."""
    return np.array([median(pool) if len(pool) else np.zeros(pool.shape[1]) for pool in pools])


def row_ratios(
    vectors: Vectors, pools: Sequence[Vectors], pivots: Vectors, residuals: Floats, fitted: Parameters
) -> Floats:
    """[emission model, unit, row value]. With too few candidates, a unit's ratios are NaN.

    `fitted.resampled` is [model, cue], for all but the offline model.
    """
    ones = bit_chances(cues(vectors, pools, pivots, residuals), fitted.resampled)
    offline = np.full((1, len(vectors), 2 ** pivots.shape[1]), np.nan)
    for i, pool in enumerate(pools):
        if len(pool) >= FEWEST_CANDIDATES:
            offline[0, i] = _offline(standardised(vectors[i], pivots), standardised(pool, pivots))
    return np.concatenate([offline, by_row_value(2 - 2 * ones, 2 * ones)])


def bit_chances(seen: Floats, slopes: Floats) -> Floats:
    return SURPRISE + (1 - 2 * SURPRISE) * logistic(np.moveaxis(seen @ slopes.T, -1, 0))


def cues(vectors: Vectors, pools: Sequence[Vectors], pivots: Vectors, residuals: Floats) -> Floats:
    """[unit, channel, cue]: signs that the unit lay above its generator's median."""
    cosines = standardised(vectors, pivots)
    rank, score, gap, pull = np.full((4, *cosines.shape), np.nan)
    # Each channel halves the generator's candidates, so a later channel's median is less certain.
    remaining = np.maximum(np.mean(GENERATOR_SAMPLES) / 2.0 ** np.arange(cosines.shape[1]), 2)
    for i, pool in enumerate(pools):
        if len(pool) < FEWEST_CANDIDATES:
            continue
        drawn = standardised(pool, pivots)
        doubt, width = np.sqrt(1 / len(pool) + 1 / remaining), _width(drawn)
        gap[i] = cosines[i] - drawn.mean(0)
        rank[i] = np.tanh(2 * (cosines[i] - drawn) / width).mean(0) / doubt
        score[i] = (gap[i] / width).clip(-3, 3) / doubt
        # A reworded sentence probably began as something like the candidates that it most resembles.
        likeness = np.exp(10 * (pool @ vectors[i]).astype(np.float64))
        pull[i] = likeness @ drawn / likeness.sum() - drawn.mean(0)
    # A gap that the neighbours share comes from a change of style or of model, not from the mark.
    return np.stack([rank, score, gap, _neighbours_mean(gap), residuals, pull], -1)


def _offline(cosines: Floats, drawn: Floats) -> Floats:
    """A sentence is chosen for a row if no other candidate of the generator has signs that fit better."""
    values, weights = np.arange(2 ** len(cosines)), 1 << np.arange(len(cosines))
    bits, positive = values[:, None] & weights > 0, logistic(4 * drawn / _width(drawn))
    shares = by_row_value(1 - positive, positive).mean(0) + 1e-6
    own = (cosines >= 0) @ weights
    chances = np.zeros(len(values))
    # The paper counts the channels missed; its code goes channel by channel, so the first matters most.
    for penalty in (bits.sum(1), bits @ weights[::-1]):
        misfit = penalty[values[:, None] ^ values]  # [row, a candidate's signs]
        level, worse = ((compare(misfit, misfit[:, [own]]) @ shares) for compare in (np.equal, np.greater))
        for samples in GENERATOR_SAMPLES:
            chosen = ((worse + level) ** samples - worse**samples) / level
            chances += chosen / chosen.sum()
    kept = np.where(bits, 1 - SURPRISE, SURPRISE)
    return np.asarray(chances / chances.mean() @ by_row_value(1 - kept, kept))


def _width(drawn: Floats) -> Floats:
    """Each channel's standard deviation, drawn a little towards the others'. Never 0."""
    variances = drawn.var(0)
    return np.asarray(np.sqrt((len(drawn) * variances + 4 * variances.mean()) / (len(drawn) + 4) + 1e-5))


def _neighbours_mean(values: Floats) -> Floats:
    """For each unit, a mean over the others that fades with distance, and skips NaN."""
    kernel = np.exp(-np.abs(np.arange(-REACH, REACH + 1)) / FADING)
    kernel[REACH] = 0
    total, weight = (
        np.apply_along_axis(np.convolve, 0, part, kernel)[REACH:-REACH]
        for part in (np.nan_to_num(values), np.isfinite(values))
    )
    return np.asarray(total / (weight + 0.5))
