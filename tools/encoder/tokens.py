"""Which tokens the screen computes in each layer, and in which groups."""

import numpy as np

from tools.encoder.graph import FLOAT, INT64
from tools.encoder.mpnet import LAYERS

# They add little to a vector, through few neurons, unless they open a sentence or it is short.
FUNCTION_WORDS = (
    "the a an of to in on at by for from with as into about and or but if so that which who when also "
    "it you its their your his her any such other more is was are were be been has have had can will "
    ", ; : - ( ) * ` ' s ##s"
)
SHORT = 14  # tokens
USUAL_LENGTHS = 8, 64  # in longer sentences the sinks may fail to form
START_GATHERS = range(4, 9)  # the layers in which <s> takes on something of its sentence
PARTS = 4  # of a sentence, for the last layer's neurons


class Roles:
    """Boolean [sentence, token] masks, as nodes of `g`.

    A usual sentence has three marks: <s>, the final full stop and </s>. They are sinks for attention
    (arXiv 2309.17453), whose states hardly vary, so in most layers a fixed row stands for each.
    """

    MARKS = 3

    def __init__(self, g, tokenizer):
        def among(words):
            ids = [tokenizer.token_to_id(word) for word in words.split()]
            matches = g.Cast(g.Equal(g.Unsqueeze("input_ids", [2]), ids), to=INT64)
            return g.ReduceSum(matches, [2], keepdims=0)

        places, lengths = g.CumSum("attention_mask", 1), g.ReduceSum("attention_mask", [1])
        to_end = g.Where(g.Equal("attention_mask", 1), g.Sub(lengths, places), -1)
        # One full stop among the last four tokens, in its place: that of "U.S." is no sink.
        stops = g.Mul(among("."), g.Cast(g.Less(to_end, 4), to=INT64))
        usual = g.And(
            g.Equal(g.ReduceSum(g.Mul(stops, to_end), [1]), 1),
            g.Equal(g.Clip(lengths, *USUAL_LENGTHS), lengths),
        )
        start, stop, end = (
            g.And(usual, mask) for mask in (g.Equal(places, 1), g.Equal(to_end, 1), g.Equal(to_end, 0))
        )
        self.marks = g.Or(start, g.Or(stop, end))
        self.fixed_rows = g.Where(start, -3, g.Where(stop, -2, -1))

        real = g.Equal("attention_mask", 1)
        function = g.And(g.Equal(among(FUNCTION_WORDS), 1), g.Greater(places, 2))
        function = g.And(g.And(function, real), g.And(usual, g.Greater(lengths, SHORT)))
        content = g.And(real, g.Not(g.Or(function, self.marks)))
        self._words = content, function
        self._with_start = g.Or(content, start), function
        self._all = (real,)

        # Not masks: [sentence, token] the part that holds each, and [sentence, part, token] its share there.
        self.part = g.Div(g.Mul(g.Sub(places, 1), PARTS), lengths)
        members = g.Equal(g.Unsqueeze(g.Where(real, self.part, -1), [1]), np.arange(PARTS)[:, None])
        members = g.Cast(members, to=FLOAT)
        self.shares = g.Div(members, g.Max(g.ReduceSum(members, [2]), 1.0))

    def groups(self, number):
        """The tokens that layer `number` computes. Each group has neurons of its own."""
        if number == LAYERS - 1:  # here the marks read their sentence, and count in its mean
            return self._all
        return self._with_start if number in START_GATHERS else self._words
