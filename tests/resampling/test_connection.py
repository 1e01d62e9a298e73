import threading
import traceback

import pytest

from auditor.errors import AuditorError, DocumentError, UsageError
from auditor.resampling import Resampler, Sampling
from auditor.resampling.connection import EndpointError
from tests.resampling.fake import CHAT, SYSTEM_PROMPT, Fake, completion, continuations, honest, prose

SECRET = "sk-test-0123456789abcdef"


def resample(url, count=2, **limits):
    return Resampler(url, "model", 8, **{"concurrency": 1} | limits).pools(prose(count), Sampling())


def test_a_server_that_is_down_ends_the_run(waits):
    with Fake() as gone:
        pass
    with pytest.raises(EndpointError, match="cannot be reached"):
        resample(gone.url)


def test_a_silent_server_times_out(fake):
    fake.answer = lambda _: lambda _: fake.closing.wait()
    with pytest.raises(EndpointError, match=r"did not answer within 0\.2 s"):
        resample(fake.url, count=1, timeout=0.2)


def test_a_dripping_reply_times_out(fake):
    def drip(handler):
        handler.reply(200, b" ", {"Content-Length": 10**6})
        while not fake.closing.wait(0.01):
            handler.wfile.write(b" ")

    fake.answer = lambda _: drip
    with pytest.raises(EndpointError, match="did not answer"):
        resample(fake.url, count=1, timeout=0.2)


def test_an_oversized_reply_is_refused(fake):
    fake.answer = lambda _: (200, b" " * (17 << 20))
    with pytest.raises(EndpointError, match="over 16 MB"):
        resample(fake.url, count=1)


def test_a_broken_connection_is_tried_again_even_after_other_faults(fake):
    faults = [(503, {}), (503, {}), lambda _: None]
    fake.answer = lambda body: faults.pop(0) if faults else honest(body)
    assert list(map(len, resample(fake.url).candidates)) == [8, 8]


def test_retry_after_is_honoured_and_other_waits_double(fake, waits):
    faults = [(429, {}, {"Retry-After": "7"}), (503, {}), (429, {}, {"Retry-After": "soon"}), (500, {})]
    fake.answer = lambda body: faults.pop(0) if faults else honest(body)
    assert list(map(len, resample(fake.url).candidates)) == [8, 8]
    assert waits == [7, 1, 2, 4]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((429, {}), "limits the rate"),
        ((429, {}, {"Retry-After": "3600"}), "a wait of 3600 s"),
        ((502, b"<html>\x1b[2J"), r"keeps failing: HTTP 502 '<html>\\x1b"),
    ],
)
def test_a_fault_that_lasts_ends_the_run(fake, waits, answer, words):
    fake.answer = lambda _: answer
    with pytest.raises(EndpointError, match=words):
        resample(fake.url, count=1)
    assert sum(waits) < 20


def test_failed_attempts_count_against_the_limit(fake):
    fake.answer = lambda _: (503, {})
    with pytest.raises(EndpointError, match="limit of 3 requests"):
        resample(fake.url, max_requests=3)
    assert [path for path, _ in fake.seen].count("/v1/completions") == 3


def test_requests_run_together_and_within_the_limit(fake):
    together, lock, running, peaks = threading.Barrier(3, timeout=30), threading.Lock(), set(), []

    def answer(body):
        with lock:
            running.add(body["prompt"])
            peaks.append(len(running))
        together.wait()
        with lock:
            running.remove(body["prompt"])
        return honest(body)

    fake.answer = answer
    resample(fake.url, count=12, concurrency=3)
    assert max(peaks) == 3


def test_no_request_follows_a_failure_in_the_background(fake):
    fake.answer = lambda _: (401, {})
    with pytest.raises(UsageError, match="denies access"):
        resample(fake.url, count=40, concurrency=2)
    assert len(fake.posts) <= 2


def test_the_api_key_goes_to_the_named_host_and_not_to_a_proxy_or_redirect(fake, monkeypatch):
    monkeypatch.setenv("AUDITOR_API_KEY", f"{SECRET}\n")
    with Fake() as elsewhere:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        fake.answer = lambda _: (307, {}, {"Location": f"{elsewhere.url}/v1/completions"})
        with pytest.raises(UsageError, match="redirects"):
            resample(fake.url)
    assert not elsewhere.seen
    assert {headers["Authorization"] for _, headers in fake.seen} == {f"Bearer {SECRET}"}


def test_another_services_api_key_is_not_sent(fake, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    resample(fake.url)
    assert {headers["Authorization"] for _, headers in fake.seen} == {None}


@pytest.mark.parametrize("status", [400, 401, 404, 429, 500])
def test_an_echoed_api_key_is_never_printed(fake, monkeypatch, status):
    monkeypatch.setenv("AUDITOR_API_KEY", SECRET)
    fake.answer = lambda _: (status, {"error": f"Bad key {SECRET}"})
    with pytest.raises(AuditorError) as caught:
        resample(fake.url)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    assert isinstance(caught.value, DocumentError) == (status == 400)


@pytest.mark.parametrize("status", [400, 404, 422, 500])
def test_an_echoed_system_prompt_is_never_printed(fake, status):
    fake.answer = lambda body: (status, {"detail": "Invalid", "input": body["prompt"]})
    with pytest.raises(AuditorError, match=f"HTTP {status}") as caught:
        Resampler(fake.url, "model", 8).pools(prose(2), CHAT)
    assert SYSTEM_PROMPT not in "".join(traceback.format_exception(caught.value))


def test_an_echoed_api_key_is_not_kept_with_the_candidates(fake, monkeypatch, candidate_cache):
    monkeypatch.setenv("AUDITOR_API_KEY", SECRET)
    fake.answer = lambda body: completion([f"{text} {SECRET}" for text in continuations(body["seed"], 8)])
    kept = repr(resample(fake.url)) + "".join(file.read_text("utf-8") for file in candidate_cache.iterdir())
    assert "[API key]" in kept
    assert SECRET not in kept


@pytest.mark.parametrize(
    "url",
    ["127.0.0.1:1", "file:///model", "", f"http://me:{SECRET}@127.0.0.1:1", f"http://127.0.0.1:1?{SECRET}"],
)
def test_an_unfit_url_is_refused_without_being_quoted(url):
    with pytest.raises(UsageError, match="--endpoint") as caught:
        Resampler(url, "model")
    assert SECRET not in str(caught.value)


def test_an_api_key_that_is_no_header_is_refused_without_being_quoted(fake, monkeypatch):
    monkeypatch.setenv("AUDITOR_API_KEY", f"{SECRET}\nsecond line")
    with pytest.raises(UsageError, match="one line") as caught:
        Resampler(fake.url, "model")
    assert SECRET not in str(caught.value)
