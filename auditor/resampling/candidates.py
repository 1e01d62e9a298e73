"""Continuations -> candidate sentences, cut as PMark's generator cuts them."""

from collections.abc import Sequence

from auditor.sentences.punkt import punkt_spans

# A server drops the stop string, so each begins with the full stop that `candidate` puts back.
QUICK_STOPS = (". ", ".\n")
CAREFUL_STOPS = (".\n",)  # several times the tokens, but safe from "Dr. " and "U.S. "


def candidate(continuation: str, *, chat: bool = False) -> str | None:
    """The first sentence as the generator embeds it, or None if there is none.

    The authors' generator removes line breaks. A chat service keeps them, so to it they are white space.
    """
    # A reply may hold half of a surrogate pair, which no tokenizer takes.
    text = continuation.encode(errors="ignore").decode().replace("“", '"').replace("”", '"')
    text = " ".join((text if chat else text.replace("\n", "")).split())
    sentences = (text[start:end] for start, end in punkt_spans(text))
    first = next((each for each in sentences if any(map(str.isalnum, each))), None)
    return first if first is None or first.endswith((".", "?", "!", '"')) else first + "."


def candidates(continuations: Sequence[str], *, chat: bool = False) -> tuple[str, ...]:
    return tuple(filter(None, (candidate(each, chat=chat) for each in continuations)))


def stopped_early(continuations: Sequence[str]) -> bool:
    """Whether the quick stops fell on an abbreviation in over a quarter of the continuations."""
    # The first 16 decide, so that a small pool stays a part of a larger one.
    sample = candidates(continuations[:16], chat=True)
    return 4 * sum(candidate(f"{text} Smith left.") != text for text in sample) > len(sample)


def trigrams(text: str) -> set[bytes]:
    """Of UTF-8 bytes, so that the count means much the same in every script."""
    raw = text.lower().encode(errors="ignore")
    return {raw[i : i + 3] for i in range(len(raw) - 2)}


def is_noise(pool: Sequence[str], familiar: set[bytes]) -> bool:
    """Whether the candidates have next to nothing in common with the document's `familiar` trigrams."""
    each = [trigrams(text) for text in pool]
    return sum(len(own & familiar) for own in each) < 0.05 * sum(map(len, each))
