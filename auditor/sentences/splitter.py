"""Document -> Prose."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from auditor.documents import Document, Limits, Member
from auditor.errors import DocumentError
from auditor.sentences.ignored import Wording
from auditor.sentences.layout import unwrapped
from auditor.sentences.notes import notes_on
from auditor.sentences.prose import Prose, Sentence
from auditor.sentences.segmentations import Segmentations, as_written, segment
from auditor.sentences.traced import Traced

_MANY_ASIDES = 4  # such as references, which weaken the test of the prose beside them
_MANY_CITATIONS = 2


class IgnoredText(Wording):
    """The assignment's wording, or other text to leave out of every document."""

    def __init__(self, text: str) -> None:
        super().__init__(split_text(text))


def split(document: Document, ignore: IgnoredText | None = None, limits: Limits | None = None) -> Prose:
    """The sentences as a generator would have embedded them. Past `limits`, raises DocumentError."""
    undone: Counter[str] = Counter()
    members = document.members or (Member(0, document),)
    parts = [part for _, part in sorted(_within_limits(members, ignore, limits, undone))]
    main, verbatim, uncited, renumbered, left_out = (tuple(chain(*each)) for each in zip(*parts, strict=True))
    undone["ignored_text"] = len(left_out)
    # Each further segmentation costs power, so it must offer what the others lack.
    uncited, renumbered = (tuple(s for s in each if not s.aside) for each in (uncited, renumbered))
    prose, diluted = set(_texts(uncited)), sum(sentence.aside for sentence in main) >= _MANY_ASIDES
    if prose and (diluted or not (prose.issubset(_texts(main)) or prose.issubset(_texts(verbatim)))):
        alternatives = [verbatim, *dict.fromkeys((uncited, renumbered))]
    else:
        alternatives = [verbatim] if verbatim and sorted(_texts(verbatim)) != sorted(_texts(main)) else []
    undone["citations"] *= bool(alternatives)
    cited = undone["citation_marks"] >= _MANY_CITATIONS * len(members)
    reworked = bool(alternatives) and (cited or 4 * len(verbatim) < len(uncited))
    return Prose(document, main, left_out, notes_on(main, undone), tuple(alternatives), reworked)


def _within_limits(
    members: tuple[Member, ...], ignore: IgnoredText | None, limits: Limits | None, undone: Counter[str]
) -> Iterator[tuple[int, Segmentations]]:
    """Short members come first, so that a long one cannot cost a group its result."""
    tested = 0
    for member in sorted(members, key=lambda member: len(member.document.text)):
        own = Counter(units=undone.pop("units", 0))
        try:
            yield member.start, segment(member, ignore, limits, own)
            tested += 1
            undone.update(own)
        except DocumentError:
            if not tested:
                raise
            break
    undone["untested_members"] = len(members) - tested


def _texts(sentences: Iterable[Sentence]) -> list[str]:
    return [sentence.text for sentence in sentences]


def split_text(text: str) -> list[str]:
    return _texts(split(Document("", text)).sentences)


def running_text(prose: Prose) -> tuple[str, NDArray[np.int64]]:
    """The text as a generator would have written it, less what was ignored, for token-level schemes.

    With it comes each character's offset in the document: [a, b) lies at offsets[a] to offsets[b - 1] + 1.
    """
    members = prose.document.members or (Member(0, prose.document),)
    parts = [unwrapped(as_written(member.document, Counter())[0]) for member in members]
    texts: list[str] = []
    offsets: list[NDArray[np.int64]] = []
    for member, part in zip(members, parts, strict=True):
        gap = np.arange(member.start - 2 if member.start else 0, member.start)
        texts += "\n" * len(gap), part.text
        offsets += gap, part.offsets + member.start
    whole = Traced("".join(texts), np.concatenate(offsets))
    running = whole.edited((*span, "") for span in whole.spans_here((s.start, s.end) for s in prose.left_out))
    return running.text, running.offsets
