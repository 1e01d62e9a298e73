"""Predicts the centre of each sentence's candidates from its neighbours, by kernel regression.

The generator chose a sentence for how it differs from that centre, so the residual is what carries the mark.
Nothing here sees a key.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from auditor.schemes.pmark.arrays import Floats, Rows, Vectors, slices
from auditor.schemes.pmark.segmentations import DOCUMENT, PARAGRAPH

REACH = 12  # units to either side
BLOCK = 64  # units at a time, so that a book takes linear time
# The range of each feature but the constant, outside which the fitted lines are not followed.
LOWEST, HIGHEST = np.array([-1.2, 0.0, 0.0, -2.0, 0.0]), np.array([0.0, 1.0, 0.8, 1.0, 1.0])


@dataclass(frozen=True)
class Centres:
    blocks: list[tuple[slice, Floats]]  # the neighbours, and their weights [unit, neighbour]
    lengths: Floats  # [unit]: of the residual
    features: Floats  # [unit, feature]: what says how much choice the generator had

    @classmethod
    def of(
        cls, own: Vectors, words: Floats, vectors: Vectors, opens: Rows, slopes: Floats, width: int = 1
    ) -> Self:
        """`own[i]` stands for `width` of the `vectors`, from i on. `slopes` go with the `cues`."""
        places = np.arange(len(vectors))
        paragraphs, documents = (opens >= PARAGRAPH).cumsum(), (opens == DOCUMENT).cumsum()
        blocks, features = [], []
        for block in slices(len(vectors), BLOCK):
            near = slice(max(0, block.start - REACH), block.stop + REACH)
            ahead = places[near] - places[block, None]
            counted = ((ahead < 0) | (ahead >= width)) & (abs(ahead) <= REACH)
            alike = (own[block] @ vectors[near].T).astype(np.float64) * counted
            apart, foreign = (each[near] != each[block, None] for each in (paragraphs, documents))
            distance = np.log(abs(ahead).clip(1))
            cues = (
                1,
                alike,
                alike**2,
                distance,
                ahead > 0,
                (ahead > 0) * alike,
                apart,
                apart * alike,
                foreign,
            )
            weights = np.exp(sum(slope * cue for slope, cue in zip(slopes, cues, strict=True))) * counted
            weights /= 1 + weights.sum(1, keepdims=True)
            blocks.append((near, weights))
            length = np.linalg.norm(own[block] - weights.astype(np.float32) @ vectors[near], axis=1)
            typical, size = (weights * alike).sum(1), np.log(words[block] / 20)
            features.append(np.stack([np.log(length + 1e-6), alike.max(1), typical, size, weights.sum(1)], 1))
        every = np.concatenate(features)
        scaled = (every.clip(LOWEST, HIGHEST) - LOWEST) / (HIGHEST - LOWEST) * 2 - 1
        return cls(blocks, np.exp(every[:, 0]), np.insert(scaled, 0, 1, axis=1))

    def residuals(self, own: Floats, cosines: Floats) -> Floats:
        """[..., unit, axis]: along any axes, what the neighbours leave unexplained, with variance 1."""
        predicted = np.concatenate([weights @ cosines[..., near, :] for near, weights in self.blocks], -2)
        return np.asarray((own - predicted) / self.lengths[:, None])
