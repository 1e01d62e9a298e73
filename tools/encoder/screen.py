"""The int8 screen's graph."""

import hashlib
from functools import cache

import numpy as np

from auditor.encoder.runtime import open_session
from tools.encoder import mpnet, products
from tools.encoder.graph import FLOAT, Graph, Weights
from tools.encoder.mpnet import DISTANCE_BIAS, EPSILON, INPUTS, LAYERS, POSITIONS, WIDTH, WORDS, Layer, Layout
from tools.encoder.recipe import recipe
from tools.encoder.tokens import PARTS, Roles


class Screen:
    def __init__(self, weights, folder, tokenizer, calibration):
        self.published, self.calibration = weights.arrays, calibration
        self.plans = list(products.plans(self.published, calibration))
        self.recipe, names = recipe(weights, [each for plan in self.plans for each in plan.products])
        arrays = open_session(self.recipe, folder, optimize=False).run(None, {})
        self.sha256 = hashlib.sha256(b"".join(arrays)).hexdigest()
        self.weights = Weights.end_to_end(
            f"screen-{self.sha256[:8]}.bin", dict(zip(names, arrays, strict=True))
        )
        self.g = Graph(self.weights)
        self.roles = Roles(self.g, tokenizer)
        self.graph = self.g.serialize(INPUTS, [self.build()])

    def levels(self, x, grid):
        """x, already shifted and divided by the step, in uint8."""
        return self.g.QuantizeLinear(x, 1.0, np.uint8(grid.zero))

    def product(self, levels, product, times=1.0, plus=0.0, *, biased=True):
        """The published layer's output × `times` + `plus`, less what its outliers give."""
        g, grid, name, arrays = self.g, product.grid, product.name, self.weights.arrays
        scale, mean_levels = arrays[f"{name}.scale"], (product.mean[product.columns] - grid.shift) / grid.step
        # The bias is what makes the mean come out right, whatever was rounded or left out.
        matrix, bias = (self.published[f"{product.source}.{part}"] for part in ("weight", "bias"))
        bias = (bias + matrix @ product.mean)[product.rows] - mean_levels @ arrays[name] * scale
        if product.outliers:
            bias -= mean_levels[-product.outliers :] @ arrays[f"{name}.outliers"]
        scale = g.stored(f"{name}.scale") if np.isscalar(times) else scale * times
        return g.MatMulIntegerToFloat(
            levels, g.stored(name), 1.0, scale, np.uint8(grid.zero), "", bias * times + plus if biased else ""
        )

    def norm(self, x, name, grid):
        """Each half of a layer starts with the normalisation before it, which puts x on its grid for free."""
        gain, offset = self.published[f"{name}.weight"], self.published[f"{name}.bias"]
        return self.g.LayerNormalization(
            x, gain / grid.step, (offset - grid.shift) / grid.step, epsilon=EPSILON
        )

    def attention(self, x, marks, plan, layout):
        g, grid, mixed = self.g, plan.query.grid, plan.mix.grid
        levels = g.Concat(self.levels(x, grid), (marks + grid.zero).round().astype(np.uint8), axis=0)
        heads = layout.attend(
            self.product(levels, plan.query),
            self.product(levels, plan.key, biased=False),  # softmax ignores what all keys share
            # Attention averages the values, so they can be put on the next grid beforehand.
            self.product(levels, plan.value, 1 / mixed.step, -mixed.shift / mixed.step),
            heads=plan.heads,
        )
        joined = layout.joined(self.levels(heads, mixed), len(plan.heads))
        update = self.product(joined, plan.mix, plus=grid.shift)
        return g.Add(update, g.Mul(x, grid.step))

    def neurons(self, levels, group):
        """What the feed-forward layer adds to one group of tokens, plus the shift that their grid took."""
        g, curves, down = self.g, group.curves, group.down
        silu = g.QuickGelu(self.product(levels, group.up, curves.slope, curves.offset), alpha=1.0)
        blocks = g.Reshape(silu, [0, len(group.steps), len(down.columns) // len(group.steps)])
        zeros = np.full(len(group.steps), down.grid.zero, np.uint8)
        levels = g.Flatten(g.QuantizeLinear(blocks, group.steps, zeros, axis=1))
        update = self.product(levels, down, plus=group.up.grid.shift)
        return g.Gemm(g.last_columns(silu, down.outliers), g.stored(f"{down.name}.outliers"), update)

    def feed_forward(self, x, groups, layout):
        g, grid = self.g, groups[0].up.grid
        levels = g.split(self.levels(x, grid), layout.sizes, len(groups))
        updates = [self.neurons(*each) for each in zip(levels, groups, strict=True)]
        return g.Add(g.Concat(*updates, axis=0), g.Mul(x, grid.step))

    def pooled_feed_forward(self, x, groups, layout):
        """Only the mean of the last layer matters, so its neurons are run on the means of a few parts."""
        g, grid = self.g, groups[0].up.grid
        x = g.Gather(x, layout.rows)
        means = g.Flatten(g.MatMul(self.roles.shares, x), axis=2)
        updates = g.Reshape(self.neurons(self.levels(means, grid), groups[0]), [-1, PARTS, WIDTH])
        updates = g.GatherND(updates, g.Unsqueeze(self.roles.part, [2]), batch_dims=1)
        return g.Add(g.Mul(x, grid.step), updates)

    def embed(self, layout):
        g, ids = self.g, layout.packed("input_ids")
        scales = g.Unsqueeze(g.Gather(g.stored(f"{WORDS}.scale"), ids), [1])
        words = g.Mul(g.Cast(g.Gather(g.stored(WORDS), ids), to=FLOAT), scales)
        return g.Add(words, g.Gather(g.stored(POSITIONS), layout.positions()))

    def build(self):
        g, roles = self.g, self.roles
        bias = mpnet.attention_bias(g, self.published[DISTANCE_BIAS])
        layout_of = cache(lambda groups: Layout(g, groups, roles.fixed_rows, bias))
        layout = layout_of(roles.groups(0))
        x, norm = self.embed(layout), "embeddings.LayerNorm"
        for number, plan in enumerate(self.plans):
            layer, grid = Layer(number), plan.query.grid
            marks = (self.calibration.fixed_marks(number) - grid.shift) / grid.step
            x, before, layout = self.norm(x, norm, grid), layout, layout_of(roles.groups(number))
            if layout is not before:
                x = g.Gather(g.Concat(x, marks, axis=0), layout.packed(before.rows))
            x = self.attention(x, marks, plan, layout)
            x = self.norm(x, layer.first_norm, plan.feed_forward[0].up.grid)
            second_half = self.feed_forward if number < LAYERS - 1 else self.pooled_feed_forward
            x, norm = second_half(x, plan.feed_forward, layout), layer.second_norm
        return mpnet.total(g, self.norm(x, norm, products.Grid(0.0, 1.0)))
