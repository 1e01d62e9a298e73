"""What the schemes' benchmarks share."""

import numpy as np

from benchmarks import data

PAGE = "schemes-measured.md"
ALPHA = 1e-4
WORDS = 3000


def web_texts(folder):
    return [record["text"] for record in data.records(folder, "human")]


def haystacks(texts):
    """Whole texts, as (before, after), that together first reach WORDS."""
    taken, rng = [], np.random.default_rng(0)
    for text in texts:
        taken.append(text)
        if sum(len(each.split()) for each in taken) >= WORDS:
            cut = rng.integers(1, len(taken) + 1)
            yield "\n\n".join(taken[:cut]) + "\n\n", "\n\n" + "\n\n".join(taken[cut:])
            taken = []


def p_values(auditor, items):
    return [each.finding.p_value or 1 for each in auditor.examine_batch(list(items))]


def percent(found, alpha=ALPHA):
    """Of these p-values, those that reach alpha."""
    return f"{100 * np.mean(np.less_equal(found, alpha)):.0f}"
