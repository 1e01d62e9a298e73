"""One text's segmentations. Where a cleaning or a boundary is in doubt, the test gets both forms.

verbatim   every word as it stands, cut by Punkt alone, as a chat generator cuts its answer
uncited    the same without what a person may have added, such as citations, references and a cover page
main       without Markdown too, and with each heading, cell and list item a sentence of its own
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from auditor.documents import Document, Limits, Member
from auditor.documents.lines import OTHER_STOPS
from auditor.sentences import markup
from auditor.sentences.additions import without_additions
from auditor.sentences.disguises import undisguised
from auditor.sentences.ignored import Wording
from auditor.sentences.layout import blocks, with_whole_words
from auditor.sentences.prose import Sentence
from auditor.sentences.punkt import punkt_spans
from auditor.sentences.roles import Roles
from auditor.sentences.traced import Span, Traced

_OTHER_END = re.compile(f'[{OTHER_STOPS}]++[」』）》"]*+')
_LETTER = re.compile(r"[^\W\d_]")
_ENCODED_DATA = re.compile(r"(?<![\w+/=-])(?:[\w+/=-]{60,}+\n?)++", re.ASCII)
_LONGEST_WORD = 1000
_COVER = 3  # short lines at the start that make a cover page


class Segmentations(NamedTuple):
    main: list[Sentence]
    verbatim: list[Sentence]
    uncited: list[Sentence]
    renumbered: list[Sentence]  # the same, unless a list may have lost its headings' numbers
    left_out: list[Sentence]


def as_written(document: Document, undone: Counter[str]) -> tuple[Traced, Traced]:
    """The text as a generator would have written it, and the same with any HTML in it as Markdown."""
    text = undisguised(Traced.of(document.text), undone)
    data = [found.span() for found in _ENCODED_DATA.finditer(text.text) if len(found[0]) > _LONGEST_WORD]
    undone["unread"] += sum(end - start for start, end in data)
    text = with_whole_words(text.edited((*span, "\n\n") for span in data))
    text = markup.with_styles_as_markdown(text, document.regions)
    if (converted := markup.with_tags_as_markdown(text)) is text:
        return text, text
    undone["markup"] += 1
    converted, outline = undisguised(converted, undone), text.text.strip()
    # An answer may quote HTML, but one that begins and ends with a tag has been through an editor.
    return converted if outline[0] + outline[-1] == "<>" else text, converted


def segment(
    member: Member, ignore: Wording | None, limits: Limits | None, undone: Counter[str]
) -> Segmentations:
    """Counts the sentences and clauses to be encoded in undone["units"], which must stay within `limits`."""
    written, markdown = as_written(member.document, undone)
    uncited = without_additions(markdown, undone)
    clean = markup.without_markdown(uncited)
    undone["citations"] += uncited is not markdown
    undone["markup"] += clean is not uncited and markdown is written and not member.document.regions
    cutter = _Cutter(member, Roles(member.document, markdown), limits, undone)
    main: list[Sentence] = []
    left_out: list[Sentence] = []
    for sentence in cutter.by_blocks(clean):
        (left_out if ignore and ignore.matches(sentence.text) else main).append(sentence)
    if clean is written and not left_out and cutter.spans == list(_spans(clean.text, 0, len(clean.text))):
        return Segmentations(main, main, main, main, left_out)
    verbatim = list(cutter.by_punkt(written, left_out))
    cover = list(takewhile(lambda sentence: sentence.aside and ":" not in sentence.text[-2:], main))
    restored = markup.with_lists_restored(uncited, bool(member.document.regions) or markdown is not written)
    others = [list(cutter.by_punkt(each, left_out + cover * (len(cover) >= _COVER))) for each in restored]
    return Segmentations(main, verbatim, others[0], others[-1], left_out)


class _Cutter:
    def __init__(self, member: Member, roles: Roles, limits: Limits | None, undone: Counter[str]) -> None:
        self._shift, self._roles, self._limits, self._undone = member.start, roles, limits, undone
        self._notes = [(r.start, r.end) for r in member.document.regions if r.kind == "note"]
        self._counted: set[str] = set()
        self.spans: list[Span] = []  # of the main segmentation

    def by_blocks(self, source: Traced) -> Iterator[Sentence]:
        def is_aside(place: int) -> bool:
            return self._roles.is_aside(*source.span_in_document(place, place + 1))

        found = list(blocks(source.text, is_aside, self._undone))
        for start, end, marker in found:
            listed, numbered = marker not in (None, "heading", "note"), marker == "number"
            self._undone["list_items"] += listed
            if len(found) > 1:
                self._roles.judge(source.text[start:end], source.span_in_document(start, end), marker)
            for span in _spans(source.text, start, end):
                self.spans.append(span)
                if sentence := self._sentence(source, span, numbered):
                    if self._limits:
                        self._limits.check("sentence_chars", len(sentence.text))
                    self._count(sentence)
                    yield sentence
                    numbered = False

    def by_punkt(self, source: Traced, left_out: list[Sentence]) -> Iterator[Sentence]:
        """Notes come last, so that they interrupt nothing."""
        ignored = source.spans_here((each.start - self._shift, each.end - self._shift) for each in left_out)
        source, notes = _blanked(source, ignored), source.spans_here(self._notes)
        parts = [(_blanked(source, notes), 0, len(source.text)), *((source, *note) for note in notes)]
        for part, start, end in parts:
            numbered = False
            for span in _spans(part.text, start, end):
                sentence = self._sentence(part, span, numbered)
                numbered = not sentence
                # One that is too long has run over blocks, which the main segmentation tests one by one.
                if sentence and not (self._limits and len(sentence.text) > self._limits.sentence_chars):
                    if sentence.text not in self._counted:
                        self._count(sentence)
                    yield sentence

    def _sentence(self, source: Traced, span: Span, numbered: bool) -> Sentence | None:
        """On one line, and with the quotation marks and the ending that the generator gives its encoder."""
        if not _LETTER.search(source.text, *span):
            return None
        text = " ".join(source.text[span[0] : span[1]].replace("“", '"').replace("”", '"').split())
        text += "" if text[-1] in '.?!"」』' + OTHER_STOPS else "."
        start, end = source.span_in_document(*span)
        quoted, aside = self._roles.is_quoted(start, end), self._roles.is_aside(start, end)
        return Sentence(text, start + self._shift, end + self._shift, quoted, numbered, aside)

    def _count(self, sentence: Sentence) -> None:
        self._counted.add(sentence.text)
        clauses = sentence.text.count("; ")  # PMark's test also encodes what a semicolon joins
        self._undone["units"] += 1 + (clauses and clauses + 1)
        if self._limits:
            self._limits.check("sentences", self._undone["units"])


def _blanked(source: Traced, spans: list[Span]) -> Traced:
    pieces = [source.text[a:b] for a, b in pairwise([0, *(at for span in spans for at in span), None])]
    pieces[1::2] = [" " * len(piece) for piece in pieces[1::2]]
    return Traced("".join(pieces), source.offsets)


def _spans(text: str, start: int, end: int) -> Iterator[Span]:
    """Punkt knows only . ? and !"""
    stops = [] if text.isascii() else [stop.end() for stop in _OTHER_END.finditer(text, start, end)]
    for first, last in pairwise([start, *stops, end]):
        # With a word after it, so that Punkt takes "!!!" at the end as it does elsewhere.
        piece = text[first:last].rstrip()
        spans = punkt_spans(f"{piece} The")
        yield from ((first + a, first + min(b, len(piece))) for a, b in spans if a < len(piece))
