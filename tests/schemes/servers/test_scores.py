"""vLLM's and SGLang's scores beside the makers', and what their p-values promise."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.special import gammaincc

from auditor.schemes import Batch, scheme
from auditor.schemes.common.freedom import FREEDOM
from auditor.schemes.common.scores import Scores
from auditor.schemes.common.search import p_values
from auditor.schemes.vllm.gumbel import sum_nats
from tests.schemes import answers, corpus, support
from tests.schemes.fresh import fresh
from tests.schemes.servers import make_vectors

VECTORS = json.loads(make_vectors.VECTORS.read_bytes())


def detector(key):
    return scheme(key.scheme).detector(key)


def our_z(server, config, text):
    return support.auditor(support.imported(server, config)).scan_text(text).published_z


@pytest.mark.parametrize("name", make_vectors.CASES)
def test_the_makers_text_gets_the_makers_score(name):
    assert our_z(*make_vectors.case(name)) == pytest.approx(VECTORS[name], rel=1e-9)


@pytest.mark.full
@pytest.mark.parametrize("name", make_vectors.CASES)
def test_the_wheels_agree_on_marked_long_and_repetitive_text(name):
    server, config, marked = make_vectors.case(name)
    auditor, long = support.auditor(support.imported(server, config)), " ".join(corpus.texts("hybrid"))
    for text in (marked, " ".join(long.split()), marked[:200] * 5):
        theirs = make_vectors.makers_z(server, config, text)
        assert auditor.scan_text(text).published_z == pytest.approx(theirs, rel=1e-9)


@pytest.mark.parametrize("mark", answers.MARKS)
def test_chat_answers_are_found_under_their_own_key_alone(mark):
    auditor = support.auditor(support.server_key(mark))
    verdicts = {
        other: [auditor.scan_text(record["text"]).verdict for record in support.marked_answers(other)[:4]]
        for other in answers.MARKS
    }
    assert verdicts.pop(mark) == ["detected"] * 4
    assert set(np.ravel(list(verdicts.values()))) == {"not_detected"}


@pytest.mark.parametrize("mark", answers.MARKS)
def test_a_passage_is_highlighted_among_thousands_of_words(mark):
    marked, around = support.marked_answers(mark)[1]["text"], corpus.texts("upv")
    text = "\n\n".join([*around[:10], marked, *around[10:20]])
    passages = support.auditor(support.server_key(mark)).scan_text(text).passages
    start = text.index(marked)
    inside = sum(max(0, min(each.end, start + len(marked)) - max(each.start, start)) for each in passages)
    assert inside > 0.7 * max(len(marked), sum(len(each.text) for each in passages))


@pytest.mark.parametrize("mark", answers.MARKS)
def test_by_chance_each_tokens_tail_probability_is_uniform(mark):
    ngrams = np.random.default_rng(0).integers(0, 49152, (100_000, 5))
    tails = np.exp(-detector(support.server_key(mark)).hashed(ngrams).nats)
    for level in (0.001, 0.01, 0.1, 0.5, 0.9):
        assert (tails <= level).mean() == pytest.approx(level, abs=4 * (level / len(tails)) ** 0.5)


def test_synthids_null_is_the_keys_own_where_the_binomial_is_wrong():
    deepminds = [
        654,
        400,
        836,
        123,
        340,
        443,
        597,
        160,
        57,
        29,
        590,
        639,
        13,
        715,
        468,
        990,
        966,
        226,
        324,
        585,
    ]
    key = support.imported("sglang", {"keys": deepminds})
    counts, weights = key.tables["null_counts"], key.tables["layer_weights"]
    variance = np.cov(np.arange(len(counts)), fweights=counts)
    assert abs(variance / (weights @ weights / 4) - 1) > 0.01


@pytest.mark.parametrize("mark", ["vllm", "vllm-dual", "sglang", "sglang-dual"])
def test_fresh_keys_seldom_fit_a_text_that_repeats_itself(mark):
    key, rng, shared = support.server_key(mark), np.random.default_rng(0), Batch(None)
    prose = support.prose(f"{corpus.texts('upv')[0][:150]} " * 12)

    found = np.array([detector(fresh(key, rng)).score([prose], shared, 0.1)[0].p_value for _ in range(300)])
    assert 0.03 < (found <= 0.1).mean() <= 0.12


@pytest.mark.parametrize("smaller", [0.001, 0.1, 0.4, 0.5])
@pytest.mark.parametrize("score", [0.01, 1.0, 12.0])
def test_the_tail_of_two_weighted_scores_is_the_integrals(smaller, score):
    larger, last = 1 - smaller, min(score / smaller, 200)
    below, _ = quad(lambda second: np.exp(-second - (score - smaller * second) / larger), 0, last)
    assert sum_nats(np.array(score), smaller, larger) == pytest.approx(-np.log(below + np.exp(-last)))


@pytest.mark.parametrize("shape", [2.0, 20.0])
def test_the_weighted_sum_has_the_gamma_tail(shape):
    places = np.arange(24)
    scores = Scores(
        places=places,
        names=places,
        previous=places * 0 - 1,
        nats=places * 0.0,
        classes=places % 12,
        shape=shape,
    )
    outcomes = scores.decoy_outcomes(np.random.SeedSequence(0).generate_state(50_000, np.uint64))
    found = p_values(scores, outcomes)
    assert found == pytest.approx(gammaincc(2 * shape * (FREEDOM**2).sum(), outcomes.sum(1)))
    for alpha in (0.001, 0.01, 0.1):
        assert (found <= alpha).mean() == pytest.approx(alpha, abs=4 * (alpha / len(found)) ** 0.5)


@pytest.mark.parametrize("mark", ["vllm-dual", "sglang-dual", "sglang-synthid"])
@settings(max_examples=20)
@given(st.lists(st.text(max_size=200), min_size=1, max_size=3))
def test_any_text_gets_the_same_p_value_alone_as_in_a_batch(mark, texts):
    tested, proses = detector(support.server_key(mark)), list(map(support.prose, texts))
    together = tested.score(proses, Batch(None), 0.01)
    assert together == [tested.score([prose], Batch(None), 0.01)[0] for prose in proses]
    assert all(0 < score.p_value <= 1 for score in together)


def test_text_is_long_enough_by_its_tokens_even_if_it_has_no_sentences():
    figures = " ".join(str(number**3) for number in range(40))
    assert support.auditor(support.server_key("vllm")).scan_text(figures).verdict == "not_detected"
