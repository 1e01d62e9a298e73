"""Which units carry which rows, in a text that is already detected. It adds nothing to the p-value."""

from dataclasses import dataclass

import numpy as np

from auditor.schemes.pmark import responses
from auditor.schemes.pmark.arrays import Flags, Floats, Rows, Vectors, slices
from auditor.schemes.pmark.emissions import FIRST_HALF
from auditor.schemes.pmark.pivots_test import transitions
from auditor.schemes.pmark.text import Embedded, Text
from auditor.schemes.protocol import Location
from auditor.sentences import Prose

MOST_ROWS = 250
STRETCH = 1000  # units at a time


@dataclass(frozen=True)
class Carriers:
    segmentation: Embedded
    log_ratio: float
    chances: Floats  # [unit]: of carrying a row
    rows: Rows  # [unit]: the likeliest
    bits: Floats  # [unit]: of evidence, under that row

    @property
    def highlighted(self) -> Flags:
        """Where the evidence is too diffuse for any unit to pass, those that come nearest."""
        threshold = self.segmentation.fitted.highlight_above
        return np.asarray(self.chances >= threshold * self.chances.max())


def locate(prose: Prose, text: Text, pivots: Vectors, rows: Rows) -> Location:
    found = carriers(text, pivots, rows)
    units, cosines = found.segmentation.units, found.segmentation.vectors @ pivots
    starts = np.array([sentence.start for sentence in prose.sentences])
    middles = np.sort([(each.start + each.end) // 2 for each in (*prose.sentences, *prose.left_out)])
    spans: list[tuple[int, int]] = []
    bits, workings = np.zeros(len(starts)), []
    for unit in sorted(np.flatnonzero(found.highlighted), key=lambda unit: units.sentences[unit].start):
        start, end = units.sentences[unit].start, units.sentences[unit].end
        place = max(int(starts.searchsorted((start + end) // 2, "right")) - 1, 0)
        bits[place] += found.bits[unit]
        if spans and middles.searchsorted(spans[-1][1]) >= middles.searchsorted(start):  # no sentence between
            start = spans.pop()[0]
        spans.append((start, end))
        workings.append(
            {
                "Sentence": str(place + 1),
                "Row": str(found.rows[unit]),
                "Row's bits": f"{rows[found.rows[unit]]:0{pivots.shape[1]}b}"[::-1],
                "Sentence's cosines": " ".join(f"{cosine:+.4f}" for cosine in cosines[unit]),
                "Evidence (bits)": f"{found.bits[unit]:.1f}",
                "Text": units.texts[unit],
            }
        )
    return Location(tuple(spans), tuple(bits.tolist()), tuple(workings))


def carriers(text: Text, pivots: Vectors, rows: Rows) -> Carriers:
    """By the posterior of the HMM for several responses, in the segmentation that fits best."""
    return max((_posterior(each, pivots, rows) for each in text.segmentations), key=lambda c: c.log_ratio)


def _posterior(each: Embedded, pivots: Vectors, rows: Rows) -> Carriers:
    units, rows = each.units, rows[1 : MOST_ROWS + 1]
    matrices, ratios = transitions(each.fitted, len(rows)), each.tables(pivots[None])[0].ratios[:FIRST_HALF]
    total, found = 0.0, []
    for part in slices(ratios.shape[1], STRETCH):
        factors = ratios[:, part][..., rows].swapaxes(0, 1)
        fits, chances = responses.posterior(matrices, units.step_opens[part], factors)
        weights = np.exp(fits - np.logaddexp.reduce(fits, None))
        by_row = np.einsum("ml,umlr->ur", weights, chances)
        likeliest = by_row.argmax(1)
        bits = np.log2(factors[np.arange(len(factors)), :, likeliest] @ weights.sum(0))
        total += np.logaddexp.reduce(fits, None)
        found.append((by_row.sum(1), likeliest + 1, bits))
    return Carriers(
        each, total, *(np.concatenate(column)[units.steps] for column in zip(*found, strict=True))
    )
