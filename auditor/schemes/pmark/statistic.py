"""The p-value. docs/method.md derives it.

Null hypothesis: the text is independent of the key's bits. The text is fixed, and the bits are fair coins.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from auditor.schemes.pmark.stories import FAMILIES
from auditor.schemes.pmark.story import Family, Floats, Reading, Rows, pick, size_class

# One text's readings, which count alike. Each is a way to cut it into sentences, or to judge them.
Model = Sequence[Reading]

DRAWS = 400
FIRST_DRAWS = 40
# The draws are spared where 1/LR is already smaller than anyone needs.
SMALL_ENOUGH = 1e-15
SMALLEST = 1e-300
CELLS = 40_000  # sentences × lanes that are computed at once: about what a core's cache holds


def log_ratios(models: Sequence[Model], keys: Rows, families: Sequence[Family] = FAMILIES) -> Floats:
    """[text, key]: log Q(key | text) / P(key), for `keys` [text, key, row] or, shared by all, [key, row]."""
    keys = np.broadcast_to(keys, (len(models), *keys.shape[-2:]))
    classes = defaultdict(list)
    for owner, model in enumerate(models):
        for reading in model:
            classes[size_class(len(reading))].append((owner, reading))
    total = np.full(keys.shape[:2], -np.inf)
    whole = sum(family.weights.sum() for family in families)
    for size, members in classes.items():
        for family in families:
            prior = np.log(family.weights / whole)[:, None]
            room = max(1, CELLS // (size * len(prior)))
            for some in _slices(keys.shape[1], room):
                for part in _slices(len(members), max(1, room // keys.shape[1])):
                    owners, readings = map(list, zip(*members[part], strict=True))
                    by_story = family.log_ratios(readings, keys[owners, some]) + prior
                    np.logaddexp.at(total[:, some], owners, np.logaddexp.reduce(by_story, axis=1))
    return np.asarray(total - np.log([len(model) for model in models])[:, None])


def draw_keys(
    model: Model, rows: int, count: int, rng: np.random.Generator, families: Sequence[Family] = FAMILIES
) -> Rows:
    """[draw, row]: keys from the very Q that `log_ratios` sums.

    Only uniforms are taken, each with a fixed purpose, so rounding on another CPU cannot shift the stream.
    """
    keys: Rows = (rng.random((count, rows)) * model[0].ratios.shape[1]).astype(np.intp)
    readings = pick(np.ones(len(model)), rng.random(count))
    kinds = pick(np.array([family.weights.sum() for family in families]), rng.random(count))
    for index, reading in enumerate(model):
        for kind, (family, stream) in enumerate(zip(families, rng.spawn(len(families)), strict=True)):
            chosen = (readings == index) & (kinds == kind)
            if len(drawn := keys[chosen]):
                family.draw(reading, pick(family.weights, stream.random(len(drawn))), drawn, stream)
                keys[chosen] = drawn
    return keys


def bound(seen: Floats) -> Floats:
    """1/LR for each log ratio: a valid p-value, by Markov's inequality."""
    return np.asarray(np.exp(-seen.clip(0, -np.log(SMALLEST))))


def p_values(
    model: Model, seen: Floats, rows: int, seed: int, alpha: float, families: Sequence[Family] = FAMILIES
) -> Floats:
    """The p-value for each log ratio `seen`. `seed` must not depend on the key.

    Importance sampling sharpens 1/LR, and stays valid for a fixed number of draws (Harrison, Biometrika
    2012). The sharp value is never the larger, so 1/LR may stand in wherever alpha is out of reach.
    """
    plain = bound(seen)
    sharp = plain / (DRAWS + 1)
    wanted = (min(alpha, SMALL_ENOUGH) < plain) & (plain < 1)
    if not (wanted & (sharp <= alpha)).any():
        return plain
    keys = draw_keys(model, rows, DRAWS, np.random.default_rng(seed), families)
    for some in keys[:FIRST_DRAWS], keys[FIRST_DRAWS:]:
        wanted &= sharp <= alpha  # further draws can only add to it
        if wanted.any():
            drawn = log_ratios([model], some, families)[0]
            sharp += (drawn >= seen[:, None] - 1e-9) @ bound(drawn) / (DRAWS + 1)
    return np.where(wanted, sharp, plain)


def _slices(length: int, step: int) -> list[slice]:
    return [slice(first, first + step) for first in range(0, length, step)]
