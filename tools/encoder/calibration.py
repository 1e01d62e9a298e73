"""What the published model does on ordinary text, and how much each head and neuron matters."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import torch

from auditor.encoder.runtime import batches, open_session, padded, tokenize
from tools.encoder.graph import Graph
from tools.encoder.importance import Importance
from tools.encoder.mpnet import HEAD_WIDTH, INPUTS, LAYERS, Layer
from tools.encoder.neurons import Neurons
from tools.encoder.tokens import Roles


class Columns:
    """Of one matrix product's input."""

    def __init__(self):
        self.low, self.high, self._total, self._count = np.inf, -np.inf, 0.0, 0

    def observe(self, x):
        self.low, self.high = np.minimum(self.low, x.min(0)), np.maximum(self.high, x.max(0))
        self._total, self._count = self._total + x.sum(0, np.float64), self._count + len(x)

    @property
    def mean(self):
        return self._total / self._count


@dataclass
class Calibration:
    inputs: dict = field(default_factory=lambda: defaultdict(Columns))  # by the product's name
    neurons: dict = field(default_factory=lambda: defaultdict(Neurons))  # by layer and group of tokens
    heads: dict = field(default_factory=lambda: defaultdict(partial(Importance, HEAD_WIDTH)))  # by layer
    marks: dict = field(default_factory=lambda: defaultdict(list))  # by layer: [sentence, mark, width]

    def fixed_marks(self, number):
        """[mark, width]: the state in which each mark usually enters a layer."""
        return np.median(np.concatenate(self.marks[number]), axis=0)


def trace(model, feed, rng):
    """Each linear layer's input and output, and the gradient at each layer's heads and neurons.

    The gradient is that of a random signed sum of the unit vector. So the mean square of
    gradient × change is the squared distance by which a small change moves the vector.
    """
    inputs, outputs = {}, {}

    def record(name):
        def hook(_, given, result):
            inputs[name], outputs[name] = given[0], result

        return hook

    linear = [(name, part) for name, part in model.named_modules() if isinstance(part, torch.nn.Linear)]
    hooks = [part.register_forward_hook(record(name)) for name, part in linear]
    feed = {name: torch.from_numpy(array) for name, array in feed.items()}
    states = model(**feed).last_hidden_state
    for hook in hooks:
        hook.remove()
    vectors = torch.nn.functional.normalize((states * feed["attention_mask"][..., None]).sum(1))
    probed = (vectors * torch.from_numpy(rng.choice([-1.0, 1.0], vectors.shape))).sum()
    taps = {name: inputs[name] for layer in map(Layer, range(LAYERS)) for name in (layer.mix, layer.down)}
    gradients = dict(zip(taps, torch.autograd.grad(probed, list(taps.values())), strict=True))
    return [{name: x.detach().numpy() for name, x in each.items()} for each in (inputs, outputs, gradients)]


def calibrate(model, tokenizer, sentences):
    tokens, _ = tokenize(tokenizer, sentences)
    seen, rng, g = Calibration(), np.random.default_rng(0), Graph(None)
    roles = Roles(g, tokenizer)
    masks = [roles.marks, roles.shares, *(mask for number in range(LAYERS) for mask in roles.groups(number))]
    masks = list(dict.fromkeys(masks))
    session = open_session(g.serialize(INPUTS, masks), ".")
    every = batches([len(ids) for ids in tokens], 1, 512)
    rng.shuffle(every)
    for batch in every:
        feed = padded([tokens[index] for index in batch])
        where = dict(zip(masks, session.run(None, feed), strict=True))
        inputs, outputs, gradients = trace(model, feed, rng)
        for number in range(LAYERS):
            layer, groups = Layer(number), [where[mask] for mask in roles.groups(number)]
            states = inputs[layer.query][where[roles.marks]]
            seen.marks[number].append(states.reshape(-1, Roles.MARKS, states.shape[-1]))
            seen.inputs[layer.query].observe(inputs[layer.query][feed["attention_mask"] > 0])
            computed = np.any(groups, axis=0)
            for name in (layer.mix, layer.up):
                seen.inputs[name].observe(inputs[name][computed])
            seen.heads[number].observe(inputs[layer.mix], gradients[layer.mix], computed)
            before, after, gradient = outputs[layer.up], inputs[layer.down], gradients[layer.down]
            if number == LAYERS - 1:  # these neurons go from a part's mean input to its mean output
                shares = where[roles.shares]
                before, after, gradient = shares @ before, shares @ after, (shares > 0) @ gradient
                groups = [shares.any(2)]
            for group, mask in enumerate(groups):
                seen.neurons[number, group].observe(before, after, gradient, mask)
    return seen
