"""Which of a finding's notes an output must show, and where."""

from auditor.finding import Finding

KEY_WARNINGS = ("public_key", "guessable_pivots")
# How little a miss may show.
MISSES = ("miss_rate", "short_text")
# Most documents have these notes. Pages and data keep them, and overviews would drown in them.
ROUTINE = ("citations", "ignored_text", "list_items", "markup", "miss_rate", "running_heads", "wrapped_lines")


def key_warnings(finding: Finding) -> list[str]:
    """Why the key's mark can be forged."""
    return [note.message for note in finding.notes if note.code in KEY_WARNINGS]


def unusual_notes(finding: Finding) -> list[str]:
    """What an overview says of this one document, such as that a part of it went unread."""
    return [note.message for note in finding.notes if note.code not in KEY_WARNINGS + ROUTINE]
