"""What holds for every scheme that counts hits."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.schemes import Batch, scheme
from tests import tiny
from tests.schemes import corpus, support
from tests.schemes.fresh import fresh

NAMES = list(support.FIELDS)


def batch():
    return Batch(lambda _: tiny.TinyEncoder())


def detector(key):
    return scheme(key.scheme).detector(key)


@pytest.mark.parametrize("name", NAMES)
def test_fresh_keys_seldom_fit_a_text_that_repeats_itself(name):
    rng, shared, prose = np.random.default_rng(0), batch(), support.prose(" ".join(tiny.unmarked(4) * 12))
    count = 12 if name == "upv" else 100
    scores = [detector(fresh(support.key(name), rng)).score([prose], shared, 0.05)[0] for _ in range(count)]
    assert len({score.p_value for score in scores}) > 1
    assert np.mean([score.p_value <= 0.05 for score in scores]) <= 0.1


@pytest.mark.parametrize("name", NAMES)
def test_a_few_words_are_too_short_however_often_they_come(name):
    finding = support.auditor(support.key(name)).scan_text("The cat sat down. " * 50)
    assert finding.verdict == "insufficient_text"
    assert ("tokens" if name in corpus.TOKEN_LEVEL else "9 different sentences") in finding.reason


@pytest.mark.parametrize("name", NAMES)
def test_decoys_are_random_keys_that_do_not_depend_on_the_other_texts(name):
    tested, (first, second) = detector(support.key(name)), map(support.prose, corpus.texts("green-red")[:2])
    together = tested.decoys([first, second], batch(), 0.01, 2**100, 1000)
    assert (together[1, :50] == tested.decoys([second], batch(), 0.01, 2**100, 50)[0]).all()
    assert 0.01 < (together <= 0.2).mean() <= 0.2


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=20)
@given(st.lists(st.text(max_size=200), min_size=1, max_size=3))
def test_any_text_gets_the_same_p_value_alone_as_in_a_batch(name, texts):
    tested, proses = DETECTORS.setdefault(name, detector(support.key(name))), list(map(support.prose, texts))
    together = tested.score(proses, batch(), 0.01)
    assert together == [tested.score([prose], batch(), 0.01)[0] for prose in proses]
    assert all(0 < score.p_value <= 1 for score in together)


DETECTORS = {}


def test_among_keys_of_every_scheme_the_verdict_names_the_right_one(tiny_key):
    keys = {name: support.key(name) for name in NAMES}
    auditor = support.auditor(tiny_key, *keys.values())
    texts = {name: corpus.texts(name)[0] for name in ("green-red", "synthid")}
    texts |= {name: " ".join(support.stamped(keys[name], 30)) for name in ("semstamp", "k-semstamp")}
    for name, text in texts.items():
        finding = auditor.scan_text(text)
        assert (finding.verdict, finding.key) == ("detected", keys[name].fingerprint)
        assert finding.p_value == pytest.approx(6 * support.auditor(keys[name]).scan_text(text).p_value)


def test_keys_with_one_tokenizer_tokenise_a_text_once(monkeypatch):
    from auditor.schemes.common.tokens import TokenDetector

    tokenised, tokens = [], TokenDetector.tokens
    monkeypatch.setattr(
        TokenDetector, "tokens", lambda self, texts: tokenised.extend(texts) or tokens(self, texts)
    )
    support.auditor(*map(support.key, corpus.TOKEN_LEVEL), decoys=3).scan_text(corpus.texts("synthid")[0])
    assert len(tokenised) == 1


def test_what_follows_bin_0_or_seed_0_is_no_evidence():
    transitions = detector(support.key("semstamp")).transitions(np.array([0, 3, 0, 0, 5]), np.arange(1, 5))
    assert transitions.places.tolist() == [2]
    (trials,) = detector(support.key("green-red")).ngram_trials([np.array([[0, 5], [5, 0], [0, 6]])])
    assert trials.places.tolist() == [1]


def test_a_synthid_key_that_is_listed_again_adds_no_evidence():
    key, prose = support.key("synthid"), support.prose(corpus.texts("synthid")[0])
    doubled = replace(
        key, tables={**key.tables, "keys": np.r_[key.tables["keys"], key.tables["keys"] + 2**16]}
    )
    assert detector(doubled).score([prose], batch(), 0.01) == detector(key).score([prose], batch(), 0.01)


def test_a_upv_network_that_finds_most_text_green_accuses_nobody():
    weights = support.network()
    weights["output_layer.bias"] += 1
    finding = support.auditor(support.imported("upv", tensors=weights), alpha=0.01).scan_text(
        corpus.texts("synthid")[0]
    )
    assert finding.published_z > 4
    assert finding.verdict == "not_detected"


def test_upv_keeps_the_leading_bits_of_a_token_that_is_too_long():
    narrow = support.imported("upv", support.UPV | {"bit_number": 8}, support.network(8))
    tokens = [0, 255, 256, 511, 49151]
    (trials,) = detector(narrow).ngram_trials([np.array([[1, 2, token] for token in tokens])])
    assert trials.names.tolist() == [int(f"{token:b}"[:8], 2) for token in tokens]
