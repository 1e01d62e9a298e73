import os
import random
import string
import threading
from dataclasses import asdict, replace

import pytest

from auditor import stopping
from auditor.documents import from_text, group_of
from auditor.errors import Abandoned, DocumentError, UsageError
from auditor.resampling import Resampler, Sampling, StoredSampler
from auditor.resampling.connection import EndpointError
from auditor.resampling.resampler import Cost
from auditor.sentences import split
from tests import tiny
from tests.resampling.fake import CHAT, SYSTEM_PROMPT, completion, continuations, honest, prose

SAMPLING = Sampling()


def resample(fake, text=None, samples=8, **limits):
    return Resampler(fake.url, "model", samples, **limits).pools(text or prose(), SAMPLING)


def codes(pools):
    return [note.code for note in pools.notes]


def test_every_sentence_is_resampled_from_the_prompt_and_the_sentences_before_it(fake):
    text = prose(3)
    first, second, _ = (sentence.text for sentence in text.sentences)
    fake.answer = lambda body: completion(continuations(len(body["prompt"]), 8))
    pools = resample(fake, text)
    sent = ["Describe the valley.", f"Describe the valley. {first}", f"Describe the valley. {first} {second}"]
    assert sorted(body["prompt"] for body in fake.posts) == sent
    assert pools.candidates == tuple(tuple(f"{t[1:]}." for t in continuations(len(s), 8)) for s in sent)
    assert not pools.notes


def test_without_a_prompt_the_first_sentence_has_no_pool_and_that_is_said(fake):
    pools = resample(fake, prose(3, prompt=None))
    assert list(map(len, pools.candidates)) == [0, 8, 8]
    assert codes(pools) == ["no_prompt"]


def test_a_repeat_is_free_and_a_larger_pool_only_tops_up(fake):
    small = resample(fake)
    fake.seen.clear()
    assert resample(fake) == small
    assert not fake.seen
    large = resample(fake, samples=20)
    assert [body["n"] for body in fake.posts[6:]] == [12] * 6
    assert tuple(pool[:8] for pool in large.candidates) == small.candidates == resample(fake).candidates


def test_another_model_or_sampling_does_not_share_the_cache(fake):
    resample(fake)
    Resampler(fake.url, "other", 8).pools(prose(), SAMPLING)
    Resampler(fake.url, "model", 8).pools(prose(), replace(SAMPLING, temperature=1.0))
    assert len(fake.posts) == 18


def test_a_stopped_run_resumes_without_losing_a_request(fake):
    fake.answer = lambda body: honest(body | {"n": 2})
    with pytest.raises(EndpointError, match="limit of 15 requests"):
        resample(fake, max_requests=15)
    assert list(map(len, resample(fake).candidates)) == [8] * 6
    assert len(fake.posts) == 24


def test_a_caller_can_give_up_while_the_server_is_silent(fake):
    stop = threading.Event()

    def answer(_):
        stop.set()
        return lambda _: fake.closing.wait()

    fake.answer = answer
    with stopping.on(stop), pytest.raises(Abandoned):
        resample(fake, prose(1), timeout=20)


def test_the_cost_is_known_beforehand_and_leaves_out_what_is_cached(fake):
    resampler = Resampler(fake.url, "model", 8)
    assert resampler.cost([prose(), prose()], [SAMPLING, SAMPLING]) == Cost(6, 48, 6)
    assert not fake.seen
    resampler.pools(prose(4), SAMPLING)
    assert resampler.cost([prose()], [SAMPLING]) == Cost(2, 16, 2)


def test_the_cache_is_private_and_holds_none_of_the_document(fake, candidate_cache):
    resample(fake)
    files = list(candidate_cache.iterdir())
    assert len(files) == 6
    assert not any(b"Describe" in file.read_bytes() for file in files)
    assert os.name == "nt" or not any(path.stat().st_mode & 0o077 for path in (candidate_cache, *files))


def test_a_damaged_cache_entry_is_drawn_again(fake, candidate_cache):
    resample(fake)
    next(candidate_cache.iterdir()).write_bytes(b'{"texts": ["Th')
    assert list(map(len, resample(fake).candidates)) == [8] * 6
    assert len(fake.posts) == 7


def noise(body):
    rng = random.Random(body["seed"])
    return completion(["".join(rng.choices(string.ascii_letters, k=40)) for _ in range(8)])


@pytest.mark.parametrize(
    "answer",
    [
        lambda body: completion([""] * 8),
        lambda body: completion(continuations(len(body["prompt"]), 1) * 8),
        lambda body: completion(continuations(0, 8)),
        noise,
    ],
    ids=["empty", "all alike", "the same for every context", "noise"],
)
def test_useless_candidates_are_an_error_and_are_not_cached(fake, answer):
    fake.answer = answer
    with pytest.raises(DocumentError, match="6 of 6 sentences"):
        resample(fake)
    fake.answer = honest
    assert not resample(fake).notes


