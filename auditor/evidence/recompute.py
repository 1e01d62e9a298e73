"""Compares recorded findings with those that their documents give today."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from auditor import encoder
from auditor.audit import Auditor, Examination
from auditor.documents import Document
from auditor.evidence.manifest import hash_text, load_candidates
from auditor.evidence.recorded import Recorded, RecordedDocument
from auditor.evidence.verification import well_formed
from auditor.keys import Key
from auditor.outputs import Result
from auditor.outputs.figures import rounded_up
from auditor.pages.document import marked_spans
from auditor.resampling import StoredSampler
from auditor.schemes.protocol import merged

# Another CPU rounds differently, which can move a simulated draw or a passage's edge.
P_VALUE_FACTOR = 2
PASSAGE_OVERLAP = 0.8
BATCH = 32

Pair = tuple[RecordedDocument, Document]


def differences(
    pairs: Iterator[Pair], recorded: Recorded, keys: Sequence[Key], folder: Mapping[str, bytes]
) -> Iterator[str]:
    auditor = partial(
        Auditor, keys, encoders=cache(encoder.load), reading=recorded.reading, **recorded.options
    )
    offline = None if recorded.online else auditor()

    def replayed(batch: Iterable[Pair]) -> Iterator[Result]:
        for old, document in batch:
            with well_formed(old.candidates or "manifest"):
                prompt, pools = load_candidates(folder[old.candidates]) if old.candidates else (None, [])
            yield from auditor(sampler=StoredSampler(pools)).examine_batch([replace(document, prompt=prompt)])

    while batch := list(islice(pairs, BATCH)):
        results = offline.examine_batch([document for _, document in batch]) if offline else replayed(batch)
        for (old, document), result in zip(batch, results, strict=True):
            assert isinstance(result, Examination)
            same_text = hash_text(document) == old.text_sha256
            if difference := _difference(old, result, same_text):
                hint = "" if same_text else " Its text is read differently now: compare library versions."
                yield f"Differs: {old.id}: {difference}{hint}"


def _difference(old: RecordedDocument, examination: Examination, same_text: bool) -> str | None:
    finding = examination.finding
    if finding.verdict is not old.verdict:
        return f"{old.verdict} was recorded, and it is {finding.verdict} now. {finding.reason or ''}".strip()
    if {each.key for each in finding.detections} != old.marks.keys():
        return "other keys are detected now."
    for detection, spans in zip(finding.detections, marked_spans(examination), strict=True):
        mark = old.marks[detection.key]
        if not mark.low / P_VALUE_FACTOR <= detection.p_value <= mark.high * P_VALUE_FACTOR:
            return f"the p-value was {rounded_up(mark.high)}, and is {rounded_up(detection.p_value)} now."
        if same_text and _overlap(mark.passages, spans) < PASSAGE_OVERLAP:
            return "other passages are found now."
    return None


def _overlap(first: list[tuple[int, int]], second: list[tuple[int, int]]) -> float:
    """Intersection over union. The spans of one list lie apart."""
    union = sum(end - start for start, end in merged([*first, *second]))
    return (sum(end - start for start, end in [*first, *second]) - union) / union if union else 1.0
