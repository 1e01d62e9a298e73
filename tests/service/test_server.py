"""`auditor serve` in its own process."""

import json
import socket
import sys
import time
from contextlib import closing

import pytest
from click.testing import CliRunner

from auditor.cli import main
from tests.serving import play, serving
from tests.tiny_command import COMMAND


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_it_starts_safely_answers_many_and_finishes_its_work_on_sigterm(tiny_key_file, marked_text):
    with serving(tiny_key_file, command=COMMAND) as server, closing(server.connect()) as connection:
        assert "http://127.0.0.1:" in server.said
        assert "100 false flags" in server.said
        outcomes = play(server, [{"id": str(n), "text": f"Post {n}."} for n in range(64)], clients=16)
        assert [right for _, right in outcomes] == [True] * 64

        body = json.dumps({"text": marked_text}).encode()
        headers = {
            "Authorization": f"Bearer {server.token}",
            "Content-Length": len(body),
            "Expect": "100-continue",
        }
        connection.request("POST", "/v1/scan?name=essay", headers=headers)
        connection.sock.recv(1, socket.MSG_PEEK)  # the request has been admitted
        server.process.terminate()
        while accepts(server.port):
            time.sleep(0.02)
        connection.send(body)
        assert json.load(connection.getresponse())["verdict"] == "detected"
        assert (server.process.wait(60), server.process.stderr.read()) == (0, "")


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_taken_port_is_a_wrong_call(tiny_key_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", "--key", str(tiny_key_file), "--port", port])
    assert (result.exit_code, "Cannot listen" in result.stderr) == (2, True)


def test_tokens_from_the_environment_are_used_and_never_printed(tiny_key_file, monkeypatch):
    from fastapi.testclient import TestClient

    tokens, statuses = ["a" * 16, "b" * 16], []

    def run(app, listener, capacity, ready):
        ready()
        for token in (*tokens, "c" * 16):
            statuses.append(
                TestClient(app).get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code
            )

    monkeypatch.setattr("auditor.service.server.run", run)
    arguments = ["serve", "--key", str(tiny_key_file), "--port", "0"]
    result = CliRunner().invoke(main, arguments, env={"AUDITOR_TOKEN": ", ".join(tokens)})
    assert statuses == [200, 200, 401]
    assert "Listening" in result.stderr
    assert tokens[0] not in result.output
    assert "token:" not in result.output
