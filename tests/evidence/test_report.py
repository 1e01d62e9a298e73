import hashlib
import json
import os
import re
from dataclasses import replace

import numpy as np
import pytest

from auditor import Auditor
from auditor.documents import Ignored, read
from auditor.errors import AuditorError, UsageError
from auditor.evidence import Report
from auditor.evidence.folder import Folder
from auditor.evidence.staging import saved
from auditor.finding import Note
from tests.reports import contents


def test_a_documents_folder_holds_no_other_name_and_no_exact_score(write_report, examine, marked_text):
    own = examine(marked_text, "own", p_value=1.2345e-9, published_z=6.789)
    others = [
        examine(marked_text, "neighbour.txt", "Neighbour", p_value=1e-5),
        Ignored("._neighbour", "litter"),
    ]
    folder = write_report([own, *others])
    for secret in ("neighbour", "1.2345", "2.469", "6.789"):
        assert secret in contents(folder)
        assert secret not in contents(folder / "documents" / "0001-own").lower()


def test_the_manifest_records_what_was_done(write_report, tiny_auditor, tiny_key, tmp_path):
    (tmp_path / "essay.txt").write_bytes(b"text")
    folder = write_report(
        lambda on_file: tiny_auditor.examine(read([tmp_path / "essay.txt"], on_file=on_file))
    )
    manifest = json.loads((folder / "manifest.json").read_bytes())
    assert [each["sha256"] for each in manifest["inputs"]] == [hashlib.sha256(b"text").hexdigest()]
    assert manifest["files"]["index.html"] == hashlib.sha256((folder / "index.html").read_bytes()).hexdigest()
    assert manifest["keys"][0]["fingerprint"] == tiny_key.fingerprint
    assert manifest["keys"][0]["encoder"] == tiny_key.settings["encoder"]
    assert manifest["software"]["libraries"]["numpy"] == np.__version__
    assert (manifest["format_version"], manifest["settings"]["alpha"]) == (1, 1e-4)


def test_the_evidence_is_of_the_bytes_that_were_read(write_report, tiny_auditor, tmp_path, verify):
    (essay := tmp_path / "essay.txt").write_bytes(b"Before the run.")

    def results(on_file):
        essay.write_bytes(b"As it was read.")
        yield from tiny_auditor.examine(read([essay], on_file=on_file))
        essay.write_bytes(b"Afterwards.")

    folder = write_report(results)
    assert verify(folder, essay).exit_code == 1
    essay.write_bytes(b"As it was read.")
    assert verify(folder, essay).exit_code == 0


def test_a_report_in_memory_is_the_one_on_disk(write_report, examine, tiny_auditor, marked_text, monkeypatch):
    monkeypatch.setattr("auditor.pages.run.now", lambda: "2027-01-01T00:00:00Z")
    results = [examine(marked_text, p_value=9e-5), examine(marked_text), examine(marked_text, p_value=9e-5)]
    on_disk = dict(Folder(write_report(results)))
    monkeypatch.delattr("tempfile.TemporaryFile")
    with Report(tiny_auditor, in_memory=True) as report:
        for result in results:
            report.add(result)
        assert dict(report.files()) == on_disk
        assert [row.standing for row in report.rows] == ["within_chance", "detected", "within_chance"]


def test_case_and_analyst_are_on_every_page_and_signed(scan_command, accounts, key_pair, tmp_path, verify):
    options = (
        "--report",
        tmp_path / "r",
        "--sign",
        key_pair()[0],
        "--case",
        "AI-17",
        "--analyst",
        "Analyst 3",
    )
    assert scan_command(accounts, *options).exit_code == 0
    for path in [*tmp_path.glob("r/**/*.html"), *tmp_path.glob("r/**/manifest.json")]:
        assert all(word in path.read_text("utf-8") for word in ("AI-17", "Analyst 3"))
    assert "Case: AI-17\nAnalyst: Analyst 3" in verify(tmp_path / "r").output


