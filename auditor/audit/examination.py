"""A finding together with what stands behind it, for reports."""

from dataclasses import dataclass

from auditor.documents import Source
from auditor.finding import Finding
from auditor.resampling import Pools
from auditor.schemes import Location
from auditor.sentences import Prose


@dataclass(frozen=True)
class Examination:
    finding: Finding
    source: Source | None = None
    prose: Prose | None = None  # None where the document could not be read
    location: Location | None = (
        None  # only when detected; over all detected keys, and in the whole group's text
    )
    pools: tuple[Pools, ...] = ()  # an online run's candidates
    decoy_flags: tuple[int, ...] = ()  # the decoy keys, by number, that would have flagged this document
