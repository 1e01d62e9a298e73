"""What the timings scan: web text cut to size, and the corpus's answers under a fresh key."""

import json
import time

from auditor.schemes.pmark import new_key
from auditor.schemes.pmark.payload import Payload
from benchmarks.data import records
from benchmarks.evaluation.texts import corpus

POST = 12  # sentences


def documents(data, length, count=None):
    """Records of `length` sentences each, which share none."""
    sentences = [text["text"][a:b] for text in records(data, "human") for a, b in text["sentence_spans"]]
    starts = range(0, len(sentences) - length + 1, length)[:count]
    return [{"id": str(start), "text": " ".join(sentences[start : start + length])} for start in starts]


def chat(key, count, rng):
    """{kind of input: records}, from `count` chat answers. Those that are marked are replayed under `key`."""
    payload, answers = Payload.of(key), corpus("held-out", "fit")
    answers = [answers[place] for place in rng.permutation(len(answers))[:count]]
    unmarked = [answer.sentences for answer in answers]
    marked = [answer.replayed("offline-best", payload.pivots, payload.rows, rng) for answer in answers]
    kinds = {
        "unmarked": unmarked,
        "marked": marked,
        "mixed": [
            [*own[:14], "\n\n", *other] if place % 4 == 0 else other
            for place, (own, other) in enumerate(zip(marked, unmarked[::-1], strict=True))
        ],
        "grouped": [each[:3] for pair in zip(marked, unmarked, strict=True) for each in pair],
    }
    return {
        kind: [
            {"id": str(place), "text": "".join(each).strip(), "account": f"{place // 16}-{place % 2}"}
            for place, each in enumerate(texts)
        ]
        for kind, texts in kinds.items()
    }


def write_jsonl(path, listed):
    path.write_text("".join(json.dumps(record) + "\n" for record in listed), encoding="utf-8")
    return path


def fresh_key(folder, name="fresh"):
    new_key(4).save(path := folder / f"{name}.key")
    return path


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result
