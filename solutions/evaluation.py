"""Step 4: evaluate predictions by a confusion matrix and by mean class accuracy."""

import numpy as np

from .arrays import Indices


def confusion_matrix(truth: Indices, predicted: Indices, n_classes: int) -> Indices:
    """Count the images for each pair of true class and predicted class.

    Parameters
    ----------
    truth, predicted : (n,) int arrays
        From 0 to ``n_classes - 1``. A class may be missing from either or both.
    n_classes : int

    Returns
    -------
    (n_classes, n_classes) int array
        Row i, column j counts the images of class i that were predicted to be class j.

    Notes
    -----
    You may use NumPy and SciPy, but no library function for contingency tables
    (``confusion_matrix``, ``contingency_matrix``, ``crosstab``). Leave the arguments unchanged.

    References
    ----------
    .. [1] McGill, M. "Scene recognition with bag of words", step 4.

    Examples
    --------
    >>> confusion_matrix(np.array([0, 0, 0, 1]), np.array([0, 1, 1, 1]), 3)
    array([[1, 2, 0],
           [0, 1, 0],
           [0, 0, 0]])
    """
    # BEGIN SOLUTION
    confusion = np.zeros((n_classes, n_classes), int)
    np.add.at(confusion, (truth, predicted), 1)  # Unlike +=, this counts a repeated pair again.
    return confusion
    # END SOLUTION


def mean_class_accuracy(confusion: Indices) -> float:
    """Return the mean recall: the fraction of a class predicted correctly, averaged over classes.

    Parameters
    ----------
    confusion : (n_classes, n_classes) int array
        Counts, with the true class as the row. At least one is positive.

    Returns
    -------
    float
        From 0 to 1. Classes that have no images are left out of the mean.

    Notes
    -----
    You may use NumPy, but not ``balanced_accuracy_score`` or ``recall_score``. Leave the arguments
    unchanged.

    Examples
    --------
    >>> mean_class_accuracy(np.array([[90, 0, 0], [5, 5, 0], [0, 0, 0]]))
    0.75
    """
    # BEGIN SOLUTION
    class_sizes = confusion.sum(axis=1)
    is_present = class_sizes > 0
    recalls = confusion.diagonal()[is_present] / class_sizes[is_present]
    return float(recalls.mean())
    # END SOLUTION
