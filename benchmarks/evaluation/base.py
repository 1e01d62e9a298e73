"""How often a base model's marked text is found after editing, and what limits that."""

from random import Random

import numpy as np

from auditor import Auditor
from auditor.documents import from_text
from auditor.schemes.pmark.emissions import POLISHED_OFFLINE, POLISHED_ONLINE, REWORDED
from auditor.schemes.pmark.published import published_z
from auditor.sentences import split_text
from benchmarks import data
from benchmarks.corpus import store
from benchmarks.evaluation import texts
from benchmarks.evaluation.chat import VARIANTS, rate
from benchmarks.evaluation.trials import DEFAULT, LOOSE, fresh_keys, percent, text_of
from benchmarks.tables import publish, table
from tests.disguises import DISGUISES

COLUMNS = ("offline-best", "offline-cascade", "online")


def edited(folder):
    """{edit: [(answer, text)]}, from the data folder."""
    by_id, found = {answer.id: answer for answer in texts.authors(folder)}, {}
    found["untouched"] = [(answer, answer.text) for answer in by_id.values()]
    for record in data.records(folder, "edited"):
        if record["source"] in by_id:
            found.setdefault(record["edit"], []).append((by_id[record["source"]], record["text"]))
    for edit in ("reorder", "buried"):
        found[f"{edit}, one paragraph"] = [(answer, " ".join(text.split())) for answer, text in found[edit]]
    return found


def _row(name, pairs, variants, rng):
    rates = [rate(pairs, variant, rng, (LOOSE, DEFAULT)) for variant in variants]
    row = [name, *(f"{percent(loose)} ({percent(strict)})" for loose, strict in rates)]
    print(row, flush=True)
    return row


def _published(pairs, rng):
    """The paper's test with the prompt, at the threshold that 1% of fresh keys exceed on these texts."""
    seen, null = [], []
    for answer, written in pairs:
        vectors = text_of(written).main.vectors
        for scores, keys in (
            (seen, answer.keys("offline-best", texts.KEYS, rng)),
            (null, fresh_keys(rng, 100)),
        ):
            scores += [published_z(vectors @ pivots, rows) for pivots, rows in zip(*keys, strict=True)]
    return percent(np.array(seen) > np.quantile(null, 1 - LOOSE))


def edits(folder, rng):
    rows = [
        [*_row(name, pairs, COLUMNS, rng), _published(pairs, rng)] for name, pairs in edited(folder).items()
    ]
    publish("evaluation.md", "edits", table(["Edit", *COLUMNS, "Published test, offline-best"], rows))


def later_texts(_, rng):
    answers = texts.corpus("base-held-out")
    rows = [
        _row(name, [(answer, texts.edit(name, answer, answers, rng)) for answer in answers], VARIANTS, rng)
        for name in ("untouched", "delete", "insert", "reorder", "reworded", "retold")
    ]
    publish("evaluation.md", "later", table(["Edit", *VARIANTS], rows))


def authors_key(folder, _):
    """The texts under the key that they were marked with, through the whole product."""
    auditor = Auditor([data.authors_key(folder)], exact=True, encoders=data.StoredEncoder)
    marked, gaps = data.records(folder, "marked"), []
    results = auditor.examine_batch([from_text(record["text"], record["id"]) for record in marked])
    for record in marked:
        whole = f"{record['prompt']} {record['text']}"
        if split_text(whole)[1:] == record["sentences"]:
            gaps.append(abs(auditor.scan_text(whole).published_z - record["published_z"]))
    summary = (
        f"Under the authors' own key, {sum(bool(each.location) for each in results)} of all {len(marked)} "
        f"untouched texts are detected. `published_z` is within {np.ceil(1e4 * max(gaps)) / 1e4:g} of the "
        f"authors' detector on the {len(gaps)} that split into the sentences they were generated as."
    )
    publish("evaluation.md", "authors-key", summary)


def disguised(folder, rng):
    rows = []
    for label, disguise in {"none": lambda sentences, _: " ".join(sentences), **DISGUISES}.items():
        pairs = [(a, disguise([s.strip() for s in a.sentences], Random(a.id))) for a in texts.authors(folder)]
        rows.append([label, *(percent(rate(pairs, variant, rng, keys=4)) for variant in VARIANTS)])
    publish("evaluation.md", "disguises", table(["Disguise", *VARIANTS], rows))


def limits(folder, rng):
    """What a test would find if it were told which unit, half or pair came from which row."""
    essays, base = texts.essays(texts.corpus("held-out")), edited(folder)
    polished, reworded = (POLISHED_OFFLINE, POLISHED_ONLINE), (REWORDED, REWORDED)
    cases = [
        ("Chat essays, polished", [(a, store.edited("polished")[a.id]) for a in essays], polished, DEFAULT),
        ("Chat essays, rewritten", [(a, store.edited("rewritten")[a.id]) for a in essays], reworded, LOOSE),
        ("Base model, reworded", base["reworded"], reworded, LOOSE),
        ("Base model, rewritten", base["rewritten"], reworded, LOOSE),
    ]
    rows = []
    for name, pairs, models, alpha in cases:
        cosines, bits, found = (
            [],
            {variant: [] for variant in VARIANTS},
            {variant: [] for variant in VARIANTS},
        )
        for answer, written in pairs:
            each = text_of(written).main.with_parts(data.vectors)
            alike = answer.vectors @ np.concatenate([each.vectors, *(own for own, _ in each.parts)]).T
            form, unit = np.divmod(alike.argmax(1), len(each.units))
            cosines += list((answer.vectors @ each.vectors.T).max(1))
            places = np.arange(len(unit))
            for variant, model in zip(VARIANTS, models, strict=True):
                pivots, keys = answer.keys(variant, texts.KEYS, rng)
                for ratios, key in zip(np.log2(each.ratios(pivots)), keys, strict=True):
                    told = ratios[np.where(form, REWORDED + form, model), unit]
                    seen = told[places, key[places + 1]].sum()
                    bits[variant].append(seen / len(places))
                    found[variant].append(_tail(told, seen, rng) <= alpha)
        cells = (f"{np.mean(bits[v]):z.2f} bits, {percent(found[v])}" for v in VARIANTS)
        rows.append([name, f"{np.mean(cosines):.2f}", f"{alpha:g}", *cells])
    publish("evaluation.md", "limits", table(["Edit", "Cosine to the original", "Alpha", *VARIANTS], rows))


def _tail(bits, seen, rng):
    """The chance that random rows give `seen` or more, by importance sampling."""
    drawn = (bits * np.log(2) + rng.gumbel(size=(300, *bits.shape))).argmax(2)
    totals = bits[np.arange(len(bits)), drawn].sum(1)
    return (2.0**-seen + (2.0**-totals)[totals >= seen].sum()) / 301
