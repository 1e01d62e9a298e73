"""A document's cleaned sentences, which remember where they stood."""

from dataclasses import dataclass

from auditor.documents import Document
from auditor.finding import Note


@dataclass(frozen=True)
class Sentence:
    text: str  # cleaned: what the encoder reads
    start: int  # offsets into Document.text, end excluded
    end: int
    quoted: bool = False
    numbered: bool = False  # follows a list's number, which a chat generator counts as a sentence
    aside: bool = False  # a heading, cell, note, reference or the like, not running prose


@dataclass(frozen=True, eq=False)
class Prose:
    document: Document
    sentences: tuple[Sentence, ...]  # the main segmentation, in the document's order
    left_out: tuple[Sentence, ...] = ()  # matched the text that the user asked to ignore
    notes: tuple[Note, ...] = ()
    alternatives: tuple[tuple[Sentence, ...], ...] = ()  # other segmentations of the whole text, notes last
    reworked: bool = False  # a person added citations or ran sentences into a list, so verbatim is unlikely

    @property
    def verbatim(self) -> tuple[Sentence, ...]:
        """The segmentation that a chat generator would have made of this text: by Punkt alone."""
        return self.alternatives[0] if self.alternatives else self.sentences
