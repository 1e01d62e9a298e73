"""How far a vector moves if a head or a neuron gives its mean, to first order (arXiv 1906.10771)."""

import numpy as np

# A sentence's tokens err together, so their sum is what counts. Token by token, the estimate is steadier.
BY_TOKEN = 0.3


class Importance:
    """Of units that each fill `width` columns."""

    def __init__(self, width=1):
        self._width, self._count, self._total, self._squares = width, 0, 0.0, 0.0

    def observe(self, outputs, gradients, mask):
        """[sentence, token, column] each, at the tokens of `mask`."""
        if not mask.any():
            return
        self._total += outputs[mask].sum(0, np.float64)
        self._count += mask.sum()
        moves = (outputs[mask] - self.mean.astype(np.float32)) * gradients[mask]
        moves = moves.reshape(len(moves), -1, self._width).sum(2)
        by_sentence = (mask.nonzero()[0] == np.arange(len(mask))[:, None]) @ moves
        self._squares += BY_TOKEN * (moves**2).sum(0) + (1 - BY_TOKEN) * (by_sentence**2).sum(0)

    @property
    def mean(self):
        return self._total / self._count

    @property
    def per_token(self):
        """[unit]: the squared distance, over the number of tokens that the unit is computed for."""
        return self._squares / self._count
