"""The alignment HMM of the bits test: its time is the key's rows, and its state is the place in the text.

Each row is explained once, by one unit or by none, which keeps the ratio's mean at 1 however often a path
returns to a unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from auditor import stopping
from auditor.schemes.pmark.arrays import Flags, Floats, Rows, pick
from auditor.schemes.pmark.emissions import FIRST_HALF, JOINED, SECOND_HALF
from auditor.schemes.pmark.lanes import Lanes, Table, size_class

MAX_SKIP = 3
TOP_UNITS = 4
EARLY_ROWS = 10
BEFORE_APPENDIX = 0.9  # the chance of a pause there, in every edit model
RESCALE_EVERY = 32  # rows; a row multiplies the mass by 2⁸ at most

# `excerpt` may start at any row, at several times the cost. `rewrite` also merges and splits sentences.
Form = Literal["response", "excerpt", "rewrite"]


class Alignment(NamedTuple):
    """An edit model. From `late` to `unexplained` these are chances, which apply in this order."""

    weight: Any
    emission: Any
    late: Any  # the first row is not row 1
    pause: Any  # at a paragraph break the path pauses, as it always does past the last unit
    resume: Any  # a path that pauses jumps, or else ends
    end: Any  # one that does not may end or jump all the same
    jump: Any
    top: Any  # a start or a jump lands at the top,
    below: Any  # (there, k units down with a chance in proportion to below**k)
    paragraph: Any  # or else where a paragraph opens, or else anywhere
    skip: Any  # k units are passed over with a chance in proportion to skip**k
    unexplained: Any  # the row's sentence was deleted
    merged: Any = 0.0  # the odds that a unit of the usual length carries two rows,
    split: Any = 0.0  # and that two such units carry one
    power: Any = 0.0  # of the length, in those odds


@dataclass(frozen=True)
class Alignments:
    models: tuple[Alignment, ...]
    form: Form = "response"

    @property
    def weights(self) -> Floats:
        return np.array([model.weight for model in self.models])

    def log_ratios(self, tables: Sequence[Table], keys: Rows) -> Floats:
        rows = self._rows(tables[0], keys.shape[2])
        lanes = Lanes(tables, len(self.models), keys[..., :rows])
        model = Alignment(*map(lanes.spread, np.array(self.models).T))
        return self._forward(lanes, model, self._first_row(rows, model)).reshape(lanes.shape)

    def draw(self, table: Table, models: Rows, keys: Rows, rng: np.random.Generator) -> None:
        model = Alignment(*np.array(self.models)[models].T)
        length, rows, draws = len(table), self._rows(table, keys.shape[1]), np.arange(len(keys))
        emissions, skips = model.emission.astype(np.intp), model.skip[:, None] ** np.arange(MAX_SKIP + 1)
        landing = _landing(np.arange(length)[:, None], table.opens[:, None], model).cumsum(0)[:-1]
        pausing = _pausing(table.opens[:, None], np.array([table.appendix]), model)
        shares = np.stack(_shares(table.sizes[:, None], model), -1)
        first = pick(self._first_row(rows, model).T, rng.random(len(keys)))
        at, (ended, halfway) = np.zeros(len(keys), np.intp), np.zeros((2, len(keys)), bool)
        for step in range(rows):
            pause, end, jump, where, skip, fate, value = rng.random((7, len(keys)))
            pauses = (at >= length) | (pause < pausing[at.clip(max=length - 1), draws])
            ended |= ~halfway & (step > 0) & (end < np.where(pauses, 1 - model.resume, model.end))
            ended |= first + step >= rows
            if ended.all():
                break
            moves, halfway = ~halfway & ~ended, halfway & ~ended
            lands = moves & ((step == 0) | pauses | (jump < model.jump))
            at[lands] = (landing[:, lands] <= where[lands]).sum(0)
            at += moves * pick(skips, skip)
            # 0 is unexplained, 1 the whole unit, 2 its first half, 3 joined to the next, 4 its second half.
            move = pick(shares[at.clip(max=length - 1), draws], fate) * (moves & (at < length)) + 4 * halfway
            used, carries = np.choose(move, [0, emissions, FIRST_HALF, JOINED, SECOND_HALF]), move > 0
            keys[carries, first[carries] + step] = pick(
                table.ratios[used[carries], at[carries]], value[carries]
            )
            at, halfway = at + np.choose(move, [0, 1, 0, 2, 1]), move == 2

    def _rows(self, table: Table, rows: int) -> int:
        """How many of the key's rows may be explained."""
        return rows if self.form == "excerpt" else min(rows, EARLY_ROWS + 2 + size_class(len(table)) * 5 // 4)

    def _first_row(self, rows: int, model: Alignment) -> Floats:
        """[row, lane]."""
        row = np.arange(rows)[:, None]
        later = 1 / (row + 4.0) if self.form == "excerpt" else (row < EARLY_ROWS) / (abs(row - 2) + 1.0)
        return np.asarray((1 - model.late) * (row == 1) + model.late * later / later.sum())

    def _forward(self, lanes: Lanes, model: Alignment, first_row: Floats) -> Floats:
        """[lane]: the log of the ratio, summed over every path."""
        # Skips of 0 to 3 are two independent choices, of one unit and of two. This makes them sum to 1.
        share, two = 1 / ((1 + model.skip) * (1 + model.skip**2)), model.skip**2
        landing = _landing(lanes.positions, lanes.opens, model) * share
        pausing = _pausing(lanes.opens, lanes.appendices, model)
        onward = (1 - pausing) * (1 - model.end) * (1 - model.jump) * share
        jumping, emissions = (1 - model.end) * model.jump, model.emission.astype(np.intp)
        _, whole, merged, split = _shares(lanes.sizes, model)
        size, count = landing.shape
        cells = np.zeros((size + MAX_SKIP, count))
        mass, beyond = cells[:size], cells[size:]  # paths about to read each unit, and those past the last
        halfway = np.zeros((size if self.form == "rewrite" else 0, count))
        ended, unit, log_scale = np.zeros(count), np.ones(count), np.zeros(count)
        for row, starting in enumerate(first_row):
            at_breaks = np.einsum("sl,sl->l", mass, pausing)
            inside, paused = mass.sum(0) - at_breaks, beyond.sum(0) + at_breaks
            ended += model.end * inside + (1 - model.resume) * paused
            beyond[:] = 0
            mass *= onward
            mass += landing * (jumping * inside + model.resume * paused + starting * unit)
            cells[1:] += model.skip * cells[:-1]
            cells[2:] += two * cells[:-2]
            by_one = lanes.ratios(row, emissions)
            by_one *= mass
            by_one *= whole
            if self.form == "rewrite":
                by_one += halfway * lanes.ratios(row, SECOND_HALF)
                halfway = mass * merged * lanes.ratios(row, FIRST_HALF)
                by_two = mass * split * lanes.ratios(row, JOINED)
            mass *= model.unexplained
            cells[1 : size + 1] += by_one
            if self.form == "rewrite":
                cells[2 : size + 2] += by_two
            if row % RESCALE_EVERY == RESCALE_EVERY - 1:
                stopping.check()
                scale = ended + cells.sum(0) + halfway.sum(0) + unit
                for values in (cells, halfway, ended, unit):
                    values /= scale
                log_scale += np.log(scale)
        return np.asarray(np.log(ended + cells.sum(0) + halfway.sum(0)) + log_scale)


def _landing(positions: NDArray[Any], opens: Flags, model: Alignment) -> Floats:
    """[unit, lane]: where a start or a jump lands."""
    inside = (positions >= 0).astype(np.float64)
    top = model.below ** positions.clip(0, TOP_UNITS) * inside * (positions < TOP_UNITS)
    top, paragraph, anywhere = (p / p.sum(0) for p in (top, inside * (opens | (positions == 0)), inside))
    elsewhere = model.paragraph * paragraph + (1 - model.paragraph) * anywhere
    return np.asarray(model.top * top + (1 - model.top) * elsewhere)


def _pausing(opens: Flags, appendices: NDArray[Any], model: Alignment) -> Floats:
    """[unit, lane]: the chance of a pause before each unit."""
    from_the_end = np.arange(len(opens), 0, -1)[:, None]
    return np.where(from_the_end == appendices, BEFORE_APPENDIX, model.pause * opens)


def _shares(sizes: Floats, model: Alignment) -> list[Floats]:
    """[unit, lane] each: that the row has no unit, or the whole, its first half, or it and the next."""
    pairs = np.logaddexp(sizes, np.concatenate([sizes[1:], sizes[-1:]])) - np.log(2)
    merged, split = model.merged * np.exp(model.power * sizes), model.split * np.exp(-model.power * pairs)
    whole = (1 - model.unexplained) / (1 + merged + split)
    return [np.broadcast_to(model.unexplained, whole.shape), whole, whole * merged, whole * split]
