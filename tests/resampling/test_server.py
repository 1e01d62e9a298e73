from contextlib import nullcontext
from itertools import pairwise

import pytest

from auditor.errors import DocumentError, UsageError
from auditor.resampling import Resampler, Sampling
from auditor.resampling.connection import EndpointError
from tests.resampling.fake import completion, continuations, honest, prose

SAMPLING = Sampling(temperature=0.9, top_p=0.8, max_tokens=50)
NO_PENALTIES = {"presence_penalty": 0, "frequency_penalty": 0}


def resample(url, sampling=SAMPLING):
    return Resampler(url, "model", 16, concurrency=1).pools(prose(2), sampling)


def sizes(pools):
    return [len(set(pool)) for pool in pools.candidates]


@pytest.mark.parametrize(
    ("owner", "fields"),
    [
        ("vllm", {"top_k": -1, "min_p": 0, "repetition_penalty": 1, "watermarking": False}),
        ("llamacpp", {"top_k": 0, "min_p": 0, "repeat_penalty": 1, "samplers": ["temperature", "top_p"]}),
        ("sglang", {"top_k": -1, "min_p": 0, "repetition_penalty": 1}),
        ("organization_owner", {"top_k": 0, "min_p": 0, "repeat_penalty": 1, "repetition_penalty": 1}),
    ],
)
def test_the_keys_sampling_is_sent_and_the_servers_own_is_switched_off(fake, owner, fields):
    fake.owned_by(owner)
    assert not resample(fake.url).notes
    expected = {"model": "model", "temperature": 0.9, "top_p": 0.8, "max_tokens": 50, "n": 16} | fields
    expected |= NO_PENALTIES
    assert len(fake.posts) == 2
    assert all(body | expected == body and len(body["stop"]) <= 4 for body in fake.posts)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/completions"])
def test_the_url_may_end_as_users_copy_it(fake, path):
    resample(f"{fake.url}/llm{path}")
    assert fake.seen[-1][0] == "/llm/v1/completions"


@pytest.mark.parametrize("path", ["/v1", "/api/generate"])
def test_ollama_is_asked_for_raw_text_on_its_own_route(fake, path):
    if path == "/v1":
        fake.owned_by("library")
        fake.pages["/api/version"] = {"version": "0.12.6"}
    fake.answer = lambda body: (200, {"response": continuations(body["options"]["seed"], 1)[0]})
    assert sizes(resample(fake.url + path)) == [16, 16]
    assert fake.seen[-1][0] == "/api/generate"
    body = fake.posts[0]
    assert body | {"raw": True, "truncate": False, "stream": False} == body
    assert (
        body["options"] | {"temperature": 0.9, "top_k": 0, "num_predict": 50} | NO_PENALTIES
        == body["options"]
    )


def test_a_server_that_ignores_n_is_topped_up_with_seeds_far_apart(fake):
    fake.answer = lambda body: honest(body | {"n": 1})
    assert sizes(resample(fake.url)) == [16, 16]
    seeds = sorted(body["seed"] for body in fake.posts)
    assert len(seeds) == 32
    assert sum(later - earlier < 128 for earlier, later in pairwise(seeds)) <= 1


def test_a_limit_on_n_is_found_once(fake):
    fake.owned_by("llamacpp")
    fake.answer = lambda body: (400, {"error": "n_cmpl is too large"}) if body["n"] > 4 else honest(body)
    assert sizes(resample(fake.url)) == [16, 16]
    assert [body["n"] for body in fake.posts] == [16, 8] + [4] * 8


def test_a_full_shared_cache_lowers_n_and_keeps_the_context(fake):
    full = 500, {"error": {"message": "Context size has been exceeded."}}
    fake.answer = lambda body: full if body["n"] > 8 else honest(body)
    pools = resample(fake.url)
    assert (sizes(pools), pools.notes) == ([16, 16], ())


