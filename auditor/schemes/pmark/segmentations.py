"""The ways in which one text is cut into units, each of which may carry a row. No key has a say in them."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from auditor.schemes.pmark.arrays import Flags, Floats, Rows
from auditor.sentences import Prose, Sentence

NO_BREAK, PARAGRAPH, DOCUMENT = range(3)  # what a unit opens
FEWEST_WORDS = 4  # of a half
MOST_JOINED_WORDS = 45
MOST_PARAGRAPHS = 0.7  # for each unit; with more, the breaks are a list's and say nothing
WORTH_POOLING = 0.15  # the share of its units in which a segmentation must differ from the first

# Weights beside the segmentation that a chat model most likely wrote. They are priors, set by hand.
MAIN_WEIGHT, REWORKED_WEIGHT = 0.5, 0.05

_BREAK = re.compile(r"\n.*\n|</(?:p|div|li|h\d)>")
_SEMICOLON = re.compile(r"; (?=\S+ \S+ \S)")
_CLAUSE_END = re.compile(
    r"(?:[,;:]| ?[—–]| -)(?: (?:and|but|so|yet|while|which|as|for|with)\b)? ?| and | but "
)


@dataclass(frozen=True, eq=False)
class Segmentation:
    sentences: tuple[Sentence, ...]  # [unit]: what it is, or is a clause of
    texts: list[str]
    opens: Rows
    numbered: Flags  # a list's number stands before it, and has used up a row
    pooled: bool = False  # whether the pivots test reads it. That pays in full for each one that it does
    weight: float = 1  # beside the text's other segmentations, in the bits test

    @classmethod
    def of(cls, sentences: Sequence[Sentence], prose: Prose) -> Self:
        document = prose.document

        def opened(before: Sentence, sentence: Sentence) -> int:
            if document.members and document.member_at(before.start) is not document.member_at(
                sentence.start
            ):
                return DOCUMENT
            apart = before.aside != sentence.aside or _BREAK.search(document.text, before.end, sentence.start)
            return PARAGRAPH if apart else NO_BREAK

        opens = np.array([DOCUMENT, *(opened(*pair) for pair in pairwise(sentences))])
        if prose.reworked and (opens == PARAGRAPH).mean() > MOST_PARAGRAPHS:
            opens[opens == PARAGRAPH] = NO_BREAK
        numbered = np.array([sentence.numbered for sentence in sentences])
        return cls(tuple(sentences), [sentence.text for sentence in sentences], opens, numbered)

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, units: Rows) -> "Segmentation":
        """Some units, in order. Each inherits the breaks of those dropped before it."""
        opens = np.maximum.reduceat(self.opens[: units[-1] + 1], np.append(0, units[:-1] + 1))
        sentences, texts = tuple(self.sentences[i] for i in units), [self.texts[i] for i in units]
        return Segmentation(sentences, texts, opens, self.numbered[units])

    @cached_property
    def words(self) -> Floats:
        return word_counts(self.texts)

    @cached_property
    def steps(self) -> Rows:
        """[unit]: its place once each list number has a place of its own."""
        return np.asarray(np.arange(len(self)) + self.numbered.cumsum())

    def with_numbers(self, values: Floats, filler: float) -> Floats:
        """[..., unit] -> [..., step]."""
        return np.insert(values, np.flatnonzero(self.numbered), filler, axis=-1)

    @cached_property
    def step_opens(self) -> Rows:
        return np.insert(self.opens, np.flatnonzero(self.numbered) + 1, NO_BREAK)

    @cached_property
    def running(self) -> int:
        """How many units there are up to the last of running prose; all, if there is none."""
        return 1 + max(
            (unit for unit, each in enumerate(self.sentences) if not each.aside), default=len(self) - 1
        )

    @cached_property
    def appendix(self) -> int:
        """How many steps follow the last unit of running prose."""
        return int(self.steps[-1] - self.steps[self.running - 1])

    @cached_property
    def seed(self) -> int:
        """For the draws. It rests on the cleaned text alone, never on the key."""
        return int.from_bytes(hashlib.sha256("\n".join(self.texts).encode()).digest())

    def into_clauses(self) -> "Segmentation":
        """Undoes the joining of sentences by a semicolon."""
        clauses = [_SEMICOLON.split(text) for text in self.texts]
        units = np.arange(len(self)).repeat([len(each) for each in clauses])
        first = np.diff(units, prepend=-1) > 0
        texts = [_closed(clause) for each in clauses for clause in each]
        sentences = tuple(self.sentences[unit] for unit in units)
        opens, numbered = self.opens[units] * first, self.numbered[units] & first
        return Segmentation(sentences, texts, opens, numbered, weight=self.weight)

    def parts(self) -> list[list[str | None]]:
        """[first half, second half, joined to the next][unit], where a rewriter might have made it."""
        first, second = zip(*map(_halves, self.texts), strict=True)
        fits = (self.words[:-1] + self.words[1:] <= MOST_JOINED_WORDS) & (self.opens[1:] == NO_BREAK)
        joined = [f"{a} {b}" if fit else None for (a, b), fit in zip(pairwise(self.texts), fits, strict=True)]
        return [list(first), list(second), [*joined, None]]


def segmentations(prose: Prose) -> list[Segmentation]:
    """The first is the splitter's own, with headings, notes and the like moved behind the running text."""
    order = sorted(prose.sentences, key=lambda sentence: sentence.aside)
    main = Segmentation.of(order, prose)
    # A generator that continues raw text has no list numbers, and then the writer added them.
    found = [replace(main, numbered=np.zeros(len(main), bool), pooled=True, weight=MAIN_WEIGHT)]
    others = [Segmentation.of(each, prose) for each in prose.alternatives if each]
    known = set(main.texts)
    for each in others or [main] * bool(main.numbered.any()):
        new = each.numbered | [text not in known for text in each.texts]
        found.append(replace(each, pooled=bool(new.mean() > WORTH_POOLING)))
    if prose.reworked and prose.verbatim:
        found[1] = replace(found[1], pooled=False, weight=REWORKED_WEIGHT)
    return [*found, found[0].into_clauses()] if any(map(_SEMICOLON.search, main.texts)) else found


def word_counts(texts: Sequence[str]) -> Floats:
    return np.array([text.count(" ") + 1.0 for text in texts])


def _halves(text: str) -> tuple[str | None, str | None]:
    """Cut at the clause boundary that is nearest to the middle."""
    ends = _CLAUSE_END.finditer(text, len(text) // 5, len(text) * 4 // 5)
    end = min(ends, key=lambda each: abs(each.start() - len(text) / 2), default=None)
    if end is None or word_counts([text[: end.start()], text[end.end() :]]).min() < FEWEST_WORDS:
        return None, None
    return _closed(text[: end.start()]), text[end.end() :]


def _closed(clause: str) -> str:
    return clause if clause.endswith((".", "?", "!", '"')) else f"{clause}."
