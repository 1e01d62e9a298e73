"""Peak memory of `auditor scan --output` on few records and on many. Needs Linux or macOS."""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from benchmarks.tables import publish, table
from tests import tiny
from tests.tiny_command import COMMAND

FORMATS = ("jsonl.gz", "parquet")
FEW, TESTED = 100_000, 100  # one record in TESTED is long enough for the encoder


def write_inputs(folder, counts):
    import pyarrow as pa
    import pyarrow.parquet as pq

    tiny.make_key().save(folder / "tiny.key")
    for count in counts:
        ids = [f"post-{number}" for number in range(count)]
        texts = [
            f"Dr. N{number} wrote this post. It is short."
            if number % TESTED
            else " ".join(tiny.unmarked(12, number))
            for number in range(count)
        ]
        rows = list(zip(ids, texts, strict=True))
        with gzip.open(folder / f"{count}.jsonl.gz", "wt", compresslevel=1, encoding="utf-8") as file:
            file.writelines(json.dumps({"id": id, "text": text}) + "\n" for id, text in rows)
        pq.write_table(pa.table({"id": ids, "text": texts}), folder / f"{count}.parquet")


def scan(source):
    """Peak megabytes, and records a CPU second."""
    output = Path(f"{source}.out")
    arguments = ["scan", source, "--key", source.with_name("tiny.key"), "--output", output]
    process = subprocess.Popen([*COMMAND, *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    with output.open("rb") as findings:
        count = sum(1 for _ in findings)
    assert (status, count) == (0, int(source.name.split(".")[0]))
    output.unlink()
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), count / (
        usage.ru_utime + usage.ru_stime
    )


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--records", type=int, default=400_000)
    counts = FEW, arguments.parse_args().records
    with tempfile.TemporaryDirectory() as scratch:
        # In another process, because a child's peak starts from its parent's size.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, Path(scratch), counts).result()
        with ThreadPoolExecutor(len(FORMATS)) as pool:
            runs = [list(pool.map(scan, [Path(scratch, f"{n}.{f}") for f in FORMATS])) for n in counts]
    header = ["Input", *(f"Peak MB, {count:,} records" for count in counts), "Records a CPU second"]
    rows = [
        [f"`.{name}`", *(f"{peak:.0f}" for peak, _ in each), f"{round(each[-1][1], -2):,.0f}"]
        for name, *each in zip(FORMATS, *runs, strict=True)
    ]
    publish("scale.md", "streams", table(header, rows))


if __name__ == "__main__":
    main()
