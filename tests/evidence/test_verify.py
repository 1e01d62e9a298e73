import json
import shutil
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor import Auditor, AuditorError, evidence
from auditor.documents import read
from auditor.evidence.folder import Folder
from auditor.evidence.manifest import load_candidates
from auditor.finding import Passage, Verdict
from auditor.resampling import Pools
from tests import tiny
from tests.reports import changed

STORED = Path(__file__).parent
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

        def results(on_file):
            flag, *rest = auditor.examine(read([inputs], on_file=on_file))
            assert flag.finding.verdict is Verdict.DETECTED
            return [changed(flag, **falsified), *rest]

        return write_report(results, auditor, signing_key=signing_key)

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


def test_a_file_managers_litter_is_named_and_is_no_mismatch(scan, verify):
    ((folder := scan()) / FLAGGED / ".DS_Store").touch()
    result = verify(folder)
    assert (result.exit_code, f"no part of the evidence: {FLAGGED}/.DS_Store" in result.output) == (0, True)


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


def test_each_input_is_named_with_its_document_or_as_never_tested(scan, verify, inputs, tmp_path):
    folder, moved = scan(), inputs.rename(tmp_path / "moved")
    (moved / "late.txt").write_text("Handed in late.", "utf-8")
    result = verify(folder, moved)
    assert result.exit_code == 0
    assert f"Matched: {moved / 'a.txt'}, tested as {inputs / 'a.txt'} (detected)" in result.output
    assert f"Not tested in this evidence: {moved / 'late.txt'}" in result.output


@pytest.mark.parametrize("part", [".", FLAGGED])
def test_swapped_contents_do_not_verify(scan, verify, inputs, part):
    folder, (a, b) = scan(), (inputs / "a.txt", inputs / "b.txt")
    first, second = a.read_bytes(), b.read_bytes()
    a.write_bytes(second)
    b.write_bytes(first)
    result = verify(folder / part, inputs)
    assert (result.exit_code, f"a.txt, whose content is now in {b}" in result.output) == (1, True)


def test_only_a_lone_document_may_have_another_name(scan, verify, inputs):
    folder, renamed = scan(), (inputs / "a.txt").rename(inputs / "mine.txt")
    assert verify(folder, inputs).exit_code == 1
    result = verify(folder / FLAGGED, renamed)
    assert (result.exit_code, "was tested under another name: a.txt" in result.output) == (0, True)


def test_two_students_files_of_one_name_cannot_be_swapped(scan_command, verify, tmp_path, marked_text):
    def export(*texts):
        with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
            for number, text in enumerate(texts, 1):
                archive.writestr(f"Student {number}_10{number}_assignsubmission_file_/essay.txt", text)
        return tmp_path / "class.zip"

    scan_command(export(marked_text, "Short."), "--report", tmp_path / "r")
    handed = min(tmp_path.glob("r/documents/*"))
    assert verify(handed, export(marked_text, "Another text.")).exit_code == 0
    assert verify(handed, export("Short.", marked_text)).exit_code == 1


def test_standard_input_is_verified_from_the_file_that_was_kept(scan_command, verify, accounts, tmp_path):
    scan_command("-", "--input-format", "jsonl", "--report", tmp_path / "r", input=accounts.read_bytes())
    assert verify(tmp_path / "r", accounts).exit_code == 0
    accounts.write_bytes(accounts.read_bytes().replace(b"heron/1", b"stork/9"))
    assert verify(tmp_path / "r", accounts).exit_code == 1


@pytest.mark.parametrize("part", [".", "documents/0001-heron"])
def test_groups_are_recomputed(scan_command, verify, accounts, tiny_key_file, tmp_path, part):
    scan_command(accounts, "--group-by", "account", "--report", tmp_path / "r")
    result = verify(tmp_path / "r" / part, accounts, "--key", tiny_key_file)
    assert (result.exit_code, "recomputed" in result.output, "Not tested" in result.output) == (
        0,
        True,
        False,
    )
    accounts.write_bytes(accounts.read_bytes().replace(b'"account": "heron"', b'"account": "stork"', 1))
    assert verify(tmp_path / "r" / part, accounts).exit_code == 1


@settings(max_examples=60)
@given(data=st.data(), junk=st.sampled_from([None, 1, 1e999, "x", [], [[]], [{}], {}]))
def test_any_damage_to_a_manifest_gives_an_outcome_or_a_message(data, junk):
    files = dict(Folder(STORED / "release-0.2.0/report/documents/0003-1"))
    del files["manifest.dsse.json"]
    part = manifest = json.loads(files["manifest.json"]) | {"signer": None}
    while True:
        name = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (isinstance(part[name], dict | list) and part[name] and data.draw(st.booleans())):
            break
        part = part[name]
    part[name] = junk
    files["manifest.json"] = json.dumps(manifest).encode()
    with suppress(AuditorError):
        outcome = evidence.verify(files, inputs=partial(read, [STORED / "release-0.2.0/inputs/posts.jsonl"]))
        assert not outcome.authenticated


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
        {"verdict": Verdict.NOT_DETECTED, "detections": ()},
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


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_evidence_of_earlier_releases_verifies_and_names_its_release(
    verify, release, tiny_key_file, tmp_path
):
    """Never regenerate these folders: they stand for those that users hold."""
    stored = STORED / f"release-{release}"
    inputs = shutil.copytree(stored / "inputs", tmp_path / "exhibits")
    folders = [stored / "report", *stored.glob("report/documents/*")]
    for folder in folders:
        result = verify(folder, inputs, "--public-key", stored / "signing.pub", "--key", tiny_key_file)
        assert result.output.endswith("consistent and authenticated\n"), result.output
        assert f"not recomputed. Release {release} made them" in result.output
    for path in inputs.iterdir():
        path.write_bytes(b"Something else.")
    assert {verify(folder, inputs, "--key", tiny_key_file).exit_code for folder in folders} == {1}


def test_the_sample_report_is_whole(verify):
    assert verify(Path(__file__).parents[2] / "reports" / "sample").exit_code == 0


def test_candidates_of_format_version_1_still_open():
    prompt, (pools,) = load_candidates(
        (STORED / "release-0.1.0/report/documents/0001-marked-txt/candidates.json").read_bytes()
    )
    assert (prompt, pools.sampling.top_p, len(pools.candidates[0])) == ("Write about a river.", 0.95, 8)
