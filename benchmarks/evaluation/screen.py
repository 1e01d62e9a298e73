"""What the int8 screen loses. It never says `detected`, so it cannot add or change a detection."""

import numpy as np

from auditor.schemes.pmark import beliefs, screening, statistic
from auditor.schemes.pmark.payload import Payload
from auditor.schemes.pmark.story import Reading
from benchmarks.data import authors_key, records
from benchmarks.evaluation.trials import ALPHA, Text, flags, fresh_key, percent
from benchmarks.screen import CALIBRATION_TEXTS
from benchmarks.tables import publish, table

KEYS = 8  # for each text and variant
ALPHAS = (1e-6, 1e-4, ALPHA)


def losses(corpus):
    authors, rng = Payload.of(authors_key(corpus.data)), corpus.rng
    groups = {"The authors' key": [], "Fresh keys": []}
    for (name, edit), record in corpus.edited.items():
        both = corpus.text(name, edit), Text.of(record["text"], "screen")
        groups["The authors' key"].append((*both, authors.pivots, authors.rows))
        groups["Fresh keys"] += [
            (*both, *key) for key in corpus.keys(name, corpus.marked[name]["variant"])[:KEYS]
        ]
    held_out = records(corpus.data, "human")[CALIBRATION_TEXTS:][:100]
    unmarked = [(Text.of(record["text"]), Text.of(record["text"], "screen")) for record in held_out]
    _, in_fp32, sentences = _screen([(*both, *fresh_key(rng)) for both in unmarked * 30])

    rows = []
    for label, trials in groups.items():
        detected = flags(((exact, *key) for exact, _, *key in trials), rng, ALPHAS)
        rechecked, *_ = _screen(trials)
        for alpha, found, kept, work in zip(ALPHAS, detected.T, rechecked.T, in_fp32.T, strict=True):
            counts = (f"{count:,}" for count in (len(trials), found.sum(), (found & ~kept).sum()))
            rows.append(
                [label, f"{alpha:g}", *counts, percent(kept[found], 2), percent(work / sentences.mean(), 1)]
            )
    header = ["Keys", "Alpha", "Texts", "Detected by `--exact`", "Lost", "Kept", "Unmarked sentences in fp32"]
    publish("evaluation.md", "screen", table(header, rows))


def _screen(trials):
    """[trial, alpha]: whether it is rechecked whole, and how many sentences go to fp32. Then all of them."""
    first, second, doubtful = [], [], []
    for exact, screened, pivots, _ in trials:
        looks = [
            (*screening.second_look(vectors, pivots, true.__getitem__), opens)
            for (true, opens), (vectors, _) in zip(exact.parts, screened.parts, strict=True)
        ]
        first.append(screened.model(pivots, beliefs.SCREEN_ERROR))
        second.append([Reading(beliefs.ratios(some, pivots, error), opens) for some, error, opens in looks])
        doubtful.append([(looks[0][1] == beliefs.EXACT_ERROR).sum()])
    keys, sentences = (
        np.array([[key] for *_, key in trials]),
        np.array([[len(t.vectors)] for t, *_ in trials]),
    )
    look_above, recheck_above = np.transpose([screening.thresholds(alpha) for alpha in ALPHAS])
    looked = statistic.log_ratios(first, keys) > look_above
    rechecked = looked & (statistic.log_ratios(second, keys) > recheck_above)
    return rechecked, np.where(rechecked, sentences, looked * doubtful), sentences
