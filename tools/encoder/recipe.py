"""A graph without inputs, which makes the screen's weights from the published ones on the user's machine.

Its operations round alike on every CPU, so its result can be pinned by a hash.
"""

import numpy as np

from tools.encoder.graph import INT8, INT64, Graph
from tools.encoder.mpnet import POSITIONS, WORDS


def matrix_of(g, product):
    matrix = g.stored(f"{product.source}.weight")
    for axis, chosen in enumerate((product.rows, product.columns)):
        if not isinstance(chosen, slice):
            matrix = g.Gather(matrix, g.Cast(chosen.astype(np.int16), to=INT64), axis=axis)
    return g.Mul(matrix, product.grid.step)


def recipe(weights, products):
    """The graph, and the name of each of its outputs."""
    g, outputs = Graph(weights), {}

    def quantize(rows, name):
        # x86 without VNNI adds the products of two neighbours in 16 bits. So the sum of two neighbours
        # is held to 128 as well, and 255 × 128 cannot overflow. That costs about half a bit.
        pairs = g.ReduceSum(g.Reshape(rows, [0, -1, 2]), [2], keepdims=0)
        scale = g.Div(g.Max(*(g.ReduceMax(g.Abs(each), axes=[1]) for each in (rows, pairs))), 127.0)
        outputs[f"{name}.scale"] = g.Reshape(scale, [-1])
        return g.Cast(g.Round(g.Div(rows, scale)), to=INT8)

    outputs[WORDS] = quantize(g.stored(WORDS), WORDS)
    outputs[POSITIONS] = g.Identity(g.stored(POSITIONS))
    for product in products:
        matrix = matrix_of(g, product)
        if count := product.outliers:
            outputs[f"{product.name}.outliers"] = g.Transpose(g.last_columns(matrix, count))
            matrix = g.Pad(g.Slice(matrix, [0], [-count], [1]), [0, 0, 0, count])
        outputs[product.name] = g.Transpose(quantize(matrix, product.name))
    return g.serialize([], outputs.values()), list(outputs)
