"""`auditor serve` on loopback under strain: idle connections, long marked posts, and clients that leave.

The texts are the examples', so it needs no data folder.
"""

import json
import random
import select
import socket
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from benchmarks.serving import serving
from benchmarks.tables import publish, table

EXAMPLES = Path(__file__).parent.parent / "examples"
IDLE, LONG_BYTES, TRIES = 1000, 245_000, 3


def long_post(marked, seed):
    """The marked text again and again, between sentences that all differ and so must all be encoded."""
    rng, words, parts = random.Random(seed), [word for word in marked.split() if word.isalpha()], []
    while sum(map(len, parts)) < LONG_BYTES:
        parts += [marked, *(" ".join(rng.choices(words, k=18)).capitalize() + "." for _ in range(40))]
    return " ".join(parts)[:LONG_BYTES]


def send(server, text):
    connection = server.connect()
    connection.request(
        "POST", "/v1/scan", json.dumps({"text": text}), {"Authorization": f"Bearer {server.token}"}
    )
    return closing(connection)


def abandon(server, marked):
    with send(server, long_post(marked, 3)), send(server, long_post(marked, 4)):
        time.sleep(5)


def slowest(server, posts, done=lambda: True):
    """Each post's longest wait, in seconds and in the server's CPU-seconds, which load changes less."""
    process, waits = psutil.Process(server.process.pid), [[] for _ in posts]
    while len(waits[0]) < TRIES or not done():
        for post, own in zip(posts, waits, strict=True):
            start, used = time.perf_counter(), sum(process.cpu_times()[:2])
            with send(server, post) as connection:
                assert connection.getresponse().status == 200
            own.append((time.perf_counter() - start, sum(process.cpu_times()[:2]) - used))
            time.sleep(0.5)
    return ["{:.2f} ({:.2f})".format(*map(max, zip(*own, strict=True))) for own in waits]


def seconds_to_rest(process):
    """Until it uses less than a tenth of a core."""
    start = time.perf_counter()
    while process.cpu_percent(0.25) > 10:
        pass
    return time.perf_counter() - start


def main():
    marked, unmarked = (
        (EXAMPLES / "texts" / name).read_text("utf-8")
        for name in ("marked-offline.txt", "unmarked-sleep.txt")
    )
    posts = ["Hi.", unmarked[:1500], marked[:1500]]
    with serving(EXAMPLES / "demo.key") as server:
        rows = [["nothing else", *slowest(server, posts)]]
        with ExitStack() as stack:
            start = time.perf_counter()
            idle = [
                stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 120))
                for _ in range(IDLE)
            ]
            rows.append([f"{IDLE:,} idle connections", *slowest(server, posts)])
            with suppress(ConnectionResetError):
                idle[-1].recv(1)
            closed = time.perf_counter() - start
        with send(server, long_post(marked, 1)) as first, send(server, long_post(marked, 2)) as second:
            waits = slowest(server, posts, lambda: select.select([first.sock, second.sock], [], [], 0)[0])
            rows.append([f"two marked posts of {LONG_BYTES // 1000} KB", *waits])
        abandon(server, marked)
        rested = seconds_to_rest(psutil.Process(server.process.pid))
        abandon(server, marked)
        start = time.perf_counter()
        server.process.terminate()
        status = server.process.wait(120)
        ended = time.perf_counter() - start
    header = [
        "Longest wait in seconds (CPU-seconds), beside",
        "3 characters",
        "1,500 unmarked",
        "1,500 marked",
    ]
    text = (
        f"The idle connections were closed within {closed:.0f} s. When the long posts' clients left, the "
        f"work stopped within {rested:.1f} s. SIGTERM just after two had left took {ended:.1f} s "
        f"(status {status}). Command: `python -m benchmarks.strain`."
    )
    publish("service.md", "strain", f"{table(header, rows)}\n\n{text}")


if __name__ == "__main__":
    main()
