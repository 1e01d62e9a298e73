"""Fits what one sentence says of its row: each model by the mean log-likelihood ratio of the true rows."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from auditor.schemes.pmark import emissions as models
from auditor.schemes.pmark import innovations as innovation_models
from auditor.schemes.pmark import resampled
from auditor.schemes.pmark.centres import Centres
from auditor.schemes.pmark.emissions import EXACT_ERROR, standardised
from benchmarks.corpus import store
from benchmarks.evaluation import pasted
from benchmarks.evaluation.texts import essays
from benchmarks.fit.common import base, chat, keys, maximised, text_of

RIDGE = 0.01  # on the features' slopes
SAME_SOURCE = 0.4  # the least cosine between an edited unit and the sentence that it came from
SAMPLES = 16  # candidates that the detector is taken to have

BOTH = ("offline", "online")
# The edits and markings that each emission model is fitted to.
EXAMPLES = {
    models.OFFLINE: (("untouched",), ("offline",)),
    models.ONLINE: (("untouched",), ("online",)),
    models.POLISHED_OFFLINE: (("polished",), ("offline",)),
    models.POLISHED_ONLINE: (("polished",), ("online",)),
    models.REWORDED: (("reworded", "retold"), BOTH),
    models.FIRST_HALF: (("retold", "rewritten"), BOTH),
    models.SECOND_HALF: (("retold", "rewritten"), BOTH),
    models.JOINED: (("retold", "rewritten"), BOTH),
}


def versions(edit):
    """(answer, its text after the edit)."""
    if edit == "untouched":
        return [(answer, answer.text) for answer in chat() + base()]
    return [(a, store.edited(edit)[a.id]) for a in essays(chat()) + base() if a.id in store.edited(edit)]


def generators_view(answer, text, fitted):
    """The segmentation that is nearest to the generator's own sentences."""
    return max(
        text_of(text, fitted).segmentations, key=lambda e: (e.vectors @ answer.vectors.T).max(1).mean()
    )


def sources(answer, vectors):
    """[unit]: the sentence that it came from, and whether there is one."""
    alike = vectors @ answer.vectors.T
    # Of sentences that are the same, the one nearest in place.
    drift = abs(np.linspace(0, 1, len(vectors))[:, None] - np.linspace(0, 1, alike.shape[1]))
    return (alike - 0.3 * drift).argmax(1), alike.max(1) > SAME_SOURCE


def bits(rows, source):
    """[key, unit, channel]."""
    return rows[:, source + 1, None] >> np.arange(4) & 1 > 0


def centre(fitted, rng):
    """By the mean cosine between predicted and true residuals: in whole texts, and in pasted openings."""
    every, cases = chat() + base(), []
    documents = [(answer.text, [answer]) for answer in every]
    for join, count, length in [(pasted.account, 10, 2), (pasted.essay, 6, 4)] * 12:
        some = rng.choice(every, count, replace=False)
        documents.append((join([(answer.first(length), True) for answer in some]), some))
    for document, answers in documents:
        each = text_of(document, fitted).segmentations[-1]
        vectors = np.concatenate([answer.vectors for answer in answers])
        means = np.concatenate([a.pools.vectors.sum(1) / a.pools.valid.sum(1)[:, None] for a in answers])
        true = (vectors - means)[(each.vectors @ vectors.T).argmax(1)]
        cases.append((each, each.vectors @ (true / np.linalg.norm(true, axis=1, keepdims=True).clip(0.1)).T))

    def objective(slopes):
        found = []
        for each, along in cases:
            centres = Centres.of(each.vectors, each.units.words, each.vectors, each.units.opens, slopes)
            found.append(centres.residuals(along, along).diagonal())
        return np.concatenate(found).mean()

    found = minimize(
        lambda x: -objective(x), fitted.centre, method="L-BFGS-B", options={"eps": 1e-2, "maxiter": 30}
    )
    print(f"  {-found.fun:.3f}")
    return replace(fitted, centre=found.x)


