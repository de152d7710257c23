"""Mean class accuracy, its confidence interval and a paired significance test."""

from statistics import NormalDist

import numpy as np
lazy from scipy.special import stdtrit
lazy from scipy.stats import binomtest

from scenewords.runtime import Implementation
from scenewords.utils.arrays import Array, Floats, Indices

MIN_GROUPS_FOR_NORMAL = 200  # From this many groups on, Student's t is nearly normal.
UPPER_QUANTILE = 0.975  # Of a two-sided 95% interval.


def evaluate_predictions(
    impl: Implementation, y_true: Indices, y_pred: Indices, n_classes: int
) -> tuple[Indices, float]:
    """Return the implementation's confusion matrix and mean class accuracy."""
    confusion = impl.call_for_array(
        "evaluation.confusion_matrix",
        y_true,
        y_pred,
        n_classes,
        shape=(n_classes, n_classes),
        index_limit=len(y_true) + 1,
    )
    accuracy = impl.call_for_array("evaluation.mean_class_accuracy", confusion, shape=())
    return confusion, float(accuracy)


def compute_sample_weights(y_true: Indices) -> Floats:
    """Return a weight for each image, such that all classes weigh the same. They sum to 1."""
    weights = 1 / np.bincount(y_true)[y_true]
    return weights / weights.sum()


def compute_confidence_interval(
    accuracy: float, y_true: Indices, y_pred: Indices, groups: Indices
) -> tuple[float, float]:
    """Return a 95% confidence interval for a mean class accuracy.

    This is the Wilson score interval on the effective sample size n, which is below the number of
    images if the classes are imbalanced, or if errors are correlated within groups.
    """
    accuracy = min(max(accuracy, 0), 1)
    weights = compute_sample_weights(y_true)
    correlation = _compute_intraclass_correlation(y_true == y_pred, groups)
    # The variance of the accuracy, relative to one image's, at a correlation of 0 and of 1.
    image_variance = np.sum(weights**2)
    group_variance = np.sum(np.bincount(groups, weights) ** 2)
    n = 1 / (image_variance + correlation * (group_variance - image_variance))

    if len(set(groups)) < min(len(groups), MIN_GROUPS_FOR_NORMAL):
        degrees_of_freedom = max(1 / group_variance - 1, 1)
        z = stdtrit(degrees_of_freedom, UPPER_QUANTILE)
    else:
        z = NormalDist().inv_cdf(UPPER_QUANTILE)

    centre = (accuracy + z**2 / (2 * n)) / (1 + z**2 / n)
    radius = z * np.sqrt(accuracy * (1 - accuracy) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    low = np.clip(centre - radius, 0, accuracy)
    high = np.clip(centre + radius, accuracy, 1)
    return float(low), float(high)


def compute_mcnemar_p_value(
    is_first_correct: Array, is_second_correct: Array, y_true: Indices, groups: Indices
) -> float:
    """Return the p-value of McNemar's exact two-sided test of two classifiers on the same images.

    All classes weigh the same, and the images of a group count as one Bernoulli trial. Trials of
    unequal weight count as a smaller, effective number of equal ones.
    """
    differences = is_second_correct.astype(int) - is_first_correct
    gains = np.bincount(groups, compute_sample_weights(y_true) * differences)
    if np.allclose(gains, 0, atol=1e-12):
        return 1.0
    trial_weight = gains @ gains / abs(gains).sum()  # Exact if all trials weigh the same.
    win_count = round(gains.clip(min=0).sum() / trial_weight)
    loss_count = round(-gains.clip(max=0).sum() / trial_weight)
    return float(binomtest(win_count, win_count + loss_count).pvalue)


def _compute_intraclass_correlation(is_correct: Array, groups: Indices) -> float:
    """Return the correlation of `is_correct` between two images of a group, clipped to 0..1."""
    group_sizes = np.bincount(groups)
    pair_count = group_sizes @ (group_sizes - 1)
    variance = is_correct.var()
    if np.count_nonzero(group_sizes) < 2 or not pair_count or not variance:
        return 1  # It cannot be estimated, so a group conservatively counts as one image.
    residuals = is_correct - is_correct.mean()
    covariance = (np.sum(np.bincount(groups, residuals) ** 2) - residuals @ residuals) / pair_count
    return float(np.clip(covariance / variance, 0, 1))
