"""The command, the Python API, HTTP and Ray on each kind of input, at two sizes. About eight minutes."""

import argparse
import json
import subprocess
import tempfile
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

from auditor import Auditor, Key
from auditor.documents import ReadOptions, from_text, read
from auditor.encoder import CachedEncoder, load
from benchmarks.tables import publish, table
from benchmarks.workloads import chat, fresh_key, timed, write_jsonl
from tests.cluster import local_cluster, same
from tests.serving import AUDITOR, serving

MANY_KEYS = 100


def command(path, keys, group, *options):
    arguments = [*AUDITOR, "scan", path, "--key", keys, "--format", "jsonl", *options]
    ran = subprocess.run(
        [*arguments, *["--group-by", group] * bool(group)], check=True, stdout=subprocess.PIPE
    )
    return list(map(json.loads, ran.stdout.splitlines()))


def api(path, keys, group, encoders):
    auditor = Auditor(map(Key.load, sorted(keys.iterdir())), encoders=encoders)
    return [json.loads(json.dumps(finding.to_dict())) for finding in auditor.scan(path, group_by=group)]


def http(path, keys, group, servers):
    records = list(map(json.loads, path.read_bytes().splitlines()))
    with closing(servers[keys].connect()) as connection:
        body, token = json.dumps({"documents": records, "group_by": group}), servers[keys].reviewer
        connection.request("POST", "/v1/scan/batch", body, {"Authorization": f"Bearer {token}"})
        return json.load(connection.getresponse())["findings"]


def side_by_side(folder, sizes, rng):
    one, many = folder / "one", folder / "many"
    for keys, count in ((one, 1), (many, MANY_KEYS)):
        keys.mkdir()
        for number in range(count):
            fresh_key(keys, number)
    jobs = {}
    for size in sizes:
        for kind, records in chat(Key.load(one / "0.key"), size, rng).items():
            path = write_jsonl(folder / f"{kind}-{size}.jsonl", records)
            jobs[kind, size] = path, one, "account" if kind == "grouped" else None
        jobs[f"unmarked, {MANY_KEYS} keys", size] = jobs["unmarked", size][0], many, None

    def run(interface, *arguments):
        interface(*jobs["marked", sizes[0]], *arguments)  # so that no timed run pays for a cold disk
        return {name: timed(interface, *job, *arguments) for name, job in jobs.items()}

    runs = {"Command, whole process": run(command), "Python, encoder loaded": run(api, cache(load))}
    with serving(one) as first, serving(many) as second:
        runs["HTTP, one batch"] = run(http, {one: first, many: second})
    with local_cluster() as address:
        runs["Ray, whole job"] = run(command, "--ray", address)
    rows = [
        [
            kind.capitalize(),
            *(" / ".join(f"{each[kind, size][0]:.1f}" for size in sizes) for each in runs.values()),
        ]
        for kind in dict.fromkeys(kind for kind, _ in jobs)
    ]
    alone, *others = ([finding for _, found in each.values() for finding in found] for each in runs.values())
    equal = sum(all(same(own, other) for other in rest) for own, *rest in zip(alone, *others, strict=True))
    header = ["Seconds for {} / {} answers".format(*sizes), *runs]
    return f"{table(header, rows)}\n\nAll four gave the same finding in {equal} of {len(alone)} cases."


def without_encoding(folder, size, rng):
    """The second of two scans, whose vectors are all remembered."""
    key, encoders = Key.load(fresh_key(folder)), cache(lambda identity: CachedEncoder(load(identity)))
    auditor, records = Auditor([key], encoders=encoders), chat(key, size, rng)
    by_account = ReadOptions(group_by="account")

    def milliseconds(documents):
        auditor.examine_batch(documents)
        start = time.process_time()
        sentences = sum(each.finding.sentences for each in auditor.examine_batch(documents))
        return 1000 * (time.process_time() - start) / sentences

    def joined(texts):
        return [from_text("\n\n".join(texts), "long")]

    shapes = {
        "Answers, one by one": lambda texts: [from_text(text, "answer") for text in texts],
        "All as one account": lambda texts: list(
            read(
                [write_jsonl(folder / "account.jsonl", [{"text": t, "account": 1} for t in texts])],
                by_account,
            )
        ),
        "All as one text": joined,
        "Two of them, repeated 50 times": lambda texts: joined(texts[:2] * 50),
    }
    rows = []
    for name, shape in shapes.items():
        plain, marked = (milliseconds(shape([r["text"] for r in records[k]])) for k in ("unmarked", "marked"))
        rows.append([name, f"{plain:.2f}", f"{marked:.2f}", f"{marked / plain:.1f}"])
    return table(["CPU milliseconds a sentence", "Unmarked", "Marked", "Ratio"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=6, help="the usual size; the other is ten times it")
    usual, random = parser.parse_args().answers, np.random.default_rng()
    with tempfile.TemporaryDirectory() as scratch:
        publish("performance.md", "interfaces", side_by_side(Path(scratch), (usual, 10 * usual), random))
        publish("performance.md", "statistics", without_encoding(Path(scratch), 5 * usual, random))
