"""The excerpt model: some unit carries any row of the key, and the units after it carry the next rows.

No row is explained twice, so the ratio's mean is 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from auditor.schemes.pmark.arrays import Floats, Rows, pick
from auditor.schemes.pmark.lanes import RESCALE_EVERY, Lanes, Table, landing, pausing, rescale


class Excerpt(NamedTuple):
    weight: Any
    emission: Any
    top: Any  # where it starts, as in `Alignment`
    below: Any
    paragraph: Any
    pause: Any  # the chance that it ends at a paragraph break


@dataclass(frozen=True)
class Excerpts:
    models: tuple[Excerpt, ...]

    @property
    def weights(self) -> Floats:
        return np.array([model.weight for model in self.models])

    def log_ratios(self, tables: Sequence[Table], keys: Rows) -> Floats:
        lanes = Lanes(tables, len(self.models), keys)
        model = Excerpt(*map(lanes.spread, np.array(self.models).T))
        starts = landing(lanes.positions, lanes.opens, model.top, model.below, model.paragraph)
        ends, first_row = pausing(lanes.opens, lanes.appendices, model.pause), _first_row(keys.shape[2])
        columns = lanes.columns(model.emission.astype(np.intp))
        mass = np.zeros(columns.shape)  # [row, lane]: the paths on which the last unit carried that row
        ended, unit, log_scale = np.zeros(len(ends.T)), np.ones(len(ends.T)), np.zeros(len(ends.T))
        for place, ratios in enumerate(lanes.by_unit):
            ended += mass[-1]
            mass[1:], mass[0] = mass[:-1], 0
            if ends[place].any():
                ended += ends[place] * mass.sum(0)
                mass *= 1 - ends[place]
            mass += first_row[:, None] * (starts[place] * unit)
            mass *= ratios.take(columns, mode="clip")
            if place % RESCALE_EVERY == RESCALE_EVERY - 1:
                log_scale += rescale(ended, mass, unit)
        return np.asarray(np.log(ended + mass.sum(0)) + log_scale).reshape(lanes.shape)

    def draw(self, table: Table, models: Rows, keys: Rows, rng: np.random.Generator) -> None:
        model = Excerpt(*np.array(self.models)[models].T)
        places, opens = np.arange(len(table))[:, None], table.opens[:, None]
        starts = landing(places, opens, model.top, model.below, model.paragraph)
        start, first = (
            pick(starts.T, rng.random(len(keys))),
            pick(_first_row(keys.shape[1]), rng.random(len(keys))),
        )
        end, value = rng.random((2, *starts.shape))
        ends = (places > start) & (end < pausing(opens, np.array([table.appendix]), model.pause))
        rows = places - start + first
        units, draws = np.nonzero((places >= start) & (ends.cumsum(0) == 0) & (rows < keys.shape[1]))
        ratios = table.ratios[model.emission.astype(np.intp)[draws], units]
        keys[draws, rows[units, draws]] = pick(ratios, value[units, draws])


def _first_row(rows: int) -> Floats:
    later = 1 / (np.arange(rows) + 4.0)
    return np.asarray(later / later.sum())
