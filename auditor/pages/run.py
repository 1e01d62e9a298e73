"""What every page and manifest of one run says of it."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from auditor.schemes import scheme

if TYPE_CHECKING:
    from auditor.audit import Auditor


def describe_run(auditor: "Auditor", case: str | None = None, analyst: str | None = None) -> dict[str, Any]:
    """As JSON values. It names no document."""
    keys = [
        {
            "fingerprint": key.fingerprint,
            "name": key.name,
            "scheme": key.scheme,
            "encoder": key.settings.get("encoder"),
            "description": dict(scheme(key.scheme).describe(key)),
        }
        for key in auditor.keys
    ]
    # Not the endpoint's address, which may be private.
    llm = {name: getattr(auditor.sampler, name, None) for name in ("model", "samples")}
    return {
        "time": now(),
        "case": case or None,
        "analyst": analyst or None,
        "keys": keys,
        "settings": auditor.settings,
        "resampling": llm if llm["model"] else None,
    }


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
