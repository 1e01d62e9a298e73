"""PMark and a token-level mark in one text: the first outlasts rewording, the second shows in a few lines.

The two p-values are joined by a weighted Bonferroni bound, which holds however they depend on each other.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from auditor.errors import UsageError
from auditor.finding import Note
from auditor.keys import Key
from auditor.resampling import Sampling
from auditor.schemes import Batch, Location, Score, scheme
from auditor.schemes.pmark import exchange
from auditor.sentences import Prose

__all__ = ["describe", "detector", "export_key", "import_key", "pair", "parts", "sampling"]

# Shares of alpha. Token-level evidence grows so fast that it can spare the most.
WEIGHTS = {"pmark": 0.8, "token": 0.2}


def pair(pmark: Key, token: Key, name: str = "") -> Key:
    if pmark.scheme != "pmark" or "tokenizer" not in token.settings:
        raise UsageError(
            f"A hybrid pairs a pmark key with a token-level one, in that order, not {pmark.scheme} with "
            f"{token.scheme}."
        )
    keys = {"pmark": pmark, "token": token}
    settings = {role: {"scheme": key.scheme, "settings": dict(key.settings)} for role, key in keys.items()}
    tables = {f"{role}/{label}": table for role, key in keys.items() for label, table in key.tables.items()}
    needs = {need: pmark.settings[need] for need in ("encoder", "sampling")}  # commands look for them here
    return Key("hybrid", settings | needs, tables, name=name)


def parts(key: Key) -> dict[str, Key]:
    """The two keys that were paired, by their role."""

    def part(role: str) -> Key:
        own = {label: table for label, table in key.tables.items() if label.startswith(f"{role}/")}
        return Key(**key.settings[role], tables={label.partition("/")[2]: own[label] for label in own})

    return {role: part(role) for role in WEIGHTS}


def sampling(key: Key) -> Sampling:
    return exchange.sampling(parts(key)["pmark"])


def import_key(file: Path, options: Mapping[str, str]) -> Key:
    raise UsageError("Import the two keys one by one, and join them with `auditor key pair`.")


def export_key(key: Key) -> Mapping[str, bytes]:
    exported = [scheme(part.scheme).export_key(part) for part in parts(key).values()]
    return {name: content for files in exported for name, content in files.items()}


def describe(key: Key) -> Mapping[str, str]:
    return {
        f"{part.scheme}: {label}": value
        for role, part in parts(key).items()
        for label, value in {
            "Fingerprint": part.fingerprint,
            "Share of alpha": f"{WEIGHTS[role]:.0%}",
            **scheme(part.scheme).describe(part),
        }.items()
    }


class HybridDetector:
    def __init__(self, key: Key) -> None:
        self._parts = [
            (scheme(part.scheme).detector(part), WEIGHTS[role]) for role, part in parts(key).items()
        ]
        self._schemes = [part.scheme for part in parts(key).values()]
        self.notes = tuple(note for detector, _ in self._parts for note in detector.notes)

    def too_short(self, prose: Prose, alpha: float) -> str | None:
        reasons = [detector.too_short(prose, alpha * weight) for detector, weight in self._parts]
        return reasons[-1] if all(reasons) else None

    def score(self, proses: Sequence[Prose], batch: Batch, alpha: float) -> list[Score]:
        return [
            replace(pmark, p_value=min(1.0, pmark.p_value, token.p_value), notes=_notes(pmark, token))
            for pmark, token in zip(*self._weighted_scores(proses, batch, alpha), strict=True)
        ]

    def locate(self, prose: Prose, batch: Batch, alpha: float) -> Location:
        """The passages of each mark that would have been detected alone."""
        p_values = [scores[0].p_value for scores in self._weighted_scores([prose], batch, alpha)]
        found = {
            name: detector.locate(prose, batch, alpha * weight)
            for name, (detector, weight), p_value in zip(self._schemes, self._parts, p_values, strict=True)
            if p_value <= max(alpha, min(p_values))
        }
        rows = [{"Mark": name, **row} for name, location in found.items() for row in location.workings]
        blank = dict.fromkeys((column for row in rows for column in row), "")
        return replace(Location.joined(list(found.values())), workings=tuple(blank | row for row in rows))

    def decoys(
        self, proses: Sequence[Prose], batch: Batch, alpha: float, seed: int, count: int
    ) -> NDArray[np.float64]:
        p_values = np.ones((len(proses), count))
        for offset, (detector, weight) in enumerate(self._parts):
            tested = [not detector.too_short(prose, alpha * weight) for prose in proses]
            if some := [prose for prose, test in zip(proses, tested, strict=True) if test]:
                own = detector.decoys(some, batch, alpha * weight, seed + offset, count)
                p_values[tested] = np.minimum(p_values[tested], own / weight)
        return p_values

    def _weighted_scores(self, proses: Sequence[Prose], batch: Batch, alpha: float) -> list[list[Score]]:
        """[part, prose], with each p-value over its weight. A text that is too short for a part scores 1."""
        weighted = []
        for detector, weight in self._parts:
            some = [prose for prose in proses if not detector.too_short(prose, alpha * weight)]
            scores = dict(zip(some, detector.score(some, batch, alpha * weight) if some else [], strict=True))
            every = [scores.get(prose, Score(1.0)) for prose in proses]
            weighted.append([replace(score, p_value=score.p_value / weight) for score in every])
        return weighted


def _notes(*scores: Score) -> tuple[Note, ...]:
    """How often PMark alone misses a text says nothing of the pair."""
    return tuple(note for score in scores for note in score.notes if note.code != "miss_rate")


detector = HybridDetector
