"""Findings as a table for people to read."""

import textwrap
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from typing import BinaryIO

from auditor.audit import Examination
from auditor.documents import Ignored
from auditor.finding import Finding, Passage, Verdict, counted
from auditor.outputs.caveats import key_warnings, unusual_notes
from auditor.outputs.figures import rounded_up
from auditor.outputs.holm import WITHIN_CHANCE, standing
from auditor.outputs.inert import terminal_text
from auditor.outputs.protocol import Printer, Result
from auditor.outputs.spool import Spool
from auditor.outputs.summaries import kept_fields, members_with_evidence, passages_of
from auditor.outputs.tally import Tally

# The name comes last, so that columns line up without knowing the rows to come.
ROW = "{:<17}  {:>8}  {:>9}  {}"
LABELS = {Verdict.DETECTED.value: "DETECTED", WITHIN_CHANCE: "within chance"}
PASSAGES = 3
WIDTH = 100


class Table(Printer):
    """Whether a flag is within chance depends on the whole batch, so rows wait from the first flag on.

    On an endless stream nothing can wait: a flag is called `flagged` at once, and listed again at the end.
    """

    def __init__(self, stream: BinaryIO, *, endless: bool = False) -> None:
        super().__init__(stream, endless=endless)
        self._tally = Tally()
        self._held: Spool[Result] = Spool()
        self._warnings: dict[str, None] = {}
        self._heading = [ROW.format("VERDICT", "P-VALUE", "SENTENCES", "DOCUMENT")]

    def add(self, result: Result) -> None:
        self._tally.add(result)
        flag = None
        if isinstance(result, Examination):
            result = Examination(result.finding, result.source)
            flag = result.finding.p_value if result.finding.verdict is Verdict.DETECTED else None
        self.waiting |= flag is not None and not self._endless
        if self.waiting or flag is not None:
            self._held.add(result, flag)
        if not self.waiting:
            self._print(result, None)

    def _end(self, complete: bool) -> None:
        # What a stopped run found is still shown, unless it stopped because nothing can be written.
        with closing(self._held), suppress(*() if complete else (OSError,)):
            if self._endless and self._tally.verdicts[Verdict.DETECTED]:
                self._write(
                    ["", f"The flags, allowing for {counted(self._tally.tested, 'document')} tested:"]
                )
            for result, holm in self._held.adjusted(self._tally.tested):
                self._print(result, holm, details=not self._endless)
        if complete:
            self._write(["", *_wrapped(self._summary())])

    def _print(self, result: Result, holm: float | None, details: bool = True) -> None:
        if isinstance(result, Ignored):
            self._write([ROW.format("(ignored)", "", "", f"{result.id} ({result.reason})")])
            return
        finding, submitter = result.finding, result.source and result.source.submitter
        # Said at once, for a run that never ends, and again at the end, where it will be read.
        if new := [message for message in key_warnings(finding) if message not in self._warnings]:
            self._warnings.update(dict.fromkeys(new))
            self._heading = [*_wrapped(f"Warning: {message}" for message in new), "", *self._heading]
        label = standing(finding, holm)
        row = ROW.format(
            "flagged" if label == Verdict.DETECTED and holm is None else LABELS.get(label, label),
            "" if finding.p_value is None else rounded_up(finding.p_value),
            "" if finding.verdict is Verdict.ERROR else f"{finding.sentences:,}",
            f"{finding.id} ({submitter})" if submitter and submitter != finding.id else finding.id,
        )
        lines = list(_details(finding)) if details else []
        if holm and label == WITHIN_CHANCE:
            batch = f"a batch of {self._tally.tested:,} (Holm-adjusted p-value {rounded_up(holm)})"
            lines.insert(0, f"Flagged, but within chance for {batch}.")
        self._write([row, *_wrapped(lines, indent="    ")])

    def _summary(self) -> Iterator[str]:
        tally = self._tally
        total = tally.verdicts.total()
        yield f"{counted(total, 'document')}: {tally}." if total or tally.ignored else "0 documents."
        if tally.verdicts[Verdict.DETECTED]:
            if tally.tested > 1:
                expected = rounded_up(float(f"{tally.tested * tally.alpha:.6g}"))
                yield f"False flags to expect in a batch of this size: at most {expected} on average."
            yield "A detection shows where words came from, not who did what."
        if tally.verdicts[Verdict.NOT_DETECTED]:
            yield "not_detected does not show that a person wrote the text."
        yield from (f"Warning: {message}" for message in self._warnings)

    def _write(self, lines: list[str]) -> None:
        self._stream.write("".join(f"{terminal_text(line)}\n" for line in self._heading + lines).encode())
        self._stream.flush()
        self._heading = []


def _details(finding: Finding) -> Iterator[str]:
    if finding.reason:
        yield finding.reason
    if finding.members is not None:
        carriers = len(members_with_evidence(finding))
        yield f"A group of {counted(finding.members, 'document')}" + f", with evidence in {carriers:,}" * (
            carriers > 0
        )
    several = len(finding.detections) > 1
    for detection in finding.detections:
        key = f"Key {detection.key_name or detection.key} ({detection.scheme})"
        if several:
            yield f"{key}, p-value {rounded_up(detection.p_value)}"
        else:
            yield f"{key}, whose mark can be forged" if key_warnings(finding) else key
        passages = passages_of(finding, detection.key)
        yield from map(_passage, passages[:PASSAGES])
        if more := passages[PASSAGES:]:
            yield f"... and {counted(len(more), 'more passage')}"
    if several and key_warnings(finding):
        yield "The mark of at least one of these keys can be forged."
    yield from (f"{name}: {value}" for name, value in kept_fields(finding).items())
    yield from (f"Note: {message}" for message in unusual_notes(finding))


def _passage(passage: Passage) -> str:
    place = f"page {passage.page}" if passage.page else f"characters {passage.start}-{passage.end}"
    place = place.capitalize() if passage.member is None else f"{passage.member}, {place}"
    words = " ".join(passage.text.split())
    return f'{place}: "{words[:60]}{"..." if words[60:] else ""}"'


def _wrapped(paragraphs: Iterable[str], indent: str = "") -> list[str]:
    return [
        line
        for paragraph in paragraphs
        for line in textwrap.wrap(
            paragraph,
            WIDTH,
            initial_indent=indent,
            subsequent_indent=indent * 2,
            break_long_words=False,
            break_on_hyphens=False,
        )
    ]