def _units(edits, markings, fitted, rng, model):
    """Cosines, residuals and bits as [key, unit, channel], and features, over all such texts."""
    found = []
    for answer, text in (version for edit in edits for version in versions(edit)):
        each = generators_view(answer, text, fitted)
        own, centres = each.vectors, each.centres
        if model >= models.FIRST_HALF:
            own, centres = each.with_parts(store.pool_vectors).part_centres[model]
        source, known = sources(answer, own)
        if model >= models.FIRST_HALF:  # only where the part is nearer to a sentence than the whole unit is
            known &= (own @ answer.vectors.T).max(1) > (each.vectors @ answer.vectors.T).max(1)
        for marking in markings:
            pivots, rows = (part[: 16 // len(markings)] for part in keys(answer, marking, rng))
            cosines = standardised(own, pivots)
            residuals = centres.residuals(cosines, standardised(each.vectors, pivots))
            found.append(
                (
                    cosines[:, known],
                    residuals[:, known],
                    bits(rows, source)[:, known],
                    centres.features[None, known],
                )
            )
    cosines, residuals, ones, features = (np.concatenate(column, 1) for column in zip(*found, strict=True))
    return cosines, residuals, ones, features[0]


def emissions(fitted, rng):
    for model, (edits, markings) in EXAMPLES.items():
        fitted = _emission(fitted, model, *_units(edits, markings, fitted, rng, model))
    return fitted


def _emission(fitted, model, cosines, residuals, ones, features):
    # The parts have too few examples for the features' slopes, and keep those of reworded text.
    free = np.zeros(fitted.emissions.shape[1:], bool)
    free[:, 0], free[0, 1:], free[2:, 1:] = True, model <= models.REWORDED, model <= models.ONLINE
    free[2] &= model != models.ONLINE
    start = fitted.emissions[min(model, models.REWORDED)]

    def tried(values):
        changed = {
            name: getattr(fitted, name).copy() for name in ("emissions", "channel_gains", "edit_noise")
        }
        changed["emissions"][model] = start
        changed["emissions"][model][free], changed["channel_gains"][model, 1:] = values[4:], values[1:4]
        changed["edit_noise"][model] = abs(values[0]) * (model > models.ONLINE)
        return replace(fitted, **changed)

    def objective(values):
        own = tried(values)
        one, forced = models.bit_chances(
            slice(model, model + 1), cosines, residuals, features, EXACT_ERROR, own
        )
        ratios = forced[0, :, 0] + (1 - forced[0, :, 0]) * 16 * np.where(ones, one[:, 0], 1 - one[:, 0]).prod(
            -1
        )
        return np.log2(ratios).mean() - RIDGE * (own.emissions[model, :, 1:] ** 2).sum()

    return tried(
        maximised(objective, [fitted.edit_noise[model], *fitted.channel_gains[model, 1:], *start[free]], 25)
    )


def with_candidates(fitted, rng):
    """The candidates are some of the generator's own, less the one that it chose."""
    slopes = []
    for model in range(models.ONLINE, models.FIRST_HALF):
        edits, markings = EXAMPLES[model]
        cues, ones = [], []
        for answer, text in (version for edit in edits for version in versions(edit)):
            each, pools = generators_view(answer, text, fitted), answer.pools
            source, known = sources(answer, each.vectors)
            others = pools.valid & (np.arange(pools.valid.shape[1]) != pools.chosen[:, None])
            drawn = [rng.permutation(pools.vectors[i, others[i]])[:SAMPLES] for i in source]
            for pivots, rows in (
                key for m in markings for key in zip(*(p[:6] for p in keys(answer, m, rng)), strict=True)
            ):
                cosines = standardised(each.vectors, pivots)
                seen = resampled.cues(each.vectors, drawn, pivots, each.centres.residuals(cosines, cosines))
                usable = known & np.isfinite(seen).all((1, 2))
                cues.append(seen[usable])
                ones.append(bits(rows[None], source)[0, usable])
        signed = np.concatenate(cues) * np.where(np.concatenate(ones), 1, -1)[..., None]
        slopes.append(
            maximised(
                lambda x, s=signed: 4 * np.log2(2 * resampled.bit_chances(s, x[None])).mean(), np.zeros(6)
            )
        )
    return replace(fitted, resampled=np.array(slopes))


def innovations(fitted, rng):
    """On whole texts, and on their openings alone, as posts are."""
    plan = {
        innovation_models.OFFLINE: (("untouched",), "offline"),
        innovation_models.ONLINE: (("untouched",), "online"),
        innovation_models.EDITED: (("polished", "reworded"), "online"),
    }
    for model, (edits, marking) in plan.items():
        cases = []
        for answer, whole in (version for edit in edits for version in versions(edit)):
            for text in (whole, answer.first(3))[: 1 + (whole == answer.text)]:
                each, (pivots, rows) = generators_view(answer, text, fitted), keys(answer, marking, rng)
                block = innovation_models.Block.of(each.units, each.vectors, EXACT_ERROR, fitted)
                alike = each.vectors @ answer.vectors.T
                source = sources(answer, each.vectors)[0] if text == whole else alike.argmax(1)
                cases.append((block, standardised(block.basis, pivots[:8]), bits(rows[:8], source)))
        fitted = _innovation(fitted, model, cases)
    return fitted


def _innovation(fitted, model, cases):
    free = np.zeros(fitted.innovations.shape[1:], bool)
    free[0], free[1, 0], free[2, 0] = True, model == innovation_models.OFFLINE, True

    def tried(values):
        table, gains = fitted.innovations.copy(), fitted.innovation_gains.copy()
        table[model][free], gains[model, 1:] = values[3:], values[:3]
        return replace(fitted, innovations=table, innovation_gains=gains)

    def objective(values):
        own = tried(values)
        logs = [
            np.log2(np.where(ones, *block.factors(y, own)[::-1, :, model])).sum(2) for block, y, ones in cases
        ]
        return np.concatenate(logs, 1).mean() - RIDGE * (own.innovations[model, :, 1:] ** 2).sum()

    return tried(
        maximised(objective, [*fitted.innovation_gains[model, 1:], *fitted.innovations[model][free]], 10)
    )
