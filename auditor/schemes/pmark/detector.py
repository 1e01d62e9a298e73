"""Tests texts against one PMark key."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np

from auditor.errors import UsageError
from auditor.finding import Note
from auditor.keys import Key
from auditor.private import cache_folder
from auditor.resampling import Pools
from auditor.schemes.batch import Batch
from auditor.schemes.length import too_few_sentences, trials_needed
from auditor.schemes.pmark import beliefs, marking, online, passages, screening, statistic
from auditor.schemes.pmark.payload import Payload
from auditor.schemes.pmark.published import published_z
from auditor.schemes.pmark.readings import Cut, cuts
from auditor.schemes.pmark.story import Floats, Reading
from auditor.schemes.protocol import Location, Score
from auditor.sentences import Prose


@dataclass
class _Text:
    cuts: list[Cut]  # one for each reading
    readings: list[Reading]
    cosines: Floats  # [sentence, channel]
    medians: Floats


class PMarkDetector:
    def __init__(self, key: Key) -> None:
        self._key = Payload.of(key)
        self._rows = self._key.rows
        self.notes = self._key.notes

    def too_short(self, prose: Prose, alpha: float) -> str | None:
        return too_few_sentences(prose, trials_needed(alpha, self._key.channels))

    def score(self, proses: Sequence[Prose], batch: Batch, alpha: float) -> list[Score]:
        texts = self._read(proses, batch)
        screened = batch.screened(self._key.encoder)
        fits = statistic.log_ratios([text.readings for text in texts], self._rows[None])
        look_above, recheck_above = screening.thresholds(alpha)
        near = screened & (fits[:, 0] > look_above)
        looks = [self._second_look(text, batch) for text in compress(texts, near)]
        fits[near] = statistic.log_ratios(looks, self._rows[None])
        scores = []
        for prose, text, seen in zip(proses, texts, fits, strict=True):
            p_value = (statistic.bound(seen) if screened else self._p_values(text, seen, alpha))[0]
            # The paper's sentence 0 is the prompt.
            z = published_z((text.cosines - text.medians)[0 if prose.document.prompt else 1 :], self._rows)
            recheck = screened and seen[0] > recheck_above
            scores.append(Score(float(p_value), z, self._notes(prose), screened, bool(recheck)))
        return scores

    def locate(self, prose: Prose, batch: Batch, alpha: float) -> Location:
        (text,) = self._read([prose], batch)
        best = int(statistic.log_ratios([[reading] for reading in text.readings], self._rows[None]).argmax())
        cut, sentences = text.cuts[best], prose.sentences
        found = passages.align(text.readings[best], self._rows, text.cuts[0].seed)
        carrying = np.bincount(cut.sentences, found.chance).astype(np.float64)
        workings = [
            {
                "Sentence": str(cut.sentences[unit] + 1),
                "Row": str(found.row[unit]),
                "Row's bits": f"{self._rows[found.row[unit]]:0{self._key.channels}b}"[::-1],
                "Sentence's cosines": " ".join(
                    f"{cosine:+.4f}" for cosine in text.cosines[cut.sentences[unit]]
                ),
                "Evidence (bits)": f"{found.bits[unit]:.1f}",
                "Text": cut.texts[unit],
            }
            for unit in np.flatnonzero(found.chance)
        ]
        spans = [
            (sentences[first].start, sentences[after - 1].end) for first, after in passages.runs(carrying)
        ]
        return Location(tuple(spans), tuple(np.bincount(cut.sentences, found.bits).tolist()), tuple(workings))

    def decoys(self, proses: Sequence[Prose], batch: Batch, alpha: float, seed: int, count: int) -> Floats:
        """The same pivots under fresh bits, which is the null hypothesis itself."""
        texts = self._read(proses, batch)
        keys = np.random.default_rng(seed).integers(0, 2**self._key.channels, (count, len(self._rows)))
        fits = statistic.log_ratios([text.readings for text in texts], keys)
        return np.array([self._p_values(text, seen, alpha) for text, seen in zip(texts, fits, strict=True)])

    def _p_values(self, text: _Text, seen: Floats, alpha: float) -> Floats:
        return statistic.p_values(text.readings, seen, len(self._rows), text.cuts[0].seed, alpha)

    def _read(self, proses: Sequence[Prose], batch: Batch) -> list[_Text]:
        key = self._key
        all_cuts = [batch.shared(("pmark cuts", prose), partial(cuts, prose)) for prose in proses]
        groups = [cut.texts for each in all_cuts for cut in each]
        encoded = iter(batch.vectors(key.encoder, groups, may_screen=True))
        error = beliefs.SCREEN_ERROR if batch.screened(key.encoder) else beliefs.EXACT_ERROR
        texts = []
        for prose, each in zip(proses, all_cuts, strict=True):
            vectors = [next(encoded) for _ in each]
            readings = [
                Reading(beliefs.ratios(some, key.pivots, error), cut.opens)
                for some, cut in zip(vectors, each, strict=True)
            ]
            cosines = (vectors[0] @ key.pivots).astype(np.float64)
            texts.append(_Text(list(each), readings, cosines, np.zeros_like(cosines)))
            if pools := batch.pools(prose, key.sampling):
                self._add_resampled(texts[-1], pools, batch)
        return texts

    def _second_look(self, text: _Text, batch: Batch) -> list[Reading]:
        key = self._key

        def reading(cut: Cut) -> Reading:
            (screened,) = batch.vectors(key.encoder, [cut.texts], may_screen=True)
            vectors, errors = screening.second_look(
                screened,
                key.pivots,
                lambda some: batch.vectors(key.encoder, [[cut.texts[i] for i in some]])[0],
            )
            return Reading(beliefs.ratios(vectors, key.pivots, errors), cut.opens)

        return [reading(cut) for cut in text.cuts]

    def _add_resampled(self, text: _Text, pools: Pools, batch: Batch) -> None:
        """One more reading. Those without the LLM stay, for a wrong model or a disturbed context."""
        key, plain = self._key, text.readings[0]
        vectors, *candidates = batch.vectors(key.encoder, [text.cuts[0].texts, *pools.candidates])
        if marking.marking_score(candidates, key.pivots, self._rows) > marking.REFUSED_ABOVE:
            raise UsageError(
                "The endpoint's own candidates carry this key's mark, which would void the p-value. "
                "Name an endpoint that serves the same model without the watermark. "
                f"If it keeps this address, first delete the folder {cache_folder('candidates')}."
            )
        ratios = 2**key.channels * online.row_chances(vectors, candidates, key.pivots).transpose(0, 2, 1)
        text.cuts.append(text.cuts[0])
        text.readings.append(Reading(np.where(np.isnan(ratios), plain.ratios, ratios), plain.opens))
        text.medians = online.medians([(pool @ key.pivots).astype(np.float64) for pool in candidates])

    def _notes(self, prose: Prose) -> tuple[Note, ...]:
        if len(prose.sentences) < len(self._rows):
            return ()
        message = (
            f"The text is longer than the {len(self._rows) - 1} sentences that one response can mark under "
            "this key. All of it was searched for marked passages."
        )
        return (Note("longer_than_key", message),)
