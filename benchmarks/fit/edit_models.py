"""Fits the bits test's edit models, each to its own kind of edit, and then their weights to all kinds."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from auditor.schemes.pmark import bits_test
from auditor.schemes.pmark.alignment import Alignment, Alignments
from auditor.schemes.pmark.emissions import OFFLINE, ONLINE, POLISHED_OFFLINE, POLISHED_ONLINE, REWORDED
from auditor.schemes.pmark.excerpts import Excerpt, Excerpts
from auditor.schemes.pmark.permutation import Permutation, Permutations
from benchmarks.corpus import store
from benchmarks.evaluation import texts
from benchmarks.evaluation.trials import DEFAULT, LOOSE
from benchmarks.fit.common import base, chat, climbed, keys, mixture, power, text_of

KEYS = 4
MOST_MODELS = 21
START = Alignment(1, 0, 0.1, 0.15, 0.05, 0.01, 0.01, 0.75, 0.1, 0.7, 0.03, 0.03)
FAMILIES = {"shuffle": Permutations, "excerpt": Excerpts}  # the other forms are alignments
MARKED, POLISHED, EDITED = (OFFLINE, ONLINE), (POLISHED_OFFLINE, POLISHED_ONLINE), (REWORDED, POLISHED_ONLINE)

# Each edit model: its form, the cases that it is fitted to, and the emission models that it may go with.
EDIT_MODELS = [
    ("response", ("chat", "title"), (*MARKED, *POLISHED, REWORDED)),
    ("response", ("own ending",), MARKED),
    ("response", ("touched up",), (*MARKED, REWORDED)),
    ("response", ("reworded",), EDITED),
    ("response", ("polished",), POLISHED),
    ("response", ("delete",), MARKED),
    ("response", ("insert",), MARKED),
    ("response", ("reorder",), MARKED),
    ("response", ("reorder, one paragraph",), MARKED),
    ("response", ("excerpt",), MARKED),
    ("response", ("buried", "buried, one paragraph"), MARKED),
    ("excerpt", ("chat excerpt",), (ONLINE,)),
    ("rewrite", ("retold",), EDITED),
    ("rewrite", ("polished",), POLISHED),
]
# How much each case counts in the weights, where not 1.
IMPORTANCE = {
    "chat": 3,
    "own ending": 2,
    "touched up": 2,
    "polished": 2,
    "retold": 5,
    "title": 4,
    "delete": 5,
    "excerpt": 2.5,
    "shuffle": 3.5,
}


def cases(rng):
    """{name: [(answer, text)]}."""
    names = (*texts.MECHANICAL, "reorder, one paragraph", "buried, one paragraph", "reworded", "retold")
    found = {name: [(answer, texts.edit(name, answer, base(), rng)) for answer in base()] for name in names}
    essays = texts.essays(chat())
    found["touched up"] = [(answer, _touched_up(answer, rng)) for answer in chat()]
    found["chat"] = [(answer, answer.first(14)) for answer in chat()]
    found["own ending"] = [(answer, texts.with_own_ending(answer, base(), rng)) for answer in chat()]
    found["chat excerpt"] = [(answer, "".join(answer.sentences[12:]).strip()) for answer in essays]
    found["polished"] = [(answer, store.edited("polished").get(answer.id)) for answer in essays]
    found["chat rewritten"] = [(answer, store.edited("rewritten").get(answer.id)) for answer in essays]
    return {name: [pair for pair in pairs if pair[1]] for name, pairs in found.items()}


def _touched_up(answer, rng):
    """A tenth of its first 16 sentences deleted, and a tenth followed by another text's."""
    kept = [sentence for sentence in answer.sentences[:16] if rng.random() > 0.1]
    strangers = (other.sentences[-1] * (rng.random() < 0.1) for other in rng.choice(base(), len(kept)))
    return "".join(own + stranger for own, stranger in zip(kept, strangers, strict=True)).strip()


def _trials(name, pairs, fitted, rng):
    """Tables and rows for each text, marking and key."""
    tables, rows = [], []
    for answer, written in pairs:
        text = text_of(written, fitted)
        text = (
            text.with_parts(store.pool_vectors) if name in ("polished", "retold", "chat rewritten") else text
        )
        count = KEYS * 36 // len(pairs) // (2 if "buried" in name else 1)
        for marking in ("offline", "online"):
            pivots, own = (part[:count] for part in keys(answer, marking, rng))
            tables += text.tables(pivots)
            rows += list(own)
    return tables, np.array(rows)[:, None]


