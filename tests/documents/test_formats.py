import gzip
from dataclasses import replace

import pytest

from auditor.documents import from_text, read
from auditor.keys.key import FORMAT
from tests.documents.support import PROSE, document, items, refusal, sample, sentences, zipped


@pytest.mark.parametrize(
    "name", ["essay.pdf", "essay.docx", "essay.odt", "essay.rtf", "essay.html", "essay.eml"]
)
@pytest.mark.parametrize("saved_as", ["ESSAY.TXT", "essay.doc", "essay", "essay.csv"])
def test_the_content_tells_the_format_whatever_the_name(name, saved_as):
    assert document(saved_as, sample(name)).source.format == name.partition(".")[2]


@pytest.mark.parametrize("name", ["essay.txt", "essay.md", "essay.html"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encodings_and_line_ends_change_nothing(name, encoding):
    text = sample(name).decode("utf-8-sig").replace("\r\n", "\n").replace("\n", "\r\n")
    assert sentences(document(name.upper(), text.encode(encoding))) == sentences(document(name, sample(name)))


def test_plain_text_is_the_decoded_input_itself_by_every_route():
    text = "A Title\r\n\r\n  Two  spaces and a\u200b mark stay in this text.\r\n"
    from_file, given = document("a.txt", text), from_text(text, "a.txt")
    assert replace(from_file, source=given.source) == given
    assert from_file.source.sha256 == given.source.sha256
    assert given.text == text


def test_a_gzipped_document_is_unpacked():
    assert document("essay.txt.gz", gzip.compress(PROSE.encode())).text == PROSE


@pytest.mark.parametrize(
    ("name", "data", "advice"),
    [
        ("locked.pdf", sample("locked.pdf"), "password"),
        ("old.doc", sample("old.doc"), "save it as DOCX"),
        ("old.docx", sample("old.doc"), ".doc"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (
            "locked.odt",
            zipped(
                {"mimetype": "", "content.xml": "?", "META-INF/manifest.xml": "<m><encryption-data/></m>"}
            ),
            "password",
        ),
        ("essay.pages", zipped({"Index/Document.iwa": "?"}), "Apple Pages"),
        ("marks.xlsx", zipped({"xl/workbook.xml": "<w/>"}), "save it as CSV"),
        ("photo.pdf", b"\xff\xd8\xff\xe0 JFIF", "picture"),
        ("essay.gdoc", '{"doc_id": "1"}', "download the document"),
        ("essay.txt", "My essay:\nhttps://docs.google.com/document/d/1/edit", "download the document"),
        ("essay.html", '<a href="https://example.sharepoint.com/x">My essay</a>', "download the document"),
        ("essay.pdf", b"", "empty"),
        ("essay.pdf", sample("essay.pdf")[:900], "damaged"),
        ("essay.docx", sample("essay.docx")[:900], "damaged"),
        ("essay.rtf", sample("essay.rtf")[:900], "cut short"),
        ("program.exe", bytes(range(256)) * 4, "not in a format that can be read"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_what_cannot_be_read_says_why_and_what_to_do(name, data, advice):
    assert advice in refusal(name, data)


def test_an_essay_that_cites_a_cloud_document_is_still_an_essay():
    assert document("essay.txt", f"{PROSE} See https://docs.google.com/document/d/1/edit")


def test_a_key_among_the_documents_is_never_read(tiny_key, tmp_path):
    tiny_key.save(tmp_path / "notes.txt")
    secret = (tmp_path / "notes.txt").read_bytes()
    assert FORMAT.encode() in secret
    (found,) = read([tmp_path])
    assert "holds a key" in found.reason
    assert "holds a key" in items("notes.txt", secret, input_format="text")[0].reason
