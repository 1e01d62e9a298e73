"""A marked passage among 3,000 unmarked words: how often it is found, and how well it is highlighted."""

import numpy as np

from benchmarks import data
from benchmarks.schemes import corpus
from benchmarks.tables import publish, table

WORDS = 3000


def haystacks(texts):
    """Whole texts, as (before, after), that together first reach WORDS."""
    taken, rng = [], np.random.default_rng(0)
    for text in texts:
        taken.append(text)
        if sum(len(each.split()) for each in taken) >= WORDS:
            cut = rng.integers(1, len(taken) + 1)
            yield "\n\n".join(taken[:cut]) + "\n\n", "\n\n" + "\n\n".join(taken[cut:])
            taken = []


def main():
    folder = data.parser(__doc__).parse_args().data
    around, rows = list(haystacks(record["text"] for record in data.records(folder, "human"))), []
    for name, title in corpus.NAMES.items():
        cases = list(zip(corpus.texts(name), around, strict=False))
        texts = [before + marked + after for marked, (before, after) in cases]
        findings = corpus.scan(corpus.auditor(corpus.key(name)), texts)
        right = shown = there = 0
        for finding, (marked, (before, _)) in zip(findings, cases, strict=True):
            there += len(marked) * bool(finding.passages)
            for passage in finding.passages:
                right += max(0, min(passage.end, len(before + marked)) - max(passage.start, len(before)))
                shown += len(passage.text)
        found = [f"{corpus.flagged(findings, alpha)} of {len(cases)}" for alpha in (0.01, 0.0001)]
        quality = [f"{right / whole:.0%}" if whole else "none found" for whole in (there, shown)]
        rows.append([title, "200 tokens" if name in corpus.TOKEN_LEVEL else "12 sentences", *found, *quality])
    header = ["Scheme", "Passage", "Found at 0.01", "At 0.0001", "Passage highlighted", "Highlight inside it"]
    publish(corpus.PAGE, "passages", table(header, rows))


if __name__ == "__main__":
    main()
