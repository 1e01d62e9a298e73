"""Text that remembers where each of its characters stood in the document."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]
Edit = tuple[int, int, str]  # start, end, and what takes their place


@dataclass(frozen=True)
class Traced:
    text: str
    offsets: NDArray[np.int64]  # [character]: its offset in the document, never decreasing

    @classmethod
    def of(cls, text: str) -> "Traced":
        return cls(text, np.arange(len(text), dtype=np.int64))

    def edited(self, edits: Iterable[Edit]) -> "Traced":
        """`edits` are in order, apart and not empty. New text points at the start of what it replaces."""
        pieces: list[str] = []
        copies, done = None, 0
        for start, end, replacement in edits:
            if copies is None:
                copies = np.ones(len(self.text), dtype=np.uint8)
            copies[start:end] = 0
            copies[start] = len(replacement)
            pieces += self.text[done:start], replacement
            done = end
        if copies is None:
            return self
        return Traced("".join(pieces) + self.text[done:], self.offsets.repeat(copies))

    def span_in_document(self, start: int, end: int) -> Span:
        return int(self.offsets[start]), int(self.offsets[end - 1]) + 1

    def spans_here(self, document_spans: Iterable[Span]) -> list[Span]:
        """Where these spans of the document lie in this text: in order, merged, and none empty."""
        spans: list[Span] = []
        wanted = sorted(document_spans)
        for start, end in self.offsets.searchsorted(wanted).tolist() if wanted else ():
            if spans and start <= spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            elif start < end:
                spans.append((start, end))
        return spans
