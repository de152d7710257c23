"""The exercises of lessons 06 and 07 against OpenCV, SciPy, scikit-learn and brute force."""

from itertools import combinations, pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.stats import rankdata, zscore
from sklearn.feature_extraction.image import extract_patches_2d
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import MinMaxScaler

from scenewords.grading.cases import read_pack
from scenewords.runtime.worker.arguments import create_score_function
from solutions.low_level import edge_direction_histogram, hu_moments, quadrant_moments
from solutions.patches import extract_patches, gp_dc, gp_hgm, gp_pl, gp_ps
from solutions.scaling import scaling_vector
from solutions.selection import floating_search
from solutions.temporal import smooth_over_time
from tests.support.course import COURSE

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

random_generators = st.integers(0, 10**6).map(np.random.default_rng)
sides = st.integers(3, 15)


@given(random_generators, st.integers(1, 6), st.integers(1, 7))
def test_patches_match_scikit_learn(rng, size, step):
    image = rng.integers(0, 256, rng.integers(size, 20, 2), dtype=np.uint8)
    all_patches = extract_patches_2d(image, (size, size)).reshape(
        len(image) - size + 1, -1, size**2
    )
    expected = all_patches[::step, ::step].reshape(-1, size**2)
    np.testing.assert_array_equal(extract_patches(image, size, step), expected)


@given(random_generators, sides)
def test_descriptors_match_linear_regression_residuals(rng, side):
    d = side * side
    patch = rng.permutation(np.r_[0, 100, 250, rng.integers(0, 40, d - 3) * 2.25])
    y, x = np.indices((side, side)).reshape(2, -1) - (side - 1) / 2
    designs = {
        gp_pl: np.column_stack([x, y]),
        gp_ps: (rankdata(patch, "ordinal")[:, None] - 0.5) / d - 0.5,
        gp_hgm: (rankdata(patch // 1)[:, None] - 0.5) / d - 0.5,
    }
    np.testing.assert_allclose(gp_dc(patch[None])[0], [*zscore(patch), patch.mean() / 255], 0, 1e-4)
    for compute_descriptors, design in designs.items():
        fit = LinearRegression().fit(design, patch)
        if compute_descriptors is gp_pl:
            appended = np.r_[fit.coef_, fit.intercept_]
        else:
            appended = np.r_[fit.intercept_, fit.coef_]
        expected = [*zscore(patch - fit.predict(design)), *appended / 255]
        np.testing.assert_allclose(compute_descriptors(patch[None])[0], expected, atol=1e-4)


@given(st.floats(0, 255), st.integers(2, 32))
def test_constant_patch_has_zero_residuals(level, side):
    patches = extract_patches(np.full((side + 2, side + 2), level), side, 1)
    for compute_descriptors in (gp_dc, gp_pl, gp_ps, gp_hgm):
        assert not compute_descriptors(patches)[:, : side * side].any()


@given(random_generators)
def test_scaling_matches_scikit_learn(rng):
    train, test = rng.normal(size=(2, 9, 5))
    offsets, scales = scaling_vector(train)
    np.testing.assert_allclose((test - offsets) * scales, MinMaxScaler().fit(train).transform(test))


@given(random_generators, st.integers(1, 40))
def test_edge_histogram_uses_nearest_bin_centre(rng, n_bins):
    gx, gy = rng.normal(size=(2, 9, 8))
    is_edge = rng.random((9, 8)) < 0.8
    centres = np.exp(1j * np.pi * np.arange(n_bins) / n_bins)
    nearest = abs(np.outer((gx + 1j * gy)[is_edge], centres.conj()).real).argmax(axis=1)
    expected = [*np.bincount(nearest, minlength=n_bins) / len(nearest), np.mean(~is_edge)]
    np.testing.assert_allclose(edge_direction_histogram(gx, gy, is_edge, n_bins), expected)


@given(random_generators, sides, sides)
def test_moments_match_opencv(rng, height, width):
    image = 255 * rng.random((2 * height + 1, 2 * width)) ** 3
    expected = cv2.HuMoments(cv2.moments(image[height:, :width] / 255)).ravel()
    np.testing.assert_allclose(hu_moments(image[height:, :width] / 255), expected, rtol=1e-5)
    np.testing.assert_allclose(10 ** quadrant_moments(image)[14:21] - 1e-20, abs(expected), 1e-4)


@given(random_generators, st.integers(1, 300), st.floats(0.1, 100))
def test_smoothing_matches_recursive_filter(rng, n, half_life):
    votes = rng.random((n, 3))
    feedback = [1, -(0.5 ** (1 / half_life))]
    expected = lfilter([1], feedback, votes, axis=0) / lfilter([1], feedback, np.ones((n, 1)), 0)
    np.testing.assert_allclose(smooth_over_time(votes, half_life), expected)


@given(random_generators)
def test_search_changes_one_member_per_step_and_removals_improve_best_score(rng):
    score = create_score_function(rng.normal(size=(9, 9)))
    path = floating_search(score, 9, [3, 5], 7)
    assert (path[0], len(path[-1])) == ([3, 5], 7)
    for index, (current, following) in enumerate(pairwise(map(set, path))):
        assert len(current ^ following) == 1
        if following < current:
            assert score(following) > max(
                score(subset) for subset in path[: index + 1] if len(subset) == len(following)
            )


def test_floating_search_finds_optimum_that_forward_selection_misses():
    case = read_pack(COURSE, "floating_search")[1]
    score = create_score_function(**case.args["score"])
    greedy = []
    while len(greedy) < 3:
        greedy = max(([*greedy, c] for c in range(5) if c not in greedy), key=score)
    best_score = max(map(score, combinations(range(5), 3)))
    assert (score(greedy), best_score) == (22, 30)
    path = floating_search(score, 5, greedy[:1], 4)
    assert max(score(subset) for subset in path if len(subset) == 3) == best_score
