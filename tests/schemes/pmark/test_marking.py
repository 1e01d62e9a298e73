import numpy as np
import pytest

from auditor.schemes.pmark.marking import REFUSED_ABOVE, marking_score
from auditor.schemes.pmark.payload import orthonormal_pivots, pack_rows
from tests.marker import VARIANTS, choose

DIMENSION = 96


def key(seed, channels=4):
    bits = np.random.default_rng([seed, 3]).integers(0, 2, (60, channels), dtype=np.uint8)
    return orthonormal_pivots(seed + 1, DIMENSION, channels), bits, pack_rows(bits.ravel(), channels)


def honest_pools(rng, topic, size, count=12):
    """`topic` is how far the whole text leans one way, against a pool's own width."""
    centres = topic * rng.standard_normal(DIMENSION) + 0.4 * rng.standard_normal((count, 1, DIMENSION))
    pools = centres + rng.standard_normal((count, size, DIMENSION))
    return pools / np.linalg.norm(pools, axis=2, keepdims=True)


def marked_pools(rng, variant, pivots, rows):
    """And the document's own, unmarked sentences."""
    stocks = honest_pools(rng, 0.6, 16 * 32 + 1)
    pools = [
        np.array([each[choose(variant, each @ pivots, bits, rng)] for each in np.split(stock[1:], 16)])
        for stock, bits in zip(stocks, rows, strict=True)
    ]
    return pools, stocks[:, 0]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    "rows", [np.ones(12, int), np.arange(12), np.arange(3, 15)], ids=["restarts", "0", "3"]
)
def test_an_endpoint_is_refused_under_the_key_that_it_marks_with_and_no_other(variant, rows):
    pivots, bits, packed = key(0)
    pools, own = marked_pools(np.random.default_rng(0), variant, pivots, bits[rows])
    assert marking_score(pools, pivots, packed, own) > REFUSED_ABOVE
    other_pivots, _, other_rows = key(1)
    assert marking_score(pools, other_pivots, other_rows, own) < REFUSED_ABOVE


@pytest.mark.parametrize("topic", [0, 1, 3, 100])
@pytest.mark.parametrize("channels", [1, 4])
def test_an_honest_endpoint_is_accepted_however_lopsided_and_though_the_text_is_marked(topic, channels):
    for seed, variant in enumerate(VARIANTS * 3):
        (pivots, bits, rows), rng = key(seed, channels), np.random.default_rng(seed)
        pools = honest_pools(rng, topic, 48)
        own = [
            p[choose(variant, p @ pivots, row, rng)] for p, row in zip(pools[:, 16:], bits[1:13], strict=True)
        ]
        assert marking_score(list(pools[:, :16]), pivots, rows, np.array(own)) < REFUSED_ABOVE


def test_empty_and_uniform_pools_show_no_mark():
    pivots, _, rows = key(0)
    alike = np.repeat(honest_pools(np.random.default_rng(0), 1, 1), 8, axis=1)
    nothing = np.zeros((0, DIMENSION))
    assert marking_score([nothing] * 12, pivots, rows, alike[:, 0]) == 0
    assert marking_score([nothing, *alike[1:]], pivots, rows, alike[:, 0]) < REFUSED_ABOVE
