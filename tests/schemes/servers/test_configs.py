"""The servers' configs, in and out."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from auditor import Key
from auditor.cli import main
from auditor.errors import UsageError
from auditor.schemes import scheme
from tests.schemes import answers, support

SECRET = 0x9E37_79B9_7F4A_7C15
NEW = [("vllm", "gumbel"), ("vllm", "dual_key_gumbel")]
NEW += [("sglang", "gumbel"), ("sglang", "dual_key_gumbel"), ("sglang", "synthid")]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def exported(key):
    return json.loads(scheme(key.scheme).export_key(key)["watermark.json"])


@pytest.mark.parametrize(
    ("server", "fields", "message"),
    [
        ("vllm", {"key": SECRET, "algorithm": "synthid_text"}, "algorithm 'synthid_text' is not supported"),
        ("vllm", {"key": SECRET, "prf": "hmac"}, "prf 'hmac' is not supported"),
        ("vllm", {"key": f"{SECRET:x}"}, "in quotes is SGLang's"),
        ("vllm", {"key": 2**64}, "from 0 to"),
        ("vllm", {"key": SECRET, "context_window": 4}, "no setting context_window"),
        ("vllm", {"key": SECRET, "algorithm": "dual_key_gumbel", "alpha": 1.5}, "from 0 to 1"),
        ("vllm", {"key_file": "/run/secrets/not-here"}, "--set key_file=FILE"),
        ("sglang", {"key": SECRET}, "bare number is vLLM's"),
        ("sglang", {"key": f"{SECRET:x}0"}, "1 to 16 hex digits"),
        ("sglang", {"default_enabled": False}, "--set key=VALUE"),
        (
            "sglang",
            {"key": f"{SECRET:x}", "algorithm": "red_green"},
            "algorithm 'red_green' is not supported",
        ),
        ("sglang", {"keys": [SECRET >> 1] * 2}, "must all differ"),
        ("sglang", support.SYNTHID, "no setting .*sampling_table_seed"),
    ],
)
def test_a_wrong_config_is_refused_with_its_cause_and_without_its_key(server, fields, message):
    with pytest.raises(UsageError, match=message) as refusal:
        support.imported(server, fields)
    assert not any(form in str(refusal.value) for form in (str(SECRET), f"{SECRET:x}", str(SECRET >> 1)))


@pytest.mark.parametrize(
    ("server", "fields", "public"),
    [
        ("vllm", {"key": 42}, True),
        ("vllm", {"key": 20270104, "algorithm": "dual_key_gumbel"}, True),
        ("vllm", {"key": SECRET}, False),
        ("sglang", {"key": "0x0123456789ABCDEF"}, True),
        ("sglang", {"key": f"{SECRET:x}", "key_b": "fedcba9876543210"}, True),
        ("sglang", {"key": f"{SECRET:x}"}, False),
        ("sglang", {"keys": [654, 400, 836, 123, 340]}, True),
        ("sglang", {"keys": list(range(1, 16))}, True),
        ("sglang", {"keys": [917, 33, 508, 771, 260]}, False),
    ],
)
def test_a_published_or_small_key_is_called_forgeable(server, fields, public):
    notes = scheme(server).detector(support.imported(server, fields)).notes
    assert [note.code for note in notes] == ["public_key"] * public


def test_fields_that_detection_does_without_are_exported_as_they_came():
    vllm = {"key": SECRET, "key_file": None, "enforce": True, "deduplicate_contexts_max_history": None}
    sglang = {"key": f"{SECRET:x}", "key_b": None, "context_window": None, "max_probability": 0.9}
    assert exported(support.imported("vllm", vllm)) == vllm
    assert exported(support.imported("sglang", sglang)) == sglang


def test_a_key_file_is_read_into_the_key(tmp_path):
    (tmp_path / "secret").write_text(f" {SECRET}\r\n")
    assert exported(support.imported("vllm", {"key_file": str(tmp_path / "secret")})) == {"key": SECRET}


def test_a_requests_own_key_is_hexadecimal_even_if_it_is_all_digits():
    key = support.imported("sglang", {"enforce_all": False}, key="42")
    assert (key.tables["keys"].tolist(), exported(key)["key"]) == ([66], "42")


@pytest.fixture(params=NEW, ids="-".join)
def new(request, tmp_path):
    """A new key, and the config that was exported from it."""
    server, algorithm = request.param
    options = ("--scheme", server, "--algorithm", algorithm, "--tokenizer", support.tokenizer_folder())
    made = run("key", "new", *options, "--output", tmp_path / "new.key")
    written = run("key", "export", tmp_path / "new.key", "--output", tmp_path / "server")
    assert made.exit_code == written.exit_code == 0, made.output
    key = Key.load(tmp_path / "new.key")
    shown = made.output + written.output + json.dumps(key.settings)
    assert not any(str(each) in shown or f"{each:x}" in shown for each in key.tables["keys"].tolist())
    return key, tmp_path / "server/watermark.json"


def test_a_new_key_is_exported_and_imported_again_with_no_option(new, tmp_path):
    key, config = new
    assert run("key", "import", config, "--output", tmp_path / "again.key").exit_code == 0
    assert Key.load(tmp_path / "again.key").fingerprint == key.fingerprint
    assert not key.settings["public"]


@pytest.mark.full
def test_the_server_takes_the_exported_config_and_its_mark_is_found(new):
    import torch

    from tests.schemes import wheels

    key, file = new
    config, tokens = json.loads(file.read_bytes()), [1, 2, 3, 4]
    if key.scheme == "sglang":
        assert (
            wheels.module("config")
            .load_watermark_config(str(file), algorithm=key.settings["algorithm"])
            .default_enabled
        )
    tokenizer = scheme(key.scheme).detector(key)._tokenizer
    words = torch.tensor(tokenizer.encode(" " + " ".join(support.tiny.WORDS)).ids)
    for _ in range(50):
        even = torch.full((1, len(words)), 1 / len(words))
        tokens += words[
            wheels.marked_choice(key.scheme, config, torch.tensor([tokens[-4:]]), even, words)
        ].tolist()
    assert support.auditor(key).scan_text(tokenizer.decode(tokens[4:])).verdict == "detected"


def test_options_of_another_scheme_are_refused(tmp_path):
    output, tokenizer = ("--output", tmp_path / "key"), ("--tokenizer", support.tokenizer_folder())
    (tmp_path / "config.json").write_text('{"key": 42}')
    assert "Add `--tokenizer NAME`" in run("key", "new", "--scheme", "vllm", *output).output
    assert (
        "no setting channels"
        in run("key", "new", "--scheme", "vllm", "--channels", 2, *tokenizer, *output).output
    )
    assert "no setting tokenizer" in run("key", "new", *tokenizer, *output).output
    assert "Give --scheme" in run("key", "import", tmp_path / "config.json", *tokenizer, *output).output
    assert not (tmp_path / "key").exists()


@pytest.mark.parametrize(
    ("mark", "wrong", "remedy"),
    [
        ("vllm-dual", {"algorithm": "gumbel"}, "--set algorithm=dual_key_gumbel, 2"),
        ("sglang", {"context_window": 8}, "--set context_window=4, 2"),
    ],
)
def test_check_names_the_setting_that_would_find_the_texts(mark, wrong, remedy, tmp_path):
    records = support.marked_answers(mark)[:2]
    support.imported(answers.server(mark), records[0]["config"] | wrong).save(tmp_path / "key")
    (tmp_path / "marked.jsonl").write_text("".join(json.dumps({"text": r["text"]}) + "\n" for r in records))
    result = run("key", "check", tmp_path / "key", "--marked", tmp_path / "marked.jsonl")
    assert (result.exit_code, "0 of 2 found" in result.output) == (1, True)
    assert f"With {remedy} would be found" in result.output


def test_import_and_scan_need_no_torch(tmp_path):
    for mark in ("vllm", "sglang-dual"):
        (tmp_path / answers.server(mark)).write_text(json.dumps(support.marked_answers(mark)[0]["config"]))
    program = (
        "import sys; sys.modules.update(torch=None, transformers=None)\n"
        "from pathlib import Path; from auditor import Auditor; from auditor.schemes import scheme\n"
        "keys = [scheme(f.name).import_key(f, {'tokenizer': sys.argv[1]}) for f in Path().iterdir()]\n"
        "print(Auditor(keys).scan_text(sys.stdin.read()).scheme, 'scipy.stats' in sys.modules)"
    )
    command, text = (
        [sys.executable, "-c", program, support.tokenizer_folder()],
        support.marked_answers("vllm")[0]["text"],
    )
    result = subprocess.run(
        command, cwd=tmp_path, input=text, capture_output=True, check=True, encoding="utf-8"
    )
    assert result.stdout.split() == ["vllm", "False"]
