from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.schemes.common.bins import Transitions
from auditor.schemes.common.search import Trials, latest_equal, p_values
from auditor.schemes.common.windows import Windows


class ShortTrials(Trials):
    SHORTEST_WINDOW = 4


class ShortTransitions(Transitions):
    SHORTEST_WINDOW = 4


def trials(names, kind=Trials, chance=0.25, **more):
    names = np.array(names, np.int64)
    empty = {"places": np.arange(len(names)), "hits": np.zeros(len(names), np.uint8)}
    return kind(
        names=names, previous=latest_equal(names), chances=np.full(len(names), chance), **empty, **more
    )


def assert_valid(p, weights):
    for level in np.unique(p):
        assert weights[p <= level].sum() <= level * (1 + 1e-9)


@given(st.lists(st.integers(0, 4), max_size=20))
def test_a_repeat_points_at_its_latest_forerunner(names):
    plain = [max([j for j in range(i) if names[j] == name], default=-1) for i, name in enumerate(names)]
    assert latest_equal(np.array(names)).tolist() == plain


@given(st.integers(1, 3000), st.sampled_from([10, 32]))
def test_the_windows_weights_sum_to_one(count, shortest):
    windows = Windows(np.full(count, -1), shortest)
    assert windows.weights.sum() == pytest.approx(1)
    for length in set(windows.ends - windows.starts):
        starts = windows.starts[windows.ends - windows.starts == length]
        assert (starts[0], starts[-1]) == (0, count - length)
        assert all(0 < step <= length // 4 for step in np.diff(starts))


@given(st.lists(st.integers(0, 12), min_size=1, max_size=60))
def test_each_window_sums_the_first_of_equal_trials(names):
    windows, values = Windows(latest_equal(np.array(names)), 4), np.arange(2 * len(names)).reshape(2, -1) ** 2
    for window, (start, end) in enumerate(zip(windows.starts, windows.ends, strict=True)):
        firsts = sorted({names.index(name, start) for name in names[start:end]})
        assert windows.counted(window).tolist() == firsts
        assert windows.sums(values)[:, window].tolist() == values[:, firsts].sum(1).tolist()


@settings(max_examples=25)
@given(st.lists(st.integers(0, 9), min_size=1, max_size=30))
def test_over_all_keys_no_p_value_comes_up_more_often_than_it_says(names):
    keys = np.array(list(product([0, 1], repeat=10)), np.uint8)
    weights = np.where(keys, 0.25, 0.75).prod(1)
    assert_valid(p_values(trials(names, ShortTrials), keys[:, names]), weights)


@settings(max_examples=25)
@given(st.lists(st.integers(0, 3), min_size=2, max_size=25))
def test_over_all_valid_sets_no_p_value_comes_up_more_often_than_it_says(path):
    sets = [np.isin(range(4), chosen) for chosen in combinations(range(4), 2)]
    keys = np.array(list(product(sets, repeat=4)), np.uint8).reshape(-1, 16)
    names = np.array(path[:-1]) * 4 + path[1:]
    p = p_values(trials(names, ShortTransitions, 0.5, bins=4, valid=2), keys[:, names])
    assert_valid(p, np.full(len(keys), 1 / len(keys)))


def test_successors_of_one_bin_are_drawn_without_replacement():
    both = trials([8 + 2, 8 + 5], Transitions, bins=8, valid=2)
    assert p_values(both, np.array([[1, 1], [1, 0], [0, 0]])) == pytest.approx([1 / 28, 13 / 28, 1])


def test_a_hit_that_is_repeated_counts_once():
    assert p_values(trials([7] * 40), np.ones((1, 40), np.uint8)) == pytest.approx([0.25])


def test_a_passage_loses_nothing_to_the_text_before_it():
    names = np.r_[np.arange(2000), np.arange(64)]
    hits = (names < 64).astype(np.uint8)
    hits[:64] = 0
    assert p_values(trials(names), hits[None])[0] < 1e-30


def test_a_p_value_is_never_zero_and_is_one_without_trials():
    assert p_values(trials(range(5000)), np.ones((1, 5000), np.uint8))[0] > 0
    assert p_values(trials([]), np.ones((1, 0), np.uint8))[0] == 1


@pytest.mark.parametrize(
    "tried",
    [trials(range(50)), trials(range(50), draws=9), trials(range(8, 56), Transitions, bins=8, valid=2)],
    ids=["one draw", "nine draws", "transitions"],
)
def test_decoys_hit_as_often_as_chance(tried):
    hits = tried.decoy_outcomes(np.random.SeedSequence(0).generate_state(2000, np.uint64))
    assert hits.mean(0) / tried.draws == pytest.approx(0.25, abs=0.04)
