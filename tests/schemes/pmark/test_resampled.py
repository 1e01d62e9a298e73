import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.resampling import FEWEST_CANDIDATES
from auditor.schemes.pmark import resampled
from auditor.schemes.pmark.parameters import FITTED
from auditor.schemes.pmark.payload import orthonormal_pivots, pack_rows
from tests.marker import choose

DIMENSION = 48


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def row_chances(vectors, pools, pivots):
    residuals = vectors @ pivots * np.sqrt(DIMENSION)
    return resampled.row_ratios(vectors, pools, pivots, residuals, FITTED) / 2 ** pivots.shape[1]


def test_the_median_is_harrell_and_daviss():
    # For three values the weights are those of Beta(2, 2) on thirds: 7/27, 13/27 and 7/27.
    assert resampled.median(np.array([27.0, 0.0, 1.0])) == pytest.approx(7 + 13 / 27, abs=1e-4)
    pools = [np.array([[1.0, 5.0], [3.0, 9.0]]), np.zeros((0, 2))]
    assert resampled.medians(pools) == pytest.approx(np.array([[2, 7], [0, 0]]))


@given(
    channels=st.integers(1, 8),
    sizes=st.lists(st.sampled_from([0, 1, 3, 4, 9]), min_size=1, max_size=5),
    width=st.sampled_from([0, 1e-6, 0.1, 1]),
    seed=st.integers(0, 99),
)
def test_every_model_is_a_distribution_over_rows_or_nan(channels, sizes, width, seed):
    rng = np.random.default_rng(seed)
    vectors = unit(rng.standard_normal((len(sizes), DIMENSION)))
    pools = [unit(vectors[0] + width * rng.standard_normal((size, DIMENSION))) for size in sizes]
    chances = row_chances(vectors, pools, orthonormal_pivots(seed + 100, DIMENSION, channels))
    enough = np.array(sizes) >= FEWEST_CANDIDATES
    assert chances.shape == (5, len(sizes), 2**channels)
    assert np.isnan(chances[:, ~enough]).all()
    assert (chances[:, enough] > 0).all()
    assert chances[:, enough].sum(-1) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(
    ("variant", "noise", "model", "least_bits"),
    [
        ("offline-best", 0, 0, 2.2),
        ("offline-cascade", 0, 0, 2.2),
        ("online", 0, 1, 1.8),
        ("online", 0.5, 3, 0.9),
    ],
)
def test_each_model_predicts_the_rows_of_its_own_kind_of_text_best(variant, noise, model, least_bits):
    rng, count = np.random.default_rng(0), 200
    pivots, bits = orthonormal_pivots(1, DIMENSION, 4), rng.integers(0, 2, (count, 4))
    drawn = unit(
        0.8 * rng.standard_normal((count, 1, DIMENSION)) + rng.standard_normal((count, 96, DIMENSION))
    )
    chosen = [
        pool[choose(variant, pool[:64] @ pivots, row, rng)] for pool, row in zip(drawn, bits, strict=True)
    ]
    vectors = unit(chosen + noise * unit(rng.standard_normal((count, DIMENSION))))
    chances = row_chances(vectors, list(drawn[:, 64:]), pivots)
    evidence = np.log2(16 * chances[:, np.arange(count), pack_rows(bits.ravel(), 4)]).mean(1)
    assert evidence[model] > evidence.max() - 0.05
    assert evidence[model] > least_bits