def _each(form, models, tables, rows):
    """[trial, model]: log ratios, over each trial's segmentations."""
    family = FAMILIES.get(form, partial(Alignments, form=form))(tuple(models))
    total = np.full((len(tables), len(models)), -np.inf)
    flat = [(trial, table) for trial, each in enumerate(tables) for table in each]
    for size in {bits_test.size_class(len(table)) for _, table in flat}:
        same = [pair for pair in flat if bits_test.size_class(len(pair[1])) == size]
        for first in range(0, len(same), step := max(1, bits_test.CELLS // size // len(models))):
            owners, some = map(list, zip(*same[first : first + step], strict=True))
            weights = np.log([[table.weight] for table in some])
            np.logaddexp.at(total, owners, family.log_ratios(some, rows[owners])[..., 0] + weights)
    return total - np.log([sum(table.weight for table in each) for each in tables])[:, None]


def _fitted(form, own, emissions):
    """The model that detects the most of its `own` trials, if it has a tenth of the weight."""
    tables, rows = [each for tables, _ in own for each in tables], np.concatenate([rows for _, rows in own])
    emissions, rewrites = emissions[:2], form == "rewrite"

    def model(chances, emission):
        if form == "excerpt":
            return Excerpt(1, emission, *chances)
        return Alignment(1, emission, *chances[:10], *(chances[10:] * [2, 2, 6] if rewrites else ()))

    def objectives(candidates):
        logs = _each(
            form, [model(each, emission) for each in candidates for emission in emissions], tables, rows
        )
        mixed = np.logaddexp.reduce(logs.reshape(len(logs), len(candidates), -1), -1) - np.log(10)
        return power(mixed, DEFAULT).mean(0) + power(mixed, LOOSE).mean(0) + 0.01 * mixed.clip(max=20).mean(0)

    start = [getattr(START, name) for name in Excerpt._fields[2:]] if form == "excerpt" else START[2:12]
    return model(climbed(objectives, [*start, *(0.2, 0.1, 0.4) * rewrites]), 0)


def alignments(fitted, rng):
    trials = {name: _trials(name, pairs, fitted, rng) for name, pairs in cases(rng).items()}
    listed = [("shuffle", Permutation(1, OFFLINE, chance)) for chance in (0.003, 0.03)]
    for form, names, emissions in EDIT_MODELS:
        model = _fitted(
            form, [tuple(part[:: len(names)] for part in trials[name]) for name in names], emissions
        )
        listed += [(form, model._replace(emission=emission)) for emission in emissions]
    forms = np.array([form for form, _ in listed])
    logs = {name: np.empty((len(rows), len(listed))) for name, (_, rows) in trials.items()}
    for name, form in product(trials, set(forms)):
        logs[name][:, forms == form] = _each(
            form, [model for own, model in listed if own == form], *trials[name]
        )
    importance = np.concatenate(
        [np.full(len(each), IMPORTANCE.get(name, 1) / len(each)) for name, each in logs.items()]
    )
    every = np.concatenate(list(logs.values()))
    weights = mixture(
        np.tile(every, (2, 1)), np.repeat([DEFAULT, LOOSE], len(every)), np.tile(importance, 2), MOST_MODELS
    )
    for form in set(forms):  # no form is dropped, since real edits are more varied than these
        best = np.where(forms == form, weights + 1e-9 * every.clip(0).mean(0), -1).argmax()
        weights[best] = max(weights[best], 0.01)
    for name, each in logs.items():
        mixed = np.logaddexp.reduce(each[:, weights > 0] + np.log(weights[weights > 0]), 1)
        print(f"  {name}: {power(mixed, LOOSE).mean():.0%} ({power(mixed, DEFAULT).mean():.0%})")
    kept = [
        (form, model._replace(weight=w)._asdict())
        for (form, model), w in zip(listed, weights, strict=True)
        if w > 1e-3
    ]
    return replace(
        fitted,
        alignments=[{"form": form, **model} for form, model in kept if form not in FAMILIES],
        excerpts=[model for form, model in kept if form == "excerpt"],
        permutations=[model for form, model in kept if form == "shuffle"],
    )
