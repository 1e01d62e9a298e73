from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.documents import from_text
from auditor.schemes.common.passages import _runs, merged
from tests import tiny
from tests.schemes import corpus, support

UNMARKED = corpus.texts("upv")  # to the other keys


def overlap(passage, start, end):
    return max(0, min(passage.end, end) - max(passage.start, start))


@settings(max_examples=50)
@given(st.lists(st.integers(-5, 5), max_size=8), st.integers(1, 6))
def test_the_runs_are_the_best_that_there_are(bits, price):
    best = max(
        np.dot(bits, inside) - price * sum(side for side, _ in groupby(inside))
        for inside in product([0, 1], repeat=len(bits))
    )
    assert sum(sum(bits[a:b]) - price for a, b in _runs(np.array(bits, float), price)) == best


def test_spans_that_touch_or_nest_are_merged():
    assert merged([(9, 12), (0, 5), (1, 2), (5, 7)]) == ((0, 7), (9, 12))


@pytest.mark.parametrize("name", ["green-red", "synthid"])
def test_two_passages_of_200_tokens_are_highlighted_among_thousands_of_words(name):
    first, second = corpus.texts(name)[14:16]
    text = "\n\n".join([*UNMARKED[:8], first, *UNMARKED[8:16], second, *UNMARKED[16:24]])
    (examination,) = support.auditor(support.key(name)).examine_batch([from_text(text, "text")])
    for passage, marked in zip(examination.finding.passages, (first, second), strict=True):
        inside = overlap(passage, text.index(marked), text.index(marked) + len(marked))
        assert inside > 0.8 * max(len(marked), len(passage.text))
    sentences, bits = examination.prose.sentences, examination.location.bits
    assert text[sentences[np.argmax(bits)].start :][:30] in first + second
    assert len(bits) == len(sentences)


@pytest.mark.parametrize("name", ["semstamp", "k-semstamp"])
def test_stamped_sentences_are_highlighted(name):
    marked = " ".join(support.stamped(support.key(name), 40))
    text = " ".join([*tiny.unmarked(40, 1), marked, *tiny.unmarked(40, 2)])
    (passage,) = support.auditor(support.key(name), alpha=0.01).scan_text(text).passages
    assert overlap(passage, text.index(marked), text.index(marked) + len(marked)) > 0.7 * len(passage.text)


def test_ignored_text_is_never_highlighted():
    question = "Describe the history of your town and say what should be done with its station."
    first, second = (text.rpartition(". ")[0] + "." for text in corpus.texts("green-red")[:2])
    auditor = support.auditor(support.key("green-red"), ignore_text=question)
    passages = auditor.scan_text(f"{first} {question} {second}").passages
    assert len(passages) == 2
    assert not any("history of your town" in passage.text for passage in passages)
