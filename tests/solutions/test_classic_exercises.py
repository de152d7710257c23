"""The exercises of lessons 00 to 04 against SciPy, scikit-learn and Pillow."""

from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from solutions.baselines import knn_predict, tiny_image
from solutions.classifiers import predict_classes, train_one_vs_all
from solutions.evaluation import confusion_matrix, mean_class_accuracy
from solutions.histograms import nearest_words, word_histogram
from solutions.vocabulary import kmeans, sample_descriptors, squared_distances

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

random_generators = st.integers(0, 10**6).map(np.random.default_rng)
sizes = st.integers(1, 30)
dtypes = st.sampled_from([np.uint8, np.int64, np.float32, np.float64])


@given(random_generators, sizes, sizes, st.sampled_from([1, 7, 128]), dtypes, dtypes)
def test_distances_and_nearest_words_match_scipy(rng, n, m, d, a_dtype, b_dtype):
    a = rng.integers(0, 256, (n, d)).astype(a_dtype)
    b = rng.integers(0, 256, (m, d)).astype(b_dtype)
    expected = cdist(a, b, "sqeuclidean")
    np.testing.assert_array_equal(squared_distances(a, b), expected)
    np.testing.assert_array_equal(expected[range(n), nearest_words(a, b)], expected.min(axis=1))


@given(random_generators)
def test_distances_are_never_negative(rng):
    a = rng.normal(100, 1, (20, 128)).astype(np.float32)
    distances = squared_distances(a, a)
    assert distances.min() >= 0
    assert distances.dtype == np.float32


@given(random_generators, st.lists(st.integers(0, 12), min_size=1, max_size=6), st.integers(1, 8))
def test_sample_descriptors_selects_distinct_rows_of_each_set(rng, lengths, per_image):
    descriptor_sets = [
        np.column_stack([np.full(n, i), np.arange(n)]) for i, n in enumerate(lengths)
    ]
    sample = sample_descriptors(descriptor_sets, per_image, rng)
    counts = np.bincount(sample[:, 0], minlength=len(descriptor_sets))
    assert counts.tolist() == [min(n, per_image) for n in lengths]
    assert len(np.unique(sample, axis=0)) == len(sample)


@given(random_generators, st.integers(1, 8), dtypes)
def test_kmeans_converges_to_fixed_point_of_scikit_learn(rng, n_words, dtype):
    points = rng.uniform(0, 255, (120, 3)).astype(dtype)
    centres = kmeans(points, n_words, rng, max_iter=300)
    expected = KMeans(n_words, init=centres, n_init=1).fit(points.astype(float)).cluster_centers_
    np.testing.assert_allclose(centres, expected, atol=1e-2)


@given(random_generators, st.integers(1, 9))
def test_kmeans_handles_duplicate_rows(rng, n_words):
    rows = rng.uniform(0, 255, (5, 128)).astype(np.float32)
    centres = kmeans(rows.repeat([200, 1, 1, 30, 1], axis=0), n_words, rng)
    assert np.isfinite(centres).all()
    assert len(np.unique(centres.round(1), axis=0)) >= min(n_words, 5)


def test_histogram_without_descriptors_is_zero():
    words = nearest_words(np.empty((0, 4)), np.eye(4))
    assert word_histogram(words, 4).tolist() == [0, 0, 0, 0]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@given(
    random_generators,
    st.sampled_from([0.01, 1, 100]),
    st.sampled_from([2, 10, 150]),
    st.integers(2, 5),
)
def test_svm_objective_matches_liblinear(rng, C, d, n_classes):
    labels = np.arange(60) % n_classes
    features = rng.normal(size=(n_classes, d))[labels] + rng.normal(size=(60, d)) + 3
    weights, biases = train_one_vs_all(features, labels, n_classes, C)

    def compute_objective(w, b, signs):
        return w @ w / 2 + C * (np.maximum(0, 1 - signs * (features @ w + b)) ** 2).sum()

    for c in range(n_classes):
        signs = np.where(labels == c, 1, -1)
        liblinear = LinearSVC(C=C, dual=False, tol=1e-9, intercept_scaling=30).fit(features, signs)
        min_objective = compute_objective(liblinear.coef_[0], liblinear.intercept_[0], signs)
        assert compute_objective(weights[c], biases[c], signs) <= 1.01 * min_objective


