"""Emission models: how likely each row is, given a unit's vector and no LLM. See docs/method.md."""

import numpy as np

from auditor.schemes.pmark.arrays import Floats, Vectors, by_row_value, logistic
from auditor.schemes.pmark.parameters import Parameters

# The last three are for a unit's halves, and for the unit joined to the next, in rewritten text.
OFFLINE, ONLINE, POLISHED_OFFLINE, POLISHED_ONLINE, REWORDED, FIRST_HALF, SECOND_HALF, JOINED = range(8)

# The standard deviation of a standardised cosine's error: from rounding in the generator, or from the screen.
EXACT_ERROR, SCREEN_ERROR = 0.014, 0.18


def standardised(vectors: Vectors, pivots: Vectors) -> Floats:
    """[key, unit, channel]: cosines in units in which a random pivot gives them variance 1."""
    return np.asarray((vectors @ pivots).astype(np.float64) * np.sqrt(vectors.shape[-1]))


def bit_chances(
    models: slice, cosines: Floats, residuals: Floats, features: Floats, errors: Floats, fitted: Parameters
) -> tuple[Floats, Floats]:
    """The chance [key, model, unit, channel] of bit 1, and [model, unit, 1] that the unit says nothing.

    `fitted.emissions` is [model, term, feature], `channel_gains` [model, channel], and `errors` [unit, 1].
    """
    slope, level, sign, floor, forced = (fitted.emissions[models] @ features.T).swapaxes(0, 1)[..., None]
    gains = fitted.channel_gains[models].take(range(cosines.shape[-1]), axis=1, mode="clip")[:, None]
    lean = gains * (slope * residuals[:, None] + level * cosines[:, None])
    positive = logistic(1.7 * cosines[:, None] / np.hypot(errors, fitted.edit_noise[models, None, None]))
    one = positive * logistic(lean + sign) + (1 - positive) * logistic(lean - sign)
    return 0.5 + logistic(-floor) * (one - 0.5), logistic(forced)


def row_ratios(one: Floats, forced: Floats) -> Floats:
    """[..., row value]: how much likelier each row is than by chance. The mean over the values is 1."""
    return forced + (1 - forced) * by_row_value(2 - 2 * one, 2 * one)
