"""The paired significance test between two classifiers."""

import numpy as np
import pytest
from scipy.stats import binomtest

from scenewords.vision.evaluation.metrics import compute_mcnemar_p_value


def test_mcnemar_p_value_matches_the_exact_test_and_counts_a_group_once():
    outcome_counts = [40, 60, 100]  # Correct for only the first, for only the second, and for both.
    first_correct = np.repeat([True, False, True], outcome_counts)
    second_correct = np.repeat([False, True, True], outcome_counts)
    labels = np.arange(200) % 2
    singleton_groups = np.arange(200)
    groups_of_twenty = np.arange(200) // 20
    p_value = compute_mcnemar_p_value(first_correct, second_correct, labels, singleton_groups)
    assert p_value == pytest.approx(binomtest(40, 100).pvalue, abs=0.015)
    assert compute_mcnemar_p_value(first_correct, second_correct, labels, groups_of_twenty) > 0.5
    assert compute_mcnemar_p_value(first_correct, first_correct, labels, singleton_groups) == 1
