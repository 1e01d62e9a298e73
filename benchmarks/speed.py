"""`auditor scan` against sentence-transformers, whole process against whole process, on a quiet machine."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from auditor.encoder import DEFAULT_ENCODER, fetch, identify
from auditor.private import cache_folder
from auditor.schemes.pmark import new_key
from auditor.sentences import split_text
from benchmarks import data
from benchmarks.corpus import store
from benchmarks.tables import publish, table

SETUPS = {
    "fp32": "PyTorch fp32",
    "bf16": "PyTorch bf16",
    "onnx": "ONNX back end",
    "openvino": "OpenVINO back end",
}
BATCH_SIZES = (16, 32, 64)
ACCURATE = 0.99
SURVEY_RUNS = 4
ROUNDS = 2
CHAT_TURNS = 4  # about 4,000 sentences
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
    def __init__(self, folder, backends_python, auditor):
        self.folder, self.backends_python, self.auditor = folder, backends_python, auditor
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
            seconds, peak, output = run(
                self.auditor, "scan", path, "--key", folder, "--format", "jsonl", *options
            )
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


def chat_texts():
    """The held-out answers a few times, each time with another of the candidates for each sentence."""
    answers = [record["pools"] for part in ("held-out", "larger") for record in store.records(part)]
    distinct = [[list(dict.fromkeys(pool)) for pool in pools] for pools in answers]
    return [
        "".join(pool[turn % len(pool)] for pool in pools).strip()
        for turn in range(CHAT_TURNS)
        for pools in distinct
    ]


def sentences_of(texts):
    return [sentence for text in texts for sentence in split_text(text)]


def head_to_head(bench, kinds, fastest):
    """The rivals take turns, as the machine's speed drifts. Start-up is a run on one text."""
    path, (setup, size) = bench.folder / "texts.jsonl", fastest

    def scan(texts, *options, keys=1):
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), encoding="utf-8")
        seconds, _, findings = bench.scan(path, [new_key(4) for _ in range(keys)], *options)
        return seconds, [
            text for text, each in zip(texts, findings, strict=True) if each["p_value"] is not None
        ]

    def in_turns(texts):
        """The sentences, and each side's seconds. The rival gets only the texts that were tested."""
        theirs, ours = [], []
        for _ in range(ROUNDS):
            seconds, tested = scan(texts)
            ours.append(seconds)
            theirs.append(bench.baseline(setup, sentences := sentences_of(tested), size)[0])
        return len(sentences), theirs, ours

    rows, one = [], kinds["Web"][:1]
    their_start, our_start = map(statistics.mean, in_turns(one)[1:])
    for kind, texts in kinds.items():
        count, theirs, ours = in_turns(texts)
        runs = {
            f"sentence-transformers, {SETUPS[setup]}, batches of {size}": (theirs, their_start),
            "`auditor scan`": (ours, our_start),
        }
        if kind == "Chat":
            runs["`auditor scan`, ten keys"] = [scan(texts, keys=10)[0]], scan(one, keys=10)[0]
            runs["`auditor scan --exact`"] = [scan(texts, "--exact")[0]], scan(one, "--exact")[0]
        base = statistics.mean(theirs)
        for label, (each, start) in runs.items():
            mean, seconds = statistics.mean(each), ", ".join(f"{seconds:.1f}" for seconds in each)
            ratios = f"{base / mean:.2f}", f"{(base - their_start) / (mean - start):.2f}"
            rows.append([f"{kind}, {count:,} sentences", label, seconds, f"{count / mean:.0f}", *ratios])
    header = [
        "Text",
        "Whole process",
        "Seconds",
        "Sentences a second",
        "× fastest",
        "Without either start-up",
    ]
    return table(header, rows)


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
    parser.add_argument("--auditor", default=Path(sys.executable).with_name("auditor"), help="the command")
    parser.add_argument("--trial", type=int, metavar="TEXTS", help="a short run, which leaves the docs alone")
    parser.add_argument("--fastest", nargs=2, metavar=("SETUP", "BATCH_SIZE"), help="skip the survey")
    arguments = parser.parse_args()
    web = [record["text"] for record in data.records(arguments.data, "human")]
    kinds = {"Web": web[: arguments.trial], "Chat": chat_texts()[: arguments.trial]}
    sentences = sentences_of(kinds["Web"])

    def show(name, markdown):
        print(markdown, end="\n\n", flush=True) if arguments.trial else publish(
            "performance.md", name, markdown
        )

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.backends_python, arguments.auditor)
        fetch(bench.identity)
        fastest = arguments.fastest
        if not fastest:
            fastest, markdown = survey(bench, sentences)
            show("survey", markdown)
        show("essay", essays(bench, arguments.data, sentences))
        bench.baseline(fastest[0], sentences[:1], 1)  # so that its files are converted, and in memory
        show("speed", head_to_head(bench, kinds, fastest))


if __name__ == "__main__":
    main()
