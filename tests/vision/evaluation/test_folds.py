import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scenewords.vision.evaluation.folds import assign_folds
from scenewords.vision.pipeline.params import Params
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix


@given(st.integers(0, 999), st.integers(2, 6), st.lists(st.integers(6, 40), min_size=2, max_size=5))
def test_folds_are_stratified(seed, n_folds, sizes):
    labels = np.repeat(range(len(sizes)), sizes)
    folds = assign_folds(labels, np.arange(len(labels)), n_folds, seed)
    for label in range(len(sizes)):
        assert np.ptp(np.bincount(folds[labels == label], minlength=n_folds)) <= 1


@given(st.integers(0, 999), st.integers(2, 6))
def test_folds_are_non_empty_and_never_divide_a_group(seed, n_folds):
    rng = np.random.default_rng(seed)
    labels, groups = rng.integers(3, size=90), rng.integers(9, size=90)
    folds = assign_folds(labels, groups, n_folds, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == set(range(n_folds))


def test_hyperparameter_search_increases_c_for_a_weak_signal():
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 2
    # The signal has a small scale, so the SVM uses it only under weak regularisation.
    features = np.column_stack([rng.normal(0, 1, (300, 5)), labels * 0.05]).astype(np.float32)
    pipeline = Pipeline(Params())
    arrays = pipeline.fit_classifier(
        LazyFeatureMatrix.from_array(features), labels, np.arange(300), None
    )
    grid, initial_index = pipeline.classifier.get_param_grid(features)
    assert arrays["C"] > grid[initial_index]
