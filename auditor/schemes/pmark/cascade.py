"""How closely a text is looked at: from the int8 screen to fp32 for its halves. docs/method.md has the rule.

A text that the screen stops gets the p-value 1, so any rule for stopping keeps the test valid.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from auditor.schemes.pmark import importance
from auditor.schemes.pmark.emissions import EXACT_ERROR, SCREEN_ERROR, standardised
from auditor.schemes.pmark.statistic import Evidence, Keys, weigh, with_bits_of
from auditor.schemes.pmark.text import Embedded, Encode, Text

DOUBTFUL = 0.7 * SCREEN_ERROR  # a screened cosine nearer than this to zero may well have the wrong sign
SPREAD = 2.5
FIRST_AT_MOST = 4  # under a small alpha, the screen alone understates the strong texts that are flagged
CLEAR = 1e-7  # and a thousandth of alpha: a bound that nobody needs sharpened

Exact = Callable[[list[int]], list[Text]]  # gives the texts at these places again, with exact vectors


@dataclass(frozen=True)
class Outcome:
    p_value: float
    evidence: Evidence  # of the last look


def thresholds(alpha: float) -> tuple[float, float]:
    """The log e-values past which a screened text gets a second look, and any text a further one.

    A detection takes an e-value of about 1 / (30 alpha). The margin below that allows for the screen's noise,
    which is smaller in the weak texts that a large alpha flags.
    """
    middle = 1 / (30 * np.sqrt(alpha))
    return float(np.log(min(middle / SPREAD, FIRST_AT_MOST))), float(np.log(middle * SPREAD))


def pooled_threshold(alpha: float) -> float:
    """The screened log e-value of the pivots test past which a text gets fp32 at once.

    It is low because the screen keeps only about two thirds of the evidence in offline-marked posts.
    """
    return float(np.log(min(alpha**-0.3 / 28, FIRST_AT_MOST)))


def run(first: Sequence[Text], exact: Exact, encode: Encode, key: Keys, alpha: float) -> list[Outcome]:
    """Under one key. `first` may be screened, and `encode` is exact."""
    return [
        Outcome(1.0 if look.text.screened else p_value(look, encode, alpha), look)
        for look in last_looks(first, exact, encode, key, alpha)
    ]


def last_looks(
    first: Sequence[Text], exact: Exact, encode: Encode, key: Keys, alpha: float
) -> list[Evidence]:
    """Each is at exact vectors, unless the screen lets the text go."""
    lower, upper = thresholds(alpha)
    looks = dict(enumerate(weigh(first, key)))
    screened = {place: look for place, look in looks.items() if look.text.screened}
    pooled = {place for place, look in screened.items() if look.best_block > pooled_threshold(alpha)}
    near = [place for place, look in screened.items() if place not in pooled and look.log_e_value > lower]
    closer = [_second_look(first[place], key, encode) for place in near]
    looks |= zip(near, with_bits_of([looks[place] for place in near], closer), strict=True)
    near = sorted(pooled | {place for place in near if looks[place].log_e_value > upper})
    looks |= zip(near, weigh(exact(near), key), strict=True)
    return list(looks.values())


def p_value(look: Evidence, encode: Encode | None, alpha: float) -> float:
    """From a look at exact vectors. Halves and joined units are encoded only for a text in doubt."""
    if look.log_e_value <= thresholds(alpha)[1]:
        return float(importance.bound(np.array(look.log_e_value)))
    if (clear := look.bound_without_parts()) <= min(CLEAR, alpha / 1000):
        return clear
    return (with_bits_of([look], [look.text.with_parts(encode)])[0] if encode else look).p_value(alpha)


def _second_look(text: Text, key: Keys, encode: Encode) -> Text:
    """With the doubtful units made exact. The bits have no say in which those are."""

    def mended(each: Embedded) -> Embedded:
        doubtful = np.flatnonzero(abs(standardised(each.vectors, key.pivots[0])).min(1) < DOUBTFUL)
        vectors, errors = each.vectors.copy(), each.errors.copy()
        vectors[doubtful], errors[doubtful] = encode([each.units.texts[i] for i in doubtful]), EXACT_ERROR
        return replace(each, vectors=vectors, errors=errors)

    return Text([mended(each) for each in text.segmentations])
