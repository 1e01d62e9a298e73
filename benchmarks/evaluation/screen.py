"""What the int8 screen loses. It never says `detected`, so it cannot add or change a detection."""

from itertools import product

import numpy as np

from auditor.schemes.pmark import cascade
from auditor.schemes.pmark.emissions import SCREEN_ERROR
from auditor.schemes.pmark.statistic import Keys
from benchmarks import data
from benchmarks.corpus import store
from benchmarks.evaluation import pasted, texts
from benchmarks.evaluation.chat import ALPHAS, VARIANTS
from benchmarks.evaluation.trials import detected, fresh_keys, percent, screen_vectors, text_of
from benchmarks.evaluation.validity import web
from benchmarks.tables import publish, table

KEYS = 6
POOLED = 40  # texts of each kind and variant
EDITS = ("polished", "rewritten")


def losses(folder, rng):
    answers, continuations = texts.corpus("held-out", "larger"), texts.corpus("base-held-out")
    chat = [(a, a.first(length)) for a in answers for length in (8, 14) if a.first(8).count(".") > 3]
    chat += [(a, store.edited(edit)[a.id]) for a in texts.essays(answers) for edit in EDITS]
    base = [(a, text) for a in continuations for text in (a.first(8), a.text, store.edited("reworded")[a.id])]
    columns = [_kept(_rekeyed(chat, rng)), _kept(_pooled(answers, rng)), _kept(_rekeyed(base, rng))]
    columns += [[_cost(folder, alpha, rng) for alpha in ALPHAS]]
    header = [
        "Alpha",
        "Chat answers: detections kept",
        "Chat accounts and pasted essays",
        "Base model",
        "fp32 encodings for each unmarked sentence",
    ]
    publish("evaluation.md", "screen", table(header, zip(map("{:g}".format, ALPHAS), *columns, strict=True)))


def _rekeyed(pairs, rng):
    for (answer, written), variant in product(pairs, VARIANTS):
        yield written, tuple(part[:KEYS] for part in answer.keys(variant, texts.KEYS, rng)), data.vectors


def _pooled(answers, rng):
    """Of sizes at which about half are detected."""
    kinds = (pasted.account, (8, 3)), (pasted.account, (14, 3, 6)), (pasted.essay, (6, 5, 2))
    for (join, sizes), variant, _ in product(kinds, VARIANTS, range(POOLED)):
        key = pasted.fresh_key(rng)
        yield join(pasted.pieces(answers, variant, key, rng, *sizes)), tuple(p[None] for p in key), None


def _kept(trials):
    """For each alpha, how many of the detections of `--exact` get past the screen."""
    found, kept = [], []
    for written, keys, parts in trials:
        encode = parts or store.pool_vectors
        exact, screened = text_of(written, encode), text_of(written, screen_vectors, SCREEN_ERROR)
        found += list(detected(exact, keys, ALPHAS, parts))
        kept += [
            [_look(screened, exact, key, alpha, encode) for alpha in ALPHAS]
            for key in zip(*keys, strict=True)
        ]
    return [
        f"{passed[flags].sum():,} of {flags.sum():,} ({percent(passed[flags], 1)})"
        for flags, passed in zip(np.transpose(found), np.transpose(kept), strict=True)
    ]


def _look(screened, exact, key, alpha, encode):
    """Whether the text gets past the screen."""
    (look,) = cascade.last_looks(
        [screened], lambda some: [exact] * len(some), encode, Keys(*(p[None] for p in key)), alpha
    )
    return not look.text.screened


def _cost(folder, alpha, rng):
    """Screened vectors stand in for exact ones, since only their number is wanted."""
    encoded = sentences = 0
    for written in web(folder):
        screened, exact = text_of(written, screen_vectors, SCREEN_ERROR), text_of(written, screen_vectors)
        for key in zip(*fresh_keys(rng, 8), strict=True):
            again = set()

            def encode(some, again=again):
                again.update(some)
                return screen_vectors(some)

            if _look(screened, exact, key, alpha, encode):
                again.update(text for each in exact.segmentations for text in each.units.texts)
                exact.with_parts(encode)
            encoded, sentences = encoded + len(again), sentences + len(exact.main.units)
    return f"{encoded / sentences:.3f}"
