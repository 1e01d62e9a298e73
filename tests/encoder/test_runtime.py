from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.encoder import runtime
from auditor.encoder.profiles import GRAPHS
from auditor.errors import UsageError


@given(st.lists(st.integers(2, 384), max_size=200), st.integers(1, 16))
def test_batches_hold_each_sentence_once_and_bound_the_padding(lengths, workers):
    batches = runtime.batches(lengths, workers, 384)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) * max(lengths[index] for index in batch) <= 2 * 384 for batch in batches)


def test_a_short_post_is_shared_evenly_between_workers():
    lengths = [40, 12, 25, 31, 18, 22, 27, 9, 35, 20, 16, 29]
    loads = [sum(lengths[index] for index in batch) for batch in runtime.batches(lengths, 2, 384)]
    assert len(loads) == 2
    assert abs(loads[0] - loads[1]) <= max(lengths)


def test_cuda_that_does_not_start_is_an_error_and_not_a_silent_cpu_run(monkeypatch):
    on_cpu = SimpleNamespace(get_providers=lambda: ["CPUExecutionProvider"])
    monkeypatch.setattr(runtime._onnxruntime(), "preload_dlls", lambda: None)
    monkeypatch.setattr(runtime._onnxruntime(), "InferenceSession", lambda *_, **__: on_cpu)
    with pytest.raises(UsageError, match="could not start CUDA"):
        runtime.open_session(b"", GRAPHS, "cuda")
