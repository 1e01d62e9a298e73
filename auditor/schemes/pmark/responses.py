"""The HMM for text that holds several responses: its time is the text's units, and its state is the row.

State 0 is unmarked text. State r is a unit that carries row r, and state rows + r is the writer's own unit,
after which the response may go on from row r.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auditor import stopping
from auditor.schemes.pmark.arrays import Floats, Rows, pick

JUMP_ROWS = 16  # a shuffled sentence is sought among these


class Responses(NamedTuple):
    """An edit model: chances before each unit. The first three are for no break, paragraph and document."""

    start: Sequence[float]  # a response begins,
    stop: Sequence[float]  # or else unmarked text does,
    insert: Sequence[float]  # or else the writer puts a unit in
    middle: float  # a response begins past row 1
    dwell: float  # an insertion goes on, within its paragraph
    skip: float  # the odds that a row is passed over,
    repeat: float  # that it is carried again,
    jump: float  # and that any row follows


def transitions(model: Responses, rows: int) -> Floats:
    """[what the unit opens, from, to]."""
    row = np.arange(1, rows + 1)
    first, later = np.zeros(2 * rows + 1), 1 / (row + 1.0)
    first[row] = (1 - model.middle) * (row == 1) + model.middle * later / later.sum()
    odds = (model.repeat, 1, model.skip, model.skip**2)
    onward = sum(each * np.eye(rows, k=step) for step, each in enumerate(odds))
    onward = (onward + model.jump * (row <= JUMP_ROWS) / JUMP_ROWS) / (sum(odds) + model.jump)
    matrices = np.zeros((3, 2 * rows + 1, 2 * rows + 1))
    for opened, matrix in enumerate(matrices):
        stays = model.dwell if opened == 0 else model.insert[opened]
        for states, inserted in ((row, model.insert[opened]), (rows + row, stays)):
            matrix[states, 1 : rows + 1] = (1 - inserted) * onward
            matrix[states, rows + row] = inserted
        matrix *= (1 - model.start[opened]) * (1 - model.stop[opened])
        matrix += model.start[opened] * first
        matrix[:, 0] += 1 - matrix.sum(1)
    return matrices


def forward(matrices: Floats, opens: Rows, factors: Floats, trace: list[Floats] | None = None) -> Floats:
    """[model, lane]: the log of the sum over all paths.

    `matrices` is [model, *transitions], and `factors` [unit, lane, row] starts at row 1.
    """
    _, lanes, rows = factors.shape
    state, total = np.zeros((len(matrices), lanes, 2 * rows + 1)), np.zeros((len(matrices), lanes))
    state[..., 0] = 1
    stopping.check()
    for opened, factor in zip(opens.tolist(), factors, strict=True):
        state = state @ matrices[:, opened]
        state[..., 1 : rows + 1] *= factor
        mass = state.sum(-1)
        state /= mass[..., None]
        total += np.log(mass)
        if trace is not None:
            trace.append(state)
    return total


def posterior(matrices: Floats, opens: Rows, factors: Floats) -> tuple[Floats, Floats]:
    """`forward`, and [unit, model, lane, row]: the chance that the unit carries that row."""
    trace: list[Floats] = []
    total, rows = forward(matrices, opens, factors, trace), factors.shape[2]
    chances, worth = np.empty((len(opens), *total.shape, rows)), np.ones_like(trace[0])
    for unit in reversed(range(len(opens))):
        worth /= (trace[unit] * worth).sum(-1, keepdims=True)
        chances[unit] = (trace[unit] * worth)[..., 1 : rows + 1]
        worth[..., 1 : rows + 1] *= factors[unit]
        worth = worth @ matrices[:, opens[unit]].mT
    return total, chances


def draw_rows(matrices: Floats, opens: Rows, models: Rows, rng: np.random.Generator) -> Rows:
    """[draw, unit]: the row that each unit carries under each draw's model, or 0."""
    states = [np.zeros(len(models), np.intp)]
    for opened in opens:
        states.append(pick(matrices[models, opened, states[-1]], rng.random(len(models))))
    path = np.stack(states[1:], 1)
    return np.where(path <= matrices.shape[-1] // 2, path, 0)
