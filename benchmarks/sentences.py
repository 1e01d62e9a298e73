"""The splitter: agreement with NLTK's English model and the generators, disguises undone, cost and speed."""

import random
import time
from collections import Counter

from auditor.documents import from_text
from auditor.sentences import split, split_text
from benchmarks.corpus import store
from benchmarks.data import parser, records
from benchmarks.disguises import DISGUISES, HOSTILE_UNITS
from benchmarks.tables import table


def share(pairs):
    """Of the sentences wanted, how many were found."""
    found = sum((Counter(got) & Counter(wanted)).total() for got, wanted in pairs)
    total = sum(len(wanted) for _, wanted in pairs)
    return f"{found / total:.1%} of {total:,}"


def verbatim(text):
    return split(from_text(text, "")).verbatim


def agreement(human, marked):
    """The word lists were chosen on the first half of the web texts."""
    web = [
        ([[each.start, each.end] for each in verbatim(text["text"])], text["sentence_spans"])
        for text in human[len(human) // 2 :]
    ]
    chat = [
        (
            [each.text for each in verbatim("".join(answer["sentences"]))],
            [store.embedded(each) for each in answer["sentences"] if any(map(str.isalpha, each))],
        )
        for answer in store.records("held-out")
    ]
    rng, plain = random.Random(0), [split_text(text["text"]) for text in marked]
    disguised = {
        name: share([(split_text(disguise(sentences, rng)), sentences) for sentences in plain])
        for name, disguise in DISGUISES.items()
    }
    worst = min(disguised, key=lambda name: float(disguised[name].partition("%")[0]))
    rows = [
        [
            "web texts, against NLTK's English model",
            share([[[*map(tuple, each)] for each in pair] for pair in web]),
        ],
        ["held-out chat answers, against their generator", share(chat)],
        [f"marked texts in the worst of {len(DISGUISES)} disguises ({worst})", disguised[worst]],
    ]
    return table(["Texts", "Same sentences"], rows)


def seconds(texts):
    start = time.process_time()
    for text in texts:
        split_text(text)
    return time.process_time() - start


def cost(human):
    texts = [text["text"] for text in human]
    proses = [split(from_text(text, "")) for text in texts]
    main = sum(len({each.text for each in prose.sentences}) for prose in proses)
    every = sum(
        len({each.text for cut in (prose.sentences, *prose.alternatives) for each in cut}) for prose in proses
    )
    slowest = max(seconds([f"A {unit * (10**5 // len(unit))} z"]) for unit in HOSTILE_UNITS)
    return (
        f"On web text, alternatives add {every / main - 1:.1%} to the sentences to encode. One core splits "
        f"{round(main / seconds(texts), -3):,.0f} sentences a second. "
        f"The slowest of {len(HOSTILE_UNITS)} hostile patterns takes {slowest:.1f} s for 100,000 characters."
    )


def main():
    data = parser(__doc__).parse_args().data
    human, marked = records(data, "human"), records(data, "marked")
    print(f"{agreement(human, marked)}\n\n{cost(human)}")


if __name__ == "__main__":
    main()
