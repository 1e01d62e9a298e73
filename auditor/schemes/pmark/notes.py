"""What a reader must know of one PMark result."""

import json
from pathlib import Path

from auditor.finding import Note
from auditor.schemes.pmark.cascade import Outcome
from auditor.schemes.pmark.payload import Payload
from auditor.sentences import Prose

# `python -m benchmarks.evaluation --only lengths` writes it: kind -> [alpha, sentences, offline, online].
MISS_RATES_FILE = Path(__file__).with_name("miss_rates.json")
_MISS_RATES: dict[str, list[list[float]]] = json.loads(MISS_RATES_FILE.read_bytes())

_NOT_POOLED = Note(
    "not_pooled",
    "This key's pivots were plainly not drawn at random, so evidence could not be added up over several "
    "responses. Only the strongest single response counted.",
)
_SHARED_PIVOTS = Note(
    "shared_pivots",
    "This result adds up evidence over several responses, and the key's pivots come from a common seed. "
    "Text that was marked under another key with the same seed can give it too.",
)


def on(prose: Prose, outcome: Outcome, key: Payload, pooled: bool, alpha: float) -> tuple[Note, ...]:
    notes, evidence, rows = [], outcome.evidence, len(key.rows)
    if len(prose.sentences) >= rows and not prose.document.members:
        message = (
            f"The text is longer than the {rows - 1} sentences that one response can mark under this key. "
            "All of it was searched for marked passages."
        )
        notes.append(Note("longer_than_key", message))
    if evidence.text.pooled_share and not pooled:
        notes.append(_NOT_POOLED)
    if outcome.p_value > alpha:
        notes.append(_miss_rate(prose, alpha))
    elif evidence.rests_on_pooling(alpha) and any(note.code == "guessable_pivots" for note in key.notes):
        notes.append(_SHARED_PIVOTS)
    return tuple(notes)


def _miss_rate(prose: Prose, alpha: float) -> Note:
    """From the measured case that is nearest to this one."""
    kind = "groups of posts" if len(prose.document.members) > 1 else "answers"
    sentences = len({sentence.text for sentence in prose.sentences if not sentence.aside})
    threshold, length, offline, online = min(
        _MISS_RATES[kind],
        key=lambda row: (max(row[0] / alpha, alpha / row[0]), row[1] > sentences, abs(row[1] - sentences)),
    )
    message = (
        f"In trials on a small chat model's unedited {kind} ({length} sentences in all), at a threshold "
        f"of {threshold:g}, the test without an LLM missed {_share(offline)} of those marked offline and "
        f"{_share(online)} of those marked online. Edited or partly marked text is missed more often."
    )
    return Note("miss_rate", message)


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"
