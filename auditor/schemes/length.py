"""How much text a verdict takes."""

import numpy as np

from auditor.sentences import Prose


def trials_needed(alpha: float, bits_each: float) -> int:
    """A perfect fit must pass alpha with two bits to spare."""
    return int(np.ceil((2 - np.log2(alpha)) / bits_each))


def too_few_sentences(prose: Prose, needed: int) -> str | None:
    if (distinct := len({sentence.text for sentence in prose.sentences})) >= needed:
        return None
    return f"The test needs at least {needed} different sentences, and this text has {distinct}."
