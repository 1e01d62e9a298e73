"""Writes examples/ anew, from a real chat model under examples/demo.key. Each run gives other texts."""

import json
from pathlib import Path

import numpy as np
import torch

from auditor.keys import Key
from auditor.schemes.pmark.payload import Payload
from benchmarks.corpus import generate, store
from benchmarks.corpus.sampler import Model

EXAMPLES = Path(__file__).parent.parent / "examples"
ESSAY = "Write an essay in plain language, without a title, on {}."
POST = "In a few sentences, as a customer, praise {}."
# Name: prompt, variant, sentences.
ANSWERS = {
    "printing": (ESSAY.format("how the printing press changed Europe"), "offline-best", 22),
    "wetlands": (ESSAY.format("why coastal wetlands matter"), "online", 19),
    "railways": (ESSAY.format("how railways changed small towns"), "offline-cascade", 14),
    "stations": (ESSAY.format("the railway station as a meeting place"), "unmarked", 10),
    "sleep": (ESSAY.format("what sleep does for memory"), "unmarked", 14),
    "markets": (ESSAY.format("open-air markets in city life"), "unmarked", 14),
}
PRODUCTS = [
    "a kettle",
    "a hotel",
    "a backpack",
    "a cafe",
    "a desk lamp",
    "a phone case",
    "a garden hose",
    "a pan",
]
ACCOUNTS = {"account-1": "unmarked", "account-2": "offline-best"}


def write(name, text):
    (EXAMPLES / name).write_text(text.strip() + "\n", encoding="utf-8", newline="\n")


def edited(sentences):
    """A title added, one sentence dropped, one inserted, and two joined."""
    second = sentences[9].strip()
    joined = f"{sentences[8].rstrip('.')}; {second[0].lower()}{second[1:]}"
    inserted = " My grandfather was a printer, and I still remember the smell of his workshop."
    title = "Essay 2: How print changed Europe\n\n"
    return "".join([title, *sentences[:3], *sentences[4:7], inserted, sentences[7], joined, *sentences[10:]])


def main():
    key, rng = Payload.of(Key.load(EXAMPLES / "demo.key")), np.random.default_rng()
    model, plan = Model(store.MODELS["fit"]), dict(ANSWERS)
    plan |= {
        (name, each): (POST.format(each), variant, 2)
        for name, variant in ACCOUNTS.items()
        for each in PRODUCTS
    }
    tasks = [
        generate.mark(
            model,
            {"id": name, "kind": "essay", "prompt": prompt, "variant": variant},
            key.pivots,
            key.rows,
            rng,
            (count, count),
            1 if variant == "unmarked" else generate.SAMPLES,
        )
        for name, (prompt, variant, count) in plan.items()
    ]
    made = {record["id"]: record["sentences"] for record in model.run(tasks, generate.TOGETHER)}
    write("texts/marked-offline.txt", "".join(made["printing"]))
    write("texts/edited.txt", edited(made["printing"]))
    write("texts/short.txt", "".join(made["printing"][:3]))
    write("texts/marked-online.txt", "".join(made["wetlands"]))
    write("marked-online.prompt", ANSWERS["wetlands"][0])
    parts = made["stations"][:5], made["railways"], made["stations"][5:]
    write("texts/mixed.txt", "\n\n".join("".join(part).strip() for part in parts))
    for topic in ("sleep", "markets"):
        write(f"texts/unmarked-{topic}.txt", "".join(made[topic]))
    posts = [(name, "".join(made[name, each]).strip()) for each in PRODUCTS for name in ACCOUNTS]
    records = ({"id": f"post-{i}", "account": name, "text": text} for i, (name, text) in enumerate(posts, 1))
    write("posts.jsonl", "\n".join(map(json.dumps, records)))


if __name__ == "__main__":
    torch.set_num_threads(1)
    main()
