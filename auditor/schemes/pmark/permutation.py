"""The permutation model, for shuffled text: from row 1 on, each row goes to a unit that is not yet used up.

Each row gets a proper distribution given the rows before it, so the ratio's mean is 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from auditor.schemes.pmark.arrays import Floats, Rows, pick
from auditor.schemes.pmark.lanes import Lanes, Table

MOST_ROWS = 48  # by then the order costs more than the sentences give
LEFT_OVER = 1e-3  # no unit is ever quite used up


class Permutation(NamedTuple):
    weight: Any
    emission: Any
    unexplained: Any


@dataclass(frozen=True)
class Permutations:
    models: tuple[Permutation, ...]

    @property
    def weights(self) -> Floats:
        return np.array([model.weight for model in self.models])

    def log_ratios(self, tables: Sequence[Table], keys: Rows) -> Floats:
        lanes = Lanes(tables, len(self.models), keys[..., : MOST_ROWS + 1])
        model = Permutation(*map(lanes.spread, np.array(self.models).T))
        emissions = model.emission.astype(np.intp)
        unused, total = (lanes.positions >= 0).astype(np.float64), np.zeros(len(emissions))
        for row in _rows(lanes.size, keys.shape[2]):
            total += np.log(_assign(unused, lanes.ratios(row, emissions), model.unexplained)) * (
                row <= lanes.lengths
            )
        return total.reshape(lanes.shape)

    def draw(self, table: Table, models: Rows, keys: Rows, rng: np.random.Generator) -> None:
        model = Permutation(*np.array(self.models)[models].T)
        emissions, unused = model.emission.astype(np.intp), np.ones((len(table), len(keys)))
        for row in _rows(len(table), keys.shape[1]):
            fate, unit, value = rng.random((3, len(keys)))
            drawn = pick(table.ratios[emissions, pick(unused.T, unit)], value)
            keys[:, row] = np.where(fate < model.unexplained, keys[:, row], drawn)
            _assign(unused, table.ratios[emissions, :, keys[:, row]].T, model.unexplained)


def _rows(units: int, rows: int) -> range:
    return range(1, min(units, rows - 1, MOST_ROWS) + 1)


def _assign(unused: Floats, ratios: Floats, unexplained: Floats) -> Floats:
    """One row's ratio. `unused` is lowered by the chance that each unit took the row."""
    taken = unused * ratios * ((1 - unexplained) / unused.sum(0))
    ratio = unexplained + taken.sum(0)
    np.maximum(unused - taken / ratio, unused * LEFT_OVER, out=unused)
    return np.asarray(ratio)
