"""Samples many continuations of many contexts from a Llama-style model on one CPU core.

Continuations that agree so far share their computation, and several contexts share each matrix product.
A task is a generator that yields a `Step` and is sent its logits; `Model.run` drives the tasks.
"""

import json
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from scipy.linalg import hadamard
from tokenizers import Tokenizer
from torch.nn import functional

POSITIONS = 4096
TOP_K = 400  # the nucleus is sought among this many tokens
SLOT_STEP = 128  # attention is padded to a multiple, since oneDNN compiles a kernel for each shape
HADAMARD = torch.tensor(hadamard(64) / 8).bfloat16()


class Step(NamedTuple):
    tokens: list
    positions: list
    visible: torch.Tensor  # [token, slot]; the tokens themselves fill the last slots
    cache: torch.Tensor  # [layer, key or value, head, slot, dimension]
    wanted: int  # logits for this many of the last tokens


class Model:
    def __init__(self, name):
        folder = Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))
        self.config = config = json.loads((folder / "config.json").read_text())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.heads, self.groups = config["num_attention_heads"], config["num_key_value_heads"]
        self.width = config["hidden_size"] // self.heads
        weights = load_file(folder / "model.safetensors")
        self.embedding, self.norm = weights["model.embed_tokens.weight"], weights["model.norm.weight"].float()
        self.head = _packed(self.embedding)
        self.layers = [_layer(weights, index) for index in range(config["num_hidden_layers"])]
        speeds = config["rope_theta"] ** -(torch.arange(0, self.width, 2) / self.width)
        angles = torch.outer(torch.arange(POSITIONS), speeds)
        self.cos, self.sin = angles.cos().repeat(1, 2), torch.cat([-angles.sin(), angles.sin()], 1)

    @torch.inference_mode()
    def run(self, tasks, together):
        """Yield each task's result as it ends."""
        tasks, steps = iter(tasks), {}
        while steps := steps | {task: next(task) for task in islice(tasks, together - len(steps))}:
            for task, logits in zip(list(steps), self._logits(list(steps.values())), strict=True):
                try:
                    steps[task] = task.send(logits)
                except StopIteration as end:
                    del steps[task]
                    yield end.value

    def _logits(self, steps):
        sizes = [len(step.tokens) for step in steps]
        positions = [position for step in steps for position in step.positions]
        cos, sin = self.cos[positions, None], self.sin[positions, None]
        masks = [self._mask(step.visible, step.cache.shape[3]) for step in steps]
        state = self.embedding[[token for step in steps for token in step.tokens]].float()
        for index, (norm, qkv, out, second_norm, gate_up, down) in enumerate(self.layers):
            heads = _times(self._normed(state, norm), qkv).view(len(state), -1, self.width)
            turned = heads[:, : self.heads + self.groups]
            turned.copy_(turned * cos + turned.roll(self.width // 2, -1) * sin)
            attended = [
                self._attend(part, step.cache[index], step.visible.shape[1], mask)
                for part, step, mask in zip(heads.bfloat16().split(sizes), steps, masks, strict=True)
            ]
            state += _times(torch.cat(attended), out)
            gate, up = _times(self._normed(state, second_norm), gate_up).chunk(2, 1)
            state += _times(functional.silu(gate) * up, down)
        last = [part[-step.wanted :] for part, step in zip(state.split(sizes), steps, strict=True)]
        logits = _times(self._normed(torch.cat(last), self.norm), self.head)
        return logits.split([step.wanted for step in steps])

    def _mask(self, visible, slots):
        padded = functional.pad(visible, (0, slots - visible.shape[1]))
        return torch.where(padded, 0.0, -torch.inf).bfloat16().repeat_interleave(self.heads // self.groups, 0)

    def _attend(self, heads, cache, used, mask):
        count = len(heads)
        cache[:, :, used - count : used] = heads[:, self.heads :].unflatten(1, (2, -1)).permute(1, 2, 0, 3)
        queries = heads[:, : self.heads].unflatten(1, (self.groups, -1)).transpose(0, 1).flatten(1, 2)
        keys, values = cache
        mixed = (queries * self.width**-0.5 @ keys.mT).add_(mask).softmax(-1) @ values
        return mixed.unflatten(1, (count, -1)).transpose(0, 1).reshape(count, -1)

    def _normed(self, state, weight):
        return functional.rms_norm(state, weight.shape, weight, self.config["rms_norm_eps"])


class Context:
    """A growing text, whose cached keys and values outlive each round of sampling."""

    def __init__(self, model, sampling):
        self.model, self.sampling, self.tokens = model, sampling, []
        shape = (len(model.layers), 2, model.groups, 1, model.width)
        self.cache = torch.zeros(shape, dtype=torch.bfloat16)

    def continuations(self, text, count, complete, may_end=True):
        """A task that gives `count` texts. Each ends with the model's last token or once it is `complete`."""
        tokenizer, end = self.model.tokenizer, self.model.config["eos_token_id"]
        tokens = tokenizer.encode(text).ids
        pairs = zip(self.tokens, tokens[:-1], strict=False)
        known = next((i for i, (a, b) in enumerate(pairs) if a != b), min(len(self.tokens), len(tokens) - 1))
        self.tokens, visible = tokens, torch.ones(len(tokens), len(tokens), dtype=torch.bool).tril()[known:]
        self._make_room(torch.arange(known), len(tokens) - known)
        logits = yield Step(tokens[known:], list(range(known, len(tokens))), visible, self.cache, 1)
        branches, visible, done = [((), count)], visible[-1:], []
        while True:
            if not may_end:
                logits[:, end] = -torch.inf
            grown = defaultdict(int)
            for parent, ((_, size), drawn) in enumerate(
                zip(branches, self._draw(logits, count), strict=True)
            ):
                for token in drawn[:size]:
                    grown[parent, token] += 1
            alive, parents = [], []
            for (parent, token), size in grown.items():
                branch = (*branches[parent][0], token)
                written = tokenizer.decode(branch)
                if token == end or len(branch) >= self.sampling.max_tokens or complete(written):
                    done += [written] * size
                else:
                    alive.append((branch, size))
                    parents.append(parent)
            if not (branches := alive):
                return done
            visible = visible[parents]
            if visible.shape[1] + len(alive) > self.cache.shape[3]:
                seen = visible.any(0).nonzero()[:, 0]
                self._make_room(seen, 2 * len(alive))
                visible = visible[:, seen]
            visible = torch.cat([visible, torch.eye(len(alive), dtype=torch.bool)], 1)
            positions = [len(tokens) + len(alive[0][0]) - 1] * len(alive)
            logits = yield Step([each[-1] for each, _ in alive], positions, visible, self.cache, len(alive))

    def _make_room(self, kept, room):
        """Keeps only these slots. The cache stays contiguous, or every product would copy it."""
        slots = len(kept) + room
        order = functional.pad(kept, (0, room + -slots % SLOT_STEP))
        self.cache = self.cache.index_select(3, order)

    def _draw(self, logits, count):
        chances, tokens = (logits / self.sampling.temperature).softmax(1).topk(TOP_K)
        chances[chances.cumsum(1) - chances > self.sampling.top_p] = 0
        return tokens.gather(1, torch.multinomial(chances, count, replacement=True)).tolist()


def _layer(weights, index):
    def take(*names):
        return torch.cat([weights.pop(f"model.layers.{index}.{name}.weight") for name in names])

    return (
        take("input_layernorm").float(),
        _packed(take("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj")),
        _packed(take("self_attn.o_proj")),
        take("post_attention_layernorm").float(),
        _packed(take("mlp.gate_proj", "mlp.up_proj")),
        _packed(take("mlp.down_proj")),
    )


def _packed(weight):
    """8-bit, with a scale for each output, in oneDNN's own layout."""
    rotated = _rotated(weight)
    scales = rotated.abs().amax(1) / 127
    levels = (rotated / scales[:, None]).round().to(torch.int8)
    packed = torch.ops.onednn.qlinear_prepack(levels, [64, levels.shape[1]])
    return packed, scales, torch.zeros(len(scales), dtype=torch.long)


def _times(state, weight):
    """With 8-bit activations, and a scale for each token."""
    rotated = _rotated(state)
    scales = rotated.abs().amax(1, keepdim=True) / 127
    levels = rotated.div_(scales).add_(128.5).to(torch.uint8)
    product = torch.ops.onednn.qlinear_pointwise(
        levels, 1.0, 128, *weight, None, 1.0, 0, torch.float32, "none", [], ""
    )
    return product.mul_(scales)


def _rotated(matrix):
    """A Hadamard rotation of both factors keeps their product, and spreads outliers (arXiv 2404.00456)."""
    return (matrix.bfloat16().view(-1, 64) @ HADAMARD).view(matrix.shape).float()
