"""Writes the marked texts in tests/schemes/texts/. Their rewordings must then be made again."""

import argparse
import json
from functools import cache

import numpy as np
import torch

from auditor.private import cache_folder
from auditor.schemes import scheme
from auditor.schemes.pmark.payload import Payload
from auditor.sentences import split_text
from benchmarks import data
from tests.marker import choose
from tests.schemes import corpus, makers

PROMPTS = corpus.texts("prompts")
TOKENS, TOP_K = 200, 50
SENTENCES, CANDIDATES, CANDIDATE_TOKENS, CONTEXT_TOKENS = 16, 16, 48, 40
REPLAYED_SENTENCES, PMARK_CANDIDATES = 12, 64


@cache
def not_prose() -> list[int]:
    """Line breaks and special tokens: without them a small model stays in one paragraph."""
    tokenizer = makers.tokenizer()
    pieces = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
    return [token for token, piece in enumerate(pieces) if "\n" in piece] + tokenizer.all_special_ids


def save(name: str, texts: list[str]) -> None:
    (corpus.CORPUS / f"{name}.txt").write_text("".join(f"{text.strip()}\n" for text in texts), "utf-8")


def token_level(name: str) -> None:
    if name == "upv":
        mark = {"logits_processor": [makers.markllm(corpus.config(name)).logits_processor]}
    else:
        mark = {"watermarking_config": makers.watermarking(corpus.config(name))}
    prompts = makers.tokenizer()(PROMPTS, return_tensors="pt", padding=True)
    torch.manual_seed(0)
    written = makers.model().generate(
        **prompts, **mark, do_sample=True, top_k=TOP_K, max_new_tokens=TOKENS, suppress_tokens=not_prose()
    )
    save(name, makers.tokenizer().batch_decode(written[:, prompts.input_ids.shape[1] :]))


@torch.inference_mode()
def candidates(contexts: list[str], mark) -> list[list[str]]:
    """Next sentences for each context, sampled through the token-level `mark`. Overlong ones are dropped."""
    tokenizer, model = makers.tokenizer(), makers.model()
    given = tokenizer(contexts, return_tensors="pt", padding=True)
    ids, seen = given.input_ids[:, -CONTEXT_TOKENS:], given.attention_mask[:, -CONTEXT_TOKENS:]
    output = model(ids, attention_mask=seen, logits_to_keep=1)
    rows = owners = torch.arange(len(contexts)).repeat_interleave(CANDIDATES)
    past, logits, start = output.past_key_values, output.logits[rows, -1], ids.shape[1]
    ids, seen, banned = ids[rows], seen[rows], torch.tensor(not_prose())
    pools: list[list[str]] = [[] for _ in contexts]
    for _ in range(CANDIDATE_TOKENS):
        best = mark(ids, logits.float().index_fill_(1, banned, -torch.inf)).topk(TOP_K)
        ids = torch.hstack([ids, best.indices.gather(1, torch.multinomial(best.values.softmax(1), 1))])
        going = torch.ones(len(ids), dtype=torch.bool)
        for row, text in enumerate(tokenizer.batch_decode(ids[:, start:])):
            before = text.rpartition(" ")[0].strip()
            if before.endswith((".", "?", "!", '."', ".”")) and len(split_text(f"{before} The")) > 1:
                pools[owners[row]].append(before)
                going[row] = False
        if not going.any():
            break
        past.batch_select_indices(rows[going])
        ids, owners, seen = ids[going], owners[going], torch.nn.functional.pad(seen[going], (0, 1), value=1)
        logits = model(ids[:, -1:], attention_mask=seen, past_key_values=past).logits[:, -1]
        rows = torch.arange(len(ids))
    return pools


def hybrid() -> None:
    """Green-Red marks every candidate, and PMark chooses among them."""
    from sentence_transformers import SentenceTransformer

    key = Payload.of(corpus.key("pmark"))
    encoder = SentenceTransformer(key.encoder.name, model_kwargs={"dtype": torch.bfloat16})
    mark = makers.watermarking(corpus.config("green-red")).construct_processor(len(makers.tokenizer()), "cpu")
    texts = list(PROMPTS)
    for row in range(1, SENTENCES + 1):
        if not _stored(row).exists():
            torch.manual_seed(row)
            pools = candidates(texts, mark)
            flat = [sentence for pool in pools for sentence in pool]
            owners = np.repeat(np.arange(len(pools)), [len(pool) for pool in pools])
            np.savez(_stored(row), sentences=flat, owners=owners, vectors=encoder.encode(flat))
        step, bits = dict(np.load(_stored(row))), key.bits.reshape(-1, key.channels)[row]
        for text in range(len(texts)):
            own, rng = step["owners"] == text, np.random.default_rng([row, text])
            texts[text] += (
                " "
                + step["sentences"][own][choose("offline-best", step["vectors"][own] @ key.pivots, bits, rng)]
            )
    save("hybrid", [text.removeprefix(prompt) for text, prompt in zip(texts, PROMPTS, strict=True)])


def replayed(name: str) -> None:
    """A sentence-level marker's rule, run over the hybrid's candidates for each prompt, none used twice."""
    steps = [dict(np.load(_stored(row))) for row in range(1, SENTENCES + 1)]
    sentences, owners, vectors = (np.concatenate([step[field] for step in steps]) for field in steps[0])
    rows = np.concatenate([np.full(len(step["owners"]), row) for row, step in enumerate(steps)])
    if name == "k-semstamp":
        from sklearn.cluster import KMeans

        centroids = KMeans(8, random_state=0).fit(vectors).cluster_centers_
        torch.save(torch.tensor(centroids), corpus.CORPUS / "centroids.pt")
    pick, texts = _pmark_rule if name == "pmark" else _rejection_rule, []
    for text, previous in enumerate(data.vectors(PROMPTS)):
        chosen: list[int] = []
        for row in range(REPLAYED_SENTENCES):
            pool = np.flatnonzero((owners == text) & (rows >= row) & ~np.isin(sentences, sentences[chosen]))
            chosen.append(
                pool[pick(name, vectors[pool], previous, row + 1, np.random.default_rng([row, text]))]
            )
            previous = vectors[chosen[-1]]
        texts.append(" ".join(sentences[chosen]))
    save(name, texts)


def _pmark_rule(name, vectors, previous, row, rng) -> int:
    key = Payload.of(corpus.key(name))
    return choose(
        "offline-best", vectors[:PMARK_CANDIDATES] @ key.pivots, key.bits.reshape(-1, key.channels)[row], rng
    )


def _rejection_rule(name, vectors, previous, row, rng) -> int:
    """The first candidate that lies in a valid bin and clear of its edges, or else the last that is tried."""
    key, fields = corpus.key(name), json.loads(corpus.config(name).read_bytes())
    bins, directions, tried = (
        scheme(name).detector(key).bins,
        key.tables["directions"],
        vectors[: fields["N_max"]],
    )
    cosines = tried @ directions.T / np.linalg.norm(directions, axis=1)
    margins = abs(cosines).min(1) if name == "semstamp" else np.diff(np.sort(cosines))[:, -1]
    valid = np.isin(bins(tried), key.tables["valid"][bins(previous[None])])
    return int(min([*np.flatnonzero(valid & (margins > fields["margin_m"])), len(tried) - 1]))


def _stored(row: int):
    return cache_folder("benchmarks") / f"hybrid-pools-{row}.npz"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=["hybrid", *corpus.NAMES], help="hybrid goes first")
    for name in parser.parse_args().names:
        if name == "hybrid":
            hybrid()
        else:
            (token_level if name in corpus.TOKEN_LEVEL else replayed)(name)
