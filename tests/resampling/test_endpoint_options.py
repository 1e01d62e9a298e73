"""`auditor scan --endpoint`, with the tiny encoder and a fake server."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from auditor.cli import main
from auditor.schemes.pmark.payload import Payload
from tests import tiny
from tests.marker import VARIANTS, choose
from tests.resampling.fake import CHAT, SYSTEM_PROMPT, completion


@pytest.fixture
def scan(tiny_key_file, marked_text, tmp_path):
    (tmp_path / "essay.txt").write_text(marked_text, "utf-8")

    def invoke(*options, path=tmp_path / "essay.txt"):
        arguments = ["scan", path, "--key", tiny_key_file, "--format", "jsonl", *options]
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return invoke


@pytest.fixture
def online(fake):
    return ["--endpoint", fake.url, "--endpoint-model", "model", "--samples", 8]


def test_the_cost_is_announced_and_a_repeat_is_free(scan, online, fake):
    first, second = scan(*online), scan(*online)
    finding = json.loads(first.stdout)
    assert (finding["verdict"], finding["mode"]) == ("detected", "online")
    assert f"13 sentences sends the text to {fake.url} and takes about 13 requests, or 104" in first.stderr
    assert "needs no request" in second.stderr
    assert (second.stdout, len(fake.posts)) == (first.stdout, 13)


def test_a_records_own_prompt_wins_over_the_prompt_file(scan, online, fake, marked_text, tmp_path):
    records = [{"text": marked_text, "prompt": "From the record."}, {"text": marked_text}]
    (tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, records)), "utf-8")
    (tmp_path / "prompt.txt").write_text("From the file.\n", "utf-16")
    result = scan(*online, "--prompt-file", tmp_path / "prompt.txt", path=tmp_path / "all.jsonl")
    assert [json.loads(line)["sentences"] for line in result.stdout.splitlines()] == [14, 14]
    assert {"From the record.", "From the file."} < {body["prompt"] for body in fake.posts}


def test_a_chat_key_sends_its_template_and_keeps_it_out_of_the_evidence(
    scan, online, fake, tiny_key, tiny_key_file, tmp_path
):
    tiny_key_file.unlink()
    replace(Payload.of(tiny_key), sampling=CHAT).to_key().save(tiny_key_file)
    result = scan(*online, "--report", tmp_path / "report")
    assert json.loads(result.stdout)["verdict"] == "detected"
    assert "sends the text and the key's chat template to" in result.stderr
    assert all(SYSTEM_PROMPT in body["prompt"] for body in fake.posts)
    files = [path for path in (tmp_path / "report").rglob("*") if path.is_file()]
    assert "candidates.json" in [path.name for path in files]
    assert not any(SYSTEM_PROMPT.encode() in path.read_bytes() for path in files)
    verify = ["verify", tmp_path / "report", tmp_path / "essay.txt", "--key", tiny_key_file]
    assert CliRunner().invoke(main, list(map(str, verify))).exit_code == 0


def test_the_limit_on_requests_stops_the_run_without_a_finding(scan, online, fake):
    result = scan(*online, "--max-requests", 5)
    assert (result.exit_code, result.stdout, len(fake.posts)) == (1, "", 4)
    assert "before it can finish" in result.stderr


def test_a_failing_endpoint_never_becomes_an_offline_result(scan, online, fake):
    fake.answer = lambda _: (500, {})
    failed = scan(*online)
    assert (failed.exit_code, failed.stdout) == (1, "")
    fake.answer = lambda _: completion([""] * 8)
    empty = scan(*online)
    assert (empty.exit_code, json.loads(empty.stdout)["verdict"]) == (3, "error")


@pytest.mark.parametrize(
    "options", [["--samples", 16], ["--endpoint-model", "model"], ["--endpoint", "http://127.0.0.1:1"]]
)
def test_half_an_endpoint_is_a_wrong_call(scan, options):
    result = scan(*options)
    assert result.exit_code == 2
    assert "needs --endpoint" in result.stderr


@pytest.mark.parametrize(("variant", "restarts"), list(zip(VARIANTS, itertools.cycle([True, False]))))
def test_an_endpoint_that_marks_with_this_key_is_refused(scan, online, fake, tiny_key, variant, restarts):
    payload, rng = Payload.of(tiny_key), np.random.default_rng(0)
    stock = tiny.unmarked(2000, seed=9)
    cosines = tiny.TinyEncoder().encode(stock).vectors @ payload.pivots

    def answer(body):
        bits = payload.bits.reshape(-1, 4)[1 if restarts else body["prompt"].count(".")]
        pools = rng.integers(len(stock), size=(body["n"], 64))
        return completion([stock[pool[choose(variant, cosines[pool], bits, rng)]] for pool in pools])

    fake.answer = answer
    result = scan(*online, "--concurrency", 1)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "mark" in result.stderr.splitlines()[-1]
