"""Classifier stages, against scikit-learn where it has an equivalent."""

import numpy as np
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import SVC, NuSVC
from sklearn.utils.class_weight import compute_sample_weight

from scenewords import ScenewordsError, run
from scenewords.vision.stages.classifier import kernel_features
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix
from tests.support.vision import create_pipeline

REJECT_LARGE_DISTANCE_MATRICES = """
def nearest_centres(points, centres, count, reference=nearest_centres):
    assert len(points) * len(centres) <= 2**21
    return reference(points, centres, count)
"""


def fit_classifier(pipeline, features, labels):
    """Fit as a run does, with tuning and `prepare_problem`."""
    groups = np.arange(len(labels))
    return pipeline.fit_classifier(LazyFeatureMatrix.from_array(features), labels, groups, None)


@pytest.fixture
def wide_data():
    """Training features, training labels and test features, with more columns than rows."""
    rng = np.random.default_rng(0)
    labels = np.arange(90) % 2
    features = rng.random((90, 1500)) + 0.1 * labels[:, None] * rng.random(1500)
    features = features.astype(np.float32)
    features -= features.min(axis=0)
    return features[:60], labels[:60], features[60:]


def test_linear_svm_on_the_gram_matrix_matches_direct_training(wide_data):
    train, labels, test = wide_data
    pipeline = create_pipeline("classic", C=0.01)
    stage = pipeline.classifier
    actual = stage.decision_function(fit_classifier(pipeline, train, labels), test)
    expected = stage.decision_function(stage.fit(train, labels, 0.01), test)
    np.testing.assert_allclose(actual, expected, atol=0.05)


def test_intersection_svm_matches_scikit_learn(wide_data):
    train, labels, test = wide_data
    pipeline = create_pipeline("classic", classifier="intersection-svm", C=0.01)
    scores = pipeline.classifier.decision_function(fit_classifier(pipeline, train, labels), test)
    svm = SVC(kernel=lambda a, b: np.minimum(a[:, None], b).sum(axis=2)).fit(train, labels)
    assert np.corrcoef(scores[:, 1], svm.decision_function(test))[0, 1] > 0.98


def test_kernel_svm_names_the_exercise_whose_kernel_is_not_positive_definite(
    wide_data, implementation_copy
):
    train, labels, _ = wide_data
    implementation_copy.append("kernels", "def chi2_kernel(a, b): return -a @ b.T")
    pipeline = create_pipeline("classic", implementation_copy.directory, classifier="chi2-svm")
    with pytest.raises(ScenewordsError, match=r"60 x 60.*scenewords check chi2_kernel"):
        fit_classifier(pipeline, train, labels)


def test_kernel_features_match_nystroem_above_the_support_vector_limit(monkeypatch):
    monkeypatch.setattr(kernel_features, "MAX_SUPPORT_VECTORS", 20)
    features = np.random.default_rng(0).normal(size=(100, 50)).astype(np.float32)
    matrix = LazyFeatureMatrix.from_array(features)
    support_vectors = kernel_features.select_support_vectors(matrix)
    mapped, to_dual_coefficients = kernel_features.compute_kernel_features(
        matrix, support_vectors, lambda rows: rows @ support_vectors.T
    )
    expected = Nystroem("linear", n_components=20).fit(support_vectors).transform(features)
    np.testing.assert_allclose(mapped @ mapped.T, expected @ expected.T, atol=0.2)

    weights = np.ones((1, 20))
    input_space_weights = to_dual_coefficients(weights) @ support_vectors
    np.testing.assert_allclose(features @ input_space_weights.T, mapped @ weights.T, atol=1e-3)


@pytest.mark.parametrize("class_sizes", [(40, 40), (70, 4), (30, 9, 20, 14)])
def test_nu_svm_matches_scikit_learn_with_balanced_class_weights(class_sizes):
    labels = np.repeat(range(len(class_sizes)), class_sizes)
    samples = np.random.default_rng(0).normal(labels[:, None] % [2, 3], 0.7, (2, len(labels), 2))
    train, test = samples.astype(np.float32)
    stage = create_pipeline("classic", classifier="nu-svm").classifier
    arrays = stage.fit(train, labels, 0.5)
    svm = NuSVC(nu=0.5, gamma=1 / train.var(axis=0).sum().item(), break_ties=True)
    svm.fit(train, labels, compute_sample_weight("balanced", labels))
    np.testing.assert_array_equal(stage.apply(arrays, test), svm.predict(test))
    assert arrays["support"].dtype == arrays["coefficients"].dtype == np.float32


def test_nu_svm_fits_when_half_of_the_samples_are_identical():
    labels = np.arange(60) % 2
    features = np.zeros((60, 3), np.float32)
    features[:30, 0] = 2 * labels[:30] - 1
    pipeline = create_pipeline("classic", classifier="nu-svm")
    predictions = pipeline.classifier.apply(fit_classifier(pipeline, features, labels), features)
    np.testing.assert_array_equal(predictions[:30], labels[:30])


def test_nu_svm_rejects_samples_that_are_all_identical():
    pipeline = create_pipeline("classic", classifier="nu-svm")
    with pytest.raises(ScenewordsError, match=r"nu=.*same features"):
        fit_classifier(pipeline, np.zeros((60, 3), np.float32), np.arange(60) % 2)


@pytest.mark.slow
def test_gaussian_model_needs_its_variance_floor_for_a_small_class(
    landmark_directory, implementation_copy
):
    implementation_copy.append("local_clustering", REJECT_LARGE_DISTANCE_MATRICES)

    def run_landmarks(**settings):
        return run(
            "landmarks",
            landmark_directory,
            settings=settings,
            folds=2,
            impl=implementation_copy.directory,
        )

    default_result = run_landmarks(words=3000)
    assert default_result.accuracy > 0.8
    assert run_landmarks(words=3000, floor=1e-9, unbiased=False, T=3000).accuracy < 0.7
    grid, _ = default_result.pipeline.classifier.get_param_grid(np.zeros((1, 3000)))
    assert default_result.chosen["T"] in grid


@pytest.mark.parametrize(("unbiased", "expected"), [(True, [0, 1] * 30), (False, [1] * 60)])
def test_unbiased_corrects_for_the_estimation_error_of_a_small_class(unbiased, expected):
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], [4, 100])
    means = np.array([np.zeros(2000), np.full(2000, 0.4)])
    train = rng.normal(means[labels])
    test = rng.normal(means[np.arange(60) % 2])
    stage = create_pipeline("landmarks", unbiased=unbiased).classifier
    assert stage.apply(stage.fit(train, labels, 2000), test).tolist() == expected
