"""What a sentence's vector says about its row, without an LLM. docs/method.md gives the formulas."""

import numpy as np
from numpy.typing import NDArray

from auditor.schemes.pmark.story import Floats, Ratios

OFFLINE, ONLINE, REWORDED = range(3)

# One entry a belief, in that order.
SIGN = np.array([3.3, 0.0, 0.0])  # log-odds that the cosine's sign gives
COSINE = np.array([0.0, 109.0, 46.0])  # log-odds for each unit of the cosine
BASELINE = np.array([56.0, 109.0, 37.0])  # ... and against, for each unit of the neighbours' mean
LIKENESS = np.array([2.7, 2.7, 0.0])  # how much more a neighbour counts for saying much the same
DOUBT = np.array([0.003, 0.008, 0.08])  # the least chance that either bit keeps

REACH = 12  # sentences to either side
FADING = 6.0
AHEAD = 0.25  # a later neighbour counts less: the generator saw only the earlier ones
SHRINKAGE = 0.7  # the weight of zero among the neighbours
TYPICAL_LIKENESS = 0.4
BLOCK = 64  # sentences at a time, so that a book takes linear time

# The standard deviation of a cosine's error, from rounding in the generator or from the int8 screen.
EXACT_ERROR, SCREEN_ERROR = 0.0005, 0.0047
REFERENCE_DIMENSION = 768  # cosines with a random direction shrink as one over the dimension's root


def ratios(
    vectors: NDArray[np.float32], pivots: NDArray[np.float32], error: float | Floats = EXACT_ERROR
) -> Ratios:
    """`error` is one for all, or [sentence, 1]."""
    cosines = (vectors @ pivots).astype(np.float64) * np.sqrt(len(pivots) / REFERENCE_DIMENSION)
    lean = COSINE[:, None, None] * cosines - BASELINE[:, None, None] * _baselines(vectors, cosines)
    positive, sign, doubt = _logistic(1.7 * cosines / error), SIGN[:, None, None], DOUBT[:, None, None]
    one = positive * _logistic(lean + sign) + (1 - positive) * _logistic(lean - sign)
    return row_ratios(doubt + (1 - 2 * doubt) * one)


def row_ratios(one: Floats) -> Ratios:
    """From the chance [belief, sentence, channel] that each bit is 1. Channel j is bit j of a row."""
    table = np.ones((len(one), 1, one.shape[1]))
    for chance in 2 * one.transpose(2, 0, 1)[:, :, None]:
        table = np.concatenate([table * (2 - chance), table * chance], axis=1)
    return table


def _baselines(vectors: NDArray[np.float32], cosines: Floats) -> Floats:
    """[belief, sentence, channel]: the neighbours' mean cosine, a stand-in for the candidates' median."""
    places, blocks = np.arange(len(vectors)), []
    for first in range(0, len(vectors), BLOCK):
        block, near = slice(first, first + BLOCK), slice(max(0, first - REACH), first + BLOCK + REACH)
        back = places[block, None] - places[near]
        by_place = (
            np.where(back > 0, 1, AHEAD) * np.exp(-abs(back) / FADING) * (back != 0) * (abs(back) <= REACH)
        )
        # einsum, because a BLAS product would wake threads that compete with the encoder's.
        alike = np.einsum("id,jd->ij", vectors[block], vectors[near]) - TYPICAL_LIKENESS
        weights = by_place * np.exp(LIKENESS[:, None, None] * alike)
        blocks.append(weights @ cosines[near] / (weights.sum(2, keepdims=True) + SHRINKAGE))
    return np.concatenate(blocks, axis=1)


def _logistic(odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))
