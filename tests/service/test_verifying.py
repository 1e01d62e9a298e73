"""POST /v1/verify, as someone without a token uses it."""

import unicodedata

import pytest

from tests.service.support import ORDINARY, REVIEWER, moodle, signing_key, unzipped, zipped

pytestmark = pytest.mark.anyio


@pytest.fixture
def export(marked_text, unmarked_text):
    return zipped(moodle({"Алёна": ("essay.txt", marked_text), "Bo": ("essay.txt", unmarked_text)}))


@pytest.fixture
async def folder(service, signer, export):
    response = await service(REVIEWER, signer=signer).post(
        "/v1/evidence", files={"files": ("class.zip", export)}
    )
    return unzipped(response.content)


@pytest.fixture
def students(folder):
    return {path.split("/", 2)[2]: content for path, content in folder.items() if "/0001" in path}


async def verified(client, evidence, **parts):
    """(ok, authenticated, the lines as one text)."""
    files = [(part, each) for part, sent in ({"evidence": evidence} | parts).items() for each in sent.items()]
    answer = (await client.post("/v1/verify", files=files)).json()
    return answer["ok"], answer["authenticated"], "\n".join(answer["lines"])


async def test_a_folder_verifies_as_files_as_a_zip_and_as_macos_zips_it(service, signer, folder, students):
    macos = {unicodedata.normalize("NFD", path): each for path, each in folder.items()} | {
        "__MACOSX/._e": "x"
    }
    for evidence in (folder, students, {"e.zip": zipped(students)}, {"e.zip": zipped(macos)}):
        assert (await verified(service(None, signer=signer), evidence))[:2] == (True, True)


async def test_each_change_is_named(service, signer, students):
    page = next(path for path in students if path.endswith("report.html"))
    for evidence, line in (
        (students | {page: students[page] + b" "}, "Changed: report.html"),
        ({path: each for path, each in students.items() if path != page}, "Missing: report.html"),
        (students | {"report.html": b"Beside the folder."}, "Added: ../report.html"),
    ):
        assert await verified(service(None, signer=signer), evidence) == (False, False, line)


async def test_anothers_signature_counts_only_with_their_public_key(service, signer, students, tmp_path):
    other = signing_key(tmp_path / "other.pem")
    client = service(None, signer=type(signer)(other))
    assert (await verified(client, students))[:2] == (True, False)
    for name, expected in (("signing.pub", (True, True)), ("other.pub", (False, False))):
        key = {name: (tmp_path / name).read_bytes()}
        assert (await verified(client, students, public_key=key))[:2] == expected


async def test_originals_are_opened_only_with_a_token(service, folder, students, export, marked_text):
    for token, evidence, originals, expected in (
        (None, students, {"essay.txt": marked_text}, True),
        (None, students, {"essay.txt": marked_text + "!"}, False),
        (None, folder, {"class.zip": export}, True),
        (None, students, {"class.zip": export}, False),
        (ORDINARY, students, {"class.zip": export}, True),
    ):
        ok, _, lines = await verified(service(token), evidence, originals=originals)
        assert (ok, "Matched" in lines, "needs a token" in lines) == (expected, expected, not expected)


async def test_a_receipt_verifies_with_its_text(service, signer, marked_text):
    client = service(signer=signer)
    answer = {"answer.json": (await client.post("/v1/scan", json={"text": marked_text})).content}
    assert (await verified(client, answer, originals={"t.txt": marked_text}))[:2] == (True, True)
    assert (await verified(client, answer, originals={"t.txt": "Another."}))[:2] == (False, False)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("report.html", b"<!doctype html>", "whole folder"),
        ("manifest.json", b"[]", "damaged"),
        ("e.zip", zipped({"essay.txt": "x"}), "no manifest.json"),
        ("e.zip", zipped({"manifest.json": "x"})[:-30], "damaged"),
        ("e.zip", zipped({"manifest.json": " " * 3_000_000}), "unpacks to more"),
    ],
    ids=["a page", "a bad manifest", "no evidence", "cut short", "too large"],
)
async def test_what_is_no_evidence_gets_its_cause(service, name, content, cause):
    response = await service(None, body_bytes=10**6).post("/v1/verify", files={"evidence": (name, content)})
    assert response.status_code == 400
    assert cause in response.json()["detail"]
