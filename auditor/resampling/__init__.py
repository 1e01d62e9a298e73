"""A document's sentences -> the candidates that an LLM server would have written in their place."""

from typing import TYPE_CHECKING

from auditor.resampling.pools import (
    FEWEST_CANDIDATES,
    ChatTemplate,
    Pools,
    Sampler,
    Sampling,
    StoredSampler,
    resampled_sentences,
)

__all__ = [
    "FEWEST_CANDIDATES",
    "ChatTemplate",
    "Pools",
    "Resampler",
    "Sampler",
    "Sampling",
    "StoredSampler",
    "resampled_sentences",
]

if TYPE_CHECKING:
    from auditor.resampling.resampler import Resampler
else:

    def __getattr__(name):
        """An offline run does not pay for importing the HTTP client."""
        if name != "Resampler":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from auditor.resampling.resampler import Resampler

        return Resampler
