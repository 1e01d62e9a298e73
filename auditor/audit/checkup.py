"""What a key's owner should know before anyone is accused: does the key find its mark, and only its mark?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from auditor.finding import Finding, Verdict

CONFIDENCE = 0.95
TOLERANCE = 3  # times alpha: one key's own rate varies around alpha


@dataclass(frozen=True)
class Tally:
    """The ids of the texts, by verdict."""

    detected: tuple[str, ...]
    not_detected: tuple[str, ...]
    too_short: tuple[str, ...]
    errors: tuple[str, ...]

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> Self:
        ids: dict[Verdict, list[str]] = {verdict: [] for verdict in Verdict}
        for finding in findings:
            ids[finding.verdict].append(f"{finding.id}: {finding.reason}" if finding.reason else finding.id)
        return cls(*map(tuple, ids.values()))

    @property
    def tested(self) -> int:
        return len(self.detected) + len(self.not_detected)

    def interval(self) -> tuple[float, float]:
        """Clopper–Pearson, for the share detected."""
        from scipy.stats import binomtest

        low, high = binomtest(len(self.detected), self.tested).proportion_ci(CONFIDENCE)
        return float(low), float(high)

    def fires_too_often(self, alpha: float) -> bool:
        return self.interval()[0] > TOLERANCE * alpha


def detections_by_key(findings: Iterable[Finding]) -> Counter[str | None]:
    return Counter(finding.key_name for finding in findings if finding.verdict is Verdict.DETECTED)
