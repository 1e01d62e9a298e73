"""The screen's int8 matrix products: which part of a published layer each computes, and on what grid.

Every scale is fixed here, so a vector does not depend on the rest of its batch.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from tools.encoder.mpnet import HEAD_WIDTH, LAYERS, WIDTH, Layer
from tools.encoder.neurons import Curves

SMOOTHING = 0.8  # SmoothQuant's alpha (arXiv 2211.10438)
HEADROOM = 1.02  # over the ranges seen in calibration
# A head or neuron is computed if it has this importance for each multiplication that it costs.
LEAST_IMPORTANCE = 1e-10
HEAD_COST, NEURON_COST = 5 * HEAD_WIDTH * WIDTH, 2 * WIDTH  # a fifth of a head's time goes to attention
MULTIPLE = 64  # of neurons, that the kernels take whole
BLOCKS = 8  # of neurons that share a step
SILU_ZERO = 12  # the levels below it hold SiLU's negative lobe, down to -0.28
SILU_LEAST_RANGE = 5.7
OUTLIERS = 8  # neurons that stay in fp32, as in LLM.int8 (arXiv 2208.07339)


@dataclass
class Grid:
    """A matrix product reads x as round((x - shift) / step) + zero, in uint8."""

    shift: np.ndarray
    step: np.ndarray
    zero: int = 128


@dataclass
class Product:
    """Part of a published linear layer. The columns that it leaves out count at their means."""

    name: str
    source: str
    grid: Grid
    mean: np.ndarray  # of every column of the source
    rows: np.ndarray | slice = field(default_factory=lambda: slice(None))
    columns: np.ndarray | slice = field(default_factory=lambda: slice(None))
    outliers: int = 0  # so many of the last columns are left to fp32, in units of their step


@dataclass
class FeedForward:
    up: Product
    down: Product
    curves: Curves
    steps: np.ndarray  # of SiLU's output, for each block


@dataclass
class Plan:
    """One layer."""

    heads: np.ndarray
    query: Product
    key: Product
    value: Product
    mix: Product
    feed_forward: list[FeedForward]  # for each group of tokens

    @property
    def products(self):
        yield from (self.query, self.key, self.value, self.mix)
        for each in self.feed_forward:
            yield from (each.up, each.down)


def smoothed(published, seen, *names, columns=slice(None)):
    """The products that read one input, on one grid."""
    largest = np.max([np.abs(published[f"{name}.weight"]).max(0) for name in names], axis=0)[columns]
    low, high = seen.low[columns], seen.high[columns]
    span = (high - low) * HEADROOM
    step = span**SMOOTHING / largest ** (1 - SMOOTHING)
    grid = Grid((high + low) / 2, step * (span / step).max() / 255)
    return [Product(name, name, grid, seen.mean, columns=columns) for name in names]


def most_important(importance, cost, multiple=1):
    worthwhile = (importance.per_token > LEAST_IMPORTANCE * cost).sum()
    return np.argsort(importance.per_token)[-multiple * max(round(worthwhile / multiple), 1) :]


def feed_forward(published, whole_up, source, seen, group):
    """The neurons that matter to one group of tokens, in order of range, and the outliers last."""
    curves, kept = seen.curves(), most_important(seen.importance, NEURON_COST, MULTIPLE)
    tops = np.maximum((seen.high - curves.base) / curves.gain * HEADROOM, SILU_LEAST_RANGE)
    reach = tops * curves.gain * np.abs(published[f"{source}.weight"]).max(0)
    ordinary, outliers = np.split(kept[np.argsort(reach[kept])], [-OUTLIERS])
    ordinary = ordinary[np.argsort(tops[ordinary], kind="stable")]
    kept = np.concatenate([ordinary, outliers])

    steps = np.pad(tops[ordinary], (0, OUTLIERS)).reshape(BLOCKS, -1).max(1) / (255 - SILU_ZERO)
    curves = Curves(**{name: values[kept] for name, values in vars(curves).items()})
    each_step = np.concatenate([steps.repeat(len(kept) // BLOCKS)[:-OUTLIERS], np.ones(OUTLIERS)])
    grid = Grid(curves.base, curves.gain * each_step, SILU_ZERO)
    up = Product(f"{whole_up.name}.{group}", whole_up.source, whole_up.grid, whole_up.mean, rows=kept)
    down = Product(f"{source}.{group}", source, grid, seen.importance.mean, columns=kept, outliers=OUTLIERS)
    return FeedForward(up, down, curves, steps)


def plans(published, calibration):
    for number in range(LAYERS):
        layer, inputs = Layer(number), calibration.inputs
        (up,) = smoothed(published, inputs[layer.up], layer.up)
        heads = np.sort(most_important(calibration.heads[number], HEAD_COST))
        columns = (heads[:, None] * HEAD_WIDTH + np.arange(HEAD_WIDTH)).ravel()
        projections = smoothed(published, inputs[layer.query], layer.query, layer.key, layer.value)
        yield Plan(
            heads,
            *(replace(each, rows=columns) for each in projections),
            *smoothed(published, inputs[layer.mix], layer.mix, columns=columns),
            [
                feed_forward(published, up, layer.down, seen, group)
                for (owner, group), seen in calibration.neurons.items()
                if owner == number
            ],
        )
