import json
import random
import threading

import pytest

from auditor import Auditor, Finding, UsageError, Verdict
from auditor.documents import Document, from_text
from auditor.errors import Abandoned
from tests import tiny


def audit(keys, sentences, encoder=None, **options):
    encoder = encoder or tiny.TinyEncoder()
    return Auditor(keys, encoders=lambda _: encoder, **options).scan_text(" ".join(sentences))


def codes(finding):
    return {note.code for note in finding.notes}


def test_marked_text_is_detected_and_unmarked_text_is_not(tiny_auditor, tiny_key, marked_text, unmarked_text):
    found, clean = tiny_auditor.scan_text(marked_text), tiny_auditor.scan_text(unmarked_text)
    assert (found.verdict, found.key, found.scheme) == ("detected", tiny_key.fingerprint, "pmark")
    assert [passage.text for passage in found.passages] == [marked_text]
    assert (clean.verdict, clean.passages, clean.sentences) == ("not_detected", (), 14)
    assert 0 < found.p_value < 1e-4 < clean.p_value <= 1


@pytest.mark.parametrize(
    "edit",
    [
        lambda s: ["Assignment 2\n\n", "This essay sets out my view.", *s],
        lambda s: [x for i, x in enumerate(s) if i % 4 != 2],
        lambda s: [x for i, y in enumerate(tiny.unmarked(4)) for x in (*s[4 * i : 4 * i + 4], y)],
        lambda s: [*s[11:], *s[5:11], *s[:5]],
        lambda s: [f"{a[:-1]}; {b}" for a, b in zip(s[::2], s[1::2], strict=True)],
        lambda s: s[6:],
    ],
    ids=["title", "delete", "insert", "reorder", "merge", "excerpt"],
)
def test_edits_do_not_hide_the_mark(tiny_key, edit):
    assert audit([tiny_key], edit(tiny.marked(tiny_key, 16))).verdict == "detected"


def test_a_shuffled_text_is_found(tiny_key):
    sentences = random.Random(0).sample(tiny.marked(tiny_key, 14), 14)
    assert audit([tiny_key], sentences, alpha=0.01).verdict == "detected"


def test_an_excerpt_from_deep_in_a_long_response_is_found(tiny_key):
    assert audit([tiny_key], tiny.marked(tiny_key, 14, first_row=180)).verdict == "detected"


def test_each_pasted_response_is_highlighted(tiny_key):
    responses = [tiny.marked(tiny_key, 14, seed) for seed in range(3)]
    sentences = [s for seed, each in enumerate(responses) for s in (*tiny.unmarked(20, seed), *each)]
    passages = audit([tiny_key], sentences).passages
    assert len(passages) == 3
    for passage, response in zip(passages, responses, strict=True):
        assert " ".join(response[1:-1]) in passage.text
        assert passage.text.count(".") <= 17


