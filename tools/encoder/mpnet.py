"""MPNet with mean pooling, in fp32. Matrix products see only real tokens, laid end to end."""

from functools import cache

import numpy as np
from onnx import helper

from tools.encoder.graph import FLOAT, INT64, Graph

LAYERS, HEADS, WIDTH, MAX_TOKENS = 12, 12, 768, 384
HEAD_WIDTH = WIDTH // HEADS
PAD_ID = 1
EPSILON = 1e-5
WORDS, POSITIONS = "embeddings.word_embeddings.weight", "embeddings.position_embeddings.weight"
DISTANCE_BIAS = "encoder.relative_attention_bias.weight"
INPUTS = [
    helper.make_tensor_value_info(name, INT64, ["sentence", "token"])
    for name in ("input_ids", "attention_mask")
]


class Layer:
    """The names of one layer's parts in the published weights."""

    def __init__(self, number):
        prefix = f"encoder.layer.{number}."
        self.query, self.key, self.value, self.mix = (f"{prefix}attention.attn.{part}" for part in "qkvo")
        self.up, self.down = prefix + "intermediate.dense", prefix + "output.dense"
        self.first_norm, self.second_norm = prefix + "attention.LayerNorm", prefix + "output.LayerNorm"


def distance_buckets():
    """The bucket of each distance from query to key, -383 to 383, as in T5 (arXiv 1910.10683)."""
    signed = np.arange(1 - MAX_TOKENS, MAX_TOKENS)
    distance = np.abs(signed)
    far = 8 + np.log2(np.maximum(distance, 8) ** 2 / 64).astype(int)
    return 16 * (signed > 0) + np.where(distance < 8, distance, np.minimum(far, 15))


def attention_bias(g, by_bucket):
    """[sentence, head, query, key]: what distance adds to a score, and what hides the padding."""
    steps = g.Range(0, g.Gather(g.Shape("input_ids"), 1), 1)
    distances = g.Add(g.Sub(steps, g.Unsqueeze(steps, [1])), MAX_TOKENS - 1)
    bias = g.Transpose(g.Gather(by_bucket, g.Gather(distance_buckets(), distances)), perm=[2, 0, 1])
    padding = g.Mul(g.Cast(g.Sub("attention_mask", 1), to=FLOAT), 1e30)
    return g.Add(bias, g.Unsqueeze(padding, [1, 2]))


class Layout:
    """Moves between packed rows and the padded [sentence, token] grid that attention needs.

    Each of `groups` marks tokens that get a row, and their rows follow each other in that order.
    Any other place in the grid reads the row that `spare` names for it.
    """

    def __init__(self, g, groups, spare, bias):
        self.g, self._bias = g, bias
        shape = g.Shape("input_ids")
        places = [g.Reshape(g.NonZero(g.Reshape(group, [-1])), [-1]) for group in groups]
        self.sizes = g.Concat(*map(g.Shape, places), axis=0)
        self.places = g.Concat(*places, axis=0)
        numbers = g.Range(0, g.Size(self.places), 1)
        self.rows = g.Reshape(
            g.ScatterElements(g.Reshape(g.Expand(spare, shape), [-1]), self.places, numbers), shape
        )
        self._length, self._gathers = g.Gather(shape, 1), cache(self._gathers_of)

    def _gathers_of(self, count):
        """Seen as rows of one head each, tokens are padded and split into heads by a single gather."""
        g, length, heads = self.g, self._length, np.arange(count)
        first_heads = g.Add(
            g.Mul(g.Div(self.places, length), g.Mul(length, count)), g.Mod(self.places, length)
        )
        to_heads = g.Add(g.Unsqueeze(g.Mul(self.rows, count), [1]), heads[:, None])
        return to_heads, g.Add(g.Unsqueeze(first_heads, [1]), g.Mul(length, heads))

    def packed(self, grid):
        return self.g.Gather(self.g.Reshape(grid, [-1]), self.places)

    def positions(self):
        """As in RoBERTa, they count on from the padding id, and pass over a literal <pad>."""
        g = self.g
        counted = g.Cast(g.Not(g.Equal("input_ids", PAD_ID)), to=INT64)
        return self.packed(g.Add(g.Mul(g.CumSum(counted, 1), counted), PAD_ID))

    def attend(self, *projections, heads=range(HEADS)):
        """Queries, keys and values of `heads`, [row, column] each -> [sentence, head, token, head width]."""
        g, (to_heads, _) = self.g, self._gathers(len(heads))
        query, key, value = (g.Gather(g.Reshape(x, [-1, HEAD_WIDTH]), to_heads) for x in projections)
        scores = g.FusedMatMul(query, key, transB=1, alpha=HEAD_WIDTH**-0.5)
        bias = self._bias if len(heads) == HEADS else g.Gather(self._bias, heads, axis=1)
        return g.MatMul(g.Softmax(g.Add(scores, bias)), value)

    def joined(self, attended, count=HEADS):
        g, (_, from_heads) = self.g, self._gathers(count)
        rows = g.Gather(g.Reshape(attended, [-1, HEAD_WIDTH]), from_heads)
        return g.Reshape(rows, [-1, count * HEAD_WIDTH])


def total(g, grid):
    """The sum over each sentence. A running sum adds in one order, however long the padding."""
    real = g.Unsqueeze(g.Cast("attention_mask", to=FLOAT), [2])
    return g.Gather(g.CumSum(g.Mul(grid, real), 1), -1, axis=1)


def exact(weights):
    g = Graph(weights)

    def product(x, name):
        return g.Gemm(x, g.stored(f"{name}.weight"), g.stored(f"{name}.bias"), transB=1)

    def norm(x, name):
        return g.LayerNormalization(x, g.stored(f"{name}.weight"), g.stored(f"{name}.bias"), epsilon=EPSILON)

    layout = Layout(g, ["attention_mask"], 0, attention_bias(g, g.stored(DISTANCE_BIAS)))
    words = g.Gather(g.stored(WORDS), layout.packed("input_ids"))
    x = norm(g.Add(words, g.Gather(g.stored(POSITIONS), layout.positions())), "embeddings.LayerNorm")
    for layer in map(Layer, range(LAYERS)):
        heads = layout.attend(*(product(x, name) for name in (layer.query, layer.key, layer.value)))
        x = norm(g.Add(product(layout.joined(heads), layer.mix), x), layer.first_norm)
        x = norm(g.Add(product(g.Gelu(product(x, layer.up)), layer.down), x), layer.second_norm)
    return g.serialize(INPUTS, [total(g, g.Gather(x, layout.rows))])
