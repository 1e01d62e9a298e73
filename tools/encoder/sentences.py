"""The sentences that the screen is calibrated on, all from this repository."""

import random
import re

from benchmarks.corpus import store

PARTS = ("fit", "base-fit")
FROM_EACH_POOL = 3
SWAPPED = (0, 0, 0.2, 0.5)  # the share of a sentence's longer words

# Prose alone would leave the ranges too narrow for these.
UNUSUAL = [
    "",
    "Yes.",
    "No!!!",
    "42",
    "lol ok ttyl :) #blessed @you",
    "Der Ausschuss hat den Antrag nach langer Beratung abgelehnt.",
    "Le conseil municipal se réunira jeudi pour voter le budget.",
    "La biblioteca permanecerá cerrada durante las fiestas.",
    "Поезд отправляется с третьего пути в половине восьмого.",
    "图书馆今天下午不开放。",
    "明日は雨が降るでしょう。",
    "وصل القطار إلى المحطة في الموعد المحدد.",
    "यह किताब बहुत पुरानी है।",
    "for (int i = 0; i < n; i++) { total += x[i] * w[i]; }",
    "Let f(x) = 3x^2 - 2x + 1, so that f'(x) = 6x - 2.",
    "See https://example.org/a/b?c=1&d=2 (pp. 12-19, 2nd ed., 1998).",
    "again and " * 150,
]


def calibration_sentences(tokenizer):
    """The corpus has few topics, so half of its sentences get other words from the model's vocabulary."""
    rng, ids = random.Random(0), tokenizer.get_vocab()
    words = sorted((word for word in ids if word.isascii() and word.isalnum() and len(word) > 1), key=ids.get)

    def varied(sentence, share):
        def word(match):  # the vocabulary lists common words first
            return words[int(len(words) * rng.random() ** 2)] if rng.random() < share else match[0]

        return re.sub("[A-Za-z]{4,}", word, sentence)

    pools = [pool for part in PARTS for record in store.records(part) for pool in record["pools"]]
    chosen = {store.embedded(each) for pool in pools for each in rng.choices(pool, k=FROM_EACH_POOL)}
    return [varied(sentence, rng.choice(SWAPPED)) for sentence in sorted(chosen)] + UNUSUAL
