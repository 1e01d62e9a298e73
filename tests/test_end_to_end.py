"""The real encoder on text that a real model marked, as a user runs it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
VERDICTS = {
    "edited.txt": "detected",
    "marked-offline.txt": "detected",
    "marked-online.txt": "detected",
    "mixed.txt": "detected",
    "short.txt": "insufficient_text",
    "unmarked-markets.txt": "not_detected",
    "unmarked-sleep.txt": "not_detected",
}


def scan(command, *arguments, **options):
    call = [*command, "scan", *arguments, "--key", EXAMPLES / "demo.key", "--format", "jsonl"]
    done = subprocess.run(call, capture_output=True, check=False, **options)
    assert done.stdout, done.stderr
    return done.returncode, {
        Path(each["id"]).name: each for each in map(json.loads, done.stdout.splitlines())
    }


@pytest.fixture(scope="module")
def findings():
    status, found = scan([sys.executable, "-m", "auditor"], EXAMPLES / "texts", "--fail-on-detect")
    assert status == 4
    return found


def test_the_examples_get_their_verdicts_and_a_warning_of_the_public_key(findings):
    assert {name: finding["verdict"] for name, finding in findings.items()} == VERDICTS
    assert all("public_key" in [note["code"] for note in finding["notes"]] for finding in findings.values())


def test_only_the_marked_paragraphs_of_a_mixed_text_are_highlighted(findings):
    text = (EXAMPLES / "texts" / "mixed.txt").read_text(encoding="utf-8")
    (passage,) = findings["mixed.txt"]["passages"]
    assert passage["text"] == text[passage["start"] : passage["end"]]
    assert passage["text"].startswith(text.split("\n\n")[1])
    assert "station" not in passage["text"]  # the subject of the unmarked paragraphs


def test_a_text_alone_and_exact_gets_the_p_value_that_it_gets_in_a_screened_batch(findings):
    text = (EXAMPLES / "texts" / "edited.txt").read_bytes()
    status, found = scan([sys.executable, "-m", "auditor"], "-", "--exact", "--workers", "1", input=text)
    assert status == 0
    assert found["-"]["p_value"] == pytest.approx(findings["edited.txt"]["p_value"], rel=0.01, abs=0)


def test_the_account_that_posts_marked_text_is_detected():
    _, found = scan([sys.executable, "-m", "auditor"], EXAMPLES / "posts.jsonl", "--group-by", "account")
    assert [each["verdict"] for each in found.values()] == ["not_detected", "detected"]


def test_a_real_p_value_stays_what_this_release_gives(findings):
    """Stored evidence is recomputed, so a change here needs a new minor version."""
    assert findings["mixed.txt"]["p_value"] == pytest.approx(4.4e-6, rel=0.3, abs=0)


def test_every_link_in_the_manual_leads_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.full
def test_a_wheel_is_light_and_scans_outside_the_checkout(tmp_path):
    environment = tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", ROOT], check=True)
    files = [path for path in environment.rglob("*") if path.is_file() and not path.is_symlink()]
    assert sum(path.stat().st_size for path in files) < 650e6
    assert not any(
        path.parent.name in ("torch", "benchmarks") and path.parents[1].name == "site-packages"
        for path in files
    )
    _, found = scan(
        [programs / "auditor"], EXAMPLES / "texts" / "mixed.txt", "--report", "report", cwd=tmp_path
    )
    assert found["mixed.txt"]["verdict"] == "detected"
    assert (tmp_path / "report" / "index.html").is_file()


def test_the_command_limits_blas_before_numpy_loads():
    program = """import os, sys
from auditor.cli import main
assert "numpy" not in sys.modules
try:
    main(["--version"])
finally:
    print(os.environ["OPENBLAS_NUM_THREADS"])"""
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).split()[-1] == b"1"
