"""Fresh keys for texts that are already marked.

A marked text, its edits and its rewordings exist under one key only. But given the text and the pools that it
was chosen from, other keys could have produced it too. A key drawn from that posterior makes a pair with the
text that is distributed as if the key had come first, with no LLM and no second rewording.
"""

from dataclasses import dataclass

import numpy as np

from auditor.schemes.pmark.resampled import order_weights

ROWS = 250
STEPS = 30  # of Metropolis, for each pivot
TURN = 0.6  # radians
SPARE_DIRECTIONS = 1024


@dataclass
class Pools:
    """A marked text's candidates, padded to one size."""

    vectors: np.ndarray  # [sentence, candidate, dimension]
    valid: np.ndarray  # [sentence, candidate]
    chosen: np.ndarray  # [sentence]

    @classmethod
    def of(cls, pools, chosen):
        valid = np.arange(max(map(len, pools))) < np.array([len(pool) for pool in pools])[:, None]
        vectors = np.zeros((*valid.shape, pools[0].shape[1]), np.float32)
        vectors[valid] = np.concatenate(pools)
        return cls(vectors, valid, np.array(chosen))

    def __getitem__(self, part):
        return Pools(self.vectors[part], self.valid[part], self.chosen[part])


def random_pivots(rng, dimension=768, channels=4, count=None):
    shape = (dimension, channels) if count is None else (count, dimension, channels)
    return np.linalg.qr(rng.standard_normal(shape, np.float32))[0]


def survivors(variant, cosines, valid):
    """[..., row value, candidate], from `cosines` [..., candidate, channel], as `marker.survivors`."""
    alive = np.broadcast_to(valid, cosines.shape[:-1])[..., None, :]
    if variant == "offline-best":
        signs = ((cosines >= 0) << np.arange(cosines.shape[-1], dtype=np.uint8)).sum(-1, dtype=np.uint8)
        missed = np.bitwise_count(
            np.arange(2 ** cosines.shape[-1], dtype=np.uint8)[:, None] ^ signs[..., None, :]
        )
        missed = missed | ~alive * np.uint8(16)
        return missed == missed.min(-1, keepdims=True)
    for values in np.moveaxis(cosines, -1, 0)[..., None, :]:
        above = values >= (_medians(values, alive) if variant == "online" else 0)
        halves = [alive & ~above, alive & above]
        alive = np.concatenate([np.where(half.any(-1, keepdims=True), half, alive) for half in halves], -2)
    return alive


def _medians(values, alive):
    size = alive.shape[-1]
    weights = np.array(
        [np.pad(order_weights(max(count, 1)), (0, size - max(count, 1))) for count in range(size + 1)]
    )
    return (np.sort(np.where(alive, values, 9), -1) * weights[alive.sum(-1)]).sum(-1, keepdims=True)


def fitting_keys(variant, pools, count, rng, channels=4):
    """Pivots [key, dimension, channel] and rows [key, row] from the posterior: one chain for each key."""
    sentences, _, dimension = pools.vectors.shape

    def likelihoods(cosines):
        alive = survivors(variant, cosines, pools.valid)
        own = alive[:, np.arange(sentences), :, pools.chosen].swapaxes(0, 1)
        return own / alive.sum(-1, dtype=np.uint8) + 1e-30

    def along(directions):
        return (pools.vectors.reshape(-1, dimension) @ directions.T).T.reshape(len(directions), sentences, -1)

    pivots = random_pivots(rng, dimension, channels, count)
    cosines = np.stack([along(pivots[..., channel]) for channel in range(channels)], -1)
    current = likelihoods(cosines)
    if variant != "online":  # there every candidate is about equally likely, so the pivots are free
        spare = rng.standard_normal((SPARE_DIRECTIONS, dimension), np.float32) / np.float32(dimension**0.5)
        spare_cosines = along(spare)
        unused = rng.permuted(np.tile(np.arange(len(spare)), (count, 1)), axis=1).T
        keep, turn = np.float32(np.cos(TURN)), np.float32(np.sin(TURN))
        for channel, which in zip(list(range(channels)) * STEPS, unused, strict=False):
            overlap = spare[which, None] @ pivots
            away = spare[which] - (overlap @ pivots.mT)[:, 0]
            step = turn / np.linalg.norm(away, axis=1, keepdims=True)
            away_cosines = spare_cosines[which] - (cosines @ overlap[..., None])[..., 0]
            proposal = cosines.copy()
            proposal[..., channel] = keep * cosines[..., channel] + step[..., None] * away_cosines
            proposed = likelihoods(proposal)
            taken = np.log(rng.random(count)) < np.log(proposed.sum(2) / current.sum(2)).sum(1)
            pivots[taken, :, channel] = (keep * pivots[..., channel] + step * away)[taken]
            cosines[taken], current[taken] = proposal[taken], proposed[taken]
    rows = rng.integers(0, 2**channels, (count, ROWS))
    rows[:, 1 : sentences + 1] = (np.log(current) + rng.gumbel(size=current.shape)).argmax(2)
    return pivots, rows


def replayed(variant, pools, pivots, rows, rng):
    """[sentence]: the candidates that the marker chooses under another key, from row 1 on."""
    alive = survivors(variant, pools.vectors @ pivots, pools.valid)
    alive = alive[np.arange(len(alive)), rows[1 : len(alive) + 1]]
    return (alive * rng.random(alive.shape)).argmax(1)
