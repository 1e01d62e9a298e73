"""Starts `auditor serve` on a free loopback port, and plays its clients."""

import http.client
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from threading import Lock

AUDITOR = [sys.executable, "-m", "auditor"]


@dataclass
class Server:
    process: subprocess.Popen
    said: str
    port: int
    token: str
    reviewer: str

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)

    def scan(self, connection, record):
        connection.request(
            "POST", "/v1/scan", json.dumps(record).encode(), {"Authorization": f"Bearer {self.token}"}
        )
        response = connection.getresponse()
        return response.status, json.load(response)


@contextmanager
def serving(key, *options, command=AUDITOR):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_TOKEN")}
    arguments = [*command, "serve", "--key", key, "--port", "0", *options]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, encoding="utf-8", env=environment) as process:
        try:
            said = ""
            while "Listening on" not in said:
                line = process.stderr.readline()
                assert line, f"the server did not start: {said}"
                said += line
            tokens = [line.split()[-1] for line in said.splitlines() if " token: " in line]
            yield Server(process, said, int(said.rsplit(":", 1)[1]), *tokens)
        finally:
            process.kill()


def play(server, records, clients):
    """A client sends its next record when the last is answered. Gives (seconds, answered rightly) each."""
    records, lock = iter(records), Lock()

    def take():
        with lock:
            return next(records, None)

    def client(_):
        outcomes = []
        with closing(server.connect()) as connection:
            for record in iter(take, None):
                start = time.perf_counter()
                try:
                    status, answer = server.scan(connection, record)
                    right = status == 200 and answer["id"] == record["id"] and answer["verdict"] != "error"
                except (OSError, http.client.HTTPException):
                    right = False
                    connection.close()
                outcomes.append((time.perf_counter() - start, right))
        return outcomes

    with ThreadPoolExecutor(clients) as pool:
        return [outcome for outcomes in pool.map(client, range(clients)) for outcome in outcomes]
