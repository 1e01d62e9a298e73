"""Emission models of the pivots test: densities of what each sentence newly shows of the pivots.

The innovations are the pivots' standardised coordinates in an orthonormal basis of the text's own vectors.
Each factor here has mean 1 over a standard normal innovation, given all the earlier ones.
"""

from dataclasses import dataclass
from math import lgamma
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from auditor.schemes.pmark.arrays import Floats, Rows, Vectors, logistic
from auditor.schemes.pmark.centres import Centres
from auditor.schemes.pmark.parameters import Parameters
from auditor.schemes.pmark.segmentations import Segmentation

OFFLINE, ONLINE, EDITED = range(3)
OUT_OF_REACH = -6.0  # standard deviations by which the wanted side of zero may be away


@dataclass(frozen=True)
class Block:
    """Distinct units, far fewer than there are dimensions."""

    units: Segmentation
    basis: Vectors  # [unit, dimension], by Gram–Schmidt in reading order
    coordinates: Floats  # [unit, basis vector]: lower triangular
    rotation: Floats  # from that basis to the orthonormal one that is nearest to the units' residuals
    features: Floats
    error: float

    @classmethod
    def of(cls, units: Segmentation, vectors: Vectors, error: float, fitted: Parameters) -> Self:
        basis, upper = np.linalg.qr(vectors.T.astype(np.float64))
        signs = np.where(upper.diagonal() < 0, -1, 1)
        coordinates = upper.T * signs
        centres = Centres.of(vectors, units.words, vectors, units.opens, fitted.centre)
        left, _, right = np.linalg.svd(centres.residuals(coordinates, coordinates))
        return cls(
            units, (basis * signs).T.astype(np.float32), coordinates, left @ right, centres.features, error
        )

    def factors(self, innovations: Floats, fitted: Parameters) -> Floats:
        """[bit, key, model, unit, channel], from [key, unit, channel]."""
        signs = np.array([-1.0, 1.0])[:, None, None, None]
        cosines, own = self.coordinates @ innovations, self.coordinates.diagonal()[:, None]
        margin, obeyed = self._offline(signs * (cosines - own * innovations), slice(None), fitted)
        offline = 1 - obeyed + obeyed * ndtr(signs * cosines / self.error) / ndtr(margin)
        lean = self._lean(self.rotation @ innovations[:, None], fitted)
        return np.concatenate([offline[:, :, None], 1 + signs[..., None] * lean], 2)

    def draw(self, models: Rows, signs: Floats, fitted: Parameters, rng: np.random.Generator) -> Floats:
        """Innovations [draw, unit, channel]. `signs` is ±1 for the bit that is carried, and 0 for none."""
        normal, (fate, depth) = rng.standard_normal(signs.shape), rng.random((2, *signs.shape))
        lean = self._lean(normal[:, None], fitted)[np.arange(len(models)), (models - ONLINE).clip(0)]
        innovations = self.rotation.T @ np.where(fate < -signs * lean, -normal, normal)
        offline = models == OFFLINE
        drawn, signs, fate, depth = normal[offline], signs[offline], fate[offline], depth[offline]
        for unit, coordinates in enumerate(self.coordinates):
            own, sign = coordinates[unit], signs[:, unit, None]
            predicted = (coordinates[:unit] @ drawn[:, :unit])[:, None]
            margin, obeyed = self._offline(sign * predicted, slice(unit, unit + 1), fitted)
            # A normal, given that it and the rounding error together end on the wanted side.
            together = -ndtri((1 - depth[:, unit, None]) * ndtr(margin))
            pushed = (sign * own * together + self.error * drawn[:, unit, None]) / np.hypot(own, self.error)
            np.copyto(drawn[:, unit, None], pushed, where=(fate[:, unit, None] < obeyed) & (sign != 0))
        innovations[offline] = drawn
        return np.asarray(innovations)

    def _offline(self, toward: Floats, units: slice, fitted: Parameters) -> tuple[Floats, Floats]:
        """How far the earlier units put a cosine on the wanted side, and the chance that it ends there."""
        margin = toward / np.hypot(self.coordinates.diagonal()[units, None], self.error)
        level, slope, floor = (fitted.innovations[OFFLINE] @ self.features[units].T)[..., None]
        gains = self._gains(toward, fitted)[OFFLINE]
        obeyed = logistic(gains * level + slope * margin) * logistic(-floor) * (margin > OUT_OF_REACH)
        return margin.clip(OUT_OF_REACH), obeyed

    def _lean(self, turned: Floats, fitted: Parameters) -> Floats:
        """[key, model, unit, channel], between -1 and 1 and odd in the innovation."""
        slope, _, floor = (fitted.innovations[ONLINE:] @ self.features.T).swapaxes(0, 1)[..., None]
        gains = self._gains(turned, fitted)[ONLINE:, None]
        return np.asarray(logistic(-floor) * np.tanh(gains * slope * turned / 2))

    @staticmethod
    def _gains(values: Floats, fitted: Parameters) -> Floats:
        return np.asarray(fitted.innovation_gains.take(range(values.shape[-1]), axis=1, mode="clip"))


def log_normal_over_null(innovations: Floats, dimension: int) -> Floats:
    """[key]: the standard normal density of the innovations over their true one, which is nearly the same.

    The null density is that of a block of a random orthogonal matrix (Eaton, 1989, proposition 7.3).
    """
    units, channels = innovations.shape[-2:]
    shown = np.linalg.eigvalsh(innovations.mT @ innovations) / dimension
    constant = sum(lgamma((dimension - j) / 2) - lgamma((dimension - units - j) / 2) for j in range(channels))
    constant += units * channels / 2 * np.log(2 / dimension)
    unseen = (dimension - units - channels - 1) / 2 * np.log((1 - shown).clip(1e-12)).sum(-1)
    return np.asarray(-dimension / 2 * shown.sum(-1) - constant - unseen)
