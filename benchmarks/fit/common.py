"""What the stages of the fit share: the texts, and two optimisers."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

from benchmarks.corpus import store
from benchmarks.evaluation import texts, trials

KEYS = 16  # for each text and variant
OFFLINE_VARIANTS = ("offline-best", "offline-cascade")
LIMITS = (0.003, 0.97)  # of any chance: real edits are more varied than the corpus's
GAIN = 30  # of importance sampling over 1/E
SOFTNESS = 1.0  # nats, of the step that stands for a detection


@cache
def chat():
    return [answer for answer in texts.corpus("fit") if any(map(str.isalpha, answer.text))]


def base():
    return texts.corpus("base-fit")


@cache
def _doubled(answer):
    """With each candidate's mirror image in the pool's centre, since the authors' generator draws 64."""
    twice, pools = replace(answer, _keys={}), answer.pools
    centres = pools.vectors.sum(1, keepdims=True) / pools.valid.sum(1, dtype=np.float32)[:, None, None]
    vectors = np.concatenate([pools.vectors, 2 * centres - pools.vectors], 1)
    twice.pools = replace(pools, vectors=vectors, valid=np.tile(pools.valid, 2))
    return twice


def keys(answer, marking, rng):
    """`marking` is offline or online. Texts take turns at the two offline variants."""
    variant = OFFLINE_VARIANTS[sum(answer.id.encode()) % 2] if marking == "offline" else marking
    return (_doubled(answer) if answer.kind == "base" else answer).keys(variant, KEYS, rng)


def text_of(document, fitted):
    return trials.text_of(document, store.pool_vectors, fitted=fitted)


def maximised(objective, start, steps=40):
    """Quasi-Newton, by numerical gradients."""
    found = minimize(lambda x: -objective(x), np.ravel(start), method="L-BFGS-B", options={"maxiter": steps})
    print(f"  {-found.fun:.3f}", flush=True)
    return found.x


def climbed(objectives, chances):
    """Coordinate ascent on log-odds. `objectives` scores a list of candidates."""
    chances = np.array(chances, float)
    for step in (1.5, 0.6):
        for place in range(len(chances)):
            candidates = np.tile(chances, (5, 1))
            candidates[:, place] = expit(logit(chances[place]) + step * np.array([0, -2, -1, 1, 2])).clip(
                *LIMITS
            )
            chances = candidates[np.argmax(objectives(candidates))]
    return chances


def power(log_e_values, alpha):
    """A smooth stand-in for being detected."""
    return expit((log_e_values + np.log(GAIN * alpha)) / SOFTNESS)


def mixture(log_ratios, alphas, importance, most):
    """Weights for [trial, model] that detect the most, with all but `most` models pruned."""
    top = log_ratios.max(1)
    ratios, kept = np.exp(log_ratios - top[:, None]), np.arange(log_ratios.shape[1])

    def loss(odds):
        weights = softmax(odds)
        mixed = ratios[:, kept] @ weights + 1e-300
        found = power(np.log(mixed) + top, alphas)
        slopes = (importance * found * (1 - found) / SOFTNESS / mixed) @ ratios[:, kept] * weights
        return -importance @ found, weights * slopes.sum() - slopes

    odds = np.zeros(len(kept))
    while True:
        odds = minimize(loss, odds, jac=True, method="L-BFGS-B").x
        if len(kept) <= most:
            break
        order = np.argsort(odds)[max(1, (len(kept) - most) // 3) :]
        kept, odds = kept[order], odds[order]
    weights = np.zeros(log_ratios.shape[1])
    weights[kept] = softmax(odds)
    return weights
