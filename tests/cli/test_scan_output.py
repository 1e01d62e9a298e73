"""--output and --resume, and how a run ends when it is stopped."""

import json
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from filelock import FileLock

from auditor.cli import main
from auditor.jobs.resume import Output
from tests import tiny
from tests.tiny_command import COMMAND

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")


@pytest.fixture
def posts(tmp_path, marked_text):
    texts = [marked_text, "Too short.", None, *(" ".join(tiny.unmarked(6, seed)) for seed in range(5))]
    lines = [json.dumps({"id": f"post \ud800{n}", "text": text}) + "\n" for n, text in enumerate(texts)]
    (path := tmp_path / "posts.jsonl").write_text("".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def scan(posts, tiny_key_file):
    def run(*options, source=posts, key=tiny_key_file, input=None):
        return CliRunner().invoke(main, ["scan", *map(str, (source, "--key", key, *options))], input=input)

    return run


@pytest.fixture
def interrupted(scan, monkeypatch):
    def run(*options, **keywords):
        add, budget = Output.add, iter(range(4))

        def add_four(self, item):
            if next(budget, None) is None:
                raise KeyboardInterrupt
            add(self, item)

        with monkeypatch.context() as patch:
            patch.setattr(Output, "add", add_four)
            assert scan(*options, **keywords).exit_code == 130

    return run


def test_a_run_cut_at_any_byte_resumes_to_the_same_file_and_status(scan, tmp_path):
    out, ledger = tmp_path / "out.jsonl", tmp_path / "out.jsonl.resume"
    assert scan("--output", out).exit_code == 3
    whole, entries, rng = out.read_bytes(), ledger.read_bytes(), random.Random(0)
    assert whole == scan("--format", "jsonl").stdout_bytes
    for cut in [0, len(whole) - 1, len(whole), *rng.sample(range(len(whole)), 8)]:
        out.write_bytes(whole[:cut] + rng.choice([b"", b"\0\0\0"]))
        ledger.write_bytes(entries[: rng.randint(entries.index(b"\n") + 1, len(entries))])
        assert scan("--output", out, "--resume", "--fail-on-detect").exit_code == 4
        assert (out.read_bytes(), ledger.read_bytes()) == (whole, entries)


def test_finished_documents_are_not_encoded_again(scan, interrupted, tmp_path, tiny_encoder):
    interrupted("--output", tmp_path / "out.jsonl")
    tiny_encoder.seen.clear()
    result = scan("--output", tmp_path / "out.jsonl", "--resume")
    assert "Resuming after 1 detected, 1 not_detected, 1 insufficient_text, 1 error." in result.stderr
    assert {text for text, _ in tiny_encoder.seen} == {
        s for seed in range(1, 5) for s in tiny.unmarked(6, seed)
    }


@pytest.mark.parametrize("suffix", ["csv", "txt", "parquet"])
def test_other_formats_appear_only_when_whole_and_resume_too(scan, interrupted, tmp_path, suffix):
    (folder := tmp_path / "out").mkdir()
    whole, resumed = folder / f"whole.{suffix}", folder / f"resumed.{suffix}"
    scan("--output", whole)
    assert list(folder.iterdir()) == [whole]
    interrupted("--output", resumed)
    assert not resumed.exists()
    assert scan("--output", resumed, "--resume").exit_code == 3
    assert resumed.read_bytes() == whole.read_bytes()
    resumed.write_bytes(b"with the officer's remarks")
    assert scan("--output", resumed, "--resume").exit_code == 3
    assert resumed.read_bytes() == b"with the officer's remarks"


def test_parquet_holds_the_fields_of_the_jsonl(scan, tmp_path):
    scan("--output", tmp_path / "out.parquet")
    findings = list(map(json.loads, scan("--format", "jsonl").stdout.splitlines()))
    expected = [finding | {"id": finding["id"].encode(errors="replace").decode()} for finding in findings]
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [
        each | {"fields": "{}"} for each in expected
    ]


@pytest.mark.parametrize("what", ["input", "key", "settings", "format"])
def test_resume_refuses_a_change_and_leaves_the_output_alone(scan, interrupted, posts, tmp_path, what):
    interrupted("--output", out := tmp_path / "out.jsonl")
    before, options = out.read_bytes(), {"settings": ["--alpha", "0.01"], "format": ["--format", "csv"]}
    if what == "input":
        posts.write_bytes(posts.read_bytes() + b'{"text": "One more."}\n')
    tiny.make_key(seed=int(what == "key")).save(key := tmp_path / "again.key")
    result = scan("--output", out, "--resume", *options.get(what, []), key=key)
    assert (result.exit_code, out.read_bytes()) == (2, before)
    assert f"the {what} changed" in result.stderr


def test_standard_input_resumes_only_if_it_begins_as_before(scan, interrupted, posts, tmp_path):
    options, data = ("--output", tmp_path / "out", "--resume", "--input-format", "jsonl"), posts.read_bytes()
    interrupted(*options, source="-", input=data)
    for other in (data.replace(b"Too short", b"Too brief"), data[: data.index(b"\n") + 1]):
        assert "the input has changed" in scan(*options, source="-", input=other).stderr
    assert scan(*options, source="-", input=data).exit_code == 3
    assert len((tmp_path / "out").read_bytes().splitlines()) == 8


def test_resume_refuses_findings_that_were_edited(scan, interrupted, tmp_path):
    interrupted("--output", out := tmp_path / "out.jsonl")
    out.write_bytes(out.read_bytes().split(b"\n", 1)[1])
    assert "have been edited" in scan("--output", out, "--resume").stderr


def test_resume_refuses_an_edited_verdict(scan, interrupted, tmp_path):
    interrupted("--output", out := tmp_path / "out.jsonl")
    out.write_bytes(out.read_bytes().replace(b'"detected"', b'"not_detected"'))
    assert "have been edited" in scan("--output", out, "--resume").stderr


@pytest.mark.parametrize("content", [b"", b'{"mine": 1}\n'])
@pytest.mark.parametrize(("ending", "status"), [("partial", 3), ("lock", 3), ("resume", 2), ("findings", 2)])
def test_a_file_beside_the_output_is_left_alone(scan, tmp_path, ending, status, content):
    (other := tmp_path / f"o.csv.{ending}").write_bytes(content)
    assert (scan("--output", tmp_path / "o.csv").exit_code, other.read_bytes()) == (status, content)


def test_groups_resume_and_fill_parquet(scan, interrupted, tmp_path):
    records = ({"account": f"a{n % 6}", "text": " ".join(tiny.unmarked(3, n))} for n in range(18))
    (source := tmp_path / "accounts.jsonl").write_text("\n".join(map(json.dumps, records)), "utf-8")
    options = ("--group-by", "account", "--output", tmp_path / "out.parquet", "--resume")
    interrupted(*options, source=source)
    assert "Resuming after 4 not_detected" in scan(*options, source=source).stderr
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert (table["id"], table["members"]) == ([f"a{n}" for n in range(6)], [3] * 6)


def test_no_file_is_overwritten(scan, posts, tmp_path):
    (other := tmp_path / "other.jsonl").write_bytes(b"precious\n")
    scan("--output", done := tmp_path / "done.jsonl")
    for path, options in [(other, []), (other, ["--resume"]), (done, []), (posts, ["--resume"])]:
        before = path.read_bytes()
        assert (scan("--output", path, *options).exit_code, path.read_bytes()) == (2, before)


def test_two_runs_never_share_an_output(scan, tmp_path):
    with FileLock(tmp_path / ".out.jsonl.pmark-auditor-lock"):
        assert "Another run" in scan("--output", tmp_path / "out.jsonl", "--resume").stderr


@pytest.mark.parametrize(
    "options",
    [
        ["--resume"],
        ["--case", "17"],
        ["--format", "parquet"],
        ["--ray", "auto", "--report", "r"],
        ["--ray", "auto", "-"],
    ],
)
def test_options_that_do_not_go_together_are_a_wrong_call(scan, options):
    assert scan(*options).exit_code == 2


@pytest.fixture
def piped(tiny_key_file, unmarked_text):
    """A scan in its own process, whose input stays open. It has been given one post."""
    started = []

    def start(*options, stdout=subprocess.PIPE):
        arguments = [*COMMAND, "scan", "-", "--input-format", "jsonl", "--key", tiny_key_file, *options]
        process = subprocess.Popen(
            arguments, stdin=subprocess.PIPE, stdout=stdout, stderr=subprocess.PIPE, bufsize=0
        )
        started.append(process)
        process.stdin.write(json.dumps({"text": unmarked_text}).encode() + b"\n")
        return process

    # A shell's background job ignores Ctrl-C, and would pass that on.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield start
    signal.signal(signal.SIGINT, before)
    for process in started:
        process.kill()
        process.communicate()


@posix
def test_a_pipe_gets_each_result_at_once_and_ctrl_c_ends_cleanly(piped):
    process = piped("--format", "jsonl")
    assert json.loads(process.stdout.readline())["verdict"] == "not_detected"
    process.send_signal(signal.SIGINT)
    assert (process.wait(60), process.stderr.read().strip()) == (130, b"Interrupted.")


@pytest.mark.parametrize("thread", ["daemon=True", "daemon=False"])
def test_a_failed_run_ends_though_a_thread_never_does(thread):
    program = f"""import atexit, threading
from auditor.cli import main

@main.command()
def fail():
    atexit.register(print, "cleaned up")
    threading.Thread(target=threading.Event().wait, {thread}).start()
    raise OSError("No.")

main(["fail"])"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stderr) == (1, "Error: No.\n")
    assert thread == "daemon=False" or run.stdout == "cleaned up\n"


@posix
def test_a_closed_pipe_ends_the_run_quietly(piped):
    reading, writing = os.pipe()
    os.close(reading)
    process = piped(stdout=writing)
    os.close(writing)
    assert (process.wait(60), process.stderr.read()) == (1, b"")


@posix
def test_a_full_disk_ends_the_run_with_one_line(piped):
    with Path("/dev/full").open("wb") as full:
        process = piped(stdout=full)
    assert process.wait(60) == 1
    (line,) = process.stderr.read().splitlines()
    assert b"No space left" in line


@posix
@pytest.mark.full
def test_a_run_that_is_killed_again_and_again_loses_and_doubles_nothing(tiny_key_file, tmp_path):
    import resource
    import time

    source, out = tmp_path / "many.jsonl", tmp_path / "out.jsonl"
    records = ({"id": str(n), "text": " ".join(tiny.unmarked(n % 7, n))} for n in range(5000))
    source.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    arguments = [*COMMAND, "scan", source, "--key", tiny_key_file, "--output", out, "--resume"]
    no_room = subprocess.run(
        arguments,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)),
    )
    assert (no_room.returncode, len(no_room.stderr.splitlines()), out.stat().st_size) == (1, 1, 9999)
    for size in (100_000, 500_000, 900_000):
        with subprocess.Popen(arguments) as process:
            while out.stat().st_size < size and process.poll() is None:
                time.sleep(0.005)
            process.kill()
        assert process.returncode == -signal.SIGKILL
    subprocess.run(arguments, check=True)
    assert [json.loads(line)["id"] for line in out.read_bytes().splitlines()] == list(map(str, range(5000)))
