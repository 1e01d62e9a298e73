"""Undoes what changes a text for a program and not for its reader."""

import operator
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

import regex

from auditor.sentences.lookalikes import with_latin_letters
from auditor.sentences.traced import Edit, Traced

_PLAIN = re.compile(r"[\t\n -~‘’“”–—…À-ſ]*+")
_ODD = regex.compile(
    r"""
      (?P<line>\r(?:\p{Cf}*+\n)?|[\v\f\x85\u2028])
    | (?P<paragraph>\u2029)
    | (?P<odd_spaces>[[\p{Zs}\u2800\u3164\uffa0]--\x20])
    | (?P<invisible_characters>\x1b\[[\d;]*+[A-Za-z]  # a terminal's colour code
        | [[\p{Default_Ignorable_Code_Point}\p{Cc}\ufff9-\ufffb]--[\s\u3164\uffa0]]+)
    | (?P<compatible>[ﬀ-ﬆ\u2024])
    | (?P<surrogate>\p{Cs})
    """,
    regex.V1 | regex.VERBOSE,
)
_REPLACEMENTS = {"line": "\n", "paragraph": "\n\n", "odd_spaces": " ", "surrogate": "\ufffd"}
# Emoji, and scripts such as Persian and Hindi, are spelled with joiners, selectors and direction marks.
_SPELLING = regex.compile(
    r"""
      (?<=[\p{L}\p{M}\p{Emoji}])
      (?<![\p{ASCII}\p{Latin}\p{Greek}\p{Cyrillic}\p{Armenian}\p{Cherokee}\p{Lisu}\p{Math}\u3164\uffa0])
      [\u200c-\u200f\u061c\p{Variation_Selector}\U000e0020-\U000e007f]++
    | \ufe0f(?=\u20e3)
    """,
    regex.V1 | regex.VERBOSE,
)
_WIDE_SPACE = regex.compile(r"(?<![\p{Latin}\p{ASCII}--\n])\u3000(?![\p{Latin}])", regex.V1)
_COMBINED = regex.compile(r"\p{L}?[\p{M}\u1160-\u11ff]+")
_MOST_MARKS = 30  # on one letter, as in Unicode's stream-safe format. Normalising takes quadratic time.


def undisguised(traced: Traced, undone: Counter[str]) -> Traced:
    """With plain letters, spaces and line ends. Counts each change in `undone`, by its note's code."""
    if _PLAIN.fullmatch(traced.text):
        return traced
    traced = traced.edited(_edits(traced.text, undone))
    traced = traced.edited(_composed(traced.text))
    latin = with_latin_letters(traced.text)
    if latin != traced.text:
        undone["lookalike_letters"] += sum(map(operator.ne, latin, traced.text))
    return Traced(latin, traced.offsets)


def _composed(text: str) -> Iterator[Edit]:
    """macOS saves an accent apart from its letter."""
    for match in _COMBINED.finditer(text):
        if (composed := unicodedata.normalize("NFC", match[0][: 1 + _MOST_MARKS])) != match[0]:
            yield *match.span(), composed


def _edits(text: str, undone: Counter[str]) -> Iterator[Edit]:
    for match in _ODD.finditer(text):
        kind, (start, end) = str(match.lastgroup), match.span()
        if kind == "invisible_characters":
            if (spelling := _SPELLING.match(text, start)) and spelling.end() == end:
                continue
            undone[kind] += end - start - (start == 0 and text[0] == "\ufeff")
        elif kind == "odd_spaces":
            if _WIDE_SPACE.match(text, start):
                continue
            undone[kind] += 1
        plain = (
            unicodedata.normalize("NFKC", match[0]) if kind == "compatible" else _REPLACEMENTS.get(kind, "")
        )
        yield start, end, plain
