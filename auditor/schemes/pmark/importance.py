"""From an e-value to a p-value.

1/E is valid by Markov's inequality, and about 30 times too large. Importance sampling sharpens it, and stays
valid for a fixed number of draws (Harrison, Biometrika 2012). The sharp value is never the larger, so 1/E may
stand in for it anywhere.
"""

from collections.abc import Iterable

import numpy as np

from auditor.schemes.pmark.arrays import Floats

SMALLEST = 1e-300
MOST_DRAWS, FEWEST_DRAWS = 240, 30
DRAWN_UNITS = 24_000  # draws × units, within those limits


def bound(log_e_values: Floats) -> Floats:
    return np.asarray(np.exp(-np.clip(log_e_values, 0, -np.log(SMALLEST))))


def draw_count(units: int) -> int:
    return min(max(DRAWN_UNITS // units, FEWEST_DRAWS), MOST_DRAWS)


def sharpened(log_e_value: float, drawn: Iterable[Floats], count: int, alpha: float) -> float:
    """`drawn` gives the log e-values of `count` draws from the model, read while alpha is in reach."""
    plain = float(bound(np.array(log_e_value)))
    sharp, drawn = plain / (count + 1), iter(drawn)
    while plain < 1 and sharp <= alpha:  # further draws can only add to it
        if (some := next(drawn, None)) is None:
            return max(sharp, SMALLEST)
        sharp += float((some >= log_e_value - 1e-9) @ bound(some)) / (count + 1)
    return plain
