"""Allows for the number of documents that were tested together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auditor.finding import Finding, Verdict

WITHIN_CHANCE = "within_chance"


def holm(p_values: Sequence[float], tested: int | None = None) -> NDArray[np.float64]:
    """Holm (1979): of m p-values in rising order, the i-th becomes max over j ≤ i of min(1, (m − j + 1)·pⱼ).

    It holds however the documents depend on each other, as those marked with one key do. With `tested`,
    these are only the smallest p-values of so many. NaN stands for a document without one, and stays NaN.
    """
    values = np.asarray(p_values, np.float64)
    order = np.argsort(values)  # NaN comes last
    count = np.count_nonzero(~np.isnan(values)) if tested is None else tested
    adjusted = np.empty_like(values)
    adjusted[order] = np.maximum.accumulate(np.minimum(1, (count - np.arange(len(values))) * values[order]))
    return adjusted


def standing(finding: Finding, adjusted: float | None) -> str:
    """The verdict, or WITHIN_CHANCE for a flag whose adjusted p-value fails the threshold."""
    if finding.verdict is Verdict.DETECTED and adjusted is not None and adjusted > finding.alpha:
        return WITHIN_CHANCE
    return finding.verdict.value
