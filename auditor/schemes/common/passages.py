"""Where a detected mark lies. This only highlights: the verdict never depends on it."""

from itertools import pairwise

import numpy as np

from auditor.schemes.common.search import Floats, Ints, Series
from auditor.schemes.protocol import Location, merged
from auditor.sentences import Prose


def locate(prose: Prose, trials: Series, spans: Ints, members: Ints, alpha: float) -> Location:
    """`spans` [trial, 2] are offsets into the document, and `members` [trial] say whose text they are."""
    bits = _bits(trials)
    totals = np.append(0, bits.cumsum())
    strongest = (totals - np.minimum.accumulate(totals)).max()
    # A further passage must hold as much evidence as a verdict needs, and the strongest always stands.
    runs = _runs(bits, min(np.log2(len(bits) / alpha), 0.99 * strongest))
    # A passage ends at ignored text and with its member. A part that holds no evidence is not shown.
    parts = members + np.searchsorted([sentence.start for sentence in prose.left_out], spans[:, 0])
    passages, workings = [], []
    for first, last in runs:
        cuts = pairwise([first, *(first + 1 + np.flatnonzero(np.diff(parts[first:last]))), last])
        passages += [(int(spans[a, 0]), int(spans[b - 1, 1])) for a, b in cuts if totals[b] > totals[a]]
        counted = first + np.flatnonzero(trials.previous[first:last] < first)
        workings.append(
            {"Characters": f"{spans[first, 0]} to {spans[last - 1, 1]}", **trials.workings(counted)}
        )
    edges = np.searchsorted(spans[:, 0], [(sentence.start, sentence.end) for sentence in prose.sentences])
    return Location(merged(passages), tuple(np.diff(totals[edges]).ravel().tolist()), tuple(workings))


def _bits(trials: Series) -> Floats:
    """Each trial's log-likelihood ratio, for a mark as strong as the one in the best window."""
    windows, best = trials.windows, int(trials.own_tails.argmin())
    counted, length = windows.counted(best), windows.ends[best] - windows.starts[best]
    repeats = (trials.previous >= 0) & (np.arange(len(trials.previous)) - trials.previous < length)
    repeats[counted] = False
    return np.where(repeats, 0, trials.bits(counted))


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
