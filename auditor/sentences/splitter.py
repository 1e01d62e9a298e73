"""Document -> Prose."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from auditor.documents import Document, Limits
from auditor.sentences.disguises import undisguised
from auditor.sentences.ignored import Wording
from auditor.sentences.layout import blocks
from auditor.sentences.notes import notes_on
from auditor.sentences.prose import Prose, Sentence
from auditor.sentences.punkt import punkt_spans
from auditor.sentences.quotations import quoted_characters
from auditor.sentences.traced import Traced

_OTHER_STOPS = "。！？।؟"  # Punkt knows only . ? !
_OTHER_END = re.compile(f'[{_OTHER_STOPS}]++[」』）》"]*+')
_HYPHEN_AT_WRAP = re.compile(r"(?<=\w-)[ \t]*+\n\s*+(?=\w)")
_WORDED = re.compile(r"[^\W_]")


class IgnoredText(Wording):
    """The assignment's wording, or other text to leave out of every document."""

    def __init__(self, text: str) -> None:
        super().__init__(split_text(text))


def split(document: Document, ignore: IgnoredText | None = None, limits: Limits | None = None) -> Prose:
    """The document's prose as the generator would have embedded it. Past `limits`, raises DocumentError."""
    if document.members:
        return _joined(
            document, [split(member.document, ignore, limits) for member in document.members], limits
        )
    undone: Counter[str] = Counter()
    whole = undisguised(document.text, undone)
    prose = _prose_only(whole, document)
    kept: list[Sentence] = []
    left_out = list(_ignored_headings(whole, document, ignore)) if ignore else []
    for sentence in _sentences(prose, document, undone):
        (left_out if ignore and ignore.matches(sentence.text) else kept).append(sentence)
        if limits:
            limits.check("sentences", len(kept))
            limits.check("sentence_chars", len(sentence.text))
    undone["ignored_text"] = len(left_out)
    left_out.sort(key=lambda sentence: sentence.start)
    prose_alone = Prose(document, tuple(kept), tuple(left_out), notes_on(prose.text, undone))
    return _with_verbatim(prose_alone, whole)


def _with_verbatim(prose: Prose, whole: Traced) -> Prose:
    """Adds the sentences as a chat generator cut them: by Punkt alone, over line breaks and markup."""
    ignored = whole.spans_here((sentence.start, sentence.end) for sentence in prose.left_out)
    running = whole.edited((start, end, "") for start, end in ignored)
    text, verbatim, numbered = running.text.replace("“", '"').replace("”", '"'), [], False
    for start, end in punkt_spans(text):
        if worded := any(map(str.isalpha, text[start:end])):
            span = running.span_in_document(start, end)
            verbatim.append(Sentence(_cleaned(text[start:end]), *span, numbered=numbered))
        numbered = not worded
    same = [each.text for each in verbatim] == [each.text for each in prose.sentences]
    return prose if same or not verbatim else replace(prose, alternatives=(tuple(verbatim),))


def _joined(group: Document, parts: list[Prose], limits: Limits | None) -> Prose:
    def shifted(segmentations: Iterable[Iterable[Sentence]]) -> tuple[Sentence, ...]:
        return tuple(
            replace(sentence, start=member.start + sentence.start, end=member.start + sentence.end)
            for member, sentences in zip(group.members, segmentations, strict=True)
            for sentence in sentences
        )

    if limits:
        limits.check("sentences", sum(len(part.sentences) for part in parts))
    alternatives = tuple(
        shifted((part.sentences, *part.alternatives)[: place + 2][-1] for part in parts)
        for place in range(max(len(part.alternatives) for part in parts))
    )
    sentences, left_out = shifted(part.sentences for part in parts), shifted(part.left_out for part in parts)
    return Prose(group, sentences, left_out, (), alternatives)


def split_text(text: str) -> list[str]:
    return [sentence.text for sentence in split(Document("", text)).sentences]


def running_text(prose: Prose) -> tuple[str, NDArray[np.int64]]:
    """The undisguised text with its own spacing and markup, less what was ignored, for token-level schemes.

    With it comes each character's offset in the document: [a, b) lies at offsets[a] to offsets[b - 1] + 1.
    """
    whole = undisguised(prose.document.text, Counter())
    ignored = whole.spans_here((sentence.start, sentence.end) for sentence in prose.left_out)
    running = whole.edited((start, end, "") for start, end in ignored)
    return running.text, running.offsets


def _prose_only(whole: Traced, document: Document) -> Traced:
    """Regions go without a trace. One that fills its lines leaves a blank line, which `blocks` weighs."""
    prose = whole
    if document.regions:
        spans = whole.spans_here((r.start, r.end) for r in document.regions if r.kind != "quotation")
        prose = whole.edited((a, b, "\n" * min(2, whole.text.count("\n", a, b))) for a, b in spans)
    return Traced(prose.text.replace("“", '"').replace("”", '"'), prose.offsets)


def _sentences(prose: Traced, document: Document, undone: Counter[str]) -> Iterator[Sentence]:
    quotations = [(region.start, region.end) for region in document.regions if region.kind == "quotation"]
    quoted = quoted_characters(prose.text, prose.spans_here(quotations) if quotations else ())
    for start, end in _spans(prose.text, undone):
        if _WORDED.search(text := prose.text[start:end]):
            mostly_quoted = 2 * quoted.count(1, start, end) > end - start
            yield Sentence(_cleaned(text), *prose.span_in_document(start, end), mostly_quoted)


def _spans(text: str, undone: Counter[str]) -> Iterator[tuple[int, int]]:
    flat = text.replace("\n", " ")
    for start, end in blocks(text, undone):
        stops = [] if text.isascii() else [stop.end() for stop in _OTHER_END.finditer(text, start, end)]
        for first, last in pairwise([start, *stops, end]):
            piece = flat[first:last].lstrip()
            base = last - len(piece)
            yield from ((base + a, base + b) for a, b in punkt_spans(piece))


def _cleaned(sentence: str) -> str:
    """One line that ends as the generator ends it. Its curly double quotes are already straight."""
    if "\n" in sentence:
        sentence = _HYPHEN_AT_WRAP.sub("", sentence)
    sentence = " ".join(sentence.split())
    return sentence if sentence[-1] in '.?!"」』' + _OTHER_STOPS else sentence + "."


def _ignored_headings(whole: Traced, document: Document, ignore: IgnoredText) -> Iterator[Sentence]:
    """Headings are no sentences, but they are running text."""
    for start, end in whole.spans_here((r.start, r.end) for r in document.regions if r.kind == "heading"):
        if ignore.matches(heading := " ".join(whole.text[start:end].split())):
            yield Sentence(heading, *whole.span_in_document(start, end))
