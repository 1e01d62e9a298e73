"""Writes the corpus that tests/schemes/answers.py describes, in about ten minutes on one core."""

import argparse
import json
import lzma
import random

import torch

from auditor.resampling import Sampling
from benchmarks.corpus import prompts, store
from benchmarks.corpus.sampler import TOP_K, Model, Step
from tests.schemes import answers, wheels

KEYS = {"fit": 1, "held-out": 3}  # for each mark
ANSWERS_A_KEY, MOST_TOKENS, SLOTS, WIDTH = 8, 400, 512, 4


class Answer:
    def __init__(self, model, mark, config, prompt):
        self.record = {"mark": mark, "config": config, "prompt": prompt, "tokens": [], "chances": []}
        self.tokens, self.seen, self.ended = self.record["tokens"], set(), False
        self.prompt = model.tokenizer.encode(store.CHAT.render(prompt)).ids
        self.cache = torch.zeros(
            (len(model.layers), 2, model.groups, SLOTS, model.width), dtype=torch.bfloat16
        )

    def step(self):
        every = self.prompt + self.tokens
        new = range(len(every) - 1 if self.tokens else 0, len(every))
        visible = torch.arange(len(every)) <= torch.tensor(new)[:, None]
        return Step(every[new.start :], list(new), visible, self.cache, 1)

    def context(self):
        """As each server starts a response, and whether it marks the next token."""
        mark = self.record["mark"]
        before = self.prompt if mark in ("sglang", "sglang-dual") else [0] * WIDTH
        context = tuple((before + self.tokens)[-WIDTH:])
        marks = context not in self.seen and (answers.server(mark) != "vllm" or len(self.tokens) >= WIDTH)
        self.seen.add(context)
        return context, marks


class MarkingModel(Model):
    @torch.inference_mode()
    def write(self, groups):
        """Each group holds the answers under one key."""
        while groups := [going for group in groups if (going := [a for a in group if not a.ended])]:
            logits = torch.cat(self._logits([answer.step() for group in groups for answer in group]))
            for group, own in zip(groups, logits.split([len(group) for group in groups]), strict=True):
                self._extend(group, own)

    def _extend(self, group, logits):
        likeliest, tokens = (logits / Sampling.temperature).softmax(1).topk(TOP_K)
        likeliest[likeliest.cumsum(1) - likeliest > Sampling.top_p] = 0
        vocabulary = tokens[likeliest > 0].unique()
        chances = logits.zero_().scatter_(1, tokens, likeliest / likeliest.sum(1, keepdim=True))[
            :, vocabulary
        ]
        contexts, marks = map(torch.tensor, zip(*(answer.context() for answer in group), strict=True))
        server, config = answers.server(group[0].record["mark"]), group[0].record["config"]
        marked = wheels.marked_choice(server, config, contexts, chances, vocabulary)
        for answer, row, column in zip(
            group, chances, marked.where(marks, wheels.drawn(chances)), strict=True
        ):
            if (token := int(vocabulary[column])) != self.config["eos_token_id"]:
                answer.tokens.append(token)
                answer.record["chances"].append(float(f"{row[column]:.2g}"))
            answer.ended = token == self.config["eos_token_id"] or len(answer.tokens) == MOST_TOKENS


def generate(model, part):
    """The parts share no prompt."""
    every = [prompt for kind in prompts.FORMS for prompt in prompts.chat_prompts(kind)]
    own, rng, lines = every[list(KEYS).index(part) :: 2], random.SystemRandom(), []
    orders = {mark: rng.sample(own, len(own)) for mark in answers.MARKS}
    for _ in range(KEYS[part]):
        configs = {mark: answers.fresh_config(mark, rng) for mark in answers.MARKS}
        groups = [
            [Answer(model, mark, config, orders[mark].pop()) for _ in range(ANSWERS_A_KEY)]
            for mark, config in configs.items()
        ]
        model.write(groups)
        records = [a.record | {"text": model.tokenizer.decode(a.tokens)} for group in groups for a in group]
        lines += [json.dumps(record, separators=(",", ":")) + "\n" for record in records]
        answers.path(part).write_bytes(lzma.compress("".join(lines).encode()))
        print(part, len(lines), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=KEYS)
    torch.set_num_threads(1)
    loaded = MarkingModel(answers.MODEL)
    for name in parser.parse_args().parts:
        generate(loaded, name)
