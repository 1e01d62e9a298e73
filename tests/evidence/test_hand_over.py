"""What must never reach a folder that is handed over."""

import hashlib
import json
import re
import zipfile
from functools import partial

import pytest
from selectolax.lexbor import LexborHTMLParser

from auditor.documents import Ignored, read_uploads
from auditor.pages import describe_run, document_page
from auditor.schemes import scheme
from tests import tiny
from tests.reports import contents
from tests.schemes import answers, support

PUBLIC = ("settings.json", "tokenizer.json")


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


def secrets_in(content):
    """The starts of its long numbers and strings, and of its lists of numbers."""
    compact = "".join(content.decode().split())
    found = re.findall(
        r'"data":"([^"]{12,24})|\[((?:-?\d+,){4,12})|:"?(\d{9,20}|[0-9a-f]{14,16})"?[,}]|"salt":"(\w+)',
        compact,
    )
    return ["".join(groups) for groups in found]


KEYS = {
    "pmark": partial(tiny.make_key, bits=128),
    **{name: partial(support.key, name) for name in ("green-red", "synthid", "semstamp", "k-semstamp")},
    **{mark: partial(support.server_key, mark) for mark in answers.MARKS},
}


@pytest.mark.parametrize("name", KEYS)
def test_no_key_file_or_export_reaches_a_page(name, tiny_auditor, tmp_path):
    key = KEYS[name]()
    key.save(tmp_path / "stored.key")
    # Its tokenizer is public, and would only make the test slow.
    stored = re.sub(rb'("data": "[^"]{400})[^"]*', rb"\1", (tmp_path / "stored.key").read_bytes())
    exported = scheme(key.scheme).export_key(key)
    secret = [exported[file] for file in exported if file.endswith(".json") and file not in PUBLIC]
    assert secret
    run = describe_run(tiny_auditor)
    for content in (stored, *secret):
        assert secrets_in(content)
        items = read_uploads(list(spellings(content, "A few words.").items()))
        for result in tiny_auditor.examine_batch([item for item in items if not isinstance(item, Ignored)]):
            shown = "".join(LexborHTMLParser(document_page(result, run)).text().split())
            assert not [each for each in secrets_in(content) if each in shown], result.finding.id


def test_a_text_with_a_key_pasted_in_is_tested_and_not_shown(
    scan_command, tiny_key_file, marked_text, tmp_path
):
    (tmp_path / "essay.txt").write_bytes(marked_text.encode() + b"\n\n" + tiny_key_file.read_bytes()[:2000])
    assert "DETECTED" in scan_command(tmp_path / "essay.txt", "--report", tmp_path / "r").output
    handed = contents(tmp_path / "r" / "documents")
    assert ("so it is not shown" in handed, marked_text[:20] in handed) == (True, False)


def test_a_key_files_hash_is_in_no_evidence(scan_command, tmp_path):
    """A small secret could be guessed from it."""
    (folder := tmp_path / "in").mkdir()
    for path in (folder / "watermark.json", tmp_path / "named.json"):
        path.write_bytes(config := b'{"algorithm": "gumbel", "key": 4211}')
    scan_command(folder, tmp_path / "named.json", "--report", tmp_path / "r")
    assert hashlib.sha256(config).hexdigest() not in contents(tmp_path / "r")
