import pytest

from auditor.documents import Document, Ignored, Unreadable, read, read_uploads
from tests.documents.support import PROSE, SENTENCES, items, sentences, zipped

PAGE = f"<html><body><h1>Essay 1: Student 02</h1><div><p>{PROSE}</p></div></body></html>"
ATTEMPT = "Essay 1_student_0{}_attempt_2026-03-02-14-05-59"
RECEIPT = """Name: Student 0{} (student_0{})
Assignment: Essay 1
Date Submitted: Monday, 2 March 2026 14:05:59 o'clock GMT
Current Mark: Needs Marking

Submission Field:
{}

Comments:
Sorry that it is late.

Files:
\tOriginal filename: essay.txt
"""
NOTHING_TYPED = "There is no student submission text data for this assignment."

# For each file: its content, what it becomes, and whose it is.
EXPORTS = {
    "Canvas": {
        "student01_101_9001_essay_2.txt": (PROSE, Document, "student01 (101)"),
        "student02_LATE_102_text.html": (PAGE, Document, "student02 (102)"),
        "student03_103_link.html": ("<html>This submission was a url.", Unreadable, "student03 (103)"),
        "student04_104_9004_data.csv": ("id,text\n1,A post.", Unreadable, "student04 (104)"),
        "student05_105_9005_work.zip": (zipped({"other_1_2_a.txt": PROSE}), Document, "student05 (105)"),
        "LATE_anon_aB3xZ_9006_essay.txt": (PROSE, Document, "anonymous aB3xZ"),
    },
    "Moodle": {
        "Student 01_11_assignsubmission_file/drafts/essay.txt": (PROSE, Document, "Student 01 (11)"),
        "Student 02_12_assignsubmission_onlinetext_/onlinetext.html": (PAGE, Document, "Student 02 (12)"),
        "Participant_13_assignsubmission_file_essay.txt": (PROSE, Document, "Participant (13)"),
        "Student 04_14_assignsubmission_file/Thumbs.db": ("\0", Unreadable, "Student 04 (14)"),
    },
    "Blackboard": {
        f"{ATTEMPT.format(1)}_essay.txt": (PROSE, Document, "Student 01 (student_01)"),
        f"{ATTEMPT.format(1)}.txt": (RECEIPT.format(1, 1, NOTHING_TYPED), Ignored, None),
        f"{ATTEMPT.format(2)}.txt": (
            RECEIPT.format(2, 2, f"<p>{PROSE}</p>"),
            Document,
            "Student 02 (student_02)",
        ),
        f"{ATTEMPT.format(3)}.txt": (
            RECEIPT.format(3, 3, "https://1drv.ms/w/s1"),
            Unreadable,
            "Student 03 (student_03)",
        ),
        "Essay 1_s4_attempt_2026-03-02-14-05-59_essay.txt": (PROSE, Document, "s4"),
    },
    "Brightspace": {
        "201-77 - Student 01 - Mar 2, 2026 205 PM - essay.txt": (PROSE, Document, "Student 01 (201)"),
        "202-77 - Student-02 - 2 March, 2026 1405/index.html": (PAGE, Document, "Student-02 (202)"),
        "index.html": ("<html><table><td>Student 01</table>", Ignored, None),
    },
}


def outcome(item):
    return type(item), None if isinstance(item, Ignored) else item.source.submitter


@pytest.mark.parametrize("platform", EXPORTS)
def test_every_file_of_an_export_is_accounted_for_zipped_or_unpacked(platform, tmp_path):
    export = dict(sorted(EXPORTS[platform].items()))
    for name, (content, *_) in export.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    archive = zipped({f"Essay 1/{name}": content for name, (content, *_) in export.items()})
    for found in (items("class.zip", archive), list(read([tmp_path]))):
        assert [outcome(item) for item in found] == [(kind, who) for _, kind, who in export.values()]
        assert all(
            sentences(item)[-len(SENTENCES) :] == SENTENCES for item in found if isinstance(item, Document)
        )


def test_ordinary_names_are_not_taken_for_an_export():
    found = items("a.zip", zipped({"notes_12_345_final.txt": PROSE, "essay.txt": PROSE, "index.html": PAGE}))
    assert [outcome(item) for item in found] == [(Document, None)] * 3
    assert outcome(*items("a.zip", zipped({"notes_2026_10_11_final.txt": PROSE}))) == (Document, None)


def test_one_submission_cannot_use_up_another_s_limits():
    work = {"a_1_1_a.zip": "abcde", "b_2_2_b.zip": "abcd", "c_3_3_c.zip": "abcd"}
    archive = zipped({name: zipped(dict.fromkeys(files, PROSE)) for name, files in work.items()})
    assert [type(item) for item in items("class.zip", archive, members=4)] == [Unreadable] + [Document] * 8


@pytest.mark.parametrize(
    ("name", "content", "who"),
    [
        ("Student 01_11_assignsubmission_file/~$essay.docx", "?", "Student 01 (11)"),
        ("Student 01_11_assignsubmission_file/", "", "Student 01 (11)"),
        ("student01_101_9001_work.zip", zipped({".DS_Store": "?"}), "student01 (101)"),
        (f"{ATTEMPT.format(1)}.txt", RECEIPT.format(1, 1, NOTHING_TYPED), "Student 01 (student_01)"),
    ],
    ids=["lock file", "empty folder", "archive of litter", "empty receipt"],
)
def test_a_submitter_who_handed_in_nothing_to_read_gets_an_error(name, content, who, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    data = content if isinstance(content, bytes) else content.encode()
    (tmp_path / name).mkdir() if name.endswith("/") else (tmp_path / name).write_bytes(data)
    for found in (items("class.zip", zipped({name: data})), read([tmp_path])):
        assert [outcome(item) for item in found] == [(Unreadable, who)]


def test_litter_beside_a_submission_adds_no_submitter():
    files = {
        "student01_101_9001_a.txt": PROSE,
        "~$udent01_101_9001_a.txt": "?",
        "._student01_101_9001_a.txt": "?",
    }
    assert [type(item) for item in items("a.zip", zipped(files))] == [Document, Ignored, Ignored]


@pytest.mark.parametrize("platform", EXPORTS)
def test_uploads_give_what_the_same_files_on_disk_give(platform, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export = {n: c if isinstance(c, bytes) else c.encode() for n, (c, *_) in EXPORTS[platform].items()}
    folder = [(f"in/{name}", data) for name, data in export.items()]
    loose = [(name, data) for name, data in export.items() if "/" not in name]
    for name, data in folder + loose:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    on_disk = [repr(item).replace("\\\\", "/") for item in read(["in", *(name for name, _ in loose)])]
    assert list(map(repr, read_uploads(folder + loose))) == on_disk


def test_students_folders_that_are_named_one_by_one_keep_their_submitters():
    files = {
        "A_1_assignsubmission_file/~$a.docx": Ignored,
        "A_1_assignsubmission_onlinetext/a.txt": Document,
        "2025-2026 - English - Spring 2026/a.txt": Document,
        "B_2_assignsubmission_file/~$a.docx": Unreadable,
    }
    found = read_uploads([(name, b"Words.") for name in files])
    owners = ["A (1)", "A (1)", None, "B (2)"]
    assert [(type(item), item.source.submitter) for item in found] == list(
        zip(files.values(), owners, strict=True)
    )
