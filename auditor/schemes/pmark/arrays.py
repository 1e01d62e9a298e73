"""Array types, and the few operations that all of the test's models share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Vectors = NDArray[np.float32]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]  # a row is one integer, whose bit j is channel j's


def logistic(odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def by_row_value(zero: Floats, one: Floats) -> Floats:
    """[..., channel] factors of each bit's two values -> [..., row value]: their products."""
    table = np.ones((*one.shape[:-1], 1))
    for channel in range(one.shape[-1]):
        table = np.concatenate([table * zero[..., channel, None], table * one[..., channel, None]], -1)
    return table


def pick(weights: Floats, uniforms: Floats) -> Rows:
    """For each uniform, an index along the last axis, in proportion to the weights."""
    cumulative = weights.cumsum(-1)
    if weights.ndim == 1:
        return np.asarray(cumulative[:-1].searchsorted(uniforms * cumulative[-1], "right"))
    return np.asarray((cumulative[:, :-1] <= uniforms[:, None] * cumulative[:, -1:]).sum(-1))


def slices(length: int, step: int) -> list[slice]:
    return [slice(first, min(first + step, length)) for first in range(0, length, step)]
