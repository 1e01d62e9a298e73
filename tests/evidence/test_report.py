import hashlib
import json
import os
import re
from dataclasses import replace

import numpy as np
import pytest

from auditor import Auditor
from auditor.documents import Ignored
from auditor.errors import AuditorError, UsageError
from auditor.evidence import Report
from auditor.finding import Note


def contents(folder):
    return "".join(path.read_text("utf-8") for path in folder.rglob("*") if path.is_file())


def test_a_documents_folder_holds_no_other_name_and_no_exact_score(
    write_report, examine, marked_text, tmp_path
):
    (tmp_path / "neighbour.txt").write_text("text", "utf-8")
    own = examine(marked_text, "own", p_value=1.2345e-9, published_z=6.789)
    others = [
        examine(marked_text, "neighbour.txt", "Neighbour", p_value=1e-5),
        Ignored("._neighbour", "litter"),
    ]
    folder = write_report([own, *others], inputs=[tmp_path / "neighbour.txt"])
    for secret in ("neighbour", "1.2345", "2.469", "6.789"):
        assert secret in contents(folder)
        assert secret not in contents(folder / "documents" / "0001-own").lower()


def test_the_manifest_records_what_was_done(write_report, examine, marked_text, tiny_key, tmp_path):
    (tmp_path / "essay.txt").write_bytes(b"text")
    folder = write_report([examine(marked_text)], inputs=[tmp_path / "essay.txt", "-"])
    manifest = json.loads((folder / "manifest.json").read_bytes())
    assert [each["sha256"] for each in manifest["inputs"]] == [hashlib.sha256(b"text").hexdigest()]
    assert manifest["files"]["index.html"] == hashlib.sha256((folder / "index.html").read_bytes()).hexdigest()
    assert manifest["keys"][0]["fingerprint"] == tiny_key.fingerprint
    assert manifest["keys"][0]["encoder"] == tiny_key.settings["encoder"]
    assert manifest["software"]["libraries"]["numpy"] == np.__version__
    assert (manifest["format_version"], manifest["settings"]["alpha"]) == (1, 1e-4)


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
    assert all(re.fullmatch(r"\d{4}[-a-z0-9]{0,41}", name) for name in made)


def test_a_report_is_never_overwritten(write_report, examine):
    before = contents(folder := write_report([examine("Short.")]))
    with pytest.raises(UsageError, match="never overwritten"):
        write_report([])
    assert contents(folder) == before


def test_an_empty_folder_and_an_empty_batch_will_do(write_report, tmp_path, verify):
    (tmp_path / "report").mkdir()
    assert verify(write_report([])).exit_code == 0


def test_two_runs_into_one_folder_lose_neither_report(write_report, examine, tiny_auditor, tmp_path):
    with pytest.raises(AuditorError, match="The report is in"), Report(tmp_path / "report", tiny_auditor):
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

    monkeypatch.setattr(Report, "_write_index", full)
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
    with Report(None, tiny_auditor, examiner=tmp_path / "secret") as report:
        report.add(examine(marked_text))
    assert [path.name for path in tmp_path.iterdir()] == ["secret"]
    assert (tmp_path / "secret" / "SECRET-0001-essay.html").exists()


@pytest.mark.parametrize("examiner", ["report", "report/secret", "."])
def test_the_examiners_view_is_refused_in_or_around_the_report(write_report, tmp_path, examiner):
    with pytest.raises(UsageError, match="apart"):
        write_report([], examiner=tmp_path / examiner)
