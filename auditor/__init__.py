"""Tests documents for a watermark under keys that the caller holds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from auditor.errors import AuditorError, UsageError
from auditor.finding import Detection, Finding, Note, Passage, Verdict
from auditor.version import __version__

if TYPE_CHECKING:
    from auditor.audit import Auditor
    from auditor.keys import Key

__all__ = [
    "Auditor",
    "AuditorError",
    "Detection",
    "Finding",
    "Key",
    "Note",
    "Passage",
    "UsageError",
    "Verdict",
    "__version__",
]

# Imported on first use, so that a parser's process or `auditor --help` does not load the encoder's libraries.
_HOMES = {"Auditor": "auditor.audit", "Key": "auditor.keys"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'auditor' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
