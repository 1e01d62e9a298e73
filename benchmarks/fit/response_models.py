"""Fits the HMM for several responses, which the pivots test and the highlights share."""

from dataclasses import replace
from itertools import product

import numpy as np

from auditor.schemes.pmark import highlights as highlighting
from auditor.schemes.pmark import pivots_test
from auditor.schemes.pmark import responses as hmm
from auditor.schemes.pmark.emissions import standardised
from benchmarks.evaluation import highlighted, pasted, texts
from benchmarks.evaluation.trials import DEFAULT
from benchmarks.fit.common import base, chat, climbed, keys, mixture, power, text_of

TRIALS = 80
LEAST_WEIGHT = 0.01  # every model stays, since the highlights need those that add little to detection
START = [0.01, 0.3, 0.6, 0.01, 0.3, 0.5, 0.02, 0.1, 0.05, 0.1, 0.5, 0.03, 0.02, 0.01]


def _model(chances):
    chances = list(map(float, chances))
    return hmm.Responses(chances[:3], chances[3:6], chances[6:9], *chances[9:])


def _documents(name, marking, rng):
    """(document, pivots, rows)."""
    variant = "offline-best" if marking == "offline" else marking
    answers, key = (base() if rng.random() < 0.5 else chat()), pasted.fresh_key(rng)
    long = base() if answers is base() else texts.essays(chat())
    own = long[rng.integers(len(long))]
    own_key = tuple(part[0] for part in keys(own, marking, rng))

    def pieces(*sizes, among=answers):
        return pasted.pieces(among, variant, key, rng, *sizes)

    match name:
        case "all openings":
            made = (
                pasted.account(pieces(8, rng.integers(1, 4)))
                if rng.random() < 0.7
                else pasted.essay(pieces(4, 4))
            )
        case "some openings":
            made = (
                pasted.account(pieces(10, 2, 20))
                if rng.random() < 0.5
                else pasted.essay(pieces(4, 4, 4, among=long))
            )
        case "middles":
            middles = [
                pieces(1, 5, 1, rng.integers(2, len(long[0].sentences) - 5), among=long) for _ in range(4)
            ]
            made = (pasted.essay if rng.random() < 0.7 else pasted.account)(
                [p for each in middles for p in each]
            )
        case "one response":
            made, key = highlighted.with_own_words(own, base(), rng)[0], own_key
        case "shuffled":
            own = base()[rng.integers(len(base()))]
            made, key = (
                texts.edit("shuffle", own, base(), rng),
                tuple(p[0] for p in keys(own, "offline", rng)),
            )
    return made, *key


def _factors(name, fitted, rng):
    """(what each step opens, factors) for each trial."""
    found = []
    for trial in range(TRIALS):
        document, pivots, rows = _documents(name, ("offline", "online")[trial % 2], rng)
        block = text_of(document, fitted).blocks[-1]
        innovations = standardised(block.basis, pivots[None])
        rows = rows[None, 1 : pivots_test.ROWS + 1]
        found.append((block.units.step_opens, pivots_test.row_factors(block, innovations, rows, fitted)))
    return found


def _logs(models, trials):
    """[trial, edit model, emission model]."""
    matrices = np.array([hmm.transitions(model, pivots_test.ROWS) for model in models])
    return np.array([hmm.forward(matrices, *trial) for trial in trials])


def responses(fitted, rng):
    names = ("all openings", "some openings", "middles", "one response", "shuffled")
    trials, models = {name: _factors(name, fitted, rng) for name in names}, []
    for name in names:

        def objectives(candidates, name=name):
            return np.logaddexp.reduce(_logs(map(_model, candidates), trials[name]), 2).clip(max=30).mean(0)

        models.append(_model(climbed(objectives, START)))
    logs = {name: _logs(models, trials[name]).reshape(TRIALS, -1) for name in names}
    every = np.concatenate([logs[name] for name in names[:3]]) + np.log(0.3)
    weights = np.maximum(mixture(every, DEFAULT, np.ones(len(every)), every.shape[1]), LEAST_WEIGHT)
    for name, each in logs.items():
        mixed = np.logaddexp.reduce(each + np.log(weights / weights.sum() * 0.3), 1)
        print(f"  {name}: {np.median(mixed) / np.log(2):.1f} bits, {power(mixed, DEFAULT).mean():.2f}")
    return replace(
        fitted,
        responses=[model._asdict() for model in models],
        response_weights=weights.reshape(len(models), -1),
    )


def highlights(fitted, rng):
    """The threshold with the most room to both limits: 10% of the writer's words, 80% of the marked."""
    trials = []
    for answer, marking in product(texts.essays(chat()) * 3 + base(), ("offline", "online")):
        pivots, rows = keys(answer, marking, rng)
        trials.append(
            (
                *highlighted.with_own_words(answer, base(), rng),
                pivots[key := rng.integers(len(rows))],
                rows[key],
            )
        )
    chances, lengths, marked = [], [], []
    for written, own, pivots, rows in trials:
        found = highlighting.carriers(text_of(written, fitted), pivots, rows[: pivots_test.ROWS + 1])
        if found.log_ratio > -np.log(DEFAULT):
            sentences = found.segmentation.units.sentences
            chances += list(found.chances / found.chances.max())
            lengths += [sentence.end - sentence.start for sentence in sentences]
            marked += [not own[(sentence.start + sentence.end) // 2] for sentence in sentences]
    thresholds, marked, lengths = np.arange(0.5, 0.99, 0.01), np.array(marked), np.array(lengths)
    shown = np.array(chances) >= thresholds[:, None]
    wrong, right = (np.average(shown[:, some], 1, lengths[some]) for some in (~marked, marked))
    used = np.maximum(wrong / 0.1, (1 - right) / 0.2)
    best = used.argmin()
    print(
        f"  {thresholds[best]:.2f}: {wrong[best]:.1%} of the writer's words, {right[best]:.1%} of the marked"
    )
    return replace(fitted, highlight_above=float(thresholds[best]))
