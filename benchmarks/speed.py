"""`auditor scan` against sentence-transformers, whole process against whole process, on a quiet machine."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from auditor.encoder import DEFAULT_ENCODER, fetch, identify
from auditor.private import cache_folder
from auditor.schemes.pmark import new_key
from auditor.sentences import split_text
from benchmarks import data
from benchmarks.tables import publish, table

SETUPS = {
    "fp32": "PyTorch fp32",
    "bf16": "PyTorch bf16",
    "onnx": "ONNX back end",
    "openvino": "OpenVINO back end",
}
BATCH_SIZES = (8, 16, 32, 64)
DEFAULTS = ("fp32", 32)
ACCURATE = 0.99
SURVEY_RUNS = 6
ROUNDS = 3
ESSAY_SENTENCES, ESSAY_RUNS = 30, 5
# Pinning OpenBLAS to an older CPU, as some hosts do, would slow either side.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}


def run(*command):
    """Seconds, peak bytes and output of one process."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as messages:
        process = subprocess.Popen(
            map(str, command), stdout=subprocess.PIPE, stderr=messages, env=ENVIRONMENT
        )
        with process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            messages.seek(0)
            raise SystemExit(f"{command} failed:\n{messages.read().decode(errors='replace')}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), output


class Bench:
    def __init__(self, folder, backends_python):
        self.folder, self.backends_python = folder, backends_python
        self.identity = identify(DEFAULT_ENCODER)

    def baseline(self, setup, sentences, *batch_sizes):
        """The process's seconds, the seconds of encoding at each batch size, and the vectors."""
        source, vectors = self.folder / "sentences.json", self.folder / "vectors.npy"
        source.write_text(json.dumps(sentences), encoding="utf-8")
        python = sys.executable if setup in ("fp32", "bf16") else self.backends_python
        seconds, _, output = run(
            *(
                python,
                Path(__file__).with_name("baseline.py"),
                f"{self.identity.name}@{self.identity.revision}",
            ),
            *(setup, source, vectors, "--converted", cache_folder("benchmarks") / "baselines"),
            *("--batch-size", *batch_sizes),
        )
        return seconds, json.loads(output.splitlines()[-1]), np.load(vectors)

    def scan(self, path, keys, *options):
        """Seconds, peak bytes and findings."""
        with tempfile.TemporaryDirectory() as folder:
            for number, key in enumerate(keys):
                key.save(Path(folder, f"{number}.key"))
            program = Path(sys.executable).with_name("auditor")
            seconds, peak, output = run(program, "scan", path, "--key", folder, "--format", "jsonl", *options)
        return seconds, peak, [json.loads(line) for line in output.splitlines()]


def survey(bench, sentences):
    """The fastest accurate set-up and batch size, and a table of all.

    Sentences are taken in runs of like length, so that they are padded as little as in the whole file.
    """
    ordered, width = sorted(sentences, key=len), max(BATCH_SIZES)
    starts = [int((number + 0.5) * len(ordered) / SURVEY_RUNS) for number in range(SURVEY_RUNS)]
    sample = [sentence for start in starts for sentence in ordered[start : start + width]]
    rows, accurate, reference = [], {}, None
    for setup, label in SETUPS.items():
        _, seconds, vectors = bench.baseline(setup, sample, *BATCH_SIZES)
        vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        reference = vectors if reference is None else reference
        cosine = (vectors * reference).sum(1).mean()
        rows.append([label, *(f"{len(sample) / each:.0f}" for each in seconds), f"{cosine:.4f}"])
        if cosine >= ACCURATE:
            accurate |= {(setup, size): each for size, each in zip(BATCH_SIZES, seconds, strict=True)}
    header = ["Sentences a second", *(f"Batches of {size}" for size in BATCH_SIZES), "Cosine to fp32"]
    return min(accurate, key=accurate.get), table(header, rows)


def head_to_head(bench, records, sentences, fastest):
    """The close rivals take turns, so that a drift in the machine's speed meets them all."""
    path = bench.folder / "texts.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    runs = defaultdict(list)

    def theirs(label, setup, size):
        seconds = bench.baseline(setup, sentences, size)[0]
        name = f"sentence-transformers, {label}: {SETUPS[setup]}, batches of {size}"
        runs[name].append((len(sentences), seconds))

    def ours(label, keys, *options):
        seconds, _, findings = bench.scan(path, [new_key(4) for _ in range(keys)], *options)
        count = sum(each["sentences"] for each in findings if each["p_value"] is not None)
        runs[label].append((count, seconds))

    theirs("defaults", *DEFAULTS)
    for _ in range(ROUNDS):
        theirs("fastest", *fastest)
        ours("`auditor scan`", 1)
        ours("`auditor scan`, ten keys", 10)
    ours("`auditor scan --exact`", 1, "--exact")

    rates = [statistics.median(count / seconds for count, seconds in each) for each in runs.values()]
    return table(
        [
            "Whole process",
            "Sentences",
            "Seconds of each run",
            "Sentences a second",
            "× defaults",
            "× fastest",
        ],
        [
            [
                label,
                f"{each[0][0]:,}",
                ", ".join(f"{seconds:.1f}" for _, seconds in each),
                f"{rate:.0f}",
                *(f"{rate / base:.2f}" for base in rates[:2]),
            ]
            for (label, each), rate in zip(runs.items(), rates, strict=True)
        ],
    )


def essays(bench, folder, sentences):
    marked = next(
        each["text"]
        for each in data.records(folder, "marked")
        if len(split_text(each["text"])) >= ESSAY_SENTENCES
    )
    path, rows = bench.folder / "essay.txt", []
    for text in (" ".join(sentences[:ESSAY_SENTENCES]), marked):
        path.write_text(text, encoding="utf-8")
        seconds, peaks, findings = zip(
            *(bench.scan(path, [data.authors_key(folder)]) for _ in range(ESSAY_RUNS)), strict=True
        )
        (finding,) = findings[0]
        label = f"`{finding['verdict']}`, {finding['sentences']} sentences"
        rows.append([label, f"{statistics.median(seconds):.2f}", f"{max(peaks) / 1e6:,.0f}"])
    return table(["One essay in a new process", "Seconds", "Peak MB"], rows)


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--backends-python", default=sys.executable, help="a Python with the two back ends")
    parser.add_argument("--texts", type=int, help="a trial on so many texts, which leaves the docs alone")
    parser.add_argument("--fastest", nargs=2, metavar=("SETUP", "BATCH_SIZE"), help="skip the survey")
    arguments = parser.parse_args()
    records = data.records(arguments.data, "human")[: arguments.texts]
    sentences = [record["text"][start:end] for record in records for start, end in record["sentence_spans"]]

    def show(name, markdown):
        print(markdown, end="\n\n", flush=True) if arguments.texts else publish(
            "performance.md", name, markdown
        )

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.backends_python)
        fetch(bench.identity)
        fastest = arguments.fastest
        if not fastest:
            fastest, markdown = survey(bench, sentences)
            show("survey", markdown)
        show("essay", essays(bench, arguments.data, sentences))
        for setup in (DEFAULTS[0], fastest[0]):
            bench.baseline(setup, sentences[:1], 1)  # so that its files are converted, and in memory
        show("speed", head_to_head(bench, records, sentences, fastest))


if __name__ == "__main__":
    main()
