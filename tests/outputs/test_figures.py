import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.outputs.figures import odds, power_of_ten, rounded_up

p_values = st.floats(1e-300, 1)


@given(p_values)
def test_the_power_of_ten_is_the_smallest_that_does_not_overstate(p):
    assert p <= power_of_ten(p) <= 10 * p * (1 + 1e-12)


@given(p_values)
def test_two_digits_are_rounded_up(p):
    assert p <= float(rounded_up(p)) <= 1.1 * p * (1 + 1e-12)


@pytest.mark.parametrize("p", [1.0, 0.1, 1e-4, 1e-5, 1e-23, 1e-300])
def test_a_power_of_ten_stays_itself(p):
    assert power_of_ten(p) == float(rounded_up(p)) == p


@pytest.mark.parametrize(
    ("chance", "words"),
    [(0.05, "1 in 20"), (1e-5, "1 in 100,000"), (1e-6, "1 in a million"), (1e-200, "1 in a billion")],
)
def test_odds_are_in_words(chance, words):
    assert odds(chance) == words
