"""How many documents got each verdict."""

from array import array
from collections import Counter

from auditor.documents import Ignored
from auditor.finding import Verdict
from auditor.outputs.holm import holm
from auditor.outputs.protocol import Result


class Tally:
    def __init__(self) -> None:
        self.verdicts: Counter[Verdict] = Counter()
        self.ignored = 0
        self.alpha = 0.0
        self._flags = array("d")

    def add(self, result: Result) -> None:
        if isinstance(result, Ignored):
            self.ignored += 1
            return
        finding = result.finding
        self.verdicts[finding.verdict] += 1
        self.alpha = finding.alpha
        if finding.verdict is Verdict.DETECTED and finding.p_value is not None:
            self._flags.append(finding.p_value)

    @property
    def tested(self) -> int:
        return self.verdicts[Verdict.DETECTED] + self.verdicts[Verdict.NOT_DETECTED]

    def __str__(self) -> str:
        weak = int((holm(self._flags, self.tested) > self.alpha).sum())
        counts = {
            Verdict.DETECTED.value: self.verdicts[Verdict.DETECTED] - weak,
            "flagged within chance": weak,
            **{each.value: self.verdicts[each] for each in Verdict if each is not Verdict.DETECTED},
            "ignored": self.ignored,
        }
        return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "No documents"
