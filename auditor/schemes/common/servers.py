"""What the configs of vLLM and SGLang have in common: keys of 64 bits, and a context's width."""

import secrets
from typing import Any

MAX_CONTEXT = 64
SMALL = 2**32
_PUBLISHED = {0x0123456789ABCDEF, 0xFEDCBA9876543210, 2**64 - 1}  # in their manuals and tests, as is 42


def guessable(secret: int) -> bool:
    return secret < SMALL or secret in _PUBLISHED


def new_secret() -> int:
    return SMALL + secrets.randbelow(2**64 - SMALL)


def other_widths(name: str, added: int = 0) -> dict[str, dict[str, Any]]:
    """For `exchange.varied`. The config's field `name` is the context's width plus `added`."""
    return {f"{name}={width + added}": {"context_width": width} for width in range(1, 9)}
