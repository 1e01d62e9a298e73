import asyncio
import io
import json
import threading
import zipfile
from dataclasses import replace

import httpx
import pytest
from fastapi import HTTPException

from auditor import Finding, Note, UsageError, Verdict
from auditor.service.access import Caller, Tokens
from auditor.service.answers import VerdictOnly
from auditor.service.app import create_app
from auditor.service.gate import Capacity

ORDINARY, OTHER, REVIEWER = (f"{role}-0123456789abcdef" for role in ("ordinary", "other", "reviewer"))
pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture
def service(tiny_auditor):
    def client(quota=1000, **capacity):
        app = create_app(tiny_auditor, Tokens([ORDINARY, OTHER], [REVIEWER], quota), Capacity(**capacity))
        return httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://test", headers=bearer(ORDINARY)
        )

    return client


@pytest.fixture
def held(tiny_auditor, monkeypatch):
    """Batches wait until `held.set()`. `held.batches` lists their ids."""
    event, examine = threading.Event(), tiny_auditor.examine_batch
    event.batches = []

    def waiting(items, stop):
        event.batches.append([item.id for item in items])
        event.wait()
        return examine(items, stop)

    monkeypatch.setattr(tiny_auditor, "examine_batch", waiting)
    yield event
    event.set()


async def admitted(client, count, path, body):
    """Starts a request, and returns once it is the `count`-th in progress."""
    task = asyncio.create_task(client.post(path, json=body))
    while f"auditor_requests_in_progress {count}.0" not in (await client.get("/metrics")).text:
        assert not task.done(), task.result().text
        await asyncio.sleep(0.001)
    return task


async def fill_lanes(client, held):
    tasks = []
    for count in (1, 2):
        tasks.append(await admitted(client, count, "/v1/scan", {"text": "Short."}))
        while len(held.batches) < count:
            await asyncio.sleep(0.001)
    return tasks


async def test_an_ordinary_token_gets_the_verdict_and_nothing_of_the_score(service, marked_text):
    response = await service().post("/v1/scan", json={"id": "post", "text": marked_text})
    assert response.json() == {
        "id": "post",
        "verdict": "detected",
        "reason": None,
        "alpha": 1e-4,
        "notes": [],
    }
    assert response.headers["cache-control"] == "no-store"


async def test_a_reviewer_gets_the_finding_of_the_python_api(service, tiny_auditor, marked_text):
    response = await service().post("/v1/scan", json={"text": marked_text}, headers=bearer(REVIEWER))
    assert response.json() == tiny_auditor.scan_text(marked_text).to_dict()


def test_a_forgeable_key_is_disclosed_unless_that_tells_which_key_came_nearest():
    public = Note("public_key", "Anyone can forge this mark.")
    finding = Finding(id="post", verdict=Verdict.NOT_DETECTED, alpha=0.01, notes=(public, Note("other", "")))
    assert VerdictOnly.of(finding, keys=1).notes == (public,)
    assert VerdictOnly.of(finding, keys=2).notes == ()
    assert VerdictOnly.of(replace(finding, verdict=Verdict.DETECTED), keys=2).notes == (public,)


@pytest.mark.parametrize("path", ["/v1/scan", "/v1/scan/batch", "/v1/report", "/metrics"])
@pytest.mark.parametrize("header", [b"", b"Bearer wrong", b"Bearer \xe9", f"Basic {ORDINARY}".encode()])
async def test_nothing_is_read_or_told_without_a_token(service, path, header):
    async def body():
        raise AssertionError("the body was read")
        yield

    method = "GET" if path == "/metrics" else "POST"
    response = await service().request(method, path, content=body(), headers={"Authorization": header})
    assert response.status_code == 401


@pytest.mark.parametrize(("ordinary", "reviewers"), [(["short"], []), ([ORDINARY], [ORDINARY])])
def test_weak_or_shared_tokens_are_refused(ordinary, reviewers):
    with pytest.raises(UsageError):
        Tokens(ordinary, reviewers, 1)


async def test_a_batch_keeps_its_order_and_a_bad_record_costs_only_itself(
    service, marked_text, unmarked_text
):
    records = [
        {"text": unmarked_text},
        {"body": ""},
        7,
        {"id": "é", "text": f"{marked_text} \ud800"},
        {"text": "Hi."},
    ]
    response = await service().post("/v1/scan/batch", content=json.dumps({"documents": records}))
    assert [(each["id"], each["verdict"]) for each in response.json()["findings"]] == [
        ("1", "not_detected"),
        ("2", "error"),
        ("3", "error"),
        ("é", "detected"),
        ("5", "insufficient_text"),
    ]


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"\xff", b"[" * 10**5, b'{"documents": 1}', b'{"documents": [], "alpha": 1}'],
    ids=len,
)
async def test_a_wrong_body_is_refused(service, body):
    assert (await service().post("/v1/scan/batch", content=body)).status_code == 400


