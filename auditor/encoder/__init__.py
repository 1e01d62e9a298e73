"""Sentences -> vectors."""

from auditor.encoder.engine import load
from auditor.encoder.memory import Remembering
from auditor.encoder.profiles import DEFAULT_ENCODER, identify
from auditor.encoder.protocol import Encoded, Encoder, EncoderId
from auditor.encoder.store import fetch

__all__ = [
    "DEFAULT_ENCODER",
    "Encoded",
    "Encoder",
    "EncoderId",
    "Remembering",
    "fetch",
    "identify",
    "load",
]
