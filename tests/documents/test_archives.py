import gzip
import io
import tarfile

import pytest

from auditor.documents import Document, Unreadable
from tests.documents.support import PROSE, docx, items, refusal, zipped
from tests.documents.test_courses import EXPORTS, outcome

BODY = f"<p><r><t>{PROSE}</t></r></p>"


def tarred(members, mode="w", **options):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode, **options) as archive:
        for name, content in members.items():
            info, data = tarfile.TarInfo(name), content.encode() if isinstance(content, str) else content
            if data is None:
                info.type, info.linkname = tarfile.SYMTYPE, "elsewhere.txt"
            info.size = len(data or b"")
            archive.addfile(info, io.BytesIO(data or b""))
    return file.getvalue()


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_a_tar_file_s_members_are_read_also_inside_a_zip(mode):
    data = tarred({"./é/a.txt": "One.", "link.txt": None, "b.docx": docx(BODY)}, mode)
    for name, archive, inside in (("t", data, "t"), ("z", zipped({"t": data}), "z/t")):
        first, link, last = items(name, archive)
        assert (first.id, first.text, last.text) == (f"{inside}/é/a.txt", "One.", PROSE)
        assert "link" in link.reason


@pytest.mark.parametrize("platform", EXPORTS)
def test_a_course_export_is_the_same_as_a_tar_file(platform):
    files = {name: content for name, (content, *_) in EXPORTS[platform].items()}
    assert list(map(outcome, items("a", tarred(files, "w:gz")))) == list(
        map(outcome, items("a", zipped(files)))
    )


@pytest.mark.parametrize("size", [1024, 1100, 1538])
def test_a_cut_tar_file_gives_its_whole_members_and_then_an_error(size):
    first, *_, last = items("t", tarred({"a.txt": "One.", "b.txt": "Two."})[:size])
    assert (first.text, "cut short" in last.reason) == ("One.", True)


def test_a_tar_file_keeps_to_the_limits():
    assert "--limit members=" in refusal("t", tarred(dict.fromkeys("abc", "One.")), members=2)
    assert "--limit archive_mb=" in refusal("t", tarred({"a": "x " * 600_000}, "w:gz"), archive_mb=1)
    huge_header = tarred({"a" * 2_000_000: "One."}, format=tarfile.GNU_FORMAT)
    assert "damaged" in refusal("t", gzip.compress(huge_header))


def test_files_beside_a_word_document_s_parts_are_read_too():
    parts = {"word/document.xml": f"<document><body>{BODY}</body></document>", "word/media/a.png": "?"}
    found = items("a.zip", zipped(parts | {"word/a.txt": "One.", "b.pdf": ""}))
    assert [(item.id, type(item)) for item in found] == [
        ("a.zip", Document),
        ("a.zip/word/a.txt", Document),
        ("a.zip/b.pdf", Unreadable),
    ]


def test_a_word_document_is_known_by_its_content_type_whatever_its_part_s_name():
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    parts = {
        "[Content_Types].xml": f'<Types><Override PartName="/doc/x.xml" ContentType="{kind}"/></Types>',
        "_rels/.rels": '<R><Relationship Type="x/officeDocument" Target="/doc/x.xml"/></R>',
        "doc/x.xml": f"<document><body>{BODY}</body></document>",
    }
    assert [item.text for item in items("a", zipped(parts))] == [PROSE]
