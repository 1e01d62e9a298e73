"""What weakens a flag. Every output asks here."""

from auditor.finding import Finding, Note

KEY_WARNINGS = ("public_key", "guessable_pivots")
# Most documents have these notes. Pages and data keep them, and overviews would drown in them.
ROUTINE = ("not_prose", "running_heads", "wrapped_lines", "list_items", "ignored_text")


def key_warnings(finding: Finding) -> list[str]:
    """Why the key's mark can be forged."""
    return [note.message for note in finding.notes if note.code in KEY_WARNINGS]


def unusual_notes(finding: Finding) -> list[Note]:
    """What an overview says of this one document."""
    return [note for note in finding.notes if note.code not in KEY_WARNINGS + ROUTINE]


def within_chance(holm: float | None, alpha: float) -> bool:
    """Whether a flag fails the threshold once the size of its batch is allowed for."""
    return holm is not None and holm > alpha
