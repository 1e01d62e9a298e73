"""Tells a typesetter's hyphen at the end of a line from a word's own."""

import re
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]++(?:[-‐][^\W\d_]++)*+")
_HALVES = re.compile(r"([^\W\d_]++(?:[-‐][^\W\d_]++)*+)[-‐]\Z")
_INNER_HYPHEN = re.compile(r"(?<=[^\W\d_])-(?=[^\W\d_])")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]|(?<=\S)[—–/]")
_FIRST_HALVES = {"all", "cross", "half", "high", "ill", "low", "non", "self", "so", "well"}
_LONGEST_WORD = 60


class Hyphenation:
    """The document is its own dictionary: it shows how it spells a word where no line ends."""

    def __init__(self, lines: list[str]) -> None:
        lines = [line.lower().replace("‐", "-") for line in lines]
        self._words: set[str] = set()
        broken = []
        for above, line in pairwise(["", *lines]):
            words = _WORD.findall(line)
            if halves := _halves(above, line):
                broken.append("".join(halves))
            self._words.update(words[bool(halves) : -1 if line.endswith("-") else None])
        compounds = sum(len(_INNER_HYPHEN.findall(line)) for line in lines)
        self._words.update([half for word in self._words if "-" in word for half in word.split("-")])
        # Word processors hyphenate only when told to. Else a line ends at few of the text's own hyphens.
        surplus = len(broken) - 0.3 * compounds
        self._hyphenates = surplus > 2 or any(word in self._words for word in broken)
        self._may_hyphenate = len(broken) > 0.6 * compounds

    def joinable(self, line: str, below: str) -> str:
        """`line`, with the ending that joins it to the next."""
        halves = _halves(line, below)
        if line.endswith("\xad") or (halves and self._is_one_word(*halves)):
            return line[:-1]
        if re.search(r"[^\s-][-‐]+\Z", line[-3:]):
            return line + " " if below.startswith(("and ", "or ")) else line
        return line if _UNSPACED.match(line, len(line) - 1) else line + " "

    def _is_one_word(self, first: str, second: str) -> bool:
        capitalised = second[0].isupper() and not first.isupper()
        first, second = first.lower().replace("‐", "-"), second.lower().replace("‐", "-")
        if f"{first}-{second}" in self._words or first + second in self._words:
            return first + second in self._words
        if capitalised or second in ("and", "or") or first in _FIRST_HALVES:
            return False
        known = [len(half) > 3 and half in self._words for half in (first, second)]
        if self._hyphenates:
            return not all(known)
        return self._may_hyphenate and not any(known) and "-" not in first + second


def _halves(line: str, below: str) -> tuple[str, str] | None:
    if not line.endswith(("-", "‐")):
        return None
    first, second = _HALVES.search(line[-_LONGEST_WORD:]), _WORD.match(below)
    return (first[1], second[0]) if first and second else None
