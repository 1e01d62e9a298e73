"""NLTK's Punkt, which the PMark generator splits with, under our own word lists instead of NLTK's data."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

# Not "e.g", "i.e" or "etc": NLTK's English model ends a sentence there, and so the generator did.
_ABBREVIATIONS = """
    mr mrs ms messrs dr prof jr sr st gen col lt maj adm sen rep reps  inc corp co ltd bros cos ave ft vs
    jan feb aug sep sept oct nov dec tues wed fri  a.m p.m ph.d m.b.a u.s u.s.a u.k u.n u.s.s.r
    d.c l.a n.y n.j n.c s.c n.h n.m n.d r.i w.va ala ariz calif colo conn ct fla ga ill kan ky mich minn
    nev okla ore pa tenn va vt wash wis  p v a.d s.a j.j j.k j.p j.r t.j
"""
# Capitalised after an abbreviation or an ellipsis, these words open a new sentence.
_STARTERS = """
    the this these there they he it i if in but yet so nor since when while although though despite however
    meanwhile moreover nevertheless nonetheless instead indeed thus similarly according among both even many
    most some under
"""
# Capitalised after a single letter and a full stop, these words are no surname.
_COMMON_WORDS = """
    an and as at by for from how its my not of on or our she that their then those to we what which who why
    with you your after also all one each here his her
"""
_ABBREVIATED = set(_ABBREVIATIONS.split())
_STOP = re.compile(r"[.?!](?!\w)")
_BEFORE_CAPITAL = re.compile(r"[.?!]\s++(?=[A-Z])")
_WORD_BEFORE = re.compile(r"(?<!\S)(?:[A-Za-z]{2,}|\d+)\Z")


def punkt_spans(text: str) -> Iterator[tuple[int, int]]:
    """A stop between an ordinary word and a capital always ends a sentence. NLTK judges the others."""
    start = len(text) - len(text.lstrip())
    for stop in _BEFORE_CAPITAL.finditer(text):
        word = _WORD_BEFORE.search(text, max(0, stop.start() - 30), stop.start())
        if word and word[0].lower() not in _ABBREVIATED:
            yield from _judged(text, start, stop.start() + 1)
            start = stop.end()
    yield from _judged(text, start, len(text.rstrip()))


def _judged(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if _STOP.search(text, start, end - 1):
        yield from ((start + a, start + b) for a, b in tokenizer().span_tokenize(text[start:end]))
    elif start < end:
        yield start, end


class _Orthography(dict[str, int]):
    """Punkt's own table stores every word that it looks up, which would grow for as long as a stream runs."""

    def __missing__(self, word: str) -> int:
        return 0


@cache
def tokenizer() -> Any:
    """Importing NLTK is slow, so it waits until it is needed."""
    from nltk.tokenize.punkt import PunktLanguageVars, PunktSentenceTokenizer, PunktTrainer

    contexts = re.compile(PunktLanguageVars().period_context_re().pattern, re.VERBOSE)

    class Language(PunktLanguageVars):  # type: ignore[misc]
        def period_context_re(self) -> re.Pattern[str]:
            return contexts  # NLTK 3.10 puts its patterns on a clock, and a result must not depend on load

    words = " ".join((_STARTERS + _COMMON_WORDS).split())
    parameters = PunktTrainer(f"x {words} {words.title()}").get_params()  # met in both cases, mid-sentence
    parameters.ortho_context = _Orthography(parameters.ortho_context)
    del parameters.ortho_context["x"]
    parameters.abbrev_types, parameters.sent_starters = _ABBREVIATED, set(_STARTERS.split())
    return PunktSentenceTokenizer(parameters, lang_vars=Language())
