import gzip
import hashlib
import io
import os
import random
import sys
import zipfile

import pytest

from auditor.documents import Document, Ignored, InputFile, Limits, Unreadable, input_files, read
from auditor.errors import UsageError
from tests.documents.support import PROSE, document, docx, items, refusal, sample, zipped

RECORD = '{"id": "r1", "text": "A post."}\n'


def kinds(found):
    return [(item.id, type(item)) for item in found]


def test_a_folder_is_read_in_order_and_every_file_is_accounted_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [".DS_Store", "a/essay.txt", "a/~$essay.docx", "b.jsonl", "c.png", "d.txt"]
    for name in names:
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(
            {"b.jsonl": RECORD.encode(), "c.png": b"\x89PNG"}.get(name, b"Words.")
        )
    assert [(id.replace(os.sep, "/"), kind) for id, kind in kinds(read(["./in", "missing.txt"]))] == [
        ("./in/.DS_Store", Ignored),
        ("./in/a/essay.txt", Document),
        ("./in/a/~$essay.docx", Ignored),
        ("r1", Document),
        ("./in/c.png", Unreadable),
        ("./in/d.txt", Document),
        ("missing.txt", Unreadable),
    ]
    assert [path.as_posix() for path in input_files(["in", "-", "missing.txt"])] == [f"in/{n}" for n in names]


def test_each_file_is_reported_with_its_own_name_and_the_hash_of_its_bytes(tmp_path):
    padding = random.Random(0).randbytes(600_000)
    files = {
        ".DS_Store": b"?",
        "a.zip": zipped({"a.txt": "One.", "b.bin": padding}),
        "b.jsonl": RECORD.encode(),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    told = []
    found = list(read([tmp_path, tmp_path / "missing.txt"], on_file=told.append))
    assert [item.source.name for item in found] == [
        ".DS_Store",
        "a.zip/a.txt",
        "a.zip/b.bin",
        "r1",
        "missing.txt",
    ]
    assert found[3].source.file == str(tmp_path / "b.jsonl")
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()} | {"missing.txt": None}
    assert told == [InputFile(str(tmp_path / name), name, sha256) for name, sha256 in hashes.items()]


def test_a_file_that_changes_while_it_is_read_is_an_error(tmp_path):
    path, told = tmp_path / "a.zip", []
    data = zipped({"a.txt": "One.", "b.txt": "word " * 200_000, "c.txt": "Two."}, zipfile.ZIP_STORED)
    path.write_bytes(data)
    found = read([path], on_file=told.append)
    assert next(found).text == "One."
    path.write_bytes(data.replace(b"word", b"ward"))
    assert "changed while" in [item.reason for item in found if item.id.endswith("b.txt")].pop()
    assert told[0].sha256 == hashlib.sha256(data).hexdigest()


def test_an_empty_folder_or_archive_is_an_error(tmp_path):
    assert "no files" in next(read([tmp_path])).reason
    assert "no files" in refusal("a.zip", zipped({"folder/": ""}))


if sys.platform == "linux":

    def test_links_pipes_and_broken_names_in_a_folder_do_no_harm(tmp_path):
        folder = tmp_path / "in"
        folder.mkdir()
        (tmp_path / "private.txt").write_text("Private words.")
        (folder / "a-link.txt").symlink_to(tmp_path / "private.txt")
        (folder / "b-loop").symlink_to(folder)
        os.mkfifo(folder / "c-pipe")
        (folder / os.fsdecode(b"d-\xff.txt")).write_text("Words.")
        found = list(read([folder]))
        assert [type(item) for item in found] == [Unreadable, Ignored, Unreadable, Document]
        assert found[3].id.endswith("d-\ufffd.txt")


@pytest.mark.parametrize(
    ("data", "format"), [(RECORD.encode(), "text"), (sample("essay.docx"), "docx")], ids=str
)
def test_standard_input_is_one_document(data, format, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    (item,) = read(["-"])
    assert (item.id, item.source.format) == ("-", format)
    assert not sys.stdin.closed


def test_members_are_named_by_their_archive_and_none_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inner = zipped({"essay.txt": PROSE, "data.jsonl": RECORD})
    archive = zipped(
        {"../up.txt": PROSE, "__MACOSX/._a.txt": "\0", "posts.jsonl": RECORD, "inner.zip": inner}
    )
    assert kinds(items("a.zip", archive)) == [
        ("a.zip/../up.txt", Document),
        ("a.zip/__MACOSX/._a.txt", Ignored),
        ("r1", Document),
        ("a.zip/inner.zip/essay.txt", Document),
        ("a.zip/inner.zip/data.jsonl", Unreadable),
    ]
    assert not [*tmp_path.iterdir(), *tmp_path.parent.glob("up.txt")]


def test_members_of_one_name_are_both_read():
    archive = zipped({"a.txt": "One.", "b.txt": "Two."}).replace(b"b.txt", b"a.txt")
    assert [(item.id, item.text) for item in items("z", archive)] == [
        ("z/a.txt", "One."),
        ("z/a (2).txt", "Two."),
    ]


def test_a_name_from_macos_is_spelled_as_it_was_written():
    assert document("z", zipped({"cafXX.txt": PROSE}).replace(b"XX", "é".encode())).id == "z/café.txt"


def test_a_damaged_member_costs_only_itself():
    archive = zipped({"a.txt": "First words.", "b.txt": "Second words."}, zipfile.ZIP_STORED)
    first, second = items("z", archive.replace(b"First", b"Worst"))
    assert ("damaged" in first.reason, second.text) == (True, "Second words.")


def test_a_member_with_a_password_or_an_unbounded_method_is_refused():
    archive = bytearray(zipped({"a.txt": PROSE}))
    archive[archive.rindex(b"PK\x01\x02") + 8] |= 1
    assert "password" in refusal("z", bytes(archive))
    assert "Unpack the archive" in refusal("z", zipped({"a.txt": PROSE}, zipfile.ZIP_BZIP2))


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.txt": PROSE})


@pytest.mark.parametrize(
    ("limit", "value", "name", "data"),
    [
        ("file_mb", 1, "a.txt", b"x " * 500_001),
        ("file_mb", 1, "a.txt.gz", gzip.compress(b"x " * 500_001)),
        ("file_mb", 1, "a.zip", zipped({"a.txt": "x " * 500_001})),
        ("file_mb", 1, "a.docx", docx(f"<p><r><t>{'x' * 1_000_001}</t></r></p>")),
        ("characters", 400, "a.txt", PROSE),
        ("characters", 400, "a.html", PROSE),
        ("archive_mb", 1, "a.zip", zipped({"a.txt": "x " * 300_000, "b.txt": "x " * 300_000})),
        ("members", 2, "a.zip", zipped(dict.fromkeys("abc", "Words."))),
        ("members", 2, "a.zip", zipped({"b.zip": zipped(dict.fromkeys("ab", "Words."))})),
        ("nesting", 2, "a.zip", nested(3)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_a_refusal_names_the_option_that_lifts_it(limit, value, name, data):
    assert f"--limit {limit}=" in refusal(name, data, **{limit: value})
    assert {type(item) for item in items(name, data, **{limit: 2 * value})} == {Document}


def test_limits_are_parsed_and_a_wrong_one_is_explained():
    assert Limits.parse(["pages=9", "file-mb = 3"]) == Limits(pages=9, file_mb=3)
    for wrong in ("page=9", "pages", "pages=0", "pages=1.5"):
        with pytest.raises(UsageError, match="pages"):
            Limits.parse([wrong])
