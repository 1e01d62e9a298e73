"""The watermark schemes: a package each, imported when a key of that scheme turns up."""

from importlib import import_module
from typing import cast

from auditor.errors import UsageError
from auditor.schemes.batch import Batch
from auditor.schemes.protocol import Detector, Location, Scheme, Score

__all__ = ["SCHEMES", "Batch", "Detector", "Location", "Scheme", "Score", "scheme"]

SCHEMES = {
    "pmark": "auditor.schemes.pmark",
    "vllm": "auditor.schemes.vllm",
    "sglang": "auditor.schemes.sglang",
    "green-red": "auditor.schemes.green_red",
    "synthid": "auditor.schemes.synthid",
    "semstamp": "auditor.schemes.semstamp",
    "k-semstamp": "auditor.schemes.k_semstamp",
    "upv": "auditor.schemes.upv",
    "hybrid": "auditor.schemes.hybrid",
}


def scheme(name: str) -> Scheme:
    if name not in SCHEMES:
        raise UsageError(f"This release knows no scheme {name!r}, only {', '.join(SCHEMES)}.")
    return cast(Scheme, import_module(SCHEMES[name]))
