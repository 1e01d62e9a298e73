import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.errors import UsageError
from auditor.schemes.common.generator import Shuffles, coin_flips
from tests.schemes import support

SEEDS = [0, 1, 15485863, 2**32 + 5, 2**64 - 2]


@given(st.integers(0, 2**64 - 1), st.integers(1, 40), st.floats(0, 1))
def test_following_one_item_agrees_with_the_whole_shuffle(seed, size, share):
    shuffles, items = Shuffles(size, int(size * share), "cpu"), list(range(size + 2))
    assert shuffles.holds(seed, items) == np.isin(items, shuffles.head(seed)).tolist()


def test_a_gpu_key_without_torch_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(UsageError, match=r"\.\[tokens\]"):
        Shuffles(8, 2, "cuda")


@pytest.mark.full
@pytest.mark.parametrize("device", ["cpu", "cpu:0"], ids=["numpy", "through torch, as for a GPU"])
@pytest.mark.parametrize(("size", "count"), [(8, 2), (8, 8), (49152, 12288), (1_000_003, 50_000)])
def test_shuffles_are_torchs(size, count, device):
    import torch

    for seed in SEEDS:
        theirs = torch.randperm(size, generator=torch.Generator().manual_seed(seed))[:count].numpy()
        shuffles, items = Shuffles(size, count, device), list(range(0, size, 1 + size // 100))
        assert (shuffles.head(seed) == theirs).all()
        assert shuffles.holds(seed, items) == np.isin(items, theirs).tolist()


@pytest.mark.full
@pytest.mark.parametrize("device", ["cpu", "cpu:0"])
def test_coin_flips_are_torchs(device):
    import torch

    for seed in SEEDS:
        theirs = torch.randint(0, 2, (5000,), generator=torch.Generator().manual_seed(seed))
        assert coin_flips(seed, 5000, device).tolist() == theirs.tolist()


@pytest.fixture
def gpu(monkeypatch):
    """Plugs in a GPU. As in torch, a draw of more numbers than it has threads depends on their number."""

    def plug(name, threads):
        class Torch:
            def __init__(self, device):
                pass

            def properties(self):
                return SimpleNamespace(
                    name=name, multi_processor_count=1, max_threads_per_multi_processor=threads
                )

            def draw(self, function, seed, size):
                return np.random.default_rng([seed, min(size, threads)]).permutation(size)

        monkeypatch.setattr("auditor.schemes.common.generator._Torch", Torch)

    return plug


def test_a_large_draw_is_imported_only_on_the_generators_model_of_gpu(gpu):
    gpu("Large", 200_000)
    for stated in (None, "Small"):
        with pytest.raises(UsageError, match=r"this one is the Large.*--set gpu=NAME"):
            support.imported("green-red", device="cuda", gpu=stated)
    assert support.imported("green-red", device="cuda", gpu="Large").settings["gpu"] == "Large"
    assert support.imported("semstamp", device="cuda").settings["device"] == "cuda"


def test_a_scan_is_refused_on_a_gpu_that_draws_other_lists(gpu):
    gpu("Large", 200_000)
    key = support.imported("green-red", device="cuda", gpu="Large")
    gpu("Larger", 300_000)
    assert support.auditor(key).scan_text("One two three four five six. " * 2).verdict == "insufficient_text"
    gpu("Small", 40_960)
    with pytest.raises(UsageError, match="other lists than the Large"):
        support.auditor(key)
