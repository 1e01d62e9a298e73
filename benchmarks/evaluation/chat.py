"""How often a chat model's marked answers are found."""

import json
from collections import defaultdict

import numpy as np

from auditor.schemes.pmark import notes
from auditor.schemes.pmark.segmentations import Segmentation
from benchmarks import data
from benchmarks.corpus import store
from benchmarks.evaluation import pasted, texts
from benchmarks.evaluation.trials import DEFAULT, LOOSE, detected, percent, prose_of, text_of
from benchmarks.tables import publish, table

VARIANTS = ("offline-best", "online")
ALPHAS = (1e-6, DEFAULT, LOOSE)
LENGTHS = (4, 6, 10, 14, 20, 26)
POSTS, ACCOUNTS = (3, 5, 10, 20), 60


def rate(pairs, variant, rng, alphas=(DEFAULT,), keys=texts.KEYS):
    """[alpha]: the share detected of (answer, text). One that is too short to test is a miss."""
    flags = []
    for answer, written in pairs:
        own = tuple(part[:keys] for part in answer.keys(variant, texts.KEYS, rng))
        enough = len({sentence.text for sentence in prose_of(written).sentences}) >= 4
        flags.append(detected(text_of(written), own, alphas) if enough else np.zeros((keys, len(alphas))))
    return np.concatenate(flags).mean(0)


def answers(_, rng):
    def versions(part):
        every, essays = texts.corpus(part), texts.essays(texts.corpus(part))
        return {
            "Answers, first 14 sentences": ([(a, a.first(14)) for a in every], DEFAULT),
            "Essays of 26 sentences": ([(a, a.text) for a in essays], DEFAULT),
            "The same, polished": ([(a, store.edited("polished")[a.id]) for a in essays], DEFAULT),
            "The same, rewritten": ([(a, store.edited("rewritten")[a.id]) for a in essays], DEFAULT),
            "The same, rewritten, at alpha 0.01": (
                [(a, store.edited("rewritten")[a.id]) for a in essays],
                LOOSE,
            ),
        }

    rows = defaultdict(list)
    for part in ("held-out", "larger"):
        for name, (pairs, alpha) in versions(part).items():
            rows[name] += [percent(rate(pairs, variant, rng, [alpha])) for variant in VARIANTS]
            print(part, name, rows[name], flush=True)
    header = ["", "360M, offline-marked", "online-marked", "1.7B, offline-marked", "online-marked"]
    publish("evaluation.md", "answers", table(header, [[name, *cells] for name, cells in rows.items()]))


def with_candidates(_, rng):
    """The candidates are a real server's."""
    by_id, flags = {answer.id: answer for answer in texts.corpus("held-out")}, defaultdict(list)
    for record in store.records("resampled"):
        answer = by_id[record["id"]]
        whole = record["edit"] != "untouched" or len(record["sentences"]) > 14
        for written in [record["text"], answer.first(14)][: 1 + (whole and record["edit"] == "untouched")]:
            prose, plain = prose_of(written), text_of(written)
            drawn = dict(zip(record["sentences"], record["candidates"], strict=True))
            units = Segmentation.of(prose.verbatim, prose)
            pools = [store.pool_vectors(drawn.get(text, [])) for text in units.texts]
            both = plain, plain.with_candidates(units, data.vectors(units.texts), pools)
            kind = (
                "Essays, " + record["edit"]
                if whole and written == record["text"]
                else "Answers, first 14 sentences"
            )
            keys, alpha = (
                answer.keys("online", 2 * texts.KEYS, rng),
                LOOSE if "rewritten" in kind else DEFAULT,
            )
            flags[kind, record["condition"]].append([detected(text, keys, [alpha]).mean() for text in both])
    server = {
        "prompt": "its own, with the prompt",
        "no-prompt": "its own, no prompt",
        "stand-in": "135M, with the prompt",
    }
    rows = [
        [
            kind + ", at alpha 0.01" * ("rewritten" in kind),
            server[condition],
            len(shares),
            *map(percent, np.transpose(shares)),
        ]
        for (kind, condition), shares in sorted(flags.items())
    ]
    publish(
        "evaluation.md", "resampled", table(["Online-marked", "Model", "Texts", "No LLM", "Resampled"], rows)
    )


def lengths(_, rng):
    """Also writes the miss rates that a `not_detected` finding quotes."""
    every, found = texts.corpus("held-out"), {"answers": {}, "groups of posts": {}}
    for length in LENGTHS:
        pairs = [(answer, answer.first(length)) for answer in every if len(answer.sentences) >= length]
        found["answers"][length] = [rate(pairs, v, rng, ALPHAS, 120 // len(pairs) + 2) for v in VARIANTS]
    for posts in POSTS:
        found["groups of posts"][2 * posts] = [
            pasted.rate(pasted.account, every, variant, rng, (posts, 2), ACCOUNTS, ALPHAS)
            for variant in VARIANTS
        ]
    missed = {
        kind: [
            [alpha, length, *(round(1 - float(share), 2) for share in shares)]
            for length, rates in by_length.items()
            for alpha, shares in zip(ALPHAS, np.transpose(rates), strict=True)
        ]
        for kind, by_length in found.items()
    }
    notes.MISS_RATES_FILE.write_text(json.dumps(missed).replace("], ", "],\n ") + "\n", "utf-8", newline="\n")
    tables = [
        table(
            [f"Sentences of {kind}", *by_length],
            [
                [name, *(f"{percent(r[place][1])} ({percent(r[place][2])})" for r in by_length.values())]
                for place, name in enumerate(("Offline-marked", "Online-marked"))
            ],
        )
        for kind, by_length in zip(("one answer", "an account, two a post"), found.values(), strict=True)
    ]
    publish("evaluation.md", "lengths", "\n\n".join(tables))
