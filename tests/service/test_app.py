import json
import mimetypes
from dataclasses import replace

import pytest
from fastapi import HTTPException

from auditor import Finding, Note, UsageError, Verdict
from auditor.documents import ReadOptions
from auditor.errors import DEBUG_VARIABLE
from auditor.service.access import Caller, Tokens
from auditor.service.answers import VerdictOnly
from tests.service.support import ORDINARY, OTHER, REVIEWER, bearer

pytestmark = pytest.mark.anyio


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


@pytest.mark.parametrize("path", ["/v1/scan", "/v1/scan/batch", "/v1/report", "/v1/evidence", "/metrics"])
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


@pytest.mark.parametrize("debug", ["", "1"])
async def test_a_failure_logs_frames_if_asked_but_no_text(service, tiny_auditor, monkeypatch, caplog, debug):
    monkeypatch.setenv(DEBUG_VARIABLE, debug)

    def fail(items, stop):
        raise ValueError(items[0].text)

    client, post = service(), {"text": "A confession."}
    with monkeypatch.context() as patch:
        patch.setattr(tiny_auditor, "examine_batch", fail)
        response = await client.post("/v1/scan", json=post)
    assert response.status_code == 500
    assert "ValueError" in caplog.text
    assert ("in fail" in caplog.text) == bool(debug)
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


async def test_openapi_describes_bodies_answers_and_the_token(service):
    description = (await service().get("/openapi.json")).json()
    scan = description["paths"]["/v1/scan"]["post"]
    assert "text" in scan["requestBody"]["content"]["application/json"]["schema"]["properties"]
    assert scan["security"]
    assert "p_value" in description["components"]["schemas"]["Finding"]["properties"]
    assert "408" in scan["responses"]
    assert "403" in description["paths"]["/v1/report"]["post"]["responses"]


async def test_openapi_names_the_fields_that_this_server_reads(service, tiny_auditor):
    client = service(
        auditor=tiny_auditor.replace(reading=ReadOptions(text_field="data.body", id_field="data.n"))
    )
    scan = (await client.get("/openapi.json")).json()["paths"]["/v1/scan"]["post"]
    record = scan["requestBody"]["content"]["application/json"]["schema"]
    assert (record["required"], record["properties"]["data"]["required"]) == (["data"], ["body"])
    assert list(record["properties"]["data"]["properties"]) == ["body", "n"]


@pytest.mark.parametrize("path", ["/page/review.js", "/static-offline-docs/swagger-ui-bundle.js"])
async def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(service, path):
    mimetypes.add_type("text/plain", ".js")
    assert (await service().get(path)).headers["content-type"].startswith("text/javascript")
