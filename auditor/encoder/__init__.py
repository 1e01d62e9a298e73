"""Sentences -> vectors."""

from auditor.encoder.cache import CachedEncoder
from auditor.encoder.engine import load
from auditor.encoder.profiles import DEFAULT_ENCODER, identify
from auditor.encoder.protocol import Encoded, Encoder, EncoderId
from auditor.encoder.store import fetch

__all__ = [
    "DEFAULT_ENCODER",
    "CachedEncoder",
    "Encoded",
    "Encoder",
    "EncoderId",
    "fetch",
    "identify",
    "load",
]
