"""Files in, evidence out."""

import base64
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from auditor.cli import main
from tests.service.support import REVIEWER, bearer, moodle, unzipped, zipped

pytestmark = pytest.mark.anyio

EVENTS = {"Accept": "application/x-ndjson"}


@pytest.fixture
def course(marked_text, unmarked_text):
    works = {"Ana Díaz": ("essay.txt", marked_text), "Bo Chen": ("essay.txt", unmarked_text)}
    return moodle(works | {"Cy Young": ("~$essay.docx", "lock")})


def form(files):
    return [("files", (name, content)) for name, content in files.items()]


async def evidence(client, files, query="", **fields):
    """The folder's files, by their paths in it."""
    response = await client.post(f"/v1/evidence?{query}", files=form(files), data=fields)
    assert response.status_code == 200, response.text
    return {path.partition("/")[2]: content for path, content in unzipped(response.content).items()}


def findings(folder):
    return [json.loads(line) for line in folder["findings.jsonl"].splitlines()]


async def test_a_reviewer_gets_a_page_for_each_document_of_an_upload(service, marked_text, unmarked_text):
    data = zipped({"a.txt": marked_text, "b.txt": unmarked_text, "__MACOSX/._a.txt": ""})
    upload = {"url": "/v1/report?name=class.zip", "content": data}
    assert (await service().post(**upload)).status_code == 403
    upload["headers"] = bearer(REVIEWER)
    first, second = (await service().post(**upload)).json()["pages"]
    assert (first["id"], first["verdict"], second["verdict"]) == (
        "class.zip/a.txt",
        "detected",
        "not_detected",
    )
    assert "<mark" in first["html"]
    for capacity in ({"documents": 1}, {"body_bytes": len(data)}):
        assert (await service(**capacity).post(**upload)).status_code == 413


@pytest.mark.parametrize("shape", ["zip", "folder", "folders", "link", "receipt"])
async def test_an_upload_gives_the_files_of_the_command(service, course, shape, tiny_key_file, monkeypatch):
    files = {
        "zip": {"class.zip": zipped(course)},
        "folder": {f'the "class"/{name}': text.encode() for name, text in reversed(course.items())},
        "folders": {name: text.encode() for name, text in course.items()},
        "link": {
            "diazana_1234_link.html": b'<meta http-equiv="Refresh" content="0; url=x"><a href="x">x</a>'
        },
        "receipt": {"Essay_adiaz_attempt_2026-01-02-03-04-05.txt": b"Name: Ana (adiaz)\nSubmission Field:\n"},
    }[shape]
    monkeypatch.chdir(tiny_key_file.parent)
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    named = [name.partition("/")[0] for name in files]
    CliRunner().invoke(
        main, ["scan", *dict.fromkeys(named), "--key", "tiny.key", "--report", "out", "--case", "HIST 101"]
    )
    written = {p.relative_to("out").as_posix(): p.read_bytes() for p in Path("out").rglob("*") if p.is_file()}
    served = await evidence(service(REVIEWER), files, case="HIST 101")
    assert served.keys() == written.keys()
    for name in (name for name in written if "manifest" not in name):
        assert re.sub(rb"\d\d:\d\d(:\d\d)?", b"", served[name]) == re.sub(
            rb"\d\d:\d\d(:\d\d)?", b"", written[name]
        )


async def test_every_submitter_has_a_page(service, course):
    pages = (await service(REVIEWER).post("/v1/report?name=class.zip", content=zipped(course))).json()[
        "pages"
    ]
    assert [(page["submitter"], page["verdict"]) for page in pages] == [
        ("Ana Díaz (101)", "detected"),
        ("Bo Chen (102)", "not_detected"),
        ("Cy Young (103)", "error"),
    ]


async def test_an_upload_chooses_its_grouping_and_the_wording_to_leave_out(service, course, marked_text):
    client, files = service(REVIEWER), {"class.zip": zipped(course)}
    grouped = findings(await evidence(client, files, "group_by=submitter"))
    assert {each["id"]: each["verdict"] for each in grouped if each["members"]} == {
        "Ana Díaz (101)": "detected",
        "Bo Chen (102)": "not_detected",
        "Cy Young (103)": "error",
    }
    assert (
        findings(await evidence(client, files, ignore_text=marked_text))[0]["verdict"] == "insufficient_text"
    )
    assert findings(await evidence(client, files))[0]["verdict"] == "detected"


async def test_the_page_gets_progress_and_a_folder_for_each_student_that_names_no_other(service, course):
    response = await service(REVIEWER).post(
        "/v1/evidence", files=form({"c.zip": zipped(course)}), headers=EVENTS
    )
    events = [json.loads(line) for line in response.text.splitlines()]
    assert (events[0]["event"], events[-1]["event"]) == ("progress", "end")
    ana, _, _, whole = (unzipped(base64.b64decode(each["zip"])) for each in events if "zip" in each)
    assert (
        ana.items()
        <= {path.removeprefix("evidence/documents/"): each for path, each in whole.items()}.items()
    )
    assert "Ana Díaz".encode() in b"".join(ana.values())
    assert b"Chen" not in b"".join(ana.values())


async def test_a_refusal_after_the_progress_has_begun_is_the_last_event(service, course):
    response = await service(REVIEWER, documents=1).post("/v1/evidence", files=form(course), headers=EVENTS)
    last = json.loads(response.text.splitlines()[-1])
    assert (last["event"], last["status"]) == ("error", 413)


@pytest.mark.parametrize("headers", [{}, EVENTS], ids=["zip", "events"])
async def test_a_wrong_upload_is_refused_with_its_status(service, headers):
    upload = {"url": "/v1/evidence", "files": form({"a.txt": "x" * 500}), "headers": headers}
    assert (await service().post(**upload)).status_code == 403
    assert (await service(REVIEWER, upload_bytes=400).post(**upload)).status_code == 413
    for body in (
        {"json": {}},
        {"content": b"x", "headers": headers | {"Content-Type": "multipart/form-data"}},
    ):
        assert (
            await service(REVIEWER).post("/v1/evidence", **{"headers": headers} | body)
        ).status_code == 400
