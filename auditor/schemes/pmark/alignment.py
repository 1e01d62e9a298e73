"""The alignment HMM of the bits test: its time is the key's rows, and its state is the place in the text.

Each row is explained once, by one unit or by none, which keeps the ratio's mean at 1 however often a path
returns to a unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from auditor.schemes.pmark.arrays import Floats, Rows, pick
from auditor.schemes.pmark.emissions import FIRST_HALF, JOINED, SECOND_HALF
from auditor.schemes.pmark.lanes import RESCALE_EVERY, Lanes, Table, landing, pausing, rescale, size_class

MAX_SKIP = 3
EARLY_ROWS = 10

Form = Literal["response", "rewrite"]  # the second also merges and splits sentences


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
        places, opens = np.arange(length)[:, None], table.opens[:, None]
        landed = landing(places, opens, model.top, model.below, model.paragraph).cumsum(0)[:-1]
        breaks = pausing(opens, np.array([table.appendix]), model.pause)
        shares = np.stack(_shares(table.sizes[:, None], model), -1)
        first = pick(self._first_row(rows, model).T, rng.random(len(keys)))
        at, (ended, halfway) = np.zeros(len(keys), np.intp), np.zeros((2, len(keys)), bool)
        for step in range(rows):
            pause, end, jump, where, skip, fate, value = rng.random((7, len(keys)))
            pauses = (at >= length) | (pause < breaks[at.clip(max=length - 1), draws])
            ended |= ~halfway & (step > 0) & (end < np.where(pauses, 1 - model.resume, model.end))
            ended |= first + step >= rows
            if ended.all():
                break
            moves, halfway = ~halfway & ~ended, halfway & ~ended
            lands = moves & ((step == 0) | pauses | (jump < model.jump))
            at[lands] = (landed[:, lands] <= where[lands]).sum(0)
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
        return min(rows, EARLY_ROWS + 2 + size_class(len(table)) * 5 // 4)

    def _first_row(self, rows: int, model: Alignment) -> Floats:
        """[row, lane]."""
        row = np.arange(rows)[:, None]
        later = (row < EARLY_ROWS) / (abs(row - 2) + 1.0)
        return np.asarray((1 - model.late) * (row == 1) + model.late * later / later.sum())

    def _forward(self, lanes: Lanes, model: Alignment, first_row: Floats) -> Floats:
        """[lane]: the log of the ratio, summed over every path."""
        # Skips of 0 to 3 are two independent choices, of one unit and of two. This makes them sum to 1.
        share, two = 1 / ((1 + model.skip) * (1 + model.skip**2)), model.skip**2
        lands = landing(lanes.positions, lanes.opens, model.top, model.below, model.paragraph) * share
        breaks = pausing(lanes.opens, lanes.appendices, model.pause)
        onward = (1 - breaks) * (1 - model.end) * (1 - model.jump) * share
        jumping, emissions = (1 - model.end) * model.jump, model.emission.astype(np.intp)
        _, whole, merged, split = _shares(lanes.sizes, model)
        size, count = lands.shape
        cells = np.zeros((size + MAX_SKIP, count))
        mass, beyond = cells[:size], cells[size:]  # paths about to read each unit, and those past the last
        halfway = np.zeros((size if self.form == "rewrite" else 0, count))
        ended, unit, log_scale = np.zeros(count), np.ones(count), np.zeros(count)
        for row, starting in enumerate(first_row):
            at_breaks = np.einsum("sl,sl->l", mass, breaks)
            inside, paused = mass.sum(0) - at_breaks, beyond.sum(0) + at_breaks
            ended += model.end * inside + (1 - model.resume) * paused
            beyond[:] = 0
            mass *= onward
            mass += lands * (jumping * inside + model.resume * paused + starting * unit)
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
                log_scale += rescale(ended, cells, halfway, unit)
        return np.asarray(np.log(ended + cells.sum(0) + halfway.sum(0)) + log_scale)


def _shares(sizes: Floats, model: Alignment) -> list[Floats]:
    """[unit, lane] each: that the row has no unit, or the whole, its first half, or it and the next."""
    pairs = np.logaddexp(sizes, np.concatenate([sizes[1:], sizes[-1:]])) - np.log(2)
    merged, split = model.merged * np.exp(model.power * sizes), model.split * np.exp(-model.power * pairs)
    whole = (1 - model.unexplained) / (1 + merged + split)
    return [np.broadcast_to(model.unexplained, whole.shape), whole, whole * merged, whole * split]
