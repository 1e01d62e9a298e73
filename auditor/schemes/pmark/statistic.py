"""Joins the two tests into one e-value, and into one p-value. docs/method.md has the argument."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from auditor.schemes.pmark import bits_test, importance, pivots_test
from auditor.schemes.pmark.arrays import Floats, Rows, Vectors
from auditor.schemes.pmark.emissions import standardised
from auditor.schemes.pmark.lanes import Table
from auditor.schemes.pmark.text import Text


class Keys(NamedTuple):
    pivots: Vectors  # [key, dimension, channel]
    rows: Rows  # [key, row]
    pooled: bool = True  # whether the pivots may be taken for random


@dataclass(frozen=True)
class Evidence:
    """One text under one key."""

    text: Text
    pivots: Vectors
    rows: Rows
    tables: Sequence[Table]
    families: Floats  # each family's share of the bits test's log ratio
    blocks: Floats  # each block's log e-value in the pivots test; empty where that is not used

    @property
    def share(self) -> float:
        """Of alpha, for the pivots test."""
        return self.text.pooled_share if len(self.blocks) else 0

    @property
    def weighted(self) -> Floats:
        """The log e-values of the bits test and of each block, each times its share of alpha."""
        pooled = self.blocks + np.log(self.share / len(self.blocks)) if self.share else ()
        return np.array([np.logaddexp.reduce(self.families) + np.log1p(-self.share), *pooled])

    @property
    def log_e_value(self) -> float:
        return float(np.logaddexp.reduce(self.weighted))

    @property
    def best_block(self) -> float:
        """Its log e-value, times the whole share of the pivots test."""
        return float(self.blocks.max() + np.log(self.share)) if self.share else -np.inf

    def rests_on_pooling(self, alpha: float) -> bool:
        """Whether the pivots test is the stronger, and the bits test is not enough by its bound."""
        return bool(self.weighted.argmax() > 0 and self.weighted[0] < -np.log(alpha))

    def bound_without_parts(self) -> float:
        """At least `p_value`, whatever the halves and joined units may turn out to say."""
        unsplit = np.logaddexp.reduce(self.families[:-1]) + np.log1p(-self.share)
        return float(importance.bound(np.append(self.weighted[1:], unsplit).max()))

    def p_value(self, alpha: float) -> float:
        """The smallest of the tests' p-values, each over its share of alpha (a Bonferroni correction)."""
        fitted, weight = self.text.main.fitted, 1 - self.share
        seen, seed = np.logaddexp.reduce(self.families), self.text.main.units.seed
        models = bits_test.edit_models(fitted)
        best = bits_test.p_value(self.tables, seen, len(self.rows), seed, alpha * weight, models) / weight
        if self.share:
            block, weight = int(self.blocks.argmax()), self.share / len(self.blocks)
            arguments = self.rows, self.pivots.shape[1], min(alpha, best) * weight, fitted
            best = min(
                best, pivots_test.p_value(self.text.blocks[block], self.blocks[block], *arguments) / weight
            )
        return min(best, 1.0)


def weigh(texts: Sequence[Text], keys: Keys) -> list[Evidence]:
    """Each text under each key, the keys changing fastest."""
    if not texts:
        return []
    fitted, count = texts[0].main.fitted, len(keys.rows)
    tables = [each for text in texts for each in text.tables(keys.pivots)]
    rows = np.tile(keys.rows, (len(texts), 1))
    families = bits_test.log_ratios(tables, rows[:, None], bits_test.edit_models(fitted))[..., 0].T
    blocks = [each for text in texts for each in _pooled(text, keys)]
    return [
        Evidence(texts[i // count], keys.pivots[i % count], rows[i], tables[i], families[i], blocks[i])
        for i in range(len(tables))
    ]


def with_bits_of(looks: Sequence[Evidence], texts: Sequence[Text]) -> list[Evidence]:
    """The bits test done again, on a closer look at each text. All are under one key."""
    closer = weigh(texts, Keys(looks[0].pivots[None], looks[0].rows[None], pooled=False)) if looks else []
    return [replace(a, tables=b.tables, families=b.families) for a, b in zip(looks, closer, strict=True)]


def _pooled(text: Text, keys: Keys) -> Floats:
    """[key, block]."""
    found = [
        pivots_test.log_e_values(block, standardised(block.basis, keys.pivots), keys.rows, text.main.fitted)
        for block in (text.blocks if keys.pooled and text.pooled_share else ())
    ]
    return np.array(found).reshape(len(found), len(keys.rows)).T
