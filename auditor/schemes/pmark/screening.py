"""When a text that the int8 screen encoded deserves exact vectors. docs/method.md gives the rule."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from auditor.schemes.batch import Vectors
from auditor.schemes.pmark.beliefs import EXACT_ERROR, SCREEN_ERROR
from auditor.schemes.pmark.story import Floats

DOUBTFUL = 0.004  # a screened cosine nearer than this to zero may well have the wrong sign
SPREAD = 2.5


def thresholds(alpha: float) -> tuple[float, float]:
    """The log ratios past which a text gets a second look, and after that a whole recheck.

    A detection takes a ratio of about 1 / (30 alpha). The margin below that allows for the screen's noise,
    which is smaller in the weak texts that a large alpha flags.
    """
    middle = 1 / (30 * np.sqrt(alpha))
    return float(np.log(middle / SPREAD)), float(np.log(middle * SPREAD))


def second_look(
    vectors: Vectors, pivots: Vectors, exact: Callable[[NDArray[np.intp]], Vectors]
) -> tuple[Vectors, Floats]:
    """The vectors, with the doubtful ones made exact, and the error of each.

    The key's bits have no say in which are doubtful, so the likelihood ratio keeps its mean of 1.
    """
    doubtful = np.flatnonzero(np.abs(vectors @ pivots).min(1) < DOUBTFUL)
    vectors, errors = vectors.copy(), np.full((len(vectors), 1), SCREEN_ERROR)
    vectors[doubtful], errors[doubtful] = exact(doubtful), EXACT_ERROR
    return vectors, errors
