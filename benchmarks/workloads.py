"""Unmarked posts, essays and a book, cut from the web texts, a fresh key to scan them with, and a timer."""

import json
import time

from auditor.schemes.pmark import new_key
from benchmarks.data import records

POST, ESSAY = 12, 50  # sentences


def documents(data, length, count=None):
    """Records of `length` sentences each, which share none."""
    sentences = [text["text"][a:b] for text in records(data, "human") for a, b in text["sentence_spans"]]
    starts = range(0, len(sentences) - length + 1, length)[:count]
    return [{"id": str(start), "text": " ".join(sentences[start : start + length])} for start in starts]


def write_jsonl(path, listed):
    path.write_text("".join(json.dumps(record) + "\n" for record in listed), encoding="utf-8")
    return path


def fresh_key(folder):
    new_key(4).save(path := folder / "fresh.key")
    return path


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result
