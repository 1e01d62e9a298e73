"""A text with its vectors: all that the two tests need of it, worked out once for every key."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from auditor.schemes.pmark import emissions, pivots_test, resampled
from auditor.schemes.pmark.arrays import Floats, Vectors
from auditor.schemes.pmark.centres import Centres
from auditor.schemes.pmark.emissions import FIRST_HALF, JOINED, REWORDED, standardised
from auditor.schemes.pmark.innovations import Block
from auditor.schemes.pmark.lanes import Table
from auditor.schemes.pmark.parameters import FITTED, Parameters
from auditor.schemes.pmark.segmentations import DOCUMENT, PARAGRAPH, Segmentation, word_counts

Encode = Callable[[Sequence[str]], Vectors]

RESAMPLED_WEIGHT = 3  # the segmentations without candidates stay, for a wrong model or a disturbed context
MOST_UNITS_WITH_PARTS = 60
# The pivots test's share of alpha. A short text of one or two paragraphs is most likely one response.
SHARE_IN_A_GROUP, SHARE_IN_PARAGRAPHS, SHARE_IN_LONG_TEXT = 0.7, 0.25, 0.1
LONG_TEXT = 16  # units


@dataclass(frozen=True, eq=False)
class Embedded:
    """One segmentation."""

    units: Segmentation
    vectors: Vectors
    errors: Floats  # [unit, 1]
    fitted: Parameters = FITTED
    parts: tuple[tuple[Vectors, Floats], ...] = ()  # vectors and lengths of `Segmentation.parts`
    pools: Sequence[Vectors] = ()  # [unit]: resampled candidates

    @cached_property
    def centres(self) -> Centres:
        return Centres.of(self.vectors, self.units.words, self.vectors, self.units.opens, self.fitted.centre)

    @cached_property
    def pairs(self) -> tuple[Vectors, Floats]:
        """Stands in for each unit joined to the next."""
        sums = self.vectors + np.concatenate([self.vectors[1:], self.vectors[-1:]])
        words = self.units.words + np.append(self.units.words[1:], 0)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-6), words

    @cached_property
    def part_centres(self) -> dict[int, tuple[Vectors, Centres]]:
        """By emission model."""
        parts = dict(enumerate(self.parts, FIRST_HALF)) or {JOINED: self.pairs}
        context = self.vectors, self.units.opens, self.fitted.centre
        return {
            model: (own, Centres.of(own, words, *context, width=2 if model == JOINED else 1))
            for model, (own, words) in parts.items()
        }

    def with_parts(self, encode: Encode) -> Self:
        parts = []
        whole = self.vectors, self.units.words
        for texts, stand_in in zip(self.units.parts(), (whole, whole, self.pairs), strict=True):
            vectors, words = stand_in[0].copy(), stand_in[1].copy()
            if some := [text for text in texts if text]:
                given = [bool(text) for text in texts]
                vectors[given], words[given] = encode(some), word_counts(some)
            parts.append((vectors, words))
        return replace(self, parts=tuple(parts))

    def ratios(self, pivots: Vectors) -> Floats:
        """[key, emission model, unit, row value], from `pivots` [key, dimension, channel]."""
        cosines = standardised(self.vectors, pivots)

        def of(models: slice, own: Floats, centres: Centres) -> Floats:
            seen = own, centres.residuals(own, cosines), centres.features, self.errors
            return emissions.row_ratios(*emissions.bit_chances(models, *seen, self.fitted))

        whole = of(slice(FIRST_HALF), cosines, self.centres)
        if self.pools:
            residuals = self.centres.residuals(cosines, cosines)
            for key, own in enumerate(pivots):
                better = resampled.row_ratios(self.vectors, self.pools, own, residuals[key], self.fitted)
                np.copyto(whole[key], better, where=np.isfinite(better))
        parts = dict.fromkeys(range(FIRST_HALF, JOINED), whole[:, REWORDED, None]) | {
            model: of(slice(model, model + 1), standardised(own, pivots), centres)
            for model, (own, centres) in self.part_centres.items()
        }
        return np.concatenate([whole, *parts.values()], 1)

    def tables(self, pivots: Vectors) -> list[Table]:
        """[key]."""
        units, sizes = self.units, np.log(self.units.words)
        sizes, weight = (
            units.with_numbers(sizes - sizes.mean(), 0),
            RESAMPLED_WEIGHT if self.pools else units.weight,
        )
        ratios = units.with_numbers(self.ratios(pivots).mT, 1).mT
        return [Table(each, units.step_opens > 0, sizes, weight, units.appendix) for each in ratios]


@dataclass(frozen=True, eq=False)
class Text:
    segmentations: Sequence[Embedded]

    @classmethod
    def of(
        cls, every: Sequence[Segmentation], encode: Encode, error: float, fitted: Parameters = FITTED
    ) -> Self:
        return cls(
            [Embedded(each, encode(each.texts), np.full((len(each), 1), error), fitted) for each in every]
        )

    @property
    def main(self) -> Embedded:
        return self.segmentations[0]

    @property
    def screened(self) -> bool:
        return bool(self.main.errors.max() > emissions.EXACT_ERROR)

    @cached_property
    def pooled_share(self) -> float:
        opens = self.main.units.opens[: self.main.units.running]
        if (opens == DOCUMENT).sum() > 1:
            return SHARE_IN_A_GROUP
        if (opens == PARAGRAPH).sum() > 1:
            return SHARE_IN_PARAGRAPHS
        return SHARE_IN_LONG_TEXT if len(opens) >= LONG_TEXT else 0

    @cached_property
    def blocks(self) -> list[Block]:
        """They share the pivots, so their e-values are never multiplied."""
        return [
            block
            for each in self.segmentations
            if each.units.pooled
            for block in pivots_test.blocks(each.units, each.vectors, float(each.errors.max()), each.fitted)
        ]

    def tables(self, pivots: Vectors) -> list[tuple[Table, ...]]:
        """[key, segmentation]."""
        return list(zip(*(each.tables(pivots) for each in self.segmentations), strict=True))

    def with_candidates(self, units: Segmentation, vectors: Vectors, pools: Sequence[Vectors]) -> "Text":
        errors = np.full((len(units), 1), emissions.EXACT_ERROR)
        return Text([*self.segmentations, Embedded(units, vectors, errors, self.main.fitted, pools=pools)])

    def with_parts(self, encode: Encode) -> "Text":
        """With halves and joined units really encoded, unless the text is long."""
        if len(self.main.units) > MOST_UNITS_WITH_PARTS:
            return self
        return Text([each.with_parts(encode) for each in self.segmentations])
