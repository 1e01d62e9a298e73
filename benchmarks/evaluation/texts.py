"""Marked texts with their pools, from the corpus or the data folder, and the edits made to them."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np

from benchmarks import data
from benchmarks.corpus import store
from benchmarks.evaluation import rekey

KEYS = 12  # for each text and variant
MECHANICAL = ("untouched", "title", "delete", "insert", "merge", "reorder", "shuffle", "excerpt", "buried")


@dataclass(eq=False)
class Answer:
    id: str
    kind: str
    sentences: list  # each with its leading white space
    candidates: list  # [sentence][candidate]
    _keys: dict = field(default_factory=dict)

    @property
    def text(self):
        return "".join(self.sentences).strip()

    def first(self, count):
        return "".join(self.sentences[:count]).strip()

    @cached_property
    def pools(self):
        every = store.pool_vectors([candidate for pool in self.candidates for candidate in pool])
        pools = np.split(every, np.cumsum([len(pool) for pool in self.candidates])[:-1])
        chosen = [
            pool.index(sentence) for pool, sentence in zip(self.candidates, self.sentences, strict=True)
        ]
        return rekey.Pools.of(pools, chosen)

    @property
    def vectors(self):
        return self.pools.vectors[np.arange(len(self.sentences)), self.pools.chosen]

    def keys(self, variant, count, rng):
        """Fresh keys under which the marker could have written it. Its edits share them."""
        if (variant, count) not in self._keys:
            self._keys[variant, count] = rekey.fitting_keys(variant, self.pools, count, rng)
        return self._keys[variant, count]

    def replayed(self, variant, pivots, rows, rng, count=None):
        """The first sentences, as the marker would choose them under a given key."""
        chosen = rekey.replayed(variant, self.pools[:count], pivots, rows, rng)
        return [pool[index] for pool, index in zip(self.candidates, chosen, strict=False)]


@cache
def corpus(*parts):
    records = [record for part in parts for record in store.records(part)]
    return [
        Answer(r["id"], r["kind"], r["sentences"], r["pools"]) for r in sorted(records, key=lambda r: r["id"])
    ]


def essays(answers):
    return [answer for answer in answers if answer.kind == "essay"]


@cache
def authors(folder):
    """The data folder's texts at odd places."""
    pools = {(pool["id"], pool["row"]): pool["candidates"] for pool in data.records(folder, "pools")}
    records = data.records(folder, "marked")[1::2]

    def spaced(sentences):
        return [f" {sentence}" for sentence in sentences]

    return [
        Answer(
            record["id"],
            "base",
            spaced(record["sentences"]),
            [spaced(pools[record["id"], row + 1]) for row in range(len(record["sentences"]))],
        )
        for record in records
    ]


def with_own_ending(answer, others, rng):
    """Its first 14 sentences, and then an unmarked paragraph of four."""
    return f"{answer.first(14)}\n\n{' '.join(others[rng.integers(len(others))].first(4).split())}"


def edit(name, answer, others, rng):
    """The text after an edit that docs/evaluation.md describes. `others` give the unmarked sentences."""
    if name not in MECHANICAL and not name.endswith("one paragraph"):
        return store.edited(name).get(answer.id)
    if name.endswith(", one paragraph"):
        return " ".join(edit(name.partition(",")[0], answer, others, rng).split())
    own = [sentence.strip() for sentence in answer.sentences]
    strangers = [others[i] for i in rng.permutation(len(others)) if others[i] is not answer]
    some = set(rng.choice(len(own), len(own) // 4, replace=False))
    match name:
        case "untouched":
            return answer.text
        case "title":
            return f"Notes for the week\n\n{strangers[0].sentences[1].strip()} {answer.text}"
        case "delete":
            return " ".join(sentence for i, sentence in enumerate(own) if i not in some)
        case "insert":
            added = {i: f" {strangers[i].sentences[-1].strip()}" for i in some}
            return " ".join(sentence + added.get(i, "") for i, sentence in enumerate(own))
        case "merge":
            joined = [f"{re.sub('[.?!]$', ';', a)} {b}" for a, b in zip(own[::4], own[1::4], strict=False)]
            return " ".join(" ".join([pair, *own[4 * i + 2 : 4 * i + 4]]) for i, pair in enumerate(joined))
        case "reorder":
            blocks, order = (
                np.array_split(own, 3),
                rng.choice([(0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)]),
            )
            return "\n\n".join(" ".join(blocks[i]) for i in order)
        case "shuffle":
            return " ".join(rng.permutation(own))
        case "excerpt":
            return " ".join(own[4:12])
        case "buried":
            around = [stranger.text for stranger in strangers[:8]]
            around.insert(rng.integers(1, 8), answer.text)
            return "\n\n".join(around)
