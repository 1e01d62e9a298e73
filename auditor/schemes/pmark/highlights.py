"""Which units carry which rows, in a text that is already detected. It adds nothing to the p-value."""

from dataclasses import dataclass

import numpy as np

from auditor.schemes.pmark import bits_test, responses
from auditor.schemes.pmark.arrays import Flags, Floats, Rows, Vectors, slices
from auditor.schemes.pmark.emissions import FIRST_HALF
from auditor.schemes.pmark.lanes import Table
from auditor.schemes.pmark.pivots_test import transitions
from auditor.schemes.pmark.text import Embedded, Text
from auditor.schemes.protocol import Location
from auditor.sentences import Prose

ROW_COUNTS = (32, 64, 128, 250)  # a step costs the square of this, so each is tried only if need be
NEAR_THE_END, RUNS_ON = 3, 0.1  # rows, and the chance of carrying one of them at which more are tried
STRETCH = 1000  # units at a time


@dataclass(frozen=True)
class Carriers:
    segmentation: Embedded
    log_ratio: float
    chances: Floats  # [unit]: of carrying a row
    rows: Rows  # [unit]: the likeliest
    bits: Floats  # [unit]: of evidence, under that row
    at_the_end: float  # how many units are expected to carry one of the last rows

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
    (tables,) = text.tables(pivots[None])
    _, excerpts, *_ = bits_test.edit_models(text.main.fitted)
    as_an_excerpt = bits_test.log_ratios([tables], rows[None, None], [excerpts]).item()
    for count in ROW_COUNTS:
        tried = (
            _posterior(*each, rows[1 : count + 1]) for each in zip(text.segmentations, tables, strict=True)
        )
        best = max(tried, key=lambda found: found.log_ratio)
        if best.at_the_end < RUNS_ON and best.log_ratio > as_an_excerpt:
            break
    return best


def _posterior(each: Embedded, table: Table, rows: Rows) -> Carriers:
    units, matrices, ratios = each.units, transitions(each.fitted, len(rows)), table.ratios[:FIRST_HALF]
    total, at_the_end, found = np.log(table.weight), 0.0, []
    for part in slices(ratios.shape[1], STRETCH):
        factors = ratios[:, part][..., rows].swapaxes(0, 1)
        fits, chances = responses.posterior(matrices, units.step_opens[part], factors)
        weights = np.exp(fits - np.logaddexp.reduce(fits, None))
        by_row = np.einsum("ml,umlr->ur", weights, chances)
        likeliest = by_row.argmax(1)
        bits = np.log2(factors[np.arange(len(factors)), :, likeliest] @ weights.sum(0))
        total += np.logaddexp.reduce(fits, None)
        at_the_end += by_row[:, -NEAR_THE_END:].sum()
        found.append((by_row.sum(1), likeliest + 1, bits))
    chances, likeliest, bits = (np.concatenate(column)[units.steps] for column in zip(*found, strict=True))
    return Carriers(each, total, chances, likeliest, bits, at_the_end)