def test_every_file_warns_of_a_public_key(write_report, examine, marked_text):
    folder = write_report([examine(marked_text, notes=(Note("public_key", "Anyone can forge it."),))])
    assert all(b"Anyone can forge it." in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_the_index_gives_the_decoys_flags_and_the_ignored_files(
    write_report, examine, unmarked_text, tiny_key
):
    result = examine(unmarked_text)
    results = [replace(result, decoy_flags=flags) for flags in [(0, 1, 2, 3), (0, 1, 2), (0,)]]
    folder = write_report([*results, Ignored("__MACOSX/._a", "litter")], Auditor([tiny_key], decoys=200))
    index = (folder / "index.html").read_text("utf-8")
    assert re.findall(r'id="decoy-\w+">([^<]*)', index) == ["0.04", "2"]
    assert "__MACOSX/._a</bdi>: litter" in index


def test_any_name_gives_a_safe_folder_of_its_own(write_report, examine):
    names = ["../../out", "CON", "a" * 500, "same", "same", "学生", "", "bad\udc80byte", "C:\\a\\b. "]
    folder = write_report([examine("Short.", name) for name in names])
    made = [path.name for path in (folder / "documents").iterdir()]
    assert len(made) == len(names)
    assert all(re.fullmatch(r"\d{4}[-a-z0-9学生]{0,41}", name) for name in made)
    assert "0006-学生" in made


def test_a_report_is_never_overwritten(write_report, examine):
    before = contents(folder := write_report([examine("Short.")]))
    with pytest.raises(UsageError, match="never overwritten"):
        write_report([])
    assert contents(folder) == before


def test_an_empty_folder_and_an_empty_batch_will_do(write_report, tmp_path, verify):
    (tmp_path / "report").mkdir()
    assert verify(write_report([])).exit_code == 0


def test_two_runs_into_one_folder_lose_neither_report(write_report, examine, tiny_auditor, tmp_path):
    with (
        pytest.raises(AuditorError, match="The report is in"),
        saved(Report(tiny_auditor), tmp_path / "report"),
    ):
        write_report([examine("Short.", "winner")])
    assert "winner" in contents(tmp_path / "report")
    assert len(list(tmp_path.glob("*/index.html"))) == 2


def test_an_interrupted_run_leaves_nothing(write_report, examine, tmp_path):
    def results():
        yield examine("Short.")
        assert not [path for path in tmp_path.rglob("*") if path.is_file() or path.name == "report"]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_report(results(), examiner=tmp_path / "secret")
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_nothing(write_report, examine, tmp_path, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("auditor.evidence.report.index_page", full)
    with pytest.raises(OSError, match="No space"):
        write_report([examine("Short.")])
    assert not list(tmp_path.iterdir())


def test_workings_go_to_the_examiners_private_folder_alone(write_report, examine, marked_text, tmp_path):
    result = examine(marked_text)
    result = replace(result, location=replace(result.location, workings=({"Row": "row-17"},)))
    folder = write_report([result], examiner=(secret := tmp_path / "secret"))
    assert "row-17" in contents(secret)
    assert "row-17" not in contents(folder)
    assert all("<title>SECRET" in page.read_text("utf-8") for page in secret.iterdir())
    assert os.name == "nt" or secret.stat().st_mode & 0o077 == folder.stat().st_mode & 0o077 == 0


def test_the_examiners_view_needs_no_report(examine, marked_text, tiny_auditor, tmp_path):
    with saved(Report(tiny_auditor, workings=True), None, tmp_path / "secret") as report:
        report.add(examine(marked_text))
    assert [path.name for path in tmp_path.iterdir()] == ["secret"]
    assert (tmp_path / "secret" / "SECRET-0001-essay.html").exists()


@pytest.mark.parametrize("examiner", ["report", "report/secret", "."])
def test_the_examiners_view_is_refused_in_or_around_the_report(write_report, tmp_path, examiner):
    with pytest.raises(UsageError, match="apart"):
        write_report([], examiner=tmp_path / examiner)