async def test_each_ordinary_token_has_its_own_quota_of_documents(service):
    client, two = service(quota=3), {"documents": [{"text": "Hi."}] * 2}
    responses = [
        await client.post("/v1/scan/batch", json=two, headers=bearer(token))
        for token in (ORDINARY, ORDINARY, OTHER, REVIEWER, REVIEWER)
    ]
    assert [response.status_code for response in responses] == [200, 429, 200, 200, 200]
    assert int(responses[1].headers["retry-after"]) > 0


def test_a_quota_refills_evenly_and_never_beyond_a_day():
    hours = iter([0, 0, 6, 6, 1000, 1000])
    caller, refused = Caller(100, clock=lambda: next(hours) * 3600), []
    for documents in (100, 26, 24, 100, 1):
        try:
            caller.spend(documents)
        except HTTPException:
            refused.append(documents)
    assert refused == [26, 1]


async def test_a_request_that_is_too_large_is_refused_even_without_a_stated_length(service):
    async def endless():
        while True:
            yield b" " * 64

    client = service(body_bytes=200, documents=2)
    for body in (b" " * 201, endless(), json.dumps({"documents": [{}] * 3})):
        assert (await client.post("/v1/scan/batch", content=body)).status_code == 413
    assert (await client.post("/v1/scan", json={"text": "Hi."})).status_code == 200


async def test_a_body_that_stalls_gives_up_its_place(service):
    async def stalled():
        yield b"{"
        await asyncio.Event().wait()

    client = service(requests=1, body_seconds=0.01)
    assert (await client.post("/v1/scan", content=stalled())).status_code == 408
    assert "auditor_requests_in_progress 0.0" in (await client.get("/metrics")).text


@pytest.mark.parametrize("capacity", [{"requests": 3}, {"backlog": 10}, {"body_bytes": 30}], ids=str)
async def test_a_full_service_says_so_and_recovers(service, held, capacity):
    client, post = service(**capacity), {"text": "A short post."}
    tasks = [*await fill_lanes(client, held), await admitted(client, 3, "/v1/scan", post)]
    refused = await client.post("/v1/scan", json=post)
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert (await client.get("/health")).status_code == 200
    held.set()
    assert [response.status_code for response in await asyncio.gather(*tasks)] == [200] * 3
    assert (await client.post("/v1/scan", json=post)).status_code == 200


async def test_waiting_requests_share_a_batch_and_take_turns(service, held, unmarked_text):
    client = service()
    many = {"documents": [{"id": "bulk", "text": unmarked_text}] * 3}
    tasks = [
        *await fill_lanes(client, held),
        await admitted(client, 3, "/v1/scan/batch", many),
        await admitted(client, 4, "/v1/scan", {"id": "lone", "text": unmarked_text}),
    ]
    held.set()
    assert (await asyncio.gather(*tasks))[-1].json()["id"] == "lone"
    assert ["bulk", "lone", "bulk"] in [batch[:3] for batch in held.batches]


async def test_a_failure_logs_no_text_and_the_service_goes_on(service, tiny_auditor, monkeypatch, caplog):
    def fail(items, stop):
        raise ValueError(items[0].text)

    client, post = service(), {"text": "A confession."}
    with monkeypatch.context() as patch:
        patch.setattr(tiny_auditor, "examine_batch", fail)
        response = await client.post("/v1/scan", json=post)
    assert response.status_code == 500
    assert "ValueError" in caplog.text
    assert "confession" not in caplog.text + response.text
    assert (await client.post("/v1/scan", json=post)).status_code == 200


async def test_metrics_count_requests_and_verdicts_but_name_nothing(service, marked_text):
    client = service()
    await client.post("/v1/scan", json={"text": marked_text})
    await client.get("/confession")
    metrics = (await client.get("/metrics")).text
    assert 'auditor_documents_total{verdict="detected"} 1.0' in metrics
    assert 'auditor_requests_total{route="/v1/scan",status="200"} 1.0' in metrics
    assert "confession" not in metrics


async def test_a_reviewer_gets_a_page_for_each_document_of_an_upload(service, marked_text, unmarked_text):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", marked_text)
        archive.writestr("b.txt", unmarked_text)
        archive.writestr("__MACOSX/._a.txt", "")
    upload = {"url": "/v1/report?name=class.zip", "content": data.getvalue()}
    assert (await service().post(**upload)).status_code == 403
    upload["headers"] = bearer(REVIEWER)
    first, second = (await service().post(**upload)).json()["pages"]
    assert (first["id"], first["verdict"], second["verdict"]) == (
        "class.zip/a.txt",
        "detected",
        "not_detected",
    )
    assert "<mark" in first["html"]
    for capacity in ({"documents": 1}, {"body_bytes": len(data.getvalue())}):
        assert (await service(**capacity).post(**upload)).status_code == 413


async def test_openapi_describes_bodies_answers_and_the_token(service):
    description = (await service().get("/openapi.json")).json()
    scan = description["paths"]["/v1/scan"]["post"]
    assert "text" in scan["requestBody"]["content"]["application/json"]["schema"]["properties"]
    assert scan["security"]
    assert "p_value" in description["components"]["schemas"]["Finding"]["properties"]
