"""Evidence over several responses, and what is highlighted, through `Auditor`."""

from dataclasses import replace

import numpy as np
import pytest

from auditor import Auditor, Verdict
from auditor.schemes.pmark import randomness
from auditor.schemes.pmark.payload import Payload, orthonormal_pivots
from tests import tiny


def account(auditor, posts):
    return auditor.scan_group({f"post {number}": post for number, post in enumerate(posts)}, id="account")


def posts(key, count, length=2):
    return [" ".join(tiny.marked(key, length, seed)) for seed in range(count)]


def codes(finding):
    return {note.code for note in finding.notes}


def test_posts_that_are_too_short_alone_count_in_their_group(tiny_auditor, tiny_key):
    own = [" ".join(tiny.unmarked(2, seed)) for seed in range(10)]
    mixed = [post for pair in zip(posts(tiny_key, 10), own, strict=True) for post in pair]
    assert tiny_auditor.scan_text(mixed[0]).verdict is Verdict.INSUFFICIENT_TEXT
    finding = account(tiny_auditor, mixed)
    assert (finding.verdict, finding.members) == (Verdict.DETECTED, 20)
    carriers = {passage.member for passage in finding.passages}
    assert carriers >= {f"post {number}" for number in range(0, 20, 2)}
    assert len(carriers) <= 11
    assert all(mixed[int(p.member.split()[1])][p.start : p.end] == p.text for p in finding.passages)
    assert account(tiny_auditor, own).verdict is Verdict.NOT_DETECTED


def test_copies_of_one_post_count_once(tiny_auditor, tiny_key):
    post = " ".join([*tiny.marked(tiny_key, 1), *tiny.unmarked(3)])
    assert account(tiny_auditor, [post] * 200).p_value > 0.01


def test_an_essay_of_several_answers_openings_is_detected(tiny_auditor, tiny_key):
    assert tiny_auditor.scan_text("\n\n".join(posts(tiny_key, 6))).p_value < 1e-6


def test_marked_posts_are_found_in_any_block_of_a_large_account(tiny_auditor, tiny_key):
    own = [" ".join(tiny.unmarked(2, seed)) for seed in range(300)]
    assert account(tiny_auditor, own + posts(tiny_key, 15)).verdict is Verdict.DETECTED


def test_an_account_marked_under_another_key_is_not_detected(tiny_auditor):
    finding = account(tiny_auditor, posts(tiny.make_key(5), 30))
    assert finding.p_value > 0.01
    assert "miss_rate" in codes(finding)


def test_pivots_that_are_not_random_do_not_pool_and_the_finding_says_so(tiny_key, tiny_encoder):
    key = replace(Payload.of(tiny_key), pivots=np.eye(768, 4, dtype=np.float32)).to_key()
    auditor = Auditor([key], encoders=lambda _: tiny_encoder)
    finding = account(auditor, posts(key, 20))
    assert (finding.verdict, "not_pooled" in codes(finding)) == (Verdict.NOT_DETECTED, True)
    assert auditor.scan_text(" ".join(tiny.marked(key, 12))).verdict is Verdict.DETECTED


def test_a_pooled_detection_under_a_common_seed_says_what_else_could_give_it(tiny_key, tiny_encoder):
    key = replace(Payload.of(tiny_key), pivots=orthonormal_pivots(42, 768, 4), pivot_seed=42).to_key()
    auditor = Auditor([key], encoders=lambda _: tiny_encoder)
    assert "shared_pivots" in codes(account(auditor, posts(key, 12)))
    assert "shared_pivots" not in codes(auditor.scan_text(" ".join(tiny.marked(key, 12))))


def test_principal_components_of_real_sentences_are_told_from_random_pivots():
    from auditor.encoder import DEFAULT_ENCODER, identify, load
    from tests.schemes import corpus

    encoder = load(identify(DEFAULT_ENCODER))
    reference, others = (
        encoder.encode(each, "screen").vectors
        for each in (randomness.REFERENCE_SENTENCES, corpus.texts("prompts"))
    )
    for vectors in (others, others - others.mean(0)):
        assert randomness.pivots_not_random(np.linalg.svd(vectors, False)[2][:4].T, reference)
    assert not any(
        randomness.pivots_not_random(orthonormal_pivots(seed, 768, 8), reference) for seed in range(300)
    )


@pytest.mark.parametrize("joint", [" ", "\n\n"])
def test_the_writers_own_sentences_are_not_highlighted(tiny_auditor, tiny_key, joint):
    marked, own = tiny.marked(tiny_key, 18), tiny.unmarked(3)
    parts = [marked[:6], own[:2], marked[6:12], own[2:], marked[12:]]
    finding = tiny_auditor.scan_text(joint.join(map(" ".join, parts)))
    shown = " ".join(passage.text for passage in finding.passages)
    assert not any(sentence in shown for sentence in own)
    assert sum(sentence in shown for sentence in marked) >= 17


@pytest.mark.parametrize(("first_row", "count"), [(1, 100), (150, 30)], ids=["long answer", "late excerpt"])
def test_highlights_reach_rows_far_into_the_key(tiny_auditor, tiny_key, first_row, count):
    marked = " ".join(tiny.marked(tiny_key, count, first_row=first_row))
    finding = tiny_auditor.scan_text(f"{' '.join(tiny.unmarked(5))}\n\n{marked}")
    assert [passage.text for passage in finding.passages] == [marked]


def test_a_lists_numbers_use_up_rows(tiny_auditor, tiny_key):
    every_second = tiny.marked(tiny_key, 12)[1::2]
    listed = "\n".join(f"{number}. {item}" for number, item in enumerate(every_second, 1))
    assert (
        tiny_auditor.scan_text(listed).p_value < tiny_auditor.scan_text(" ".join(every_second)).p_value / 100
    )
    assert tiny_auditor.scan_text(listed).verdict is Verdict.DETECTED


def test_references_after_a_marked_text_cost_it_little(tiny_auditor, tiny_key):
    essay = " ".join(tiny.marked(tiny_key, 12))
    references = "\n\n".join(
        f"Office for Rivers. ({year}). Annual Report {year}." for year in range(2001, 2005)
    )
    with_them = tiny_auditor.scan_text(f"{essay}\n\nReferences\n\n{references}")
    assert with_them.p_value < 8 * tiny_auditor.scan_text(essay).p_value


def test_citations_do_not_hide_pasted_openings(tiny_auditor, tiny_key):
    cited = "\n\n".join(posts(tiny_key, 6)).replace(".", " (Office for Rivers, 2019).")
    assert tiny_auditor.scan_text(cited).p_value < 1e-6
