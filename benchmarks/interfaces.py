"""The command, the Python API, HTTP and Ray, on posts, essays and a book. About five minutes."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from auditor import Auditor, Key
from benchmarks.data import parser
from benchmarks.tables import publish, table
from benchmarks.workloads import ESSAY, POST, documents, fresh_key, timed, write_jsonl
from tests.cluster import local_cluster, same
from tests.serving import AUDITOR, play, serving

CLIENTS = 32
COMMAND = "`python -m benchmarks.interfaces --data FOLDER`"
CORE_HOUR = 0.04  # dollars: an assumed price, to scale from


def command(path, key, *options):
    arguments = [*AUDITOR, "scan", path, "--key", key, "--format", "jsonl", *options]
    return list(
        map(json.loads, subprocess.run(arguments, check=True, stdout=subprocess.PIPE).stdout.splitlines())
    )


def api(files, key):
    auditor = Auditor([Key.load(key)])
    list(auditor.scan(files["one"]))
    return {name: timed(list, auditor.scan(path))[0] for name, path in files.items()}


def http(loads, key):
    with serving(key) as server:
        runs = {name: timed(play, server, listed, CLIENTS) for name, listed in loads.items()}
        lone = play(server, loads["posts"][:100], clients=1)
    assert all(right for _, outcomes in [*runs.values(), (0, lone)] for _, right in outcomes)
    return {name: seconds for name, (seconds, _) in runs.items()}, [seconds for seconds, _ in lone]


def ray_block(runs, alone):
    pairs = [pair for name in runs for pair in zip(runs[name][1], alone[name][1], strict=True)]
    posts, start = len(runs["posts"][1]), runs["one"][0]
    rates = {
        "one process": (posts - 1) / (alone["posts"][0] - alone["one"][0]) / 2,
        "Ray": (posts - 1) / (runs["posts"][0] - start) / 2,
    }
    hours = {name: 1e9 / rate / 3600 for name, rate in rates.items()}
    rows = [
        [name, f"{rates[name]:.1f}", f"{h:,.0f}", f"{h / 256 / 24:.1f}", f"${h * CORE_HOUR:,.0f}"]
        for name, h in hours.items()
    ]
    header = [
        "",
        "Posts a second a core",
        "Core-hours for a billion",
        "Days on 256 cores",
        f"At ${CORE_HOUR} a core-hour",
    ]
    return (
        f"{table(header, rows)}\n\nTwo one-CPU nodes on 127.0.0.1, whose two cores also run Ray itself and "
        f"the driver. {sum(same(*pair) for pair in pairs):,} of {len(pairs):,} findings equal the single "
        f"process's. A job takes {start:.0f} s to start. Rates are for {posts} unmarked posts of {POST} "
        "sentences, less the time for one; the other columns are worked out from them, at an assumed price. "
        f"Command: {COMMAND}."
    )


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--scale", type=float, default=1, help="shrink or grow every workload")
    arguments.add_argument("--no-ray", action="store_true")
    options = arguments.parse_args()
    posts, essays, book = (round(size * options.scale) for size in (500, 40, 3000))
    loads = {
        "one": documents(options.data, POST, 1),
        "posts": documents(options.data, POST, posts),
        "essays": documents(options.data, ESSAY, essays),
        "book": documents(options.data, book, 1),
    }
    with tempfile.TemporaryDirectory() as scratch:
        key = fresh_key(Path(scratch))
        files = {name: write_jsonl(Path(scratch, f"{name}.jsonl"), listed) for name, listed in loads.items()}
        command(files["one"], key)  # so that no timed run pays for a cold disk
        alone = {name: timed(command, path, key) for name, path in files.items()}
        seconds = {"Command, whole process": {name: run[0] for name, run in alone.items()}}
        seconds["Python API, loaded"] = api(files, key)
        seconds[f"HTTP, {CLIENTS} clients"], lone = http(loads, key)
        if not options.no_ray:
            with local_cluster() as address:
                command(files["one"], key, "--ray", address)
                runs = {name: timed(command, path, key, "--ray", address) for name, path in files.items()}
            seconds["Ray, two nodes, whole job"] = {name: run[0] for name, run in runs.items()}
            publish("performance.md", "ray", ray_block(runs, alone))

    header = [
        "",
        f"Posts a second ({posts} of {POST} sentences)",
        f"Essays a second ({essays} of {ESSAY})",
        f"Seconds for a book ({book:,})",
    ]
    rows = [
        [name, f"{posts / each['posts']:.1f}", f"{essays / each['essays']:.1f}", f"{each['book']:.1f}"]
        for name, each in seconds.items()
    ]
    by_command, by_api, by_http = (each["posts"] for each in list(seconds.values())[:3])
    middle, tail = np.percentile(lone, [50, 95]) * 1000
    text = (
        f"On posts, HTTP holds {by_command / by_http:.0%} of the command's throughput and "
        f"{by_api / by_http:.0%} of the API's, with the clients on the same cores. A lone post is answered "
        f"in {middle:.0f} ms (median of {len(lone)}; 95th percentile {tail:.0f} ms). On Ray, one document "
        "uses one worker. The documents are unmarked web text, scanned with the defaults and a fresh key. "
        f"Command: {COMMAND}."
    )
    publish("performance.md", "interfaces", f"{table(header, rows)}\n\n{text}")


if __name__ == "__main__":
    main()
