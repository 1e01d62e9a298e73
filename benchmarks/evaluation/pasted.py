"""Texts and accounts that are put together from several responses under one key, by replaying the marker."""

import numpy as np

from auditor.documents import from_text, group_of
from benchmarks.corpus import store
from benchmarks.evaluation.trials import DEFAULT, detected, fresh_keys, text_of


def fresh_key(rng, channels=4):
    return tuple(part[0] for part in fresh_keys(rng, 1, channels))


def pieces(answers, variant, key, rng, marked, length, unmarked=0, first=0):
    """[(text, whether it is marked)] in random order: `length` sentences of each answer, from `first` on."""
    enough = [answer for answer in answers if len(answer.sentences) >= first + length]
    found = []
    for place, index in enumerate(np.resize(rng.permutation(len(enough)), marked + unmarked)):
        answer, own = enough[index], key if place < marked else fresh_key(rng)
        sentences = answer.replayed(variant if place < marked else "online", *own, rng, first + length)
        found.append(("".join(sentences[first:]).strip(), place < marked))
    return [found[i] for i in rng.permutation(len(found))]


def account(posts):
    return group_of("account", [from_text(text, str(number)) for number, (text, _) in enumerate(posts)])


def essay(paragraphs):
    return from_text("\n\n".join(text for text, _ in paragraphs), "essay")


def rate(join, answers, variant, rng, sizes, count, alphas=(DEFAULT,)):
    """[alpha]: the share detected. The vectors are those of the corpus's pools."""
    flags = []
    for _ in range(count):
        document = join(pieces(answers, variant, key := fresh_key(rng), rng, *sizes))
        flags.append(detected(text_of(document, store.pool_vectors), key, alphas, encode=None))
    return np.concatenate(flags).mean(0)
