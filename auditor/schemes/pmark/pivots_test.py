"""The test whose evidence adds up over responses. docs/method.md derives it.

Null hypothesis: the text is independent of the pivots, which are uniformly random and orthonormal.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from auditor.schemes.pmark import importance, responses
from auditor.schemes.pmark.arrays import Floats, Rows, Vectors, by_row_value, pick, slices
from auditor.schemes.pmark.innovations import Block, log_normal_over_null
from auditor.schemes.pmark.parameters import Parameters
from auditor.schemes.pmark.segmentations import Segmentation

ROWS = 32  # of each response
BLOCK_SHARE = 3  # a block has at most a third as many units as there are dimensions
CELLS = 2000  # units × keys that are computed at once


def blocks(units: Segmentation, vectors: Vectors, error: float, fitted: Parameters) -> Iterator[Block]:
    """Of equal size, in reading order, and without repeats, which show nothing new."""
    distinct = sorted({text: unit for unit, text in reversed(list(enumerate(units.texts)))}.values())
    count = -(-len(distinct) // (vectors.shape[1] // BLOCK_SHARE))
    for some in np.array_split(distinct, count):
        yield Block.of(units.take(some), vectors[some], error, fitted)


def log_e_values(block: Block, innovations: Floats, rows: Rows, fitted: Parameters) -> Floats:
    """[key], from `innovations` [key, unit, channel] and `rows` [key, row]."""
    rows = rows[:, 1 : ROWS + 1]
    prior = np.log(fitted.response_weights / fitted.response_weights.sum())  # [edit model, emission model]
    found = []
    for some in slices(len(rows), CELLS // len(block.units) + 1):
        factors = row_factors(block, innovations[some], rows[some], fitted)
        paths = responses.forward(transitions(fitted, rows.shape[1]), block.units.step_opens, factors)
        found.append(
            np.logaddexp.reduce(paths.reshape(len(prior), -1, prior.shape[1]) + prior[:, None], (0, 2))
        )
    return np.asarray(np.concatenate(found) + log_normal_over_null(innovations, block.basis.shape[1]))


def row_factors(block: Block, innovations: Floats, rows: Rows, fitted: Parameters) -> Floats:
    """[step, key × emission model, row]."""
    by_row = np.take_along_axis(by_row_value(*block.factors(innovations, fitted)), rows[:, None, None], -1)
    steps = block.units.with_numbers(by_row.mT, 1)
    return np.moveaxis(steps, -1, 0).reshape(steps.shape[-1], -1, rows.shape[1])


def draw_innovations(
    block: Block, rows: Rows, channels: int, count: int, fitted: Parameters, rng: np.random.Generator
) -> Floats:
    """[draw, unit, channel], from the very density that `log_e_values` has in its numerator."""
    weights = fitted.response_weights
    edits, emissions = np.divmod(pick(weights.ravel(), rng.random(count)), weights.shape[1])
    matrices = transitions(fitted, min(len(rows) - 1, ROWS))
    carried = responses.draw_rows(matrices, block.units.step_opens, edits, rng)[:, block.units.steps, None]
    signs = (2.0 * (rows[carried] >> np.arange(channels) & 1) - 1) * (carried > 0)
    return block.draw(emissions, signs, fitted, rng)


def p_value(
    block: Block, log_e_value: float, rows: Rows, channels: int, alpha: float, fitted: Parameters
) -> float:
    count = importance.draw_count(len(block.units))

    def drawn() -> Iterator[Floats]:
        innovations = draw_innovations(
            block, rows, channels, count, fitted, np.random.default_rng(block.units.seed)
        )
        for some in slices(count, count // 3):
            yield log_e_values(block, innovations[some], np.tile(rows[: ROWS + 1], (count, 1))[some], fitted)

    return importance.sharpened(log_e_value, drawn(), count, alpha)


@lru_cache(maxsize=8)
def transitions(fitted: Parameters, rows: int) -> Floats:
    return np.array([responses.transitions(responses.Responses(**each), rows) for each in fitted.responses])
