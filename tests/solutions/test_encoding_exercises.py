"""Lesson 10's solutions, against other libraries and their own definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import normalize

from solutions.kernels import chi2_kernel, intersection_kernel
from solutions.layout import spatial_pyramid
from solutions.normalising import power_normalise, root_sift
from solutions.residuals import fisher_vector, posteriors, vlad

random_generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@pytest.fixture(scope="module")
def fitted_mixture():
    """Return a mixture, its priors, means and variances, and held-out descriptors."""
    rng = np.random.default_rng(0)
    mixture = GaussianMixture(7, covariance_type="diag", random_state=0).fit(
        rng.normal(size=(900, 9))
    )
    parameters = [
        array.astype("f") for array in (mixture.weights_, mixture.means_, mixture.covariances_)
    ]
    return mixture, parameters, rng.normal(0.3, 1.2, (2345, 9)).astype("f")


@given(random_generators)
def test_kernels_match_l1_and_chi2_distances(rng):
    a, b = (rng.random((n, 9)) * (rng.random((n, 9)) < 0.5) for n in (4, 5))
    pair_sums = np.add.outer(a.sum(axis=1), b.sum(axis=1))
    expected_intersection = (pair_sums - cdist(a, b, "cityblock")) / 2
    expected_chi2 = (pair_sums + additive_chi2_kernel(a, b)) / 2
    np.testing.assert_allclose(intersection_kernel(a, b), expected_intersection, atol=1e-9)
    np.testing.assert_allclose(chi2_kernel(a, b), expected_chi2, atol=1e-9)


@given(random_generators)
def test_root_normalisations_match_scikit_learn(rng):
    rows = rng.normal(size=(5, 7)) * (rng.random((5, 1)) < 0.8)
    np.testing.assert_allclose(root_sift(abs(rows)) ** 2, normalize(abs(rows), "l1"))
    np.testing.assert_allclose(power_normalise(rows), normalize(np.sign(rows) * abs(rows) ** 0.5))


@given(random_generators)
def test_spatial_pyramid_matches_histogramdd(rng):
    words = rng.integers(0, 5, 99)
    positions = rng.random((99, 2))
    points = np.column_stack([positions, words])
    bin_ranges = [(0, 1), (0, 1), (0, 5)]
    levels = [
        weight * np.histogramdd(points, (side, side, 5), bin_ranges)[0].ravel() / 99
        for side, weight in [(1, 0.25), (2, 0.25), (4, 0.5)]
    ]
    np.testing.assert_allclose(spatial_pyramid(words, positions, 5, 3), np.concatenate(levels))


def test_posteriors_match_scikit_learn(fitted_mixture):
    mixture, parameters, points = fitted_mixture
    np.testing.assert_allclose(
        posteriors(points, *parameters), mixture.predict_proba(points), atol=1e-5
    )


@pytest.mark.vlfeat
def test_fisher_vector_and_vlad_match_vlfeat(fitted_mixture):
    from cyvlfeat.fisher import fisher as vlfeat_fisher
    from cyvlfeat.kmeans import kmeans_quantize
    from cyvlfeat.vlad import vlad as vlfeat_vlad

    _, (priors, means, variances), points = fitted_mixture
    in_vlfeat_order = np.ravel(np.hsplit(fisher_vector(points, priors, means, variances), 2))
    np.testing.assert_allclose(
        in_vlfeat_order, vlfeat_fisher(points, means, variances, priors), atol=1e-4
    )
    improved = vlfeat_fisher(points, means, variances, priors, improved=True)
    np.testing.assert_allclose(power_normalise(in_vlfeat_order[None])[0], improved, atol=1e-3)
    one_hot = np.eye(7, dtype="f")[kmeans_quantize(points, means)]
    expected = vlfeat_vlad(points, means, one_hot, unnormalized=True)
    np.testing.assert_allclose(vlad(points, means).ravel(), expected, atol=1e-2)
