"""Fields, groups and receipts in the routes for programs."""

import base64
import hashlib
import json

import pytest

from auditor.documents import ReadOptions
from auditor.evidence import verify_receipt
from tests import tiny
from tests.service.support import REVIEWER

pytestmark = pytest.mark.anyio


@pytest.fixture
def posts(tiny_key):
    """Two accounts' posts in turn, each too short alone."""
    accounts = {"bot": tiny.marked(tiny_key, 14), "human": tiny.unmarked(14)}
    return [
        {"id": f"{account}-{at}", "account": account, "data": {"text": " ".join(sentences[at : at + 2])}}
        for at in range(0, 14, 2)
        for account, sentences in accounts.items()
    ]


@pytest.mark.parametrize("chooser", ["server", "address", "body"])
async def test_posts_that_are_too_short_alone_count_in_their_group(service, tiny_auditor, posts, chooser):
    choices = {"text_field": "data.text", "group_by": "account"}
    auditor = tiny_auditor.replace(reading=ReadOptions(**choices)) if chooser == "server" else tiny_auditor
    body = {"documents": [*posts, {"id": "empty", "account": "human"}]} | (
        choices if chooser == "body" else {}
    )
    client = service(auditor=auditor)
    response = await client.post("/v1/scan/batch", params=choices if chooser == "address" else {}, json=body)
    assert [(each["id"], each["verdict"], each.get("members")) for each in response.json()["findings"]] == [
        ("empty", "error", None),
        ("bot", "detected", 7),
        ("human", "not_detected", 8),
    ]


async def test_a_request_can_turn_the_servers_grouping_off(service, tiny_auditor, posts):
    client = service(
        auditor=tiny_auditor.replace(reading=ReadOptions(text_field="data.text", group_by="account"))
    )
    alone = (await client.post("/v1/scan/batch?group_by=", json={"documents": posts})).json()["findings"]
    assert [each["id"] for each in alone] == [post["id"] for post in posts]
    assert (await client.post("/v1/scan", json=posts[0])).json()["id"] == "bot-0"


async def test_a_groups_passages_name_their_posts_and_each_post_costs_quota(service, posts):
    request = {"url": "/v1/scan/batch?group_by=account&text_field=data.text", "json": {"documents": posts}}
    bot, _ = (await service(REVIEWER).post(**request)).json()["findings"]
    texts = {post["id"]: post["data"]["text"] for post in posts}
    assert bot["passages"]
    assert all(texts[each["member"]][each["start"] : each["end"]] == each["text"] for each in bot["passages"])
    client = service(quota=len(posts) + 5)
    assert [(await client.post(**request)).status_code for _ in range(2)] == [200, 429]


async def test_kept_fields_come_back_as_they_came(service):
    record = {"text": "Hi.", "data": {"url": "u", "tags": [1, {"a": None}]}}
    answer = await service().post("/v1/scan?keep_field=data.url&keep_field=data.tags", json=record)
    assert answer.json()["fields"] == {"data.url": "u", "data.tags": [1, {"a": None}]}
    batch = await service().post("/v1/scan/batch", json={"documents": [record], "keep_fields": ["data.url"]})
    assert batch.json()["findings"][0]["fields"] == {"data.url": "u"}


@pytest.mark.parametrize("choice", [{"group_by": 1}, {"keep_fields": "url"}, {"keep_fields": ["a"] * 33}])
async def test_a_choice_of_the_wrong_kind_is_refused(service, choice):
    assert (await service().post("/v1/scan/batch", json={"documents": []} | choice)).status_code == 400


async def test_a_signing_server_gives_receipts_that_tell_nothing_of_the_score(service, signer, marked_text):
    response = await service(signer=signer).post("/v1/scan", json={"text": marked_text})
    assert verify_receipt(response.content, public_key=signer.public_key).authenticated
    statement = json.loads(base64.b64decode(response.json()["receipt"]["payload"]))
    assert (statement["verdict"], statement["sha256"]) == (
        "detected",
        hashlib.sha256(marked_text.encode()).hexdigest(),
    )
    assert "p_value" not in str(statement)
