"""Limits, fairness, and clients that leave."""

import asyncio
import json
import threading

import pytest

pytestmark = pytest.mark.anyio

LONG = {"id": "long", "text": "A long text goes on and on. " * 2000}


@pytest.fixture
def held(tiny_auditor, monkeypatch):
    """Batches wait until `held.set()`. `held.batches` lists their ids."""
    event, examine = threading.Event(), tiny_auditor.examine_batch
    event.batches, event.stops = [], []

    def waiting(items, stop):
        event.batches.append([item.id for item in items])
        event.stops.append(stop)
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


async def fill_threads(client, held, post=None):
    tasks = []
    for count in (1, 2):
        tasks.append(await admitted(client, count, "/v1/scan", post or {"text": "Short."}))
        while len(held.batches) < count:
            await asyncio.sleep(0.001)
    return tasks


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
    tasks = [*await fill_threads(client, held), await admitted(client, 3, "/v1/scan", post)]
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
        *await fill_threads(client, held),
        await admitted(client, 3, "/v1/scan/batch", many),
        await admitted(client, 4, "/v1/scan", {"id": "lone", "text": unmarked_text}),
    ]
    held.set()
    assert (await asyncio.gather(*tasks))[-1].json()["id"] == "lone"
    assert ["bulk", "lone", "bulk"] in [batch[:3] for batch in held.batches]


async def test_a_post_waits_for_no_long_text_and_is_not_refused_for_their_sake(service, held):
    client = service(backlog=1000, body_bytes=len(json.dumps(LONG)) * 3 // 2)
    tasks = [*await fill_threads(client, held, LONG), await admitted(client, 3, "/v1/scan", LONG)]
    assert (await client.post("/v1/scan", json=LONG)).status_code == 503
    post = await admitted(client, 4, "/v1/scan", {"id": "post", "text": "Hi."})
    while len(held.batches) < 3:
        await asyncio.sleep(0.001)
    assert held.batches == [["long"], ["long"], ["post"]]
    for task in tasks:
        task.cancel()
    held.set()
    assert (await post).status_code == 200


async def test_a_batch_is_stopped_only_when_nobody_waits_for_it(service, held):
    client = service()
    first = await fill_threads(client, held)
    leaves, stays = [await admitted(client, n, "/v1/scan", {"id": str(n), "text": "Hi."}) for n in (3, 4)]
    leaves.cancel()
    first[0].cancel()
    while not held.stops[0].is_set():
        await asyncio.sleep(0.001)
    held.set()
    assert (await stays).json()["id"] == "4"
    assert (await first[1]).status_code == 200
    assert held.batches[2:] == [["4"]]
