"""The receiver operating characteristic (ROC): evaluate a score at every threshold."""

import numpy as np

from .arrays import Floats, Numbers


def roc_curve(scores: Numbers, is_positive: Numbers) -> tuple[Floats, Floats]:
    """Return the false positive rate and the true positive rate at each decreasing threshold.

    An image is accepted if its score is at least the threshold. The first point is (0, 0), where
    none is. Then there is one point for each distinct score, from the highest to the lowest.

    Parameters
    ----------
    scores : (n,) array
        Floats or integers of any type, unsigned too. Some may be equal.
    is_positive : (n,) bool array
        The true labels. At least one is true, and at least one false.

    Returns
    -------
    false_positive_rates, true_positive_rates : (n_distinct + 1,) float arrays
        The fraction of the negatives, and the fraction of the positives, that are accepted.

    Notes
    -----
    You may use NumPy, but not scikit-learn's ``roc_curve``. It must handle 10,000 scores. Leave the
    arguments unchanged.

    Examples
    --------
    >>> roc_curve(np.array([0.3, 0.9, 0.3, 0.1]), np.array([True, True, False, False]))
    (array([0. , 0. , 0.5, 1. ]), array([0. , 0.5, 1. , 1. ]))
    """
    # BEGIN SOLUTION
    thresholds = np.unique(scores)[::-1]

    def compute_accepted_fractions(class_scores: Numbers) -> Floats:
        # In sorted scores, the insertion index of a threshold is the number of scores below it.
        rejected_counts = np.searchsorted(np.sort(class_scores), thresholds)
        accepted_counts = len(class_scores) - rejected_counts
        return np.append(0, accepted_counts / len(class_scores))

    false_positive_rates = compute_accepted_fractions(scores[~is_positive])
    true_positive_rates = compute_accepted_fractions(scores[is_positive])
    return false_positive_rates, true_positive_rates
    # END SOLUTION


def area_under_curve(false_alarms: Floats, hits: Floats) -> float:
    """Return the area under the straight lines that join a curve's points.

    Parameters
    ----------
    false_alarms, hits : (n,) float arrays
        The false positive rates (x) and true positive rates (y) of two or more points, as
        `roc_curve` returns them: from (0, 0) to (1, 1), and never decreasing.

    Returns
    -------
    float

    Notes
    -----
    You may use NumPy, its ``trapezoid`` too, but not scikit-learn's ``auc``. Leave the arguments
    unchanged.

    Examples
    --------
    >>> area_under_curve(np.array([0, 0, 0.5, 1]), np.array([0, 0.5, 1, 1]))
    0.875
    """
    # BEGIN SOLUTION
    widths = np.diff(false_alarms)
    mean_heights = (hits[:-1] + hits[1:]) / 2
    return float(widths @ mean_heights)
    # END SOLUTION
