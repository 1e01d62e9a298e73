"""The data folder (described in docs/evaluation.md), and exact vectors that are kept between runs."""

import argparse
import gzip
import json
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

from auditor.encoder import DEFAULT_ENCODER, Encoded, identify, load, profiles
from auditor.private import cache_folder
from auditor.schemes.pmark import import_key


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", type=Path, required=True, help="the data folder")
    return arguments


def records(data, name):
    """The records of `name`: human, marked, edited or pools."""
    path = Path(data, f"{name}.jsonl")
    opened = path.open("rb") if path.exists() else gzip.open(f"{path}.gz")  # noqa: SIM115
    with opened as lines:
        return [json.loads(line) for line in lines]


def authors_key(data):
    return import_key(Path(data, "secret_mbit.json"), {"channels": "4", "pivot_seed": "42"})


@cache
def _encoder(identity):
    return load(identity)


def vectors(sentences, identity=None, precision="exact"):
    """[sentence, dimension]."""
    identity = identity or identify(DEFAULT_ENCODER)
    name = identity.sha256 if precision == "exact" else Path(profiles.find(identity).screen).stem
    encoded = stored(name, sentences, lambda new: _encoder(identity).encode(new, precision).vectors)
    return encoded.reshape(-1, identity.dimension)


def stored(name, sentences, encode):
    """The vectors in the store `name`, to which `encode` adds those that it lacks."""
    with closing(sqlite3.connect(cache_folder("benchmarks") / f"{name}.db", timeout=600)) as store:
        store.execute("pragma synchronous = off")
        store.execute("create table if not exists vectors (text primary key, vector)")
        find = "select vector from vectors where text = ?"
        known = {text: row[0] for text in set(sentences) for row in store.execute(find, (text,))}
        new = sorted(set(sentences) - known.keys(), key=len)
        for first in range(0, len(new), 1000):
            part = new[first : first + 1000]
            encoded = dict(zip(part, map(np.ndarray.tobytes, encode(part)), strict=True))
            with store:
                store.executemany("insert or ignore into vectors values (?, ?)", encoded.items())
            known |= encoded
    return np.array([np.frombuffer(known[text], np.float32) for text in sentences], np.float32)


class StoredEncoder:
    """For `Auditor(..., encoders=StoredEncoder)`: the exact encoder, through the store above."""

    def __init__(self, identity):
        self.identity = identity

    def encode(self, sentences, precision="exact"):
        return Encoded(vectors(sentences, self.identity), np.zeros(len(sentences), bool), "exact")
