"""What a PMark key holds."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from auditor.encoder import EncoderId
from auditor.errors import UsageError
from auditor.finding import Note
from auditor.keys import Key
from auditor.resampling import ChatTemplate, Sampling
from auditor.schemes.pmark import secrecy
from auditor.schemes.pmark.randomness import plainly_not_random

CHANNELS = range(1, 9)
MIN_BITS = 128
SAMPLING_SETTINGS = ("temperature", "top_p", "max_tokens")  # the rest of `Sampling` is secret


def orthonormal_pivots(seed: int, dimension: int, channels: int) -> NDArray[np.float32]:
    """As the PMark authors derive them. Another channel count changes every pivot."""
    drawn = np.random.default_rng(seed).standard_normal((dimension, channels))
    return np.linalg.qr(drawn)[0].astype(np.float32)


def pack_rows(bits: NDArray[np.uint8], channels: int) -> NDArray[np.intp]:
    """Each whole row as one integer; channel j is bit j."""
    whole = bits[: len(bits) // channels * channels].reshape(-1, channels)
    return whole @ (1 << np.arange(channels))


@dataclass(frozen=True, eq=False)
class Payload:
    bits: NDArray[np.uint8] = field(repr=False)
    pivots: NDArray[np.float32] = field(repr=False)  # [dimension, channel]
    encoder: EncoderId
    sampling: Sampling = field(default_factory=Sampling)
    pivot_seed: int | None = field(default=None, repr=False)  # kept so that other channel counts can be tried

    def __post_init__(self) -> None:
        if len(self.bits) < MIN_BITS:
            raise UsageError(f"A key needs at least {MIN_BITS} bits, and this one has {len(self.bits)}.")
        if plainly_not_random(self.bits):
            raise UsageError(
                "These bits are plainly not random: they lean to one value or repeat themselves. "
                "A p-value would mean nothing under them. Mark with a key from `auditor key new`."
            )
        if not np.allclose(self.pivots.T @ self.pivots, np.eye(self.channels), atol=0.01):
            raise UsageError("The pivots are not orthonormal, so they are not a PMark generator's.")
        if not (0 < self.sampling.temperature < np.inf and 0 < self.sampling.top_p <= 1):
            raise UsageError("The temperature must be above 0, and top-p above 0 and at most 1.")
        if self.sampling.max_tokens < 1:
            raise UsageError("The generator's max_tokens must be at least 1.")

    @property
    def channels(self) -> int:
        return int(self.pivots.shape[1])

    @property
    def rows(self) -> NDArray[np.intp]:
        return pack_rows(self.bits, self.channels)

    @property
    def notes(self) -> tuple[Note, ...]:
        return secrecy.warnings(self.bits, self.pivot_seed)

    def other_channel_counts(self) -> list[Self]:
        """The keys that were meant if this one was imported with the wrong channel count."""
        if self.pivot_seed is None:
            return [replace(self, pivots=self.pivots[:, :count]) for count in range(1, self.channels)]
        return [
            replace(self, pivots=orthonormal_pivots(self.pivot_seed, self.encoder.dimension, count))
            for count in CHANNELS
            if count != self.channels
        ]

    def to_key(self, name: str = "") -> Key:
        settings: dict[str, Any] = {
            "channels": self.channels,
            "encoder": asdict(self.encoder),
            "sampling": {name: getattr(self.sampling, name) for name in SAMPLING_SETTINGS},
        }
        seed = "" if self.pivot_seed is None else str(self.pivot_seed)
        tables: dict[str, Any] = {"bits": self.bits, "pivots": self.pivots, "pivot_seed": _table(seed)}
        if isinstance(chat := self.sampling.chat, ChatTemplate):
            tables |= {"chat_before": _table(chat.before), "chat_after": _table(chat.after)}
        return Key("pmark", settings, tables, name=name)

    @classmethod
    def of(cls, key: Key) -> Self:
        def text(table: str) -> str:
            return key.tables[table].tobytes().decode()

        chat = ChatTemplate(text("chat_before"), text("chat_after")) if "chat_before" in key.tables else None
        encoder, sampling = (
            EncoderId(**key.settings["encoder"]),
            Sampling(**key.settings["sampling"], chat=chat),
        )
        seed = text("pivot_seed")
        return cls(key.tables["bits"], key.tables["pivots"], encoder, sampling, int(seed) if seed else None)


def _table(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(), np.uint8)
