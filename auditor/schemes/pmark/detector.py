"""Tests texts against one PMark key."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from auditor.errors import UsageError
from auditor.keys import Key
from auditor.private import cache_folder
from auditor.resampling import Pools, resampled_sentences
from auditor.schemes.batch import Batch
from auditor.schemes.length import too_few_sentences, trials_needed
from auditor.schemes.pmark import cascade, highlights, marking, notes, randomness, resampled
from auditor.schemes.pmark.arrays import Floats, slices
from auditor.schemes.pmark.emissions import EXACT_ERROR, SCREEN_ERROR
from auditor.schemes.pmark.payload import Payload
from auditor.schemes.pmark.published import published_z
from auditor.schemes.pmark.segmentations import Segmentation, segmentations
from auditor.schemes.pmark.statistic import Keys, weigh
from auditor.schemes.pmark.text import Text
from auditor.schemes.protocol import Location, Score
from auditor.sentences import Prose

DECOY_UNITS = 5000  # decoys × units that are held at once


class PMarkDetector:
    def __init__(self, key: Key) -> None:
        self._key = Payload.of(key)
        self._rows = self._key.rows
        self._random_pivots = True if self._key.pivot_seed is not None else None  # until it is needed
        self.notes = self._key.notes

    def too_short(self, prose: Prose, alpha: float) -> str | None:
        return too_few_sentences(prose, trials_needed(alpha, self._key.channels))

    def score(self, proses: Sequence[Prose], batch: Batch, alpha: float) -> list[Score]:
        first = self._texts(proses, batch, batch.screening)
        key = Keys(self._key.pivots[None], self._rows[None], self._may_pool(first, batch))
        outcomes = cascade.run(
            first,
            lambda some: self._texts([proses[i] for i in some], batch),
            partial(batch.encode, self._key.encoder),
            key,
            alpha,
        )
        scores = []
        for prose, outcome in zip(proses, outcomes, strict=True):
            said = notes.on(prose, outcome, self._key, key.pooled, alpha)
            z = self._published_z(prose, outcome.evidence.text)
            scores.append(Score(outcome.p_value, z, said, outcome.evidence.text.screened))
        return scores

    def locate(self, prose: Prose, batch: Batch, alpha: float) -> Location:
        (text,) = self._texts([prose], batch)
        return highlights.locate(prose, text, self._key.pivots, self._rows)

    def decoys(self, proses: Sequence[Prose], batch: Batch, alpha: float, seed: int, count: int) -> Floats:
        """Fresh bits and fresh pivots, which are the two null hypotheses themselves."""
        texts, rng = self._texts(proses, batch, batch.screening), np.random.default_rng(seed)
        rows = rng.integers(0, 2**self._key.channels, (count, len(self._rows)))
        pivots = np.linalg.qr(rng.standard_normal((count, *self._key.pivots.shape), np.float32))[0]
        pooled = self._may_pool(texts, batch)

        def p_values(text: Text) -> list[float]:
            return [
                cascade.p_value(look, None, alpha)
                for some in slices(count, DECOY_UNITS // len(text.main.units) + 1)
                for look in weigh([text], Keys(pivots[some], rows[some], pooled))
            ]

        return np.array([p_values(text) for text in texts])

    def _may_pool(self, texts: Sequence[Text], batch: Batch) -> bool:
        if self._random_pivots is None and any(text.pooled_share for text in texts):
            reference = batch.encode(self._key.encoder, randomness.REFERENCE_SENTENCES, batch.screening)
            self._random_pivots = not randomness.pivots_not_random(self._key.pivots, reference)
        return self._random_pivots is not False

    def _texts(self, proses: Sequence[Prose], batch: Batch, screen: bool = False) -> list[Text]:
        """Keys with one encoder share them."""
        encoder = self._key.encoder
        every = [batch.shared(("pmark", prose), partial(segmentations, prose)) for prose in proses]
        batch.encode(encoder, [text for each in every for units in each for text in units.texts], screen)
        screen = screen and batch.has_screen(encoder)
        arguments = partial(batch.encode, encoder, screen=screen), SCREEN_ERROR if screen else EXACT_ERROR
        texts = []
        for prose, each in zip(proses, every, strict=True):
            text = batch.shared(("pmark", prose, encoder, screen), partial(Text.of, each, *arguments))
            pools = batch.pools(prose, self._key.sampling)
            texts.append(self._with_candidates(text, prose, pools, batch) if pools else text)
        return texts

    def _with_candidates(self, text: Text, prose: Prose, pools: Pools, batch: Batch) -> Text:
        key, units = self._key, Segmentation.of(resampled_sentences(prose, pools.sampling), prose)
        vectors, *candidates = batch.vectors(key.encoder, [units.texts, *pools.candidates])
        if marking.marking_score(candidates, key.pivots, self._rows, vectors) > marking.REFUSED_ABOVE:
            raise UsageError(
                "The endpoint's own candidates carry this key's mark, which would void the p-value. "
                "Name an endpoint that serves the same model without the watermark. "
                f"If it keeps this address, first delete the folder {cache_folder('candidates')}."
            )
        units = units if key.sampling.chat else replace(units, numbered=np.zeros(len(units), bool))
        return text.with_candidates(units, vectors, candidates)

    def _published_z(self, prose: Prose, text: Text) -> float | None:
        if prose.document.members:
            return None
        pivots, last = self._key.pivots, text.segmentations[-1]
        cosines = ((last if last.pools else text.main).vectors @ pivots).astype(np.float64)
        if last.pools:
            cosines -= resampled.medians([(pool @ pivots).astype(np.float64) for pool in last.pools])
        # The paper's sentence 0 is the prompt.
        return published_z(cosines[0 if prose.document.prompt else 1 :], self._rows)
