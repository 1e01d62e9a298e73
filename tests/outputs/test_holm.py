import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.outputs.holm import holm
from auditor.outputs.spool import Spool


def adjusted(p_values):
    spool = Spool()
    for number, p in enumerate(p_values):
        spool.add(number, p)
    entries = list(spool.adjusted())
    spool.close()
    assert [number for number, _ in entries] == list(range(len(p_values)))
    return [value for _, value in entries]


def test_a_worked_example_counts_only_tested_documents():
    assert adjusted([0.01, None, 0.04, 0.03, 0.005]) == pytest.approx([0.03, None, 0.06, 0.06, 0.02])


@given(st.lists(st.floats(1e-9, 1) | st.sampled_from([0.001, 0.01, 1.0]), max_size=20), st.floats(1e-4, 0.9))
def test_adjusted_p_values_reject_what_the_step_down_procedure_rejects(p_values, alpha):
    rejected = []
    for rank, p in enumerate(sorted(p_values)):
        if p * (len(p_values) - rank) > alpha:
            break
        rejected.append(p)
    assert (
        sorted(p for p, value in zip(p_values, adjusted(p_values), strict=True) if value <= alpha) == rejected
    )


@given(st.lists(st.floats(1e-9, 1), max_size=20), st.integers(0, 20))
def test_the_smallest_p_values_can_be_adjusted_without_the_others(p_values, kept):
    p_values.sort()
    assert holm(p_values[:kept], len(p_values)).tolist() == holm(p_values)[:kept].tolist()
