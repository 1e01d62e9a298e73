"""The p-value is valid if the ratio has mean 1 and the sampler draws from the model that is summed."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import chisquare

from auditor.schemes.pmark import bits_test, importance
from auditor.schemes.pmark.alignment import Alignment, Alignments
from auditor.schemes.pmark.emissions import JOINED
from auditor.schemes.pmark.excerpts import Excerpt, Excerpts
from auditor.schemes.pmark.lanes import Table
from auditor.schemes.pmark.parameters import FITTED
from auditor.schemes.pmark.permutation import Permutation, Permutations
from auditor.schemes.pmark.published import published_z

FITTED_MODELS = bits_test.edit_models(FITTED)
# Every move is common here, so that a fault in a rare one shows.
RESTLESS = Alignment(
    1, 0, late=0.4, pause=0.5, resume=0.5, end=0.15, jump=0.25, top=0.3, below=0.5, paragraph=0.4, skip=0.4,
    unexplained=0.2,
)  # fmt: skip
MIXTURES = [
    FITTED_MODELS,
    [Alignments((RESTLESS,))],
    [Excerpts((Excerpt(1, 0, top=0.3, below=0.5, paragraph=0.4, pause=0.5),))],
    [Alignments((RESTLESS._replace(merged=0.8, split=0.6, power=1.5),), "rewrite")],
    [Permutations((Permutation(1, 0, 0.2),))],
]


def random_table(rng, units, values=4, sharpness=0.4, weight=1):
    chances = rng.dirichlet([sharpness] * values, (JOINED + 1, units))
    opens = np.arange(units) % 3 == rng.integers(3)
    return Table(values * chances.clip(1e-300), opens, rng.normal(0, 0.5, units), weight, units // 3)


def all_keys(values, rows):
    return np.array(list(itertools.product(range(values), repeat=rows)))


def log_ratios(tables, keys, families=FITTED_MODELS):
    return logsumexp(bits_test.log_ratios([tables], keys[None], families)[:, 0], axis=0)


@pytest.mark.parametrize("families", MIXTURES)
@settings(max_examples=8)
@given(seed=st.integers(0, 2**32), lengths=st.lists(st.integers(1, 9), min_size=1, max_size=2))
def test_the_ratio_has_mean_one_over_all_keys(families, seed, lengths):
    tables = [random_table(np.random.default_rng(seed), length, weight=length) for length in lengths]
    assert np.exp(log_ratios(tables, all_keys(4, 5), families)).mean() == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("families", MIXTURES)
def test_drawn_keys_follow_the_model_that_is_summed(families):
    rng, keys, count = np.random.default_rng(0), all_keys(2, 7), 60_000
    tables = [random_table(rng, 3, 2, 1.0), random_table(rng, 6, 2, 1.0, weight=3)]
    drawn = bits_test.draw_keys(tables, 7, count, rng, families) @ 2 ** np.arange(7)[::-1]
    expected = np.exp(log_ratios(tables, keys, families)) / len(keys) * count
    assert chisquare(np.bincount(drawn, minlength=len(keys)), expected).pvalue > 1e-3


@pytest.mark.parametrize("alpha", [0.1, 0.01, 0.001])
def test_over_all_keys_and_draws_at_most_alpha_are_flagged(alpha):
    tables = [random_table(np.random.default_rng(1), 6, sharpness=0.3)]
    seen, flagged = log_ratios(tables, all_keys(4, 6)), []
    for seed in range(12):
        drawn = log_ratios(
            tables, bits_test.draw_keys(tables, 6, 400, np.random.default_rng(seed), FITTED_MODELS)
        )
        flagged.append(
            sum(importance.sharpened(each, [drawn], 400, alpha) <= alpha for each in seen[seen > 0])
        )
    assert alpha / 2 < np.mean(flagged) / len(seen) < alpha * 1.1


def test_a_result_does_not_depend_on_the_other_texts():
    rng = np.random.default_rng(2)
    texts, keys = [[random_table(rng, length)] for length in (9, 16, 12, 40)], rng.integers(0, 4, (3, 100))
    together = bits_test.log_ratios(texts, np.tile(keys, (4, 1, 1)), FITTED_MODELS)
    np.testing.assert_allclose(
        logsumexp(together, axis=0), [log_ratios(each, keys) for each in texts], atol=1e-10
    )


def test_hundreds_of_marked_sentences_neither_overflow_nor_give_zero():
    rows = np.random.default_rng(3).integers(0, 256, 400)
    table = Table(np.full((JOINED + 1, 399, 256), 0.5), np.zeros(399, bool), np.zeros(399))
    table.ratios[:, np.arange(399), rows[1:]] = 256 - 255 * 0.5
    (seen,) = log_ratios([table], rows[None])
    assert 1800 < seen < 399 * np.log(128.5)
    assert bits_test.p_value([table], seen, 400, 0, 1e-4, FITTED_MODELS) == pytest.approx(
        1e-300, rel=1e-6, abs=0
    )


def test_the_published_z_counts_softly_from_row_one():
    offsets, rows = np.array([[0.02, -0.0005], [-0.004, -0.03]]), np.array([0, 0b11, 0b01])
    assert published_z(offsets, rows) == pytest.approx(((3 + np.exp(-1)) / 4 - 0.5) / np.sqrt(0.25 / 4))
    assert published_z(offsets, rows[:2]) == pytest.approx(0.5 / np.sqrt(0.25 / 2))
