"""Evidence that is pooled over a group's members, and several keys in one text."""

import numpy as np
import pytest

from auditor.documents import from_text, group_of
from auditor.schemes import Batch, hybrid, scheme
from auditor.sentences import split
from tests import tiny
from tests.schemes import answers, corpus, support

TOKEN_LEVEL = ["green-red", "synthid", *answers.MARKS]


def key_and_texts(name):
    if name in answers.MARKS:
        return support.server_key(name), [record["text"] for record in support.marked_answers(name)]
    return support.key(name), corpus.texts(name)[:8]


def posts(texts, words):
    return [" ".join(text.split()[40 : 40 + words]) for text in texts]


def group(texts):
    return group_of("account", [from_text(text, f"post {place}") for place, text in enumerate(texts)])


def examined(keys, texts, **options):
    return support.auditor(*keys, **options).examine_batch([group(texts)])[0]


def trials(key, document):
    return scheme(key.scheme).detector(key).trials([split(document)], Batch(lambda _: tiny.TinyEncoder()))[0]


@pytest.mark.parametrize("name", TOKEN_LEVEL)
def test_posts_that_are_too_short_alone_are_found_together(name):
    key, texts = key_and_texts(name)
    short = [" ".join(text.split()[at : at + 11]) for text in texts for at in range(0, 120, 20)]
    assert "insufficient_text" in [support.auditor(key).scan_text(post).verdict for post in short[:8]]
    finding = examined([key], short, decoys=3).finding
    assert (finding.verdict, finding.members) == ("detected", len(short))
    for passage in finding.passages:
        assert short[int(passage.member.split()[1])][passage.start : passage.end] == passage.text


@pytest.mark.parametrize("name", [*TOKEN_LEVEL, "upv", "semstamp", "k-semstamp"])
def test_a_groups_trials_are_those_of_its_members_and_no_others(name):
    key = support.server_key(name) if name in answers.MARKS else support.key(name)
    texts = [" ".join(tiny.unmarked(3, seed)) for seed in range(5)] + ["Yes", " "]
    alone = [trials(key, from_text(text, "post")).names for text in texts[:-1]]
    assert trials(key, group(texts)).names.tolist() == np.concatenate(alone).tolist()


@pytest.mark.parametrize("name", ["green-red", "vllm", "sglang-synthid", "semstamp"])
def test_copies_of_a_post_add_nothing(name):
    key, (text, *_) = key_and_texts(name)
    post = " ".join(support.stamped(key, 14)) if name == "semstamp" else text[:400]
    alone = support.auditor(key).scan_text(post).p_value
    assert 0.7 * alone <= examined([key], [post] * 30).finding.p_value < 0.1


@pytest.mark.parametrize("name", ["vllm", "semstamp"])
def test_members_that_hold_no_trial_are_too_short_however_many_they_are(name):
    texts = tiny.unmarked(40) if name == "semstamp" else [f"The {word}." for word in tiny.WORDS]
    assert examined([key_and_texts(name)[0]], texts).finding.verdict == "insufficient_text"


def test_the_semstamps_pool_pairs_of_sentences():
    sentences = support.stamped(support.key("semstamp"), 60)
    pairs = [" ".join(sentences[at : at + 2]) for at in range(0, 60, 2)]
    assert examined([support.key("semstamp")], pairs).finding.verdict == "detected"


def test_unmarked_members_between_marked_ones_are_seldom_highlighted():
    key, texts = key_and_texts("vllm")
    mixed = [
        post for pair in zip(posts(texts, 80), posts(corpus.texts("upv"), 40), strict=False) for post in pair
    ]
    shown = {int(passage.member.split()[1]) for passage in examined([key], mixed).finding.passages}
    assert len(shown & set(range(0, 16, 2))) >= 6
    assert len(shown & set(range(1, 16, 2))) <= 1


def test_a_hybrid_with_a_servers_key_pools_its_posts(tiny_key):
    key, texts = key_and_texts("sglang")
    finding = examined([hybrid.pair(tiny_key, key)], posts(texts, 30)).finding
    assert (finding.verdict, finding.scheme) == ("detected", "hybrid")
    assert finding.p_value == pytest.approx(examined([key], posts(texts, 30)).finding.p_value / 0.2)


def test_after_a_rotation_each_key_is_shown_with_its_own_passages():
    (old, (first, *_)), (new, (second, *_)) = key_and_texts("vllm"), key_and_texts("vllm-dual")
    text = "\n\n".join([first, *corpus.texts("upv")[:4], second])
    finding = support.auditor(old, new, support.server_key("sglang")).scan_text(text)
    assert {each.key for each in finding.detections} == {old.fingerprint, new.fingerprint}
    assert finding.p_value == finding.detections[0].p_value <= finding.detections[1].p_value
    halves = {(passage.key, passage.start > len(text) / 2) for passage in finding.passages}
    assert halves == {(old.fingerprint, False), (new.fingerprint, True)}
