import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from auditor import Auditor
from auditor.documents import read
from auditor.evidence.manifest import load_candidates
from auditor.finding import Passage, Verdict
from auditor.resampling import Pools
from tests import tiny

STORED = Path(__file__).parent / "evidence-v1"
FLAGGED = "documents/0001-a-txt"
TASK = "Discuss how the river shaped the town, with two examples from the reading."


@pytest.fixture
def inputs(tmp_path, marked_text, unmarked_text):
    (folder := tmp_path / "inputs").mkdir()
    for name, text in {
        "a": f"{TASK} {marked_text}",
        "b": unmarked_text,
        "c": "Short.",
        "d": "Short.",
    }.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return folder


@pytest.fixture
def scan(write_report, inputs, tiny_key, tiny_encoder):
    """Writes a report of the inputs, in which the flag's fields can be falsified."""

    def scan(signing_key=None, sampler=None, **falsified):
        auditor = Auditor(
            [tiny_key], alpha=1e-3, ignore_text=TASK, sampler=sampler, encoders=lambda _: tiny_encoder
        )
        flag, *rest = auditor.examine(read([inputs]))
        assert flag.finding.verdict is Verdict.DETECTED
        flag = replace(flag, finding=replace(flag.finding, **falsified))
        return write_report([flag, *rest], auditor, inputs=[inputs], signing_key=signing_key)

    return scan


def edit_manifest(folder, **fields):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | fields), "utf-8")


def test_an_unsigned_folder_is_consistent_and_not_authenticated(scan, verify, key_pair):
    result = verify(folder := scan())
    assert (result.exit_code, "consistent, not authenticated" in result.output) == (0, True)
    result = verify(folder, "--public-key", key_pair()[1])
    assert (result.exit_code, "not signed" in result.output) == (1, True)


def test_only_the_users_public_key_authenticates(scan, verify, key_pair):
    private, public = key_pair()
    folder = scan(private)
    assert "consistent and authenticated" in verify(folder, "--public-key", public).output
    assert "consistent, not authenticated" in verify(folder).output
    assert verify(folder, "--public-key", key_pair("other")[1]).exit_code == 1


def test_a_change_to_any_file_and_the_loss_of_any_file_are_found(scan, verify, key_pair):
    folder = scan(key_pair()[0])
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        content = path.read_bytes()
        path.write_bytes(content[:40] + bytes([content[40] ^ 1]) + content[41:])
        assert verify(folder).exit_code == 1, path
        path.unlink()
        result = verify(folder)
        assert (result.exit_code, path.name in result.output) == (1, True)
        path.write_bytes(content)
    assert verify(folder).exit_code == 0


@pytest.mark.parametrize("name", [".hidden", f"{FLAGGED}/extra.html", "manifest.dsse.json"])
def test_an_added_file_is_found(scan, verify, name):
    ((folder := scan()) / name).touch()
    result = verify(folder)
    assert (result.exit_code, f"Added: {name}" in result.output) == (1, True)


def test_a_manifest_rewritten_to_hide_a_loss_is_not_authenticated(scan, verify, key_pair):
    private, public = key_pair()
    folder = scan(private)
    (folder / "index.html").unlink()
    files = json.loads((folder / "manifest.json").read_bytes())["files"]
    del files["index.html"]
    edit_manifest(folder, files=files)
    assert verify(folder, "--public-key", public).exit_code == 1
    (folder / "manifest.dsse.json").unlink()
    edit_manifest(folder, signer=None)
    assert verify(folder, "--public-key", public).exit_code == 1


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [({"format_version": 2}, 2, "newer"), ({"files": 7}, 1, "damaged"), ({"settings": {}}, 1, "damaged")],
)
def test_a_manifest_that_cannot_be_used_gets_a_message(scan, verify, inputs, fields, status, words):
    edit_manifest(folder := scan(), **fields)
    result = verify(folder, inputs)
    assert (result.exit_code, words in result.output) == (status, True)


def test_findings_are_recomputed_from_moved_inputs(scan, verify, inputs, tiny_key_file, tmp_path):
    result = verify(scan(), inputs.rename(tmp_path / "moved"), "--key", tiny_key_file)
    assert (result.exit_code, "4 documents recomputed" in result.output) == (0, True)