@pytest.mark.parametrize("noise", [0, 1e-7, 1e-20])
def test_svms_on_identical_features_predict_majority_class(noise):
    features = (noise * np.random.default_rng(0).normal(size=(5, 3))).astype(np.float32)
    weights, biases = train_one_vs_all(features, np.array([0, 1, 1, 1, 1]), 2, 1.0)
    assert predict_classes(features, weights, biases).tolist() == [1] * 5


def test_svm_solver_terminates_despite_float32_rounding_errors(monkeypatch):
    """Each iteration computes the hinge loss once, so its calls count the iterations."""
    maximum = Mock(wraps=np.maximum)
    labels = np.arange(45_000) % 3
    features = 1e4 * (np.random.default_rng(0).normal(size=(45_000, 5)) + labels[:, None])
    with monkeypatch.context() as patch:
        patch.setattr(np, "maximum", maximum)
        weights, biases = train_one_vs_all(features.astype(np.float32), labels, 3, 30)
    assert 0 < maximum.call_count < 300
    expected = LinearSVC(dual=False).fit(features / 1e4, labels).predict(features / 1e4)
    assert np.mean(predict_classes(features, weights, biases) == expected) > 0.99


@given(random_generators, st.integers(6, 300), st.sampled_from([np.float32, np.float64]))
def test_svm_score_on_constant_feature_is_mean_target(rng, n, dtype):
    labels = np.append(range(3), rng.integers(3, size=n))
    weights, biases = train_one_vs_all(np.ones((n + 3, 1), dtype), labels, 3, 30)
    class_fractions = np.bincount(labels) / len(labels)
    np.testing.assert_allclose(weights[:, 0] + biases, 2 * class_fractions - 1, atol=1e-4)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(random_generators, sizes, st.integers(2, 6))
def test_metrics_match_scikit_learn(rng, n, n_classes):
    y_true, y_pred = rng.integers(n_classes, size=(2, n))
    confusion = confusion_matrix(y_true, y_pred, n_classes)
    expected = metrics.confusion_matrix(y_true, y_pred, labels=range(n_classes))
    np.testing.assert_array_equal(confusion, expected)
    balanced_accuracy = metrics.balanced_accuracy_score(y_true, y_pred)
    assert mean_class_accuracy(confusion) == pytest.approx(balanced_accuracy)


@given(random_generators, st.integers(2, 8), st.integers(1, 5), st.integers(1, 5))
def test_tiny_image_matches_normalised_pillow_box_filter(rng, size, cell_height, cell_width):
    image = rng.uniform(0, 255, (size * cell_height, size * cell_width)).astype(np.float32)
    thumbnail = np.ravel(Image.fromarray(image).reduce((cell_width, cell_height)))
    expected = (thumbnail - thumbnail.mean()) / np.linalg.norm(thumbnail - thumbnail.mean())
    np.testing.assert_allclose(tiny_image(image, size), expected, atol=1e-5)


@given(st.floats(0, 255), st.integers(7, 90), st.integers(7, 90), dtypes)
def test_tiny_image_of_constant_image_is_zero(grey_level, height, width, dtype):
    assert not tiny_image(np.full((height, width), grey_level).astype(dtype), 7).any()


@given(random_generators, st.integers(1, 25))
def test_knn_matches_scikit_learn(rng, k):
    train = rng.normal(size=(25, 3))
    test = rng.normal(size=(9, 3))
    labels = rng.integers(0, 4, 25)
    expected = KNeighborsClassifier(k).fit(train, labels).predict(test)
    np.testing.assert_array_equal(knn_predict(train, labels, test, k), expected)
