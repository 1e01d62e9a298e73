"""torch's random numbers, which the makers draw their tables from.

On a CPU they are MT19937, seeded with the seed's low 32 bits. NumPy's RandomState is the same generator,
and is frozen for good, so no torch is needed. CUDA's numbers differ, and are left to torch. A draw of more
numbers than a GPU has threads also depends on its model (`calc_execution_policy` in DistributionTemplates.h).
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.errors import UsageError
from auditor.schemes.common.config import Config, optional

SEEDS = 2**32
PUBLISHED_PRIME = 15_485_863  # the millionth prime: the default key of Green-Red and of both SemStamps
FEWEST_THREADS = 40_960  # a T4's, the smallest GPU that commonly serves a model


def device_settings(config: Config, count: int) -> dict[str, Any]:
    """Where the generator drew up to `count` numbers at a time, which no maker's file says."""
    if config.choice("device", "cpu", "cuda") == "cpu":
        return {"device": "cpu"}
    here = _Torch("cuda").properties()
    theirs = config.text("gpu") if "gpu" in config else None
    threads = here.multi_processor_count * here.max_threads_per_multi_processor
    if count > min(threads, FEWEST_THREADS) and theirs != here.name:
        raise UsageError(
            f"Each model of GPU draws other numbers for this key, and this one is the {here.name}. Import it "
            "on the generator's model, and name that as torch does, with `--set gpu=NAME`."
        )
    return {"device": "cuda", "gpu": here.name}


def stream_check(size: int) -> str:
    """Equal on two GPUs that shuffle `size` items alike. It holds no secret."""
    return hashlib.sha256(Shuffles(size, size, "cuda").head(0).astype("<i8").tobytes()).hexdigest()[:16]


class Shuffles:
    """The first `count` entries of `torch.randperm(size)`, for any seed. One instance serves one thread."""

    def __init__(self, size: int, count: int, device: str | None) -> None:
        self._size, self._count = size, count
        self._torch = None if device in (None, "cpu") else _Torch(str(device))
        self._state = np.random.RandomState(0)
        self._steps = np.arange(count, dtype=np.uint32)
        self._remaining = size - self._steps

    def head(self, seed: int) -> NDArray[np.int64]:
        if self._torch:
            return self._torch.draw("randperm", seed, self._size)[: self._count]
        order = list(range(self._size))
        for step, partner in enumerate(self._partners(seed).tolist()):
            order[step], order[partner] = order[partner], order[step]
        return np.array(order[: self._count], np.int64)

    def holds(self, seed: int, items: Sequence[int]) -> list[bool]:
        """Whether each item is in `head(seed)`. It follows these items alone, and shuffles nothing."""
        if self._torch:
            return list(np.isin(items, self.head(seed)))
        partners = self._partners(seed)
        return [self._ends_in_head(item, partners) for item in items]

    def _partners(self, seed: int) -> NDArray[np.uint32]:
        """Step i of the shuffle swaps place i with place partners[i], and place i is then final."""
        self._state.seed(seed % SEEDS)
        drawn = self._state.randint(0, SEEDS, self._count, np.uint32)
        partners: NDArray[np.uint32] = drawn % self._remaining + self._steps
        return partners

    def _ends_in_head(self, place: int, partners: NDArray[np.uint32]) -> bool:
        step = 0
        while not np.count_nonzero(partners[step : place + 1] == place):
            if place >= self._count:
                return False
            step, place = place + 1, int(partners[place])  # no step fetched it, so its own sends it on
        return True


def coin_flips(seed: int, count: int, device: str | None) -> NDArray[np.uint8]:
    """`torch.randint(0, 2, (count,))`."""
    if device not in (None, "cpu"):
        return _Torch(str(device)).draw("randint", seed, 0, 2, (count,)).astype(np.uint8)
    return (np.random.RandomState(seed % SEEDS).randint(0, SEEDS, count, np.uint32) & 1).astype(np.uint8)


class _Torch:
    def __init__(self, device: str) -> None:
        self._torch, self._device = optional("torch", "A key that was used on a GPU"), device
        if device == "cuda" and not self._torch.cuda.is_available():
            raise UsageError(
                "This key's lists were drawn on a CUDA GPU, and only such a GPU draws them again."
            )
        self._generator = self._torch.Generator(device)

    def properties(self) -> Any:
        return self._torch.cuda.get_device_properties()

    def draw(self, function: str, seed: int, *arguments: Any) -> NDArray[np.int64]:
        generator = self._generator.manual_seed(seed)
        drawn = getattr(self._torch, function)(*arguments, generator=generator, device=self._device)
        return np.asarray(drawn.cpu().numpy())
