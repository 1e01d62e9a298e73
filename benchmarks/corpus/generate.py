"""Marks the corpus's texts as a chat service, or the PMark authors' generator, would.

python -m benchmarks.corpus.generate PART...    adds what each part still lacks; about an hour a part
"""

import argparse
import json
import lzma
import secrets
from itertools import islice

import numpy as np
import torch

from auditor.resampling import Sampling
from auditor.sentences.punkt import punkt_spans
from benchmarks.corpus import prompts, store
from benchmarks.corpus.sampler import Context, Model
from tests.marker import choose

SAMPLES = 32
SENTENCES = {"essay": (26, 26), "review": (1, 16), "post": (1, 14), "advice": (1, 18), "base": (12, 12)}
TOGETHER = 3


def planned(part):
    """(kind, prompt) for each text. The halves alternate, and the larger model gets the last prompts."""
    if part.startswith("base"):
        openings = prompts.OPENINGS.splitlines()
        return [("base", each) for each in (openings[:36] if part == "base-fit" else openings[36:])]
    plan = []
    for kind, larger in {"essay": 6, "review": 4, "post": 4, "advice": 6}.items():
        every = prompts.chat_prompts(kind)
        parts = {"fit": every[:-larger:2], "held-out": every[1:-larger:2], "larger": every[-larger:]}
        plan += [(place / len(parts[part]), kind, prompt) for place, prompt in enumerate(parts[part])]
    return [each[1:] for each in sorted(plan)]


def first_sentence(continuation):
    """With the white space before it, and whether another sentence has begun."""
    spans = list(islice(punkt_spans(continuation), 2))
    return continuation[: spans[0][1]] if spans else "", len(spans) > 1


def mark(model, record, pivots, rows, rng, lengths=None, samples=SAMPLES):
    """A task that fills in the record's `sentences`, each with its leading white space, and its `pools`."""
    chat, (fewest, most) = record["kind"] != "base", lengths or SENTENCES[record["kind"]]
    text = store.CHAT.render(record["prompt"]) if chat else record["prompt"]
    context, sentences, pools = Context(model, Sampling()), [], []

    def complete(written):
        return any(stop in written[-24:-1] for stop in ".?!") and first_sentence(written)[1]

    while len(sentences) < most:
        drawn = yield from context.continuations(text, samples, complete, len(sentences) >= fewest)
        pool = [first_sentence(each)[0] for each in drawn]
        # The answer ends as often as it would without a mark.
        if not any(pool) or (len(sentences) >= fewest and not pool[rng.integers(samples)]):
            break
        pool = [each if chat else " " + store.embedded(each.replace("\n", "")) for each in pool if each]
        place = rng.integers(len(pool))
        if record["variant"] != "unmarked":
            bits = rows[len(sentences) + 1] >> np.arange(pivots.shape[1]) & 1
            place = choose(record["variant"], store.pool_vectors(pool) @ pivots, bits, rng)
        sentences.append(pool[place])
        pools.append(pool)
        text += pool[place]
    return record | {"sentences": sentences, "pools": pools}


def generate(part):
    path, rng = store.FOLDER / f"{part}.jsonl.xz", np.random.default_rng()
    records = store.records(part) if path.exists() else []
    model, done, tasks = Model(store.MODELS[part]), {record["id"] for record in records}, []
    counts = dict.fromkeys(SENTENCES, 0)
    for kind, prompt in planned(part):
        counts[kind] += 1
        record = {
            "id": f"{part}/{kind}-{counts[kind]}",
            "kind": kind,
            "prompt": prompt,
            "variant": "online" if counts[kind] % 2 else "offline-best",
            "key_seed": secrets.randbits(63),
        }
        if record["id"] not in done:
            tasks.append(mark(model, record, *store.seeded_key(record["key_seed"]), rng))
    for record in model.run(tasks, TOGETHER):
        records.append(record)
        draft = path.with_suffix(".draft")
        draft.write_bytes(lzma.compress("".join(json.dumps(each) + "\n" for each in records).encode()))
        draft.replace(path)
        print(record["id"], len(record["sentences"]), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=store.MODELS)
    torch.set_num_threads(1)
    for name in parser.parse_args().parts:
        generate(name)
