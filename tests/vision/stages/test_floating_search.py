"""The floating-search vocabulary, and its incremental scorer against a brute-force one."""

from itertools import combinations
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from scenewords import BagOfWords, ScenewordsError, load_dataset, run
from scenewords.vision.stages.vocabulary.selection import scorer
from scenewords.vision.stages.vocabulary.selection.criterion import RIDGE_PENALTY, Criterion
from solutions.selection import floating_search

SMALL_SEARCH = {"words": 4, "candidates": 20, "search_to": 6}
CANDIDATE_COUNT = 25


@pytest.fixture(params=[2, 3], ids="{} classes".format)
def scorers(request):
    """The incremental and the brute-force scorer, on images with unequal numbers of patches."""
    class_count = request.param
    rng = np.random.default_rng(class_count)
    labels = np.arange(53) % class_count
    images = [rng.normal(0.3 * label, 1, (rng.integers(20, 60), 4)) for label in labels]
    images[7] = np.empty((0, 4))
    candidates = rng.normal(size=(CANDIDATE_COUNT, 4))
    criterion = Criterion(labels, folds=np.arange(53) // 14)

    def score_by_brute_force(subset):
        assignments = [cdist(image, candidates[list(subset)]).argmin(axis=1) for image in images]
        counts = [np.bincount(words, minlength=len(subset)) for words in assignments]
        return criterion(np.array(counts, np.float32).T[np.newaxis])[0]

    rankings = cdist(np.vstack(images), candidates).argsort(axis=1).astype(np.uint16)
    image_offsets = np.cumsum([0] + [len(image) for image in images])
    return scorer.SubsetScorer(rankings, image_offsets, criterion), score_by_brute_force


def test_incremental_search_matches_brute_force_in_about_one_pass_per_step(scorers, monkeypatch):
    incremental, brute_force = scorers
    count_spy = Mock(wraps=scorer.compute_neighbour_counts)
    monkeypatch.setattr(scorer, "compute_neighbour_counts", count_spy)
    path = floating_search(incremental, CANDIDATE_COUNT, [0, 1], 12)
    assert path == floating_search(brute_force, CANDIDATE_COUNT, [0, 1], 12)
    assert len(path) > 11  # The path includes removals.
    assert 0 < count_spy.call_count < 1.5 * len(path)


def test_scorer_accepts_subsets_in_any_order(scorers):
    incremental, brute_force = scorers
    rng = np.random.default_rng(0)
    for size in [1, 2, 9, 3, 25, 24]:
        subset = rng.choice(CANDIDATE_COUNT, size, replace=False)
        assert incremental(subset) == pytest.approx(brute_force(subset), abs=1e-5)


def test_find_best_pair_matches_brute_force(scorers):
    incremental, brute_force = scorers
    expected = max(combinations(range(CANDIDATE_COUNT), 2), key=brute_force)
    assert tuple(incremental.find_best_pair()) == expected


def test_criterion_matches_cross_validated_ridge_regression():
    labels = np.arange(40) % 2
    folds = np.arange(40) // 10
    counts = np.random.default_rng(0).poisson(9 + np.outer(labels, [4, 0, -3])).astype(np.float32)
    roots = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    features = (roots - roots.mean(axis=0)) / roots.std(axis=0) / np.sqrt(40)
    targets = 2 * labels - 1
    ridge = Ridge(RIDGE_PENALTY, fit_intercept=False)
    margins = targets * cross_val_predict(ridge, features, targets, cv=PredefinedSplit(folds))
    expected = np.mean(1 / (1 + np.exp(-4 * margins)))
    assert Criterion(labels, folds)(counts.T[np.newaxis])[0] == pytest.approx(expected, abs=1e-3)


def test_cached_search_is_reused_for_another_word_count(split_directory):
    assert not run("realtime", split_directory, settings=SMALL_SEARCH).pipeline.cache.hits
    result = run("realtime", split_directory, settings=SMALL_SEARCH | {"words": 5})
    assert result.pipeline.cache.hits == ["vocabulary"]
    assert len(result.model.vocabulary["words"]) == 5


def test_cached_search_is_not_reused_for_other_labels(split_directory):
    dataset = load_dataset(split_directory)
    transformer = BagOfWords("realtime", settings=SMALL_SEARCH, cache=True)
    first_features = transformer.fit_transform(dataset.paths, dataset.labels)
    features = transformer.fit_transform(dataset.paths, np.arange(36) % 2)
    assert not np.array_equal(first_features, features)
    np.testing.assert_array_equal(transformer.transform(dataset.paths), features)
    np.testing.assert_allclose(features.min(axis=0), np.zeros(4), rtol=0, atol=1e-6)
    np.testing.assert_allclose(features.max(axis=0), np.ones(4), rtol=0, atol=1e-6)
    with pytest.raises(ScenewordsError, match="vocabulary=floating needs labels"):
        transformer.fit(dataset.paths)


def test_run_rejects_an_invalid_search_path(split_directory, implementation_copy):
    implementation_copy.append(
        "selection", "def floating_search(score, n, start, size): return start"
    )
    with pytest.raises(ScenewordsError, match=r"floating_search must return a path.* 2 to 6"):
        run("realtime", split_directory, settings=SMALL_SEARCH, impl=implementation_copy.directory)
