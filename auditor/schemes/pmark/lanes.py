"""What the edit models of the bits test have in common. Right or wrong, each has a ratio of mean 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from auditor import stopping
from auditor.schemes.pmark.arrays import Flags, Floats, Rows

TOP_UNITS = 4
BEFORE_APPENDIX = 0.9  # the chance of a pause there, in every edit model
RESCALE_EVERY = 32  # steps; each multiplies the mass by 2⁸ at most


@dataclass(frozen=True)
class Table:
    """One segmentation under one set of pivots, as far as the edit models need it."""

    ratios: Floats  # [emission model, unit, row value]: how much likelier that row is than by chance
    opens: Flags  # [unit]: whether it is the first of a paragraph
    sizes: Floats  # [unit]: the logarithm of its length, less the text's mean
    weight: float = 1  # beside the text's other tables
    appendix: int = 0  # units at the end that are not running prose, such as references

    def __len__(self) -> int:
        return len(self.opens)


class Family(Protocol):
    """Edit models of one form, which are computed together."""

    @property
    def weights(self) -> Floats:
        """[model]: its prior weight."""

    def log_ratios(self, tables: Sequence[Table], keys: Rows) -> Floats:
        """[table, model, key], for `keys` [table, key, row] and tables of one `size_class`."""

    def draw(self, table: Table, models: Rows, keys: Rows, rng: np.random.Generator) -> None:
        """Overwrite, in the random `keys` [draw, row], the rows that each draw's model explains."""


def size_class(units: int) -> int:
    """The next of 16, 24, 32, 48, 64, 96 and so on. Tables of one class are computed side by side."""
    power = max(16, 1 << (units - 1).bit_length())
    return power * 3 // 4 if 16 < units <= power * 3 // 4 else power


class Lanes:
    """Every (table, model, key) as one column, so that a step is a few operations on [unit, lane] arrays.

    Shorter tables are padded in front, with cells that no path reaches.
    """

    def __init__(self, tables: Sequence[Table], models: int, keys: Rows) -> None:
        self.shape = (len(tables), models, keys.shape[1])
        self.size = max(len(table) for table in tables)
        emissions, _, self._values = tables[0].ratios.shape
        ratios = np.zeros((self.size, len(tables), emissions, self._values))
        opens, sizes = np.zeros((2, self.size, len(tables)))
        for index, table in enumerate(tables):
            ratios[-len(table) :, index] = table.ratios.swapaxes(0, 1)
            opens[-len(table) :, index], sizes[-len(table) :, index] = table.opens, table.sizes
        self.opens: Flags = (opens > 0).repeat(models * keys.shape[1], axis=1)
        self.sizes: Floats = sizes.repeat(models * keys.shape[1], axis=1)
        self.by_unit = ratios.reshape(self.size, -1)  # [unit, column]
        first = np.arange(len(tables))[:, None] * emissions * self._values
        self._columns = (first + keys.transpose(2, 0, 1)).repeat(models, axis=1).reshape(keys.shape[2], -1)
        self.lengths = self.spread(np.array([len(table) for table in tables])[:, None])
        self.appendices = self.spread(np.array([table.appendix for table in tables])[:, None])
        self.positions = np.arange(-self.size, 0)[:, None] + self.lengths  # negative in the padding

    def spread(self, values: Floats) -> Floats:
        """[model] or [table, model] -> [lane]."""
        return np.broadcast_to(values[..., None], self.shape).ravel()

    def columns(self, emissions: Rows) -> Rows:
        """[row, lane]."""
        return np.asarray(self._columns + emissions * self._values)

    def ratios(self, row: int, emissions: Rows | int) -> Floats:
        columns = self._columns[row] + emissions * self._values
        return np.asarray(self.by_unit.take(columns, axis=1, mode="clip"))


def landing(positions: NDArray[Any], opens: Flags, top: Floats, below: Floats, paragraph: Floats) -> Floats:
    """[unit, lane]: where a start or a jump lands."""
    inside = (positions >= 0).astype(np.float64)
    near = below ** positions.clip(0, TOP_UNITS) * inside * (positions < TOP_UNITS)
    near, opening, anywhere = (p / p.sum(0) for p in (near, inside * (opens | (positions == 0)), inside))
    return np.asarray(top * near + (1 - top) * (paragraph * opening + (1 - paragraph) * anywhere))


def pausing(opens: Flags, appendices: NDArray[Any], pause: Floats) -> Floats:
    """[unit, lane]: the chance of a pause before each unit."""
    from_the_end = np.arange(len(opens), 0, -1)[:, None]
    return np.where(from_the_end == appendices, BEFORE_APPENDIX, pause * opens)


def rescale(*masses: Floats) -> Floats:
    """Divides [lane] and [cell, lane] arrays in place by each lane's total, and gives its log."""
    stopping.check()
    total = np.sum([np.atleast_2d(mass).sum(0) for mass in masses], axis=0)
    for mass in masses:
        mass /= total
    return np.asarray(np.log(total))
