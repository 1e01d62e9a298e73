"""Several keys, one verdict: the smallest p-value is multiplied by the number of keys."""

from collections.abc import Iterator, Sequence

import numpy as np

from auditor.audit.examination import Examination
from auditor.documents import Document
from auditor.finding import Detection, Finding, Note, Passage, Verdict
from auditor.keys import Key
from auditor.schemes import Batch, Location, Score, scheme
from auditor.sentences import Prose

FEW_SENTENCES = 10

Scores = dict[int, Score]  # by the key's place; a key for which the text is too short has none


class Panel:
    def __init__(self, keys: Sequence[Key], alpha: float, decoys: int) -> None:
        self._keys, self._alpha, self._decoys = keys, alpha, decoys
        self._share = alpha / len(keys)
        self._detectors = [scheme(key.scheme).detector(key) for key in keys]
        self.notes = tuple(dict.fromkeys(note for detector in self._detectors for note in detector.notes))

    def too_short(self, prose: Prose) -> str | None:
        """The reason, where the text is too short for every key."""
        reasons = [detector.too_short(prose, self._share) for detector in self._detectors]
        return reasons[0] if all(reasons) else None

    def judge(self, proses: Sequence[Prose], batch: Batch) -> list[Examination]:
        scores = self._score(proses, batch)
        flags = self._decoy_flags(proses, batch)
        return [self._examination(prose, scores[prose], batch, flags[prose]) for prose in proses]

    def _tested(self, proses: Sequence[Prose]) -> dict[int, list[Prose]]:
        tested = {
            place: [prose for prose in proses if not detector.too_short(prose, self._share)]
            for place, detector in enumerate(self._detectors)
        }
        return {place: some for place, some in tested.items() if some}

    def _score(self, proses: Sequence[Prose], batch: Batch) -> dict[Prose, Scores]:
        scores: dict[Prose, Scores] = {prose: {} for prose in proses}
        for place, some in self._tested(proses).items():
            for prose, score in zip(
                some, self._detectors[place].score(some, batch, self._share), strict=True
            ):
                scores[prose][place] = score
        return scores

    def _detects(self, score: Score) -> bool:
        return score.p_value * len(self._keys) <= self._alpha

    def _decoy_flags(self, proses: Sequence[Prose], batch: Batch) -> dict[Prose, set[int]]:
        flags: dict[Prose, set[int]] = {prose: set() for prose in proses}
        for place, some in self._tested(proses if self._decoys else []).items():
            seed = int(self._keys[place].fingerprint, 16)
            p_values = self._detectors[place].decoys(some, batch, self._share, seed, self._decoys)
            for prose, row in zip(some, p_values, strict=True):
                flags[prose].update(np.flatnonzero(row <= self._share).tolist())
        return flags

    def _examination(self, prose: Prose, scores: Scores, batch: Batch, flags: set[int]) -> Examination:
        place = min(scores, key=lambda place: scores[place].p_value)
        key, detector, score, document = (
            self._keys[place],
            self._detectors[place],
            scores[place],
            prose.document,
        )
        ranked = sorted(scores, key=lambda each: scores[each].p_value)
        located = {
            each: self._detectors[each].locate(prose, batch, self._share)
            for each in ranked
            if self._detects(scores[each])
        }
        location = Location.joined(list(located.values())) if located else None
        pools = tuple(batch.resampled.get(prose, {}).values())
        notes = [note for each in located or [place] for note in self._detectors[each].notes]
        notes += [*score.notes, *document.notes, *prose.notes]
        notes += [note for each in pools for note in each.notes]
        if cut := sum(sentence.text in batch.cut for sentence in prose.sentences):
            message = f"{cut} of the sentences exceeded the encoder's limit, and only their start was tested."
            notes.append(Note("cut_sentences", message))
        if untried := len(self._keys) - len(scores):
            notes.append(
                Note("keys_not_tried", f"The text is too short for {untried} of the {len(self._keys)} keys.")
            )
        # The second half asks for three times the evidence that a verdict needs, whatever the scheme.
        if not location and (
            len(prose.sentences) < FEW_SENTENCES or detector.too_short(prose, self._share**3)
        ):
            message = (
                "The text is short. A mark is often missed in so little text, so this result shows little."
            )
            notes.append(Note("short_text", message))
        finding = Finding(
            id=document.id,
            verdict=Verdict.DETECTED if location else Verdict.NOT_DETECTED,
            p_value=min(1.0, score.p_value * len(self._keys)),
            alpha=self._alpha,
            sentences=len(prose.sentences),
            passages=tuple(
                passage
                for span, each in sorted((span, each) for each in located for span in located[each].spans)
                for passage in _passages(document, *span, self._keys[each].fingerprint)
            ),
            key=key.fingerprint,
            key_name=key.name or None,
            scheme=key.scheme,
            mode="online" if pools else "offline",
            precision="screen"
            if not location and any(each.screened for each in scores.values())
            else "exact",
            notes=tuple(dict.fromkeys(notes)),
            published_z=score.published_z,
            detections=tuple(self._detection(self._keys[each], scores[each]) for each in located),
            members=document.source.members if document.source else None,
            fields=document.source.fields if document.source else {},
        )
        return Examination(finding, document.source, prose, location, pools, tuple(sorted(flags)))

    def _detection(self, key: Key, score: Score) -> Detection:
        return Detection(key.fingerprint, key.name or None, key.scheme, score.p_value * len(self._keys))


def _passages(document: Document, start: int, end: int, key: str) -> Iterator[Passage]:
    """A span of the text, as a passage for each member that it touches."""
    while start < end:
        member = document.member_at(start)
        first, last, own = start - member.start, min(end, member.end) - member.start, member.document
        if first < last:
            name = own.id if document.members else None
            yield Passage(first, last, own.text[first:last], own.page_at(first), name, key)
        start = max(start + 1, member.end)
