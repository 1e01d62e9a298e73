"""What must never reach a folder that is handed over."""

import base64
import json
import zipfile

import pytest
from selectolax.lexbor import LexborHTMLParser

from auditor.schemes import scheme
from tests.reports import contents


def test_a_folder_holds_the_documents_own_name_and_no_path(scan_command, tmp_path, marked_text):
    (case := tmp_path / "officer-kim" / "case-lindqvist").mkdir(parents=True)
    (case / "essay.txt").write_text(marked_text, "utf-8")
    (case / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    (case / "chat.txt").write_text(
        "".join(f"04/01/2027, 10:0{n} - Robin: Hello there.\n" for n in range(4)), "utf-8"
    )
    with zipfile.ZipFile(case / "suspects.zip", "w") as archive:
        archive.writestr("repeat-offenders/notes.txt", marked_text)
    scan_command(case, case / "absent.txt", "--report", tmp_path / "r")
    handed = contents(tmp_path / "r" / "documents")
    assert all(
        f"<bdi>{name}</bdi>" in handed
        for name in ("essay.txt", "broken.pdf", "notes.txt", "absent.txt", "Robin")
    )
    assert not [word for word in ("officer", "lindqvist", "suspects", "offenders") if word in handed]


def test_a_groups_page_shows_its_members_with_evidence_and_no_other_group(scan_command, accounts, tmp_path):
    scan_command(accounts, "--group-by", "account", "--report", tmp_path / "r")
    handed = tmp_path / "r" / "documents" / "0001-heron"
    tree = LexborHTMLParser((handed / "report.html").read_bytes())
    assert [each.text() for each in tree.css(".member:has(mark) h3 bdi")] == ["heron/1", "heron/3"]
    assert "stork" not in contents(handed)
    assert "Evidence in 2 of 4 documents." in (tmp_path / "r" / "index.html").read_text("utf-8")


def test_kept_fields_are_for_the_keys_holder_alone(scan_command, accounts, tmp_path):
    scan_command(accounts, "--keep-field", "memo", "--report", tmp_path / "r")
    for name in ("index.html", "roster.csv", "findings.jsonl"):
        assert "watchlist" in (tmp_path / "r" / name).read_text("utf-8")
    assert "watchlist" not in contents(tmp_path / "r" / "documents")


def spellings(content, essay):
    """File name -> a JSON file as tools and people may have saved it."""
    value = json.loads(content)
    backwards = json.loads(content, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    return {
        "plain.key": content,
        "sorted.json": json.dumps(value, sort_keys=True, separators=(",", ":")).encode(),
        "backwards.txt": json.dumps(backwards, indent="\t").encode("utf-16"),
        "backwards.key": json.dumps(backwards).encode("utf-8-sig"),
        "record.jsonl": json.dumps({"text": content.decode()}).encode(),
        "notes.md": f"{essay}\n\n```json\n{content.decode()}\n```\n".encode(),
        "pasted.txt": f"{essay} {json.dumps(backwards)} {essay}".encode(),
        "mail.eml": b"Message-ID: <1@example.org>\nFrom: a@example.org\nSubject: Key\n\n" + content,
    }


def assert_never_shown(scan_command, folder, content, secrets, essay):
    (folder / "in").mkdir()
    for name, spelled in spellings(content, essay).items():
        (folder / "in" / name).write_bytes(spelled)
    result = scan_command(folder / "in", "--report", folder / "r")
    assert result.output.count("DETECTED") == 2, "a pasted key must not spare a text its test"
    pages = "".join(
        "".join(LexborHTMLParser(p.read_bytes()).body.text().split()) for p in folder.glob("r/**/*.html")
    )
    assert all(secret in "".join(content.decode().split()) for secret in secrets)
    assert not [secret for secret in secrets if secret in pages]


@pytest.mark.parametrize("file", ["key", "secret_mbit.json"])
def test_no_pmark_key_reaches_a_page(scan_command, tiny_key, tiny_key_file, tmp_path, marked_text, file):
    bits = tiny_key.tables["bits"][:24]
    if file == "key":
        content, secret = tiny_key_file.read_bytes(), base64.b64encode(bits.tobytes()).decode()
    else:
        content, secret = scheme("pmark").export_key(tiny_key)[file], ",".join(map(str, bits))
    assert_never_shown(scan_command, tmp_path, content, [secret], marked_text)
