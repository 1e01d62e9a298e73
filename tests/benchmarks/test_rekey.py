"""The evaluation's fresh keys must be ones that the marker could have used."""

import numpy as np
import pytest

from benchmarks.evaluation import rekey
from tests import marker


def bits(row):
    return row >> np.arange(4) & 1


@pytest.mark.parametrize("variant", marker.VARIANTS)
def test_all_rows_at_once_agree_with_the_marker(variant):
    cosines = np.random.default_rng(0).normal(0.01, 0.02, (5, 20, 4))
    alive = rekey.survivors(variant, cosines, np.arange(20) < 17)
    for sentence, row in np.ndindex(5, 16):
        expected = marker.survivors(variant, cosines[sentence, :17], bits(row))
        assert np.flatnonzero(alive[sentence, row]).tolist() == sorted(expected)


@pytest.mark.parametrize("variant", marker.VARIANTS)
def test_a_fresh_key_could_have_chosen_the_text(variant):
    rng = np.random.default_rng(1)
    pools = rekey.Pools.of(list(rng.standard_normal((4, 32, 16), np.float32)), [3, 0, 31, 7])
    for pivots, rows in zip(*rekey.fitting_keys(variant, pools, 3, rng), strict=True):
        np.testing.assert_allclose(pivots.T @ pivots, np.eye(4), atol=1e-4)
        for pool, index, row in zip(pools.vectors, pools.chosen, rows[1:], strict=False):
            assert index in marker.survivors(variant, pool @ pivots, bits(row))
