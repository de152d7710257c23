"""Model selection by nested cross-validation."""

from scenewords import run
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix
from scenewords.vision.studies.nested_cv import compute_inner_accuracies, select_in_nested_folds


def run_with_word_count(directory, word_count):
    return run(data=directory, settings={"words": word_count, "C": 30}, folds=3)


def test_each_fold_selects_the_better_method(dataset_directory):
    results = {
        word_count: run_with_word_count(dataset_directory, word_count) for word_count in (1, 30)
    }
    selection = select_in_nested_folds(results)
    assert selection.chosen == [30, 30, 30]
    assert selection.accuracy == results[30].accuracy > results[1].accuracy


def test_inner_accuracy_does_not_depend_on_the_test_images(dataset_directory):
    result = run_with_word_count(dataset_directory, 30)
    expected = compute_inner_accuracies(result)[0]
    _, test_rows = result.plan.splits[0]
    features = result.folds[0].features.to_array()
    features[test_rows] = 0
    result.folds[0] = result.folds[0]._replace(features=LazyFeatureMatrix.from_array(features))
    assert compute_inner_accuracies(result)[0] == expected