def test_one_useless_pool_is_a_disclosed_shortfall(fake):
    fake.answer = lambda body: completion([""] * 8) if body["prompt"].endswith("valley.") else honest(body)
    pools = resample(fake, prose(6, "Describe the valley."))
    assert pools.candidates[0] == ()
    assert codes(pools) == ["too_few_samples"]


@pytest.mark.parametrize("batch", [2, 4])
def test_a_server_that_repeats_its_replies_is_a_disclosed_shortfall_or_an_error(fake, batch):
    fake.answer = lambda body: completion(continuations(len(body["prompt"]), batch))
    if batch == 2:
        with pytest.raises(DocumentError, match="all alike"):
            resample(fake, samples=64)
    else:
        pools = resample(fake, samples=64)
        assert (list(map(len, pools.candidates)), codes(pools)) == ([4] * 6, ["too_few_samples"])
    assert len(fake.posts) <= 6 * 8


def test_continuations_that_stop_at_an_abbreviation_are_drawn_again_in_full(fake):
    def answer(body):
        whole = [f" Then Dr. Smith saw{text}." for text in continuations(body["seed"], 8)]
        return completion([text.split(". ")[0] if ". " in body["stop"] else text for text in whole])

    fake.answer = answer
    assert all(text.startswith("Then Dr. Smith saw") for pool in resample(fake).candidates for text in pool)
    assert Resampler(fake.url, "model", 8).cost([prose()], [SAMPLING]).requests == 0


@pytest.mark.parametrize(
    "refusal",
    [
        (400, {"message": "This model's maximum context length is 64 tokens."}),
        (422, {"error": "`inputs` tokens + `max_new_tokens` must be <= 64."}),
        (400, {"message": "Input length (70 tokens) exceeds the maximum allowed length (64 tokens)."}),
        (500, {"error": "the input length exceeds the context length"}),
    ],
)
def test_a_context_past_the_window_loses_its_start_and_that_is_said(fake, refusal):
    fake.answer = lambda body: refusal if len(body["prompt"]) > 200 else honest(body)
    pools = resample(fake, concurrency=1)
    assert (list(map(len, pools.candidates)), codes(pools)) == ([8] * 6, ["context_shortened"])
    assert " ".join(each.text for each in prose().sentences[:-1]).endswith(f" {fake.posts[-1]['prompt']}")
    assert resample(fake) == pools


def test_a_window_that_holds_nothing_is_an_error(fake):
    fake.answer = lambda _: (400, {"error": "context length"})
    with pytest.raises(UsageError, match="window cannot hold"):
        resample(fake)


@pytest.mark.parametrize(("window", "expected"), [(60, ["context_shortened"]), (1000, [])])
def test_a_context_that_the_server_cuts_in_silence_is_noticed(fake, window, expected):
    def answer(body):
        usage = {"prompt_tokens": min(window, len(body["prompt"]) // 3)}
        return completion(continuations(body["seed"], 8), usage=usage)

    fake.answer = answer
    assert codes(resample(fake, prose(5))) == expected


def test_each_member_of_a_group_counts_its_tokens_afresh(fake):
    fake.answer = lambda body: completion(
        continuations(body["seed"], 8), usage={"prompt_tokens": len(body["prompt"]) // 3}
    )
    posts = [from_text(" ".join(tiny.unmarked(3, seed)), "post", seed and "Write.") for seed in range(3)]
    pools = resample(fake, split(group_of("account", posts)))
    assert list(map(len, pools.candidates)) == [0] + [8] * 8
    assert codes(pools) == ["no_prompt"]
    assert "1 of 3 documents" in pools.notes[0].message


def test_a_chat_key_gets_chat_candidates_and_its_pools_hold_no_system_prompt(fake):
    fake.answer = lambda body: completion([f"\n\n## Plan\n{t[1:]}" for t in continuations(body["seed"], 8)])
    pools = Resampler(fake.url, "model", 8).pools(prose(3), CHAT)
    assert all(body["prompt"].startswith(CHAT.chat.before) for body in fake.posts)
    assert pools.candidates[2][0].startswith("## Plan The ")
    assert SYSTEM_PROMPT not in repr(asdict(pools)) + repr(CHAT)
    stored = StoredSampler([replace(pools, sampling=Sampling(**asdict(pools.sampling)))])
    assert stored.pools(prose(3), CHAT) == pools
    with pytest.raises(DocumentError, match="not those of this document"):
        stored.pools(prose(3), replace(CHAT, chat=replace(CHAT.chat, before="<user>")))


def test_stored_candidates_replay_for_their_own_document_only(fake):
    pools = resample(fake)
    assert StoredSampler([pools]).pools(prose(), SAMPLING) == pools
    for text, sampling in [(prose(5), SAMPLING), (prose(), Sampling(top_p=0.5))]:
        with pytest.raises(DocumentError, match="not those of this document"):
            StoredSampler([pools]).pools(text, sampling)
