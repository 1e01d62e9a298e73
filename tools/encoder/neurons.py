"""A feed-forward layer's neurons on one group of tokens: which matter, and a cheap curve for each."""

from dataclasses import dataclass

import numpy as np

from tools.encoder.importance import Importance

# Inputs are counted in bins that are even in arcsinh, so that they are fine where GELU bends.
BIN_WIDTH, FIRST_BIN, BINS = 1 / 32, -96, 272
CENTRES = np.sinh((np.arange(BINS) + FIRST_BIN) * BIN_WIDTH)
SLOPES, OFFSETS = np.arange(0.8, 2.2, 0.025), np.arange(-0.5, 0.5, 0.025)
POOLED = 0.03  # the weight of the whole layer in each fit, for a neuron that was seldom seen to fire


@dataclass
class Curves:
    """A neuron gives gain × silu(slope × input + offset) + base. SiLU takes a third of GELU's time."""

    slope: np.ndarray
    offset: np.ndarray
    gain: np.ndarray
    base: np.ndarray


class Neurons:
    def __init__(self):
        self.high, self.importance = -np.inf, Importance()
        self._weights = self._weighted = 0.0

    def observe(self, inputs, outputs, gradients, mask):
        """[sentence, token, neuron] each, at the tokens of `mask`. They weigh as their gradients' squares."""
        self.importance.observe(outputs, gradients, mask)
        inputs, outputs, gradients = inputs[mask], outputs[mask], gradients[mask]
        width, weights = inputs.shape[1], gradients**2
        bins = (np.rint(np.arcsinh(inputs) / BIN_WIDTH) - FIRST_BIN).clip(0, BINS - 1).astype(int)
        cells = (bins * width + np.arange(width)).ravel()
        self._weights += np.bincount(cells, weights.ravel(), BINS * width).reshape(BINS, width)
        self._weighted += np.bincount(cells, (weights * outputs).ravel(), BINS * width).reshape(BINS, width)
        self.high = np.maximum(self.high, outputs.max(0, initial=-np.inf))

    def curves(self):
        """By weighted least squares."""
        weights, weighted = (each / self._weights.sum(0) for each in (self._weights, self._weighted))
        weights, weighted = (
            (1 - POOLED) * each + POOLED * each.mean(1, keepdims=True) for each in (weights, weighted)
        )
        slopes, offsets = (each.ravel() for each in np.meshgrid(SLOPES, OFFSETS))
        moved = slopes[:, None] * CENTRES + offsets[:, None]
        silu = moved / (1 + np.exp(-moved))
        mean, target = silu @ weights, weighted.sum(0)
        covariance = silu @ weighted - mean * target
        gain = covariance / (silu**2 @ weights - mean**2)
        best = (gain * covariance).argmax(0)
        gain, mean = (each[best, np.arange(len(best))] for each in (gain, mean))
        return Curves(slopes[best], offsets[best], gain, target - gain * mean)