def test_litter_among_the_inputs_may_go_but_a_copy_may_not(scan, verify, inputs):
    (inputs / "thumbs.db").write_bytes(b"litter")
    folder = scan()
    (inputs / "thumbs.db").unlink()
    assert verify(folder, inputs).exit_code == 0
    (inputs / "d.txt").unlink()
    assert verify(folder, inputs).exit_code == 1


def test_a_changed_input_is_found_without_the_key(scan, verify, inputs):
    folder = scan()
    (inputs / "b.txt").write_text("Another text.", "utf-8")
    result = verify(folder, inputs)
    assert (result.exit_code, result.output.count("Input missing or changed")) == (1, 1)
    assert "b.txt" in result.output


@pytest.mark.parametrize("part", [".", FLAGGED])
@pytest.mark.parametrize(
    "falsified",
    [
        {"p_value": 1e-90},
        {"p_value": 9e-4},
        {"verdict": Verdict.NOT_DETECTED},
        {"passages": (Passage(0, 9, ""),)},
    ],
)
def test_a_false_finding_does_not_recompute(scan, verify, inputs, tiny_key_file, falsified, part):
    result = verify(scan(**falsified) / part, inputs, "--key", tiny_key_file)
    assert (result.exit_code, result.output.count("Differs:")) == (1, 1)


def test_a_p_value_within_the_tolerance_recomputes(scan, verify, inputs, tiny_key_file):
    first = (folder := scan()) / "findings.jsonl"
    p_value = json.loads(first.read_bytes().splitlines()[0])["p_value"]
    shutil.rmtree(folder)
    assert verify(scan(p_value=1.5 * p_value), inputs, "--key", tiny_key_file).exit_code == 0


def test_recomputing_needs_the_right_key_and_the_inputs(scan, verify, inputs, tiny_key_file, tmp_path):
    tiny.make_key(seed=1).save(tmp_path / "other.key")
    assert verify(folder := scan(), inputs, "--key", tmp_path / "other.key").exit_code == 2
    assert verify(folder, "--key", tiny_key_file).exit_code == 2


def test_one_documents_folder_is_verified_alone(scan, verify, inputs, key_pair, tiny_key_file, tmp_path):
    private, public = key_pair()
    handed = (scan(private) / FLAGGED).rename(tmp_path / "handed")
    shutil.rmtree(tmp_path / "report")
    result = verify(handed, inputs / "a.txt", "--public-key", public, "--key", tiny_key_file)
    assert "1 document recomputed" in result.output
    assert "consistent and authenticated" in result.output
    assert verify(handed, inputs / "b.txt").exit_code == 1


def test_an_online_run_is_recomputed_from_its_stored_candidates(scan, verify, inputs, tiny_key_file):
    class Sampler:
        model, samples = "some-model", 6

        def pools(self, prose, sampling):
            return Pools(sampling, tuple(tuple(tiny.unmarked(6, 9 + n)) for n in range(len(prose.sentences))))

    folder = scan(sampler=Sampler())
    assert (folder / FLAGGED / "candidates.json").exists()
    assert b"some-model</bdi>, asked for 6" in (folder / FLAGGED / "report.html").read_bytes()
    assert verify(folder, inputs, "--key", tiny_key_file).exit_code == 0
    assert verify(folder / FLAGGED, inputs, "--key", tiny_key_file).exit_code == 0


@pytest.mark.parametrize("part", [".", "documents/0001-marked-txt"])
def test_evidence_of_format_version_1_still_opens(verify, part):
    """Never regenerate this folder: it stands for those that users hold."""
    result = verify(STORED / "report" / part, STORED / "inputs", "--public-key", STORED / "signing.pub")
    assert "consistent and authenticated" in result.output


def test_the_sample_report_is_whole(verify):
    assert verify(Path(__file__).parents[2] / "reports" / "sample").exit_code == 0


def test_candidates_of_format_version_1_still_open():
    prompt, (pools,) = load_candidates(
        (STORED / "report/documents/0001-marked-txt/candidates.json").read_bytes()
    )
    assert (prompt, pools.sampling.top_p, len(pools.candidates[0])) == ("Write about a river.", 0.95, 8)
