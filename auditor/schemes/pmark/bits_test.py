"""The test for one response. docs/method.md derives it.

Null hypothesis: the text is independent of the key's bits. Text and pivots are fixed; bits are fair coins.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import get_args

import numpy as np

from auditor.schemes.pmark import importance
from auditor.schemes.pmark.alignment import Alignment, Alignments, Form
from auditor.schemes.pmark.arrays import Floats, Rows, pick, slices
from auditor.schemes.pmark.excerpts import Excerpt, Excerpts
from auditor.schemes.pmark.lanes import Family, Table, size_class
from auditor.schemes.pmark.parameters import Parameters
from auditor.schemes.pmark.permutation import Permutation, Permutations

FIRST_DRAWS = 30
CELLS = 40_000  # units × lanes that are computed at once: about what a core's cache holds


@lru_cache(maxsize=1)
def edit_models(fitted: Parameters) -> tuple[Family, ...]:
    """Their weights sum to 1. The last family is the one that reads halves and joined units."""

    def alignments(form: Form) -> Alignments:
        listed = (dict(each) for each in fitted.alignments)
        return Alignments(tuple(Alignment(**each) for each in listed if each.pop("form") == form), form)

    shuffled = Permutations(tuple(Permutation(**each) for each in fitted.permutations))
    excerpts = Excerpts(tuple(Excerpt(**each) for each in fitted.excerpts))
    return (shuffled, excerpts, *map(alignments, get_args(Form)))


def log_ratios(texts: Sequence[Sequence[Table]], keys: Rows, families: Sequence[Family]) -> Floats:
    """[family, text, key]: each family's share of log Q(key | text) / P(key), for `keys` [text, key, row]."""
    classes = defaultdict(list)
    for owner, tables in enumerate(texts):
        for table in tables:
            share = np.log(table.weight / sum(each.weight for each in tables))
            classes[size_class(len(table))].append((owner, table, share))
    total = np.full((len(families), *keys.shape[:2]), -np.inf)
    whole = sum(family.weights.sum() for family in families)
    for size, members in classes.items():
        for family, subtotal in zip(families, total, strict=True):
            prior = np.log(family.weights / whole)[:, None]
            room = max(1, CELLS // (size * len(prior)))
            for some in slices(keys.shape[1], room):
                for part in slices(len(members), max(1, room // keys.shape[1])):
                    owners, tables, shares = map(list, zip(*members[part], strict=True))
                    summed = np.logaddexp.reduce(
                        family.log_ratios(tables, keys[owners, some]) + prior, axis=1
                    )
                    np.logaddexp.at(subtotal[:, some], owners, summed + np.array(shares)[:, None])
    return total


def draw_keys(
    tables: Sequence[Table], rows: int, count: int, rng: np.random.Generator, families: Sequence[Family]
) -> Rows:
    """[draw, row]: keys from the very Q that `log_ratios` sums.

    Only uniforms are taken, each with a fixed purpose, so rounding on another CPU cannot shift the stream.
    """
    keys: Rows = (rng.random((count, rows)) * tables[0].ratios.shape[2]).astype(np.intp)
    which = pick(np.array([table.weight for table in tables]), rng.random(count))
    kinds = pick(np.array([family.weights.sum() for family in families]), rng.random(count))
    for index, table in enumerate(tables):
        for kind, (family, stream) in enumerate(zip(families, rng.spawn(len(families)), strict=True)):
            chosen = (which == index) & (kinds == kind)
            if len(drawn := keys[chosen]):
                family.draw(table, pick(family.weights, stream.random(len(drawn))), drawn, stream)
                keys[chosen] = drawn
    return keys


def p_value(
    tables: Sequence[Table], log_ratio: float, rows: int, seed: int, alpha: float, families: Sequence[Family]
) -> float:
    """`seed` must not depend on the key."""
    count = importance.draw_count(len(tables[0]))

    def drawn() -> Iterator[Floats]:
        keys = draw_keys(tables, rows, count, np.random.default_rng(seed), families)
        for some in keys[:FIRST_DRAWS], keys[FIRST_DRAWS:]:
            if len(some):
                yield np.logaddexp.reduce(log_ratios([tables], some[None], families)[:, 0])

    return importance.sharpened(log_ratio, drawn(), count, alpha)
