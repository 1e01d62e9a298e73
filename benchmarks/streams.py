"""Peak memory and rate of `auditor scan --output` with a hashing encoder. Needs Linux or macOS."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.tables import publish
from tests import tiny
from tests.tiny_command import COMMAND

FEW, TESTED = 100_000, 100  # one record in TESTED is long enough for the encoder


def text(number):
    if number % TESTED:
        return f"Dr. N{number} wrote this post. It is short."
    return " ".join(tiny.unmarked(12, number))


def scan(count):
    """Peak megabytes, and CPU seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        key, source, output = (Path(scratch, name) for name in ("tiny.key", "posts.jsonl", "findings.jsonl"))
        tiny.make_key().save(key)
        with source.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps({"text": text(number)}) + "\n" for number in range(count))
        process = subprocess.Popen([*COMMAND, "scan", source, "--key", key, "--output", output])
        _, status, usage = os.wait4(process.pid, 0)
        with output.open("rb") as findings:
            assert (status, sum(1 for _ in findings)) == (0, count)
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), usage.ru_utime + usage.ru_stime


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--records", type=int, default=300_000)
    many = arguments.parse_args().records
    (small, _), (large, seconds) = scan(FEW), scan(many)
    figures = (
        f"Peak memory is {small:.0f} MB for {FEW:,} records and {large:.0f} MB for {many:,}, "
        f"at {round(many / seconds, -2):,.0f} records a CPU second."
    )
    publish("scale.md", "streams", figures)


if __name__ == "__main__":
    main()
