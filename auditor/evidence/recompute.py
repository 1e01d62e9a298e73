"""Compares an evidence folder with the inputs, and with the findings that they give today."""

import json
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

from auditor import encoder
from auditor.audit import Auditor
from auditor.documents import Document, Ignored, Limits, ReadOptions, read
from auditor.errors import UsageError
from auditor.evidence.folder import Evidence, well_formed
from auditor.evidence.manifest import CANDIDATES, FINDINGS, hash_inputs, hash_text, load_candidates
from auditor.examination import Examination
from auditor.finding import Finding, Verdict
from auditor.keys import Key
from auditor.outputs.figures import rounded_up
from auditor.resampling import StoredSampler
from auditor.version import __version__

# Another CPU rounds differently, which can move a simulated draw or a passage's edge.
P_VALUE_FACTOR = 2
PASSAGE_OVERLAP = 0.8
BATCH = 32


@dataclass(frozen=True)
class Recorded:
    id: str
    verdict: Verdict
    key: str | None
    p_range: tuple[float, float] | None
    passages: list[tuple[int, int]]
    text_sha256: str | None
    candidates: Path | None


class Comparison:
    """Inputs are matched by their SHA-256, so they may have been moved or renamed."""

    def __init__(self, evidence: Evidence, keys: Sequence[Key]) -> None:
        """Without `keys`, only the inputs are compared. The evidence's own files must have been checked."""
        manifest, self._folder = evidence.manifest, evidence.folder
        self._wanted: defaultdict[str, deque[Recorded]] = defaultdict(deque)
        with well_formed(evidence.folder):
            for digest, recorded in _recorded(evidence):
                self._wanted[digest].append(recorded)
            litter = {Path(item["id"]) for item in manifest.get("ignored", ())}
            self._files = {
                f["sha256"]: f["path"] for f in manifest["inputs"] if Path(f["path"]) not in litter
            }
            self._files.pop(None, None)
            settings = manifest["settings"]
            limits = Limits(**settings["reading"]["limits"])
            self._reading = ReadOptions(**settings["reading"] | {"limits": limits})
            options = {name: settings[name] for name in ("alpha", "exact", "ignore_text")}
            self._online = settings["mode"] == "online"
            fingerprints = [str(key["fingerprint"]) for key in manifest["keys"]]
            self._release = manifest["software"]["pmark-auditor"]
        self.documents = sum(map(len, self._wanted.values()))
        given = {key.fingerprint: key for key in keys}
        if given and (lacking := [each for each in fingerprints if each not in given]):
            raise UsageError(f"The evidence was made with a key that was not given: {', '.join(lacking)}.")
        self._keys = [given[each] for each in fingerprints if given]
        self._auditor = partial(
            Auditor, self._keys, encoders=cache(encoder.load), reading=self._reading, **options
        )

    def mismatches(self, paths: Sequence[str | Path]) -> list[str]:
        present = {file["sha256"] for file in hash_inputs(paths)} if self._files else set()
        absent = [path for digest, path in self._files.items() if digest not in present]
        pairs, differences = self._pairs(paths), []
        while batch := list(islice(pairs, BATCH)):
            for (recorded, document), result in zip(batch, self._examine(batch), strict=False):
                assert isinstance(result, Examination)
                if difference := _difference(recorded, result.finding, document):
                    differences.append(f"Differs: {recorded.id}: {difference}")
        if differences and self._release != __version__:
            differences.append(f"Recompute with release {self._release}, which made this evidence.")
        absent += [recorded.id for group in self._wanted.values() for recorded in group]
        return [f"Input missing or changed: {name}" for name in dict.fromkeys(absent)] + differences

    def _pairs(self, paths: Sequence[str | Path]) -> Iterator[tuple[Recorded, Document]]:
        for item in read(paths, self._reading):
            if isinstance(item, Document):
                digest = item.source.sha256 if item.source else None
                if waiting := self._wanted.get(digest or hash_text(item)):
                    yield waiting.popleft(), item

    def _examine(self, pairs: Iterable[tuple[Recorded, Document]]) -> Iterator[Examination | Ignored]:
        if not self._keys:
            return
        if not self._online:
            yield from self._auditor().examine_batch([document for _, document in pairs])
            return
        for recorded, document in pairs:
            with well_formed(self._folder):
                stored = recorded.candidates
                prompt, pools = load_candidates(stored.read_bytes()) if stored else (None, [])
            auditor = self._auditor(sampler=StoredSampler(pools))
            yield from auditor.examine_batch([replace(document, prompt=prompt)])


def _recorded(evidence: Evidence) -> Iterator[tuple[str, Recorded]]:
    """Each document that has a result, under the hash of its input."""
    records, files = evidence.manifest["documents"], evidence.manifest["files"]
    exact: list[float | None] = [None] * len(records)
    if FINDINGS in files:
        with (evidence.folder / FINDINGS).open("rb") as lines:
            exact = [json.loads(line)["p_value"] for line in lines]
    for record, p_value in zip(records, exact, strict=True):
        bound = record["p_value_at_most"]
        candidates = Path(record["folder"], CANDIDATES)
        recorded = Recorded(
            record["id"],
            Verdict(record["verdict"]),
            record["key"],
            # Only a flag has a bound. Other p-values may come from the screen, which differs between CPUs.
            bound and ((float(p_value),) * 2 if p_value else (bound / 10, bound)),
            [(int(start), int(end)) for start, end in record["passages"]],
            record["text_sha256"],
            evidence.folder / candidates if candidates.as_posix() in files else None,
        )
        if recorded.verdict is not Verdict.ERROR:
            yield record["sha256"] or record["text_sha256"], recorded


def _difference(recorded: Recorded, finding: Finding, document: Document) -> str | None:
    same_text = hash_text(document) == recorded.text_sha256
    hint = "" if same_text else " Its text is read differently now: compare library versions."
    if finding.verdict is not recorded.verdict:
        reason = f" {finding.reason}" if finding.reason else ""
        return f"{recorded.verdict} was recorded, and it is {finding.verdict} now.{reason}{hint}"
    if not (recorded.p_range and finding.p_value):
        return None
    if finding.key != recorded.key:
        return f"another key matches best now.{hint}"
    low, high = recorded.p_range
    if not low / P_VALUE_FACTOR <= finding.p_value <= high * P_VALUE_FACTOR:
        return f"the p-value was {rounded_up(high)}, and is {rounded_up(finding.p_value)} now.{hint}"
    if (
        same_text
        and _overlap(recorded.passages, [(p.start, p.end) for p in finding.passages]) < PASSAGE_OVERLAP
    ):
        return "other passages are found now."
    return None


def _overlap(first: list[tuple[int, int]], second: list[tuple[int, int]]) -> float:
    """Intersection over union."""
    shared = sum(max(0, min(b, d) - max(a, c)) for a, b in first for c, d in second)
    union = sum(end - start for start, end in first + second) - shared
    return shared / union if union else 1.0