@pytest.mark.parametrize("channels", [1, 2, 8])
def test_any_channel_count_works_also_past_the_end_of_the_key(channels):
    key = tiny.make_key(channels=channels, bits=128)
    finding = audit([key], tiny.marked(key, 48 // channels) + tiny.unmarked(130))
    assert (finding.verdict, "longer_than_key" in codes(finding)) == ("detected", True)


def test_a_text_too_short_to_judge_never_reaches_the_encoder(tiny_key, tiny_encoder):
    finding = audit([tiny_key], tiny.marked(tiny_key, 3) * 30, tiny_encoder)
    assert (finding.verdict, finding.p_value, tiny_encoder.seen) == ("insufficient_text", None, [])
    assert "at least 4 different sentences" in finding.reason


def test_a_short_text_and_a_cut_sentence_are_noted(tiny_key):
    assert codes(audit([tiny_key], [*tiny.unmarked(5), "Word " * 400 + "end."])) == {
        "short_text",
        "cut_sentences",
        "miss_rate",
    }


def test_several_keys_name_the_right_one_pay_for_the_rest_and_share_the_encoder(tiny_key, tiny_encoder):
    sentences, others = tiny.marked(tiny_key, 12), [tiny.make_key(seed) for seed in (1, 2, 3)]
    finding = audit([*others, tiny_key, tiny_key], sentences, tiny_encoder, exact=True)
    assert finding.key == tiny_key.fingerprint
    assert finding.p_value == pytest.approx(4 * audit([tiny_key], sentences).p_value, rel=1e-9, abs=0)
    assert len(tiny_encoder.seen) == 12


def test_only_exact_vectors_say_detected(tiny_key):
    sentences, screen = tiny.marked(tiny_key, 12), tiny.TinyEncoder(noise=0.12)
    assert audit([tiny_key], sentences, screen) == audit([tiny_key], sentences, exact=True)
    screen.seen.clear()
    assert audit([tiny_key], tiny.unmarked(12), screen).precision == "screen"
    assert {precision for _, precision in screen.seen} == {"screen"}


def test_published_z_holds_the_first_sentence_to_row_one_when_the_prompt_is_given(tiny_auditor, marked_text):
    perfect = (14 * 4) ** 0.5
    assert tiny_auditor.scan_text(marked_text, prompt="Write.").published_z == pytest.approx(perfect)
    assert tiny_auditor.scan_text(f"Write something. {marked_text}").published_z == pytest.approx(perfect)
    assert tiny_auditor.scan_text(marked_text).published_z < 4


def test_decoy_keys_flag_about_alpha_of_the_time(tiny_key, tiny_encoder):
    auditor = Auditor([tiny_key], alpha=0.05, decoys=200, encoders=lambda _: tiny_encoder)
    results = auditor.examine(Document(str(seed), " ".join(tiny.unmarked(12, seed))) for seed in range(5))
    assert 25 < sum(len(result.decoy_flags) for result in results) < 75


def test_a_failure_costs_one_document_and_quotes_nothing(tiny_key, tiny_encoder, marked_text):
    class Fragile:
        def encode(self, sentences, precision):
            if "Poison." in sentences:
                raise ValueError("secret")
            return tiny_encoder.encode(sentences, precision)

    documents = [
        Document("a", marked_text),
        Document("b", f"{marked_text} Poison."),
        Document("c", marked_text),
    ]
    findings = [
        each.finding for each in Auditor([tiny_key], encoders=lambda _: Fragile()).examine_batch(documents)
    ]
    assert [finding.verdict for finding in findings] == ["detected", "error", "detected"]
    assert findings[1].reason == "The test failed (ValueError)."


def test_scan_keeps_the_order_of_its_inputs(tiny_auditor, tmp_path, marked_text, unmarked_text):
    texts = [marked_text, "Short.", unmarked_text] * 3
    (tmp_path / "posts.jsonl").write_text(
        "\n".join(json.dumps({"id": i, "text": t}) for i, t in enumerate(texts))
    )
    findings = list(tiny_auditor.scan([tmp_path / "posts.jsonl"]))
    assert [finding.id for finding in findings] == list("012345678")
    assert [finding.verdict for finding in findings] == ["detected", "insufficient_text", "not_detected"] * 3


def test_a_result_comes_while_the_source_is_still_open(tiny_auditor, unmarked_text):
    answered = threading.Event()

    def source():
        yield Document("first", unmarked_text)
        yield Document("in time" if answered.wait(20) else "late", unmarked_text)

    results = tiny_auditor.examine(source())
    assert next(results).finding.id == "first"
    answered.set()
    assert next(results).finding.id == "in time"


def test_a_finding_survives_json(tiny_auditor, marked_text):
    finding = tiny_auditor.scan_text(marked_text)
    assert Finding.from_dict(json.loads(json.dumps(finding.to_dict()))) == finding


def test_a_wrong_call_is_refused(tiny_key):
    with pytest.raises(UsageError, match="at least one key"):
        Auditor([])
    with pytest.raises(UsageError, match="Alpha"):
        Auditor([tiny_key], alpha=float("nan"))


def test_a_stream_encodes_a_repeated_sentence_once_and_shares_nothing_with_the_next(tiny_key, unmarked_text):
    encoder, answered = tiny.TinyEncoder(), threading.Semaphore(0)
    auditor = Auditor([tiny_key], encoders=lambda _: encoder)

    def a_batch_each():
        for _ in range(3):
            yield Document("post", unmarked_text)
            answered.acquire(timeout=20)

    for streams in (1, 2):
        findings = set()
        for result in auditor.examine(a_batch_each()):
            findings.add(result.finding)
            answered.release()
        assert (len(findings), len(encoder.seen)) == (1, 14 * streams)


def test_without_a_screen_a_detected_text_is_encoded_once(tiny_key):
    encoder = tiny.TinyEncoder()
    assert audit([tiny_key], tiny.marked(tiny_key, 12), encoder).verdict == "detected"
    assert len(encoder.seen) == 12


def test_records_are_grouped_by_a_field_in_the_order_of_their_first_member(tiny_auditor, tiny_key, tmp_path):
    records = [
        {"user": user, "body": " ".join(sentences)}
        for seed in range(10)
        for user, sentences in (("b", tiny.unmarked(2, seed)), ("a", tiny.marked(tiny_key, 2, seed)))
    ]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, records)))
    findings = tiny_auditor.scan(tmp_path / "posts.jsonl", group_by="user", text_field="body")
    assert [(each.id, each.verdict, each.members) for each in findings] == [
        ("b", Verdict.NOT_DETECTED, 10),
        ("a", Verdict.DETECTED, 10),
    ]


def test_abandoned_work_is_not_done(tiny_auditor, tiny_encoder, marked_text):
    stop = threading.Event()
    stop.set()
    with pytest.raises(Abandoned):
        tiny_auditor.examine_batch([from_text(marked_text, "text")], stop)
    assert not tiny_encoder.seen