def test_top_p_of_one_is_sent_in_a_form_that_tgi_takes(fake):
    refusal = 422, {"error": "`top_p` must be > 0.0 and < 1.0"}
    fake.answer = lambda body: honest(body) if 0.9999 < body["top_p"] < 1 else refusal
    assert sizes(resample(fake.url, Sampling(top_p=1.0))) == [16, 16]


@pytest.mark.parametrize("message", ["Unrecognized request argument supplied: top_k", "Bad request"])
def test_a_server_that_takes_only_standard_fields_is_used_and_disclosed(fake, message):
    fake.answer = lambda body: (400, {"error": message}) if "top_k" in body else honest(body)
    pools = resample(fake.url)
    assert sizes(pools) == [16, 16]
    assert [note.code for note in pools.notes] == ["server_defaults"]
    assert fake.posts[-1] | NO_PENALTIES | {"n": 16} == fake.posts[-1]


@pytest.mark.parametrize("owner", ["vllm", "a gateway"])
def test_a_vllm_that_rejects_a_top_k_of_zero_still_has_its_defaults_switched_off(fake, owner):
    fake.owned_by(owner)
    refusal = 400, {"message": "top_k must be -1 (disable), or at least 1, got 0."}
    fake.probe = fake.answer = lambda body: refusal if body.get("top_k") == 0 else honest(body)
    assert not resample(fake.url).notes
    assert [(body["top_k"], body["n"]) for body in fake.posts] == [(-1, 16)] * 2


@pytest.mark.parametrize(
    ("fields", "raw"),
    [
        ({"id": "chatcmpl-1", "usage": {"prompt_tokens": 30}}, False),  # LiteLLM before a chat model
        ({"id": "gen-1", "usage": {"prompt_tokens": 4}}, False),  # the shortest template, Mistral's
        ({"id": "chatcmpl-1"}, False),
        ({"id": "chatcmpl-1", "usage": {"prompt_tokens": 2}}, True),  # llama-server
        ({"id": "cmpl-1"}, True),
    ],
)
def test_a_gateway_that_turns_completions_into_chat_gets_no_text(fake, fields, raw):
    fake.probe = lambda _: completion(["Hello"], **fields)
    with nullcontext() if raw else pytest.raises(UsageError, match="turns completions into chat"):
        resample(fake.url)
    assert bool(fake.posts) == raw


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((404, {"error": "Not found"}), "chat-only service cannot continue raw text"),
        ((400, {"error": "This is a chat model"}), "chat-only service cannot continue raw text"),
        ((200, {"choices": [{"message": {"content": "Hello."}}]}), "cannot continue raw text"),
        (completion(["Hello"], system_fingerprint="fp_ollama"), "chat template"),
    ],
)
def test_a_chat_service_is_named_as_such(fake, answer, words):
    fake.answer = lambda _: answer
    with pytest.raises(UsageError, match=words):
        resample(fake.url)


@pytest.mark.parametrize(
    "reply",
    [
        b"<html>",
        b"\xff\xfe",
        b"",
        b"[" * 100_000,
        [],
        {"choices": []},
        {"choices": [1]},
        completion([None])[1],
    ],
    ids=range(8),
)
def test_rubbish_ends_the_run(fake, reply):
    fake.answer = lambda _: (200, reply)
    with pytest.raises(EndpointError, match="other than completions"):
        resample(fake.url)


def test_a_refused_text_does_not_change_what_is_asked_for_the_next(fake):
    fake.answer = lambda body: (400, {"error": "Filtered"}) if "Forbidden" in body["prompt"] else honest(body)
    resampler = Resampler(fake.url, "model", 16, concurrency=1)
    with pytest.raises(DocumentError, match="refused to continue this text"):
        resampler.pools(prose(2, "Forbidden."), SAMPLING)
    fake.posts.clear()
    assert not resampler.pools(prose(2), SAMPLING).notes
    assert [body["n"] for body in fake.posts] == [16, 16]
