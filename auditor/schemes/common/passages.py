"""Where a detected mark lies. This only highlights: the verdict never depends on it."""

from itertools import pairwise

import numpy as np

from auditor.schemes.common.search import Floats, Ints, Trials, paid_tails
from auditor.schemes.protocol import Location, merged
from auditor.sentences import Prose


def locate(prose: Prose, trials: Trials, spans: Ints, alpha: float) -> Location:
    """`spans` [trial, 2] are offsets into the document."""
    bits = _bits(trials)
    totals = np.append(0, bits.cumsum())
    strongest = (totals - np.minimum.accumulate(totals)).max()
    # A further passage must hold as much evidence as a verdict needs, and the strongest always stands.
    runs = _runs(bits, min(np.log2(len(bits) / alpha), 0.99 * strongest))
    ignored_before = np.searchsorted([sentence.start for sentence in prose.left_out], spans[:, 0])
    passages, workings = [], []
    for first, last in runs:
        cuts = first + 1 + np.flatnonzero(np.diff(ignored_before[first:last]))
        passages += [(int(spans[a, 0]), int(spans[b - 1, 1])) for a, b in pairwise([first, *cuts, last])]
        counted = first + np.flatnonzero(trials.previous[first:last] < first)
        workings.append(
            {
                "Characters": f"{spans[first, 0]} to {spans[last - 1, 1]}",
                "Draws, less repeats": str(len(counted) * trials.draws),
                "Hits": str(trials.hits[counted].sum()),
                "Expected by chance": f"{trials.chances[counted].sum() * trials.draws:.1f}",
            }
        )
    edges = np.searchsorted(spans[:, 0], [(sentence.start, sentence.end) for sentence in prose.sentences])
    return Location(merged(passages), tuple(np.diff(totals[edges]).ravel().tolist()), tuple(workings))


def _bits(trials: Trials) -> Floats:
    """Each trial's log-likelihood ratio, for a mark as strong as the one in the best window."""
    searched = paid_tails(trials, trials.hits[None])
    _, window = min(((paid.min(), windows[paid.argmin()]) for windows, paid in searched), key=lambda b: b[0])
    counted = window[trials.previous[window] < window[0]]
    chance = trials.chances[counted].mean()
    rate = (trials.hits[counted].sum() + chance) / (len(counted) * trials.draws + 1)
    odds = max(rate / (1 - rate) * (1 - chance) / chance, 1.01)
    bits = trials.hits * np.log2(odds) - trials.draws * np.log2(1 + trials.chances * (odds - 1))
    repeats = (trials.previous >= 0) & (np.arange(len(bits)) - trials.previous < len(window))
    repeats[counted] = False
    return np.where(repeats, 0, bits)


def _runs(bits: Floats, price: float) -> list[tuple[int, int]]:
    """The runs that hold the most bits, less `price` for each (Viterbi's algorithm, on two states)."""
    runs: list[tuple[int, int]] = []
    start, lead = 0, -price  # by how much the best path that is inside a run beats the best that is not
    for place, gain in enumerate(bits.tolist()):
        if lead <= -price:
            start, lead = place, -price
        lead += gain
        if lead > 0:
            if runs and runs[-1][0] == start:
                runs.pop()
            runs.append((start, place + 1))
            lead = 0
    return runs
