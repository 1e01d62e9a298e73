"""Ways to change a text for a program and not for its reader. Each takes sentences and a random.Random."""

import textwrap

CYRILLIC = dict(zip("aceijopsxyABCEHIKMOPTX", "асеіјорѕхуАВСЕНІКМОРТХ", strict=True))
GREEK = dict(zip("aikovABEHIKMNOPTXYZ", "αικονΑΒΕΗΙΚΜΝΟΡΤΧΥΖ", strict=True))


def _each_character(sentences, rng, share, change):
    return "".join(change(c) if rng.random() < share else c for c in " ".join(sentences))


def zero_width(sentences, rng):
    return _each_character(
        sentences, rng, 0.2, lambda c: c + rng.choice("\u200b\u200c\u200d\u2060\ufeff\xad")
    )


def some_lookalikes(sentences, rng):
    letters = rng.choice([CYRILLIC, GREEK])
    return _each_character(sentences, rng, 0.2, lambda c: letters.get(c, c))


def all_lookalikes(sentences, rng):
    letters = rng.choice([CYRILLIC, GREEK])
    return _each_character(sentences, rng, 1, lambda c: letters.get(c, c))


def odd_spaces(sentences, rng):
    spaces = "\xa0\u2002\u2003\u2009\u200a\u202f\u205f\u3000\u2800"
    return _each_character(sentences, rng, 0.7, lambda c: rng.choice(spaces) if c == " " else c)


def wrapped(sentences, rng):
    return rng.choice(["\n", "\r\n"]).join(textwrap.wrap(" ".join(sentences), rng.randint(40, 100)))


def bulleted(sentences, rng):
    bullet = rng.choice("-*•")
    return "\n".join(f"{bullet} {sentence.removesuffix('.')}" for sentence in sentences)


def numbered(sentences, rng):
    width, items = rng.randint(60, 100), enumerate(sentences, 1)
    return "\n".join(textwrap.fill(f"{number}. {item.removesuffix('.')}", width) for number, item in items)


def one_a_line(sentences, rng):
    return "\n".join(sentence.removesuffix(".") for sentence in sentences)


def combined(sentences, rng):
    text = rng.choice([wrapped, bulleted, numbered])(sentences, rng)
    for disguise in (some_lookalikes, odd_spaces, zero_width):
        text = disguise([text], rng)
    return text


DISGUISES = {
    "zero-width characters": zero_width,
    "look-alikes for a fifth of the letters that have one": some_lookalikes,
    "look-alikes for all of them": all_lookalikes,
    "odd spaces": odd_spaces,
    "hard-wrapped lines": wrapped,
    "bulleted list without full stops": bulleted,
    "wrapped, numbered list without full stops": numbered,
    "a sentence a line, no bullets or full stops": one_a_line,
    "several at once": combined,
}

# Repeated, each of these is a worst case for one of the splitter's patterns or loops.
HOSTILE_UNITS = [
    *(
        "a",
        " ",
        "\n",
        ".",
        ". ",
        "a.",
        "a. ",
        "?!",
        '."',
        ".)",
        "1.",
        "1,",
        "-",
        "a-\n",
        "\n- ",
        "1. \n",
        "A\n",
    ),
    *('"a ', " 'a", "a'", "«", "„a", "。", "\u200b", "a\u200b", "\xa0", "а", "а ", "aа", "aα ", "да ", "\r"),
    *(
        "(A ",
        "(",
        "a[",
        "[1]",
        "](",
        "[a](",
        "<a ",
        "<p>",
        "<!--",
        "<style>",
        "&a",
        "*a ",
        "|",
        "| a\n",
        "```\n",
    ),
    *("\n> ", "@a ", "\n* a", "\n1. A", " http://", "aa.1,", "\n[a", "\n\n-", "😀", "# a\n"),
    "👩\u200d",
    "\ufe0f",
    "\u0301\u0316",
]
