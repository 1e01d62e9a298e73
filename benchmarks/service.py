"""`auditor serve` on loopback: under load, beside idle connections and long posts, and when clients leave.

python -m benchmarks.service --data FOLDER [--seconds 40]
"""

import json
import random
import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from itertools import count, cycle, takewhile
from pathlib import Path

import numpy as np
import psutil

from benchmarks.data import parser
from benchmarks.tables import publish, table
from benchmarks.workloads import POST, documents
from tests.serving import play, serving

EXAMPLES = Path(__file__).parent.parent / "examples"
CLIENTS, IDLE, LONG_BYTES, TRIES = 32, 1000, 245_000, 3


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


def slowest(server, posts, done=lambda: True):
    """Each post's longest wait."""
    waits = [[] for _ in posts]
    while len(waits[0]) < TRIES or not done():
        for post, own in zip(posts, waits, strict=True):
            start = time.perf_counter()
            with send(server, post) as connection:
                assert connection.getresponse().status == 200
            own.append(time.perf_counter() - start)
            time.sleep(0.5)
    return [f"{max(own):.2f} s" for own in waits]


def seconds_to_rest(process):
    """Until it uses less than a tenth of a core."""
    start = time.perf_counter()
    while process.cpu_percent(0.25) > 10:
        pass
    return time.perf_counter() - start


def strain(server):
    marked, unmarked = (
        (EXAMPLES / "texts" / name).read_text("utf-8")
        for name in ("marked-offline.txt", "unmarked-sleep.txt")
    )
    posts = [unmarked[:1500], marked[:1500]]
    rows = [["nothing else", *slowest(server, posts)]]
    with ExitStack() as stack:
        for _ in range(IDLE):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 120))
        rows.append([f"{IDLE:,} idle connections", *slowest(server, posts)])
    with send(server, long_post(marked, 1)) as first, send(server, long_post(marked, 2)) as second:
        waits = slowest(server, posts, lambda: select.select([first.sock, second.sock], [], [], 0)[0])
        rows.append([f"two marked posts of {LONG_BYTES // 1000} KB", *waits])
    with send(server, long_post(marked, 3)), send(server, long_post(marked, 4)):
        time.sleep(3)
    rested = seconds_to_rest(psutil.Process(server.process.pid))
    waits = table(["Longest wait for 1,500 characters, beside", "Unmarked", "Marked"], rows)
    return f"{waits}\n\nWhen the long posts' clients left, the work stopped within {rested:.1f} s."


def load(server, posts, seconds):
    end = time.monotonic() + seconds
    numbered = (post | {"id": str(number)} for post, number in zip(cycle(posts), count()))
    process, megabytes = psutil.Process(server.process.pid), []
    with ThreadPoolExecutor(1) as pool:
        playing = pool.submit(play, server, takewhile(lambda _: time.monotonic() < end, numbered), CLIENTS)
        while not wait([playing], timeout=1).done:
            megabytes.append(process.memory_info().rss / 1e6)
    waits, right = zip(*playing.result(), strict=True)
    middle, tail = np.percentile(waits, [50, 99])
    early, late = map(max, np.array_split(megabytes, 2))
    return (
        f"In {seconds} s, {CLIENTS} clients sent {len(right):,} unmarked posts of {POST} sentences, and "
        f"{right.count(False)} were lost or refused. The median wait was {middle:.1f} s, and the 99th "
        f"percentile {tail:.1f} s. Peak memory was {early:,.0f} MB in the first half, and {late:,.0f} MB in "
        "the second."
    )


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--seconds", type=int, default=40, help="of load")
    options = arguments.parse_args()
    with serving(EXAMPLES / "demo.key") as server:
        loaded = load(server, documents(options.data, POST), options.seconds)
        publish("service.md", "service", f"{loaded}\n\n{strain(server)}")


if __name__ == "__main__":
    main()
