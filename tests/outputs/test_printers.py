import csv
import io
import json
import subprocess
import tracemalloc
import unicodedata
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.audit import Examination
from auditor.documents import Ignored, Source
from auditor.finding import Detection, Finding, Note, Passage, Verdict
from auditor.outputs import printer

FORMATS = ["text", "jsonl", "csv"]
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", " =1+1", "＝1+1"]


def result(id="essay", p=0.5, submitter=None, **fields):
    verdict = Verdict.ERROR if p is None else Verdict.DETECTED if p <= 1e-4 else Verdict.NOT_DETECTED
    if verdict is Verdict.DETECTED:
        fields.setdefault("detections", (Detection("ab12", fields.get("key_name"), "pmark", p),))
    return Examination(
        Finding(id=id, verdict=verdict, p_value=p, alpha=1e-4, **fields), Source("", "", submitter)
    )


def printed(form, results, **options):
    with printer(form, stream := io.BytesIO(), **options) as output:
        for each in results:
            output.add(each)
    return stream.getvalue()


def roster(results):
    return list(csv.DictReader(io.StringIO(printed("csv", results).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("form", ["text", "jsonl"])
def test_a_finding_is_flushed_at_once(form, tmp_path):
    with (tmp_path / "out").open("wb") as stream, printer(form, stream) as output:
        output.add(result("first"))
        assert b"first" in (tmp_path / "out").read_bytes()


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("code", ["public_key", "guessable_pivots"])
def test_every_format_warns_of_a_forgeable_key(form, code):
    assert b"Anyone can forge it." in printed(form, [result(notes=(Note(code, "Anyone can forge it."),))])


def test_the_table_gives_a_key_warning_first_and_last_only():
    lines = printed("text", [result(notes=(Note("public_key", "Public."),))] * 5).decode().splitlines()
    assert [number for number, line in enumerate(lines) if "Public." in line] == [0, len(lines) - 1]


def test_the_table_keeps_unusual_notes_and_drops_routine_ones():
    table = printed("text", [result(notes=(Note("miss_rate", "Routine."), Note("unread", "Unread.")))])
    assert (b"Routine." in table, b"Note: Unread." in table) == (False, True)


def test_the_table_accounts_for_everything():
    flagged = result("a", 1.21e-9, "Student 01", passages=(Passage(0, 9, "Some\nwords", 3),))
    table = printed(
        "text", [flagged, result("b", None, reason="No text."), Ignored("._c", "litter")]
    ).decode()
    for part in ("1.3e-9", "a (Student 01)", 'Page 3: "Some words"', "No text.", "._c (litter)"):
        assert part in table
    assert "2 documents: 1 detected, 1 error, 1 ignored." in table


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=30)
@given(text=st.text(st.characters() | st.sampled_from("\x1b\x9b\x07\r\n\u202e\u2028\udc80"), max_size=20))
def test_no_control_character_of_a_user_is_printed(form, text):
    each = result(text, 1e-9, text, reason=text, key_name=text, passages=(Passage(0, 1, text),))
    output = printed(form, [each, Ignored(text, text)]).decode().replace("\r\n", "\n").replace("\n", "")
    assert not [c for c in output if unicodedata.category(c) in ("Cc", "Zl") or c == "\u202e"]


def labels(table):
    return [line.split("  ")[0] for line in table.decode().splitlines() if line.endswith(".txt")]


def test_the_table_calls_a_flag_what_the_report_calls_it():
    table = printed("text", [result("a.txt"), result("b.txt", 9e-5), result("c.txt", 1e-9), result("d.txt")])
    assert labels(table) == ["not_detected", "within chance", "DETECTED", "not_detected"]
    assert b"1 detected, 1 flagged within chance, 2 not_detected." in table
    assert labels(printed("text", [result("b.txt", 9e-5)])) == ["DETECTED"]


def test_an_endless_stream_shows_a_flag_at_once_and_settles_it_at_the_end():
    with printer("text", stream := io.BytesIO(), endless=True) as output:
        output.add(result("b.txt", 9e-5))
        assert labels(stream.getvalue()) == ["flagged"]
        output.add(result("d.txt"))
    assert labels(stream.getvalue()) == ["flagged", "not_detected", "within chance"]


def test_an_interrupted_table_still_shows_its_flags():
    with suppress(KeyboardInterrupt), printer("text", stream := io.BytesIO()) as output:
        output.add(result("c.txt", 1e-9))
        raise KeyboardInterrupt
    assert labels(stream.getvalue()) == ["DETECTED"]


def test_each_detected_key_is_listed_with_its_own_passages():
    detections = (Detection("aa", "Old", "pmark", 1e-12), Detection("bb", "New", "vllm", 1e-7))
    passages = (Passage(0, 5, "First", key="bb"), Passage(9, 15, "Second", key="aa"))
    both = result(p=1e-12, detections=detections, passages=passages)
    table = printed("text", [both]).decode()
    assert (
        table.index("Key Old") < table.index("Second") < table.index("Key New (vllm)") < table.index("First")
    )
    assert roster([both])[0]["detected_keys"] == "Old | New"


def test_a_group_names_the_members_with_evidence():
    passages = tuple(Passage(0, 5, "Words", member=name) for name in ("post 2", "post 2", "post 7"))
    group = result(
        "heron", 1e-9, members=20, passages=passages, fields={"url": {"post 1": "a", "post 7": "b"}}
    )
    table = printed("text", [group]).decode()
    assert "A group of 20 documents, with evidence in 2" in table
    assert 'post 7, characters 0-5: "Words"' in table
    assert 'url: {"post 7": "b"}' in table
    (row,) = roster([group])
    assert (row["members"], row["evidence_in"]) == ("20", "post 2 | post 7")


def test_kept_fields_are_printed_and_cannot_run():
    results = [result(fields={"data.url": "=1+1", "likes": -3}), result(fields={"tags": ["a", 1]})]
    assert b"data.url: =1+1" in printed("text", results)
    first, second = roster(results)
    assert (first["fields.data.url"], first["fields.likes"], second["fields.tags"]) == (
        "'=1+1",
        "-3",
        '["a", 1]',
    )


@pytest.mark.parametrize("form", ["text", "csv"])
def test_a_hebrew_name_prints_as_it_reads(form):
    assert "\u200fמטלה.docx" in printed(form, [result("\u202b\u200fמטלה\u202c.docx")]).decode()


def test_a_name_cannot_forge_a_row():
    assert len(printed("text", [result("a\nDETECTED b")]).splitlines()) == len(
        printed("text", [result("a")]).splitlines()
    )


def test_jsonl_reads_back_as_the_findings(examine, marked_text):
    results = [examine(marked_text, "Ünï\x1b"), examine("Short.")]
    lines = printed("jsonl", [*results, Ignored("._c", "litter")]).splitlines()
    assert [Finding.from_dict(json.loads(line)) for line in lines] == [each.finding for each in results]


def test_the_roster_says_which_flags_are_within_chance():
    rows = roster([result(p=9e-5), result(p=None), result(p=1e-9, submitter="Student 01"), result()])
    assert [row["within_chance"] for row in rows] == ["yes", "", "no", ""]
    assert [float(row["holm_p_value"] or 0) for row in rows] == pytest.approx([1.8e-4, 0, 3e-9, 0.5])
    assert rows[2]["submitter"] == "Student 01"


def test_the_roster_has_one_byte_order_mark_and_crlf():
    output = printed("csv", [result(), result()])
    assert output.startswith(b"\xef\xbb\xbfid,")
    assert (output.count(b"\xef\xbb\xbf"), output.count(b"\r\n")) == (1, 3)


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_stays_text_and_a_negative_number_stays_a_number(formula):
    (row,) = roster([result(formula, submitter=f"a;{formula}", published_z=-1.5)])
    assert (row["id"], row["submitter"], row["published_z"]) == (f"'{formula}", f"a;'{formula}", "-1.5")


@pytest.mark.parametrize("form", FORMATS)
def test_memory_does_not_grow_with_the_batch(form, tmp_path):
    def peak(count):
        with (tmp_path / "out").open("wb") as stream:
            tracemalloc.start()
            with printer(form, stream) as output:
                for number in range(count):
                    output.add(result(f"{number}" + "x" * 1000, 1e-9))
            try:
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    assert peak(1000) < peak(100) + 300_000


@pytest.mark.full
def test_libreoffice_opens_the_roster_without_a_formula(tmp_path):
    results = [result(formula, 1e-9, "Studentin Ä 学生") for formula in FORMULAS]
    # The last line is a control: unguarded, a formula does become one.
    (tmp_path / "roster.csv").write_bytes(printed("csv", results) + b"=2+2\r\n")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    # Without its dialog LibreOffice must be told: commas, double quotes, UTF-8.
    convert = ["--headless", "--infilter=CSV:44,34,76", "--convert-to", "ods", "roster.csv"]
    subprocess.run(["soffice", profile, *convert], cwd=tmp_path, check=True)
    with zipfile.ZipFile(tmp_path / "roster.ods") as archive:
        sheet = archive.read("content.xml").decode()
    assert sheet.count("table:formula=") == 1
    assert sheet.count("Studentin Ä 学生") == len(FORMULAS)
