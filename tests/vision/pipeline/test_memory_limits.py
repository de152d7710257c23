"""The limits that bound memory and time on large data sets."""

import tracemalloc

import numpy as np
import pytest

from scenewords import run
from scenewords.vision.pipeline import model, tuning
from scenewords.vision.pipeline import pipeline as pipeline_module
from scenewords.vision.stages import feature_matrix
from scenewords.vision.stages.classifier import kernel_features
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix
from tests.support.vision import create_pipeline


@pytest.mark.parametrize("folds", [None, 2])
def test_lazy_features_give_the_same_result_as_features_in_memory(
    dataset_directory, monkeypatch, folds
):
    settings = {"words": 20, "scaling": "range"}
    expected = run(data=dataset_directory, settings=settings, folds=folds, cache=False)
    paths = expected.dataset.paths
    expected_labels = expected.model.predict(paths)
    monkeypatch.setattr(pipeline_module, "MAX_IN_MEMORY_VALUES", 0)
    for module in (feature_matrix, model):
        monkeypatch.setattr(module, "get_batch_row_count", lambda width: 4)
    actual = run(data=dataset_directory, settings=settings, folds=folds, cache=False)
    np.testing.assert_allclose(actual.decision_scores, expected.decision_scores, atol=1e-5)
    assert actual.model.predict(paths) == expected_labels


def test_svm_never_allocates_the_whole_of_a_wide_feature_matrix(monkeypatch):
    monkeypatch.setattr(kernel_features, "MAX_SUPPORT_VECTORS", 50)
    monkeypatch.setattr(feature_matrix, "get_batch_row_count", lambda width: 50)
    rows = np.arange(2000)
    width = 6000
    labels = rows % 2
    noise = np.random.default_rng(0).normal(size=(97, width)).astype(np.float32)
    features = LazyFeatureMatrix(lambda batch: noise[batch % 97] + labels[batch, None], rows, width)
    pipeline = create_pipeline("classic", C=1e-3)
    # A warm-up fit keeps lazy imports out of the measurement.
    pipeline.fit_classifier(features.take(rows[:60]), labels[:60], rows[:60], None)
    tracemalloc.start()
    arrays = pipeline.fit_classifier(features, labels, rows, None)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    matrix_bytes = 4 * len(rows) * width
    assert peak_bytes < matrix_bytes / 3
    assert (pipeline.classifier.apply(arrays, features.to_array()) == labels).all()


def test_tuning_uses_at_most_max_tuning_images(monkeypatch):
    stage = create_pipeline("tiny").classifier
    original_fit = type(stage).fit
    training_sizes = set()

    def record_fit(self, features, labels, hyperparameter_value):
        training_sizes.add(len(features))
        return original_fit(self, features, labels, hyperparameter_value)

    monkeypatch.setattr(tuning, "MAX_TUNING_IMAGES", 60)
    monkeypatch.setattr(type(stage), "fit", record_fit)
    features = np.random.default_rng(0).normal(size=(600, 2))
    tuning.tune_hyperparameter(stage, features, np.arange(600) % 2, np.arange(600), 0)
    assert training_sizes == {40}  # Two of three folds.


@pytest.mark.parametrize("recipe", ["realtime", "landmarks"])
def test_subsampling_to_max_training_images_retains_a_rare_class(monkeypatch, recipe):
    pipeline = create_pipeline(recipe)
    monkeypatch.setattr(type(pipeline.classifier), "max_training_images", 40)
    rows = np.arange(1000)
    labels = (rows < 5).astype(int)
    features = np.random.default_rng(0).normal(size=(1000, 2)) + 10 * labels[:, None]
    requested_rows = []

    def read_rows(batch):
        requested_rows.extend(batch)
        return features[batch]

    arrays = pipeline.fit_classifier(LazyFeatureMatrix(read_rows, rows, 2), labels, rows, None)
    assert len(requested_rows) == 40
    assert (pipeline.classifier.apply(arrays, features) == labels).all()
