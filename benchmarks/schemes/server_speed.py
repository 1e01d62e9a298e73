"""Texts a second on one core, beside vLLM's and SGLang's detectors. It needs the wheels (see wheels.py)."""

import os
import time

import torch

from auditor import Auditor
from auditor.documents import from_text
from auditor.schemes import scheme
from auditor.schemes.common.search import p_values
from benchmarks.schemes import answers, corpus, wheels
from benchmarks.tables import publish, table


def rate(work, inputs):
    """The better of two runs, after one that warms up."""
    seconds = []
    for some in (inputs[:8], inputs, inputs):
        start = time.process_time()
        work(some)
        seconds.append(time.process_time() - start)
    return len(inputs) / min(seconds[1:])


def rates(mark, records):
    config = next(record["config"] for record in records if record["mark"] == mark)
    key, theirs = answers.key(mark, config), wheels.detector(answers.server(mark), config)
    auditor, ours = Auditor([key], workers=1), scheme(key.scheme).detector(key)
    marked = [record["text"] for record in records if record["config"] == config] * 8
    others = [record["text"] for record in records if record["config"] != config][: len(marked)]

    def scan(texts):
        return auditor.examine_batch([from_text(text, "text") for text in texts])

    def score(tokens):
        return [p_values(each) for each in ours.ngram_trials(list(map(ours.ngrams, tokens)))]

    def makers(tokens):
        return [theirs(each.tolist()) for each in tokens]

    pairs = [(rate(score, ours.tokens(others)), rate(makers, ours.tokens(others)))]
    pairs += [
        (rate(scan, texts), rate(lambda some: makers(ours.tokens(some)), texts)) for texts in (others, marked)
    ]
    return [f"{first:,.0f}/{second:,.0f} ({first / second:.1f}×)" for first, second in pairs], rate(
        ours.tokens, others
    )


if __name__ == "__main__":
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    torch.set_num_threads(1)
    measured = {title: rates(mark, answers.records("held-out")) for mark, title in answers.MARKS.items()}
    rows = [[title, *cells] for title, (cells, _) in measured.items()]
    limit = f"Tokenising alone allows {max(each for _, each in measured.values()):,.0f} a second."
    header = ["Mark", "Token ids to p-value", "Scan, unmarked", "Scan, marked"]
    publish(corpus.PAGE, "server-speed", f"{table(header, rows)}\n\n{limit}")
