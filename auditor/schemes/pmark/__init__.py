"""PMark (Huo et al., ICLR 2026, arXiv 2509.21057): each sentence's vector carries one row of the key."""

from auditor.schemes.pmark.detector import PMarkDetector as detector
from auditor.schemes.pmark.exchange import (
    alternatives,
    describe,
    draw_key,
    export_key,
    import_key,
    new_key,
    sampling,
)

__all__ = [
    "alternatives",
    "describe",
    "detector",
    "draw_key",
    "export_key",
    "import_key",
    "new_key",
    "sampling",
]
