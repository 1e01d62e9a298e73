"""How often text that does not carry the key is flagged. Any vectors will do, so most are screened."""

from functools import cache

import numpy as np
from scipy.stats import binomtest

from auditor.schemes.pmark.published import published_z
from auditor.sentences import split_text
from benchmarks import data
from benchmarks.corpus import store
from benchmarks.evaluation import pasted, texts
from benchmarks.evaluation.trials import LOOSE, detected, fresh_keys, percent, screen_vectors, text_of
from benchmarks.tables import publish, table

ALPHAS = (LOOSE, 0.001)
WEB_TEXTS = 160
PUBLISHED_ONE_PERCENT = 2.326


@cache
def web(folder):
    return [record["text"] for record in data.records(folder, "human")[-WEB_TEXTS:]]


def false_positives(folder, rng):
    pages = [split_text(text) for text in web(folder)]
    posts = [" ".join(page[i : i + 2]) for page in pages for i in range(0, len(page) - 1, 2)]
    chat = texts.corpus("held-out")

    def account(some):
        return text_of(pasted.account([(post, False) for post in some]), screen_vectors)

    def one_topic():
        """Forty of a chat model's openings for one prompt."""
        first, second = chat[rng.integers(len(chat))].candidates[:2]
        some = [(rng.choice(first) + rng.choice(second), False) for _ in range(40)]
        return text_of(pasted.account(some), store.pool_vectors)

    def other_key():
        some = pasted.pieces(chat, "offline-best", pasted.fresh_key(rng), rng, 20, 3)
        return text_of(pasted.account(some), store.pool_vectors)

    # Texts, and fresh keys for each.
    kinds = {
        "Web texts": ((text_of(text, screen_vectors) for text in web(folder)), 40),
        "Chat answers marked under another key": (
            (text_of(a.text, store.pool_vectors) for a in chat[::2]),
            150,
        ),
        "Accounts of 5 posts": ((account(rng.choice(posts, 5, replace=False)) for _ in range(100)), 50),
        "Accounts of 50 posts": ((account(rng.choice(posts, 50, replace=False)) for _ in range(40)), 50),
        "Accounts of 2,000 posts": ((account(rng.permutation(posts)[:2000]) for _ in range(3)), 40),
        "Accounts of 40 posts on one topic": ((one_topic() for _ in range(30)), 50),
        "30 copies of one post of 4 sentences": (
            (account([" ".join(page[:4])] * 30) for page in pages[:30]),
            50,
        ),
        "Accounts of 20 posts marked under another key": ((other_key() for _ in range(40)), 50),
    }
    rows = []
    for name, (made, count) in kinds.items():
        found, scores = [], []
        for text in made:
            for _ in range(count // 10):
                keys = fresh_keys(rng, 10)
                found.append(detected(text, keys, ALPHAS, screen_vectors if name == "Web texts" else None))
                scores += [
                    published_z(text.main.vectors[1:250] @ p, r) or 0 for p, r in zip(*keys, strict=True)
                ]
        rows.append(_row(name, np.concatenate(found), percent(np.array(scores) > PUBLISHED_ONE_PERCENT, 1)))
    rows.append(_row("Chat answers marked with the same pivots and other bits", _same_pivots(chat, rng), ""))
    header = ["Text", "Trials", "Alpha 0.01", "Alpha 0.001", 'Published test\'s "p < 0.01"']
    publish("evaluation.md", "false-positives", table(header, rows))


def _same_pivots(answers, rng):
    found = []
    for answer in answers:
        pivots = np.tile(answer.keys("offline-best", texts.KEYS, rng)[0], (4, 1, 1))
        keys = pivots, fresh_keys(rng, len(pivots))[1]
        found.append(detected(text_of(answer.text, store.pool_vectors), keys, ALPHAS, None))
    return np.concatenate(found)


def spread(folder, rng, count=30):
    keys = fresh_keys(rng, count)
    rates = np.mean(
        [detected(text_of(t, screen_vectors), keys, [LOOSE], screen_vectors) for t in web(folder)], (0, 2)
    )
    summary = (
        f"Over {count} keys that each met all {WEB_TEXTS} web texts at alpha 0.01, the mean rate was "
        f"{percent(rates, 2)} and the worst {percent(rates.max(), 1)}."
    )
    publish("evaluation.md", "spread", summary)


def _row(name, found, published):
    def with_interval(flags):
        low, high = binomtest(int(flags.sum()), len(flags)).proportion_ci()
        return f"{percent(flags, 2)} ({100 * low:.2f}–{100 * high:.2f})"

    row = [name, f"{len(found):,}", *map(with_interval, found.T), published]
    print(row, flush=True)
    return row
