"""Real sockets on loopback: idle connections, and clients that leave."""

import asyncio
import json
import threading
from contextlib import asynccontextmanager

import pytest
import uvicorn

from auditor.errors import Abandoned
from auditor.service import connections
from auditor.service.access import Tokens
from auditor.service.app import create_app
from auditor.service.gate import Capacity
from auditor.service.server import bind
from auditor.service.service import Service
from tests.service.support import REVIEWER

pytestmark = pytest.mark.anyio

HEALTH = b"GET /health HTTP/1.1\r\nHost: test\r\n\r\n"
FORM = '--b\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\nHi.\r\n--b--\r\n'


@pytest.fixture
def listening(tiny_auditor):
    @asynccontextmanager
    async def listen(most=100):
        """Gives a function that connects and sends bytes."""
        app = create_app(Service(tiny_auditor, Tokens([], [REVIEWER], 1), Capacity()))
        config = uvicorn.Config(
            app, http=connections.protocol(most), lifespan="off", ws="none", log_config=None
        )
        server, listener, writers = uvicorn.Server(config), bind("127.0.0.1", 0), []
        serving = asyncio.create_task(server.serve([listener]))

        async def connect(sent=b""):
            reader, writer = await asyncio.open_connection(*listener.getsockname(), limit=10**6)
            writers.append(writer)
            writer.write(sent)
            return reader, writer

        try:
            async with asyncio.timeout(60):
                yield connect
        finally:
            for writer in writers:
                writer.close()
            server.should_exit = True
            await serving

    return listen


@pytest.fixture
def slow(monkeypatch):
    """Each batch lasts until it is stopped, or until `slow.set()`. `slow.stops` has each batch's event."""
    release = threading.Event()
    release.stops = []

    def examine_batch(auditor, items, stop):
        release.stops.append(stop)
        while not release.wait(0.005):
            if stop.is_set():
                raise Abandoned
        return list(map(auditor.prepare, items))

    monkeypatch.setattr("auditor.Auditor.examine_batch", examine_batch)
    yield release
    release.set()


def post(path, body, *headers):
    head = [f"POST {path} HTTP/1.1", "Host: test", f"Authorization: Bearer {REVIEWER}", *headers]
    return "\r\n".join([*head, f"Content-Length: {len(body)}", "", body]).encode()


UPLOAD = post(
    "/v1/evidence",
    FORM,
    "Content-Type: multipart/form-data; boundary=b",
    "Accept: application/x-ndjson",
)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.002)


async def closed(reader):
    try:
        await reader.read()
    except ConnectionResetError:
        return True
    return reader.at_eof()


@pytest.mark.parametrize(
    "sent", [b"", b"GET /health HT", HEALTH + b"G"], ids=["nothing", "half", "one and a bit"]
)
async def test_an_idle_connection_is_closed_and_a_served_one_is_not(listening, slow, monkeypatch, sent):
    async with listening() as connect:
        served, _ = await connect(post("/v1/scan", json.dumps({"text": "Hi."})))
        await until(lambda: slow.stops)
        monkeypatch.setattr(connections, "FIRST_REQUEST_SECONDS", 0.05)
        monkeypatch.setattr(connections, "IDLE_SECONDS", 0.05)
        idle, _ = await connect(sent)
        assert await closed(idle)
        slow.set()
        assert b"200 OK" in await served.readline()


async def test_idle_connections_make_way_for_new_ones_and_served_ones_do_not(listening, slow, monkeypatch):
    monkeypatch.setattr(connections, "FIRST_REQUEST_SECONDS", 1000)
    async with listening(most=5) as connect:
        served, _ = await connect(post("/v1/scan", json.dumps({"text": "Hi."})))
        await until(lambda: slow.stops)
        idle = [await connect() for _ in range(20)]
        newest, _ = await connect(HEALTH)
        assert b"200 OK" in await newest.readline()
        assert await closed(idle[0][0])
        slow.set()
        assert b"200 OK" in await served.readline()


@pytest.mark.parametrize(
    "sent",
    [
        post("/v1/scan", json.dumps({"text": "Hi."})),
        post("/v1/report", "Hi."),
        UPLOAD,
    ],
    ids=["scan", "report", "page"],
)
async def test_the_work_of_a_client_that_leaves_is_stopped_quietly(listening, slow, caplog, sent):
    async with listening() as connect:
        _, writer = await connect(sent)
        await until(lambda: slow.stops)
        assert not slow.stops[0].is_set()
        writer.close()
        await until(slow.stops[0].is_set)
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []


async def test_the_page_is_told_the_progress_while_the_work_goes_on(listening, slow):
    async with listening() as connect:
        reader, _ = await connect(UPLOAD)
        await reader.readuntil(b'"stage": "testing", "done": 0, "total": 1')
        slow.set()
        assert b"index.html" in await reader.readuntil(b'"event": "end"')
