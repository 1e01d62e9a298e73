"""Against a real llama-server, which tools/llama.py starts."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from auditor.cli import main
from auditor.resampling import Resampler, Sampling
from auditor.schemes.pmark.payload import Payload
from tests import marker, tiny
from tests.resampling.fake import prose
from tools import llama

pytestmark = pytest.mark.full

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_a_marked_chat_answer_is_detected_and_its_evidence_verifies_without_the_server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record = json.loads(Path(__file__).with_name("marked-answer.json").read_bytes())
    pivots, rows = marker.seeded_key(record["key_seed"])
    np.save("pivots.npy", pivots)
    Path("bits.json").write_text(json.dumps((rows[:, None] >> np.arange(4) & 1).tolist()))
    Path("answer.md").write_text(record["text"], "utf-8")
    Path("prompt.txt").write_text(record["prompt"], "utf-8")
    generator = ["--channels", 4, "--pivots", "pivots.npy", "--chat-template", CHAT_MODEL]
    run("key", "import", "bits.json", *generator, "--output", "chat.key")
    with llama.serve(CHAT_MODEL) as url:
        scan = ["scan", "answer.md", "--key", "chat.key", "--prompt-file", "prompt.txt", "--alpha", 0.01]
        scan += ["--format", "jsonl"]
        scan += ["--endpoint", url, "--endpoint-model", CHAT_MODEL, "--samples", 5, "--concurrency", 1]
        first = run(*scan, "--report", "report")
    finding = json.loads(first.stdout)
    assert (finding["verdict"], finding["mode"]) == ("detected", "online")
    assert run(*scan).stdout == first.stdout
    run("verify", "report", "answer.md", "--key", "chat.key")


@pytest.fixture(scope="module")
def cramped():
    with llama.serve(slots=2, window=256) as url:
        yield url


def test_two_slots_and_a_small_window_are_worked_around_and_disclosed(cramped):
    text = prose(2, prompt=" ".join(tiny.unmarked(24, seed=1)))
    pools = Resampler(cramped, llama.MODEL, 6, concurrency=1).pools(text, Sampling(1.0, max_tokens=12))
    assert "context_shortened" in [note.code for note in pools.notes]
    assert max(len(set(pool)) for pool in pools.candidates) > 2


def test_the_marker_writes_sentences_that_carry_their_rows(cramped):
    payload = Payload.of(tiny.make_key(channels=1))
    key = Payload(payload.bits, payload.pivots, payload.encoder, Sampling(1.0, max_tokens=6)).to_key()
    encoder, settings = tiny.TinyEncoder(), {"variant": "offline-best", "rng": np.random.default_rng(0)}
    sentences = marker.mark(cramped, llama.MODEL, key, encoder, "It rained.", 3, samples=20, **settings)
    assert (encoder.encode(sentences).vectors @ payload.pivots[:, 0] >= 0).tolist() == list(payload.bits[1:4])
