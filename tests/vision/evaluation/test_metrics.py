import shutil

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score

from scenewords import run
from scenewords.vision.evaluation.metrics import (
    compute_confidence_interval,
    compute_mcnemar_p_value,
)


@pytest.mark.parametrize("correct_count", [0, 31, 40])
def test_interval_of_balanced_classes_equals_wilson_interval(correct_count):
    y_true = np.arange(40) % 2
    y_pred = np.where(np.arange(40) < correct_count, y_true, 1 - y_true)
    expected = binomtest(correct_count, 40).proportion_ci(method="wilson")
    interval = compute_confidence_interval(correct_count / 40, y_true, y_pred, np.arange(40))
    assert interval == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize("group_size", [1, 10])
def test_interval_has_95_percent_coverage(group_size):
    rng = np.random.default_rng(0)
    y_true = np.repeat([0, 1], [200, 60])
    groups = np.arange(260) // group_size
    covered_count = 0
    for _ in range(400):
        is_correct = (rng.random(260) < 0.8)[groups]  # A group's images are perfectly correlated.
        y_pred = np.where(is_correct, y_true, 1 - y_true)
        accuracy = (is_correct[:200].mean() + is_correct[200:].mean()) / 2
        low, high = compute_confidence_interval(accuracy, y_true, y_pred, groups)
        covered_count += low <= 0.8 <= high
    assert 0.92 <= covered_count / 400 < 0.995


def test_accuracy_is_the_mean_over_classes(split_directory):
    shutil.move(
        split_directory / "test/coast/08.png", split_directory / "test/street/mislabelled.png"
    )
    result = run(data=split_directory, settings={"words": 12})
    assert result.accuracy == pytest.approx(balanced_accuracy_score(result.truth, result.predicted))
    assert result.accuracy != pytest.approx(np.mean(result.truth == result.predicted))


@pytest.mark.parametrize(
    ("win_count", "loss_count", "expected"),
    [(0, 0, 1), (1, 0, 1), (3, 0, 0.25), (0, 6, 2**-5), (4, 1, 0.375)],
)
def test_mcnemar_p_value_is_exact_for_small_counts(win_count, loss_count, expected):
    counts = [win_count, loss_count, 20 - win_count - loss_count]
    is_first_correct = np.repeat([False, True, True], counts)
    is_second_correct = np.repeat([True, False, True], counts)
    rows = np.arange(20)
    p_value = compute_mcnemar_p_value(is_first_correct, is_second_correct, rows % 2, rows)
    assert p_value == pytest.approx(expected)


def test_mcnemar_test_weights_classes_equally():
    """Each classifier is correct on one class, so they tie although the classes are imbalanced."""
    y_true = np.repeat([0, 1], [90, 10])
    assert compute_mcnemar_p_value(y_true == 0, y_true == 1, y_true, np.arange(100)) == 1
