"""The e-value has mean 1 over the pivots, and the sampler draws from the density in its numerator."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import roots_hermitenorm

from auditor.documents import from_text
from auditor.schemes.pmark import pivots_test, responses
from auditor.schemes.pmark.innovations import Block, log_normal_over_null
from auditor.schemes.pmark.parameters import FITTED
from auditor.schemes.pmark.segmentations import segmentations
from auditor.sentences import split
from tests import tiny

RESTLESS = responses.Responses([0.2, 0.4, 0.7], [0.1, 0.3, 0.2], [0.2, 0.3, 0.1], 0.3, 0.4, 0.3, 0.2, 0.1)
ROWS = np.array([0, 1, 0, 0, 1])


def block(count, dimension, error=0.3):
    """Sentences that are much alike, in two paragraphs, the last after a list's number."""
    rng, sentences = np.random.default_rng(count), tiny.unmarked(count)
    vectors = rng.standard_normal(dimension) + rng.standard_normal((count, dimension))
    units = segmentations(split(from_text(f"{sentences[0]}\n\n{' '.join(sentences[1:])}", "text")))[0]
    units = replace(units, numbered=np.arange(count) == count - 1)
    unit_vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    return Block.of(units, unit_vectors, error, FITTED)


def only(emission):
    weights = np.eye(3)[[emission]] + 1e-300
    return replace(FITTED, responses=[RESTLESS._asdict()], response_weights=weights)


def e_values(tested, innovations, fitted, rows=ROWS):
    return np.exp(pivots_test.log_e_values(tested, innovations, np.tile(rows, (len(innovations), 1)), fitted))


@pytest.mark.parametrize("fitted", [FITTED, only(0), only(1), only(2)])
def test_the_mean_over_a_pivot_is_one_by_quadrature(fitted):
    """In the plane of two sentences. The null density is known, so the integral is over a normal one."""
    tested, (nodes, weights) = block(2, 400), roots_hermitenorm(120)
    near = abs(nodes) < 9
    grid = np.array(list(itertools.product(nodes[near], repeat=2)))[..., None]
    mass = np.outer(weights[near], weights[near]).ravel() / (2 * np.pi)
    null = mass * np.exp(-log_normal_over_null(grid, 400))
    assert null.sum() == pytest.approx(1, abs=1e-9)
    assert null @ e_values(tested, grid, fitted) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("fitted", [FITTED, only(0)])
def test_the_mean_is_one_over_orthonormal_pivots_in_few_dimensions(fitted):
    """Here the channels depend strongly on each other, and the innovations are far from normal."""
    tested, rng = block(4, 24, error=0.014), np.random.default_rng(0)
    pivots = np.linalg.qr(rng.standard_normal((30_000, 24, 2)))[0]
    pivots *= rng.choice([-1, 1], (len(pivots), 1, 2))
    found = e_values(tested, tested.basis @ pivots * np.sqrt(24), fitted, np.array([0, 1, 2, 3, 1]))
    assert found.mean() == pytest.approx(1, abs=4 * found.std() / np.sqrt(len(found)))
    assert found.std() / np.sqrt(len(found)) < 0.02


@pytest.mark.parametrize("emission", range(3))
def test_draws_follow_the_numerator(emission):
    tested, fitted, rng, rows = (
        block(3, 400, 0.05),
        only(emission),
        np.random.default_rng(1),
        np.array([0, 1, 2, 3]),
    )
    drawn = pivots_test.draw_innovations(tested, rows, 2, 40_000, fitted, rng)
    normal = rng.standard_normal((120_000, 3, 2))
    weights = e_values(tested, normal, fitted, rows) * np.exp(-log_normal_over_null(normal, 400))

    def statistics(y):
        cosines = tested.coordinates @ y
        return np.concatenate([y, y**2 / 2, cosines > 0, y * y[:, ::-1]], 1).reshape(len(y), -1)

    expected = np.average(statistics(normal), 0, weights)
    assert abs(expected - statistics(normal).mean(0)).max() > 0.08
    np.testing.assert_allclose(statistics(drawn).mean(0), expected, atol=0.03)


def test_flipping_a_pivot_with_its_bits_changes_nothing():
    """So it does not matter how a QR factorisation fixed the pivots' signs."""
    tested, innovations = block(5, 64), np.random.default_rng(2).standard_normal((3, 5, 2))
    rows = np.array([0, 1, 3, 2, 0, 1])
    flipped = e_values(tested, innovations * [-1, 1], FITTED, rows ^ 1)
    np.testing.assert_allclose(flipped, e_values(tested, innovations, FITTED, rows))


def test_the_posterior_is_the_derivative_of_the_sum():
    rng, matrices = np.random.default_rng(3), responses.transitions(RESTLESS, 5)[None]
    opens, factors = np.array([2, 0, 1, 0]), rng.gamma(1, 1, (4, 1, 5))
    total, chances = responses.posterior(matrices, opens, factors)
    assert (matrices >= 0).all()
    for unit, row in itertools.product(range(4), range(5)):
        nudged = factors.copy()
        nudged[unit, 0, row] *= 1 + 1e-6
        slope = (responses.forward(matrices, opens, nudged) - total).item() / 1e-6
        assert slope == pytest.approx(chances[unit, 0, 0, row], abs=1e-6)
