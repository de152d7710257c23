"""Gaussian scene models: the mean and the variance of each word's frequency in each class."""

import numpy as np

from .arrays import Floats, Indices, Numbers


def fit_scene_models(
    features: Floats, labels: Indices, n_classes: int, floor: float
) -> tuple[Floats, Floats]:
    """Return the mean and the variance of each word in each class.

    The variance is that of ``np.var``, which divides by the number of the class's images. A word
    that a class never uses would have the variance 0. So take the mean of all the variances, over
    every class and word, and add `floor` times that one number to each.

    Parameters
    ----------
    features : (n, n_words) float array
    labels : (n,) int array
        From 0 to ``n_classes - 1``, in any order. Every class occurs, perhaps only once.
    n_classes : int
    floor : float
        0 or more.

    Returns
    -------
    means, variances : (n_classes, n_words) float arrays

    Notes
    -----
    You may use NumPy, but not ``GaussianNB``. It must handle 200 images and 10,000 words. Leave the
    arguments unchanged.

    References
    ----------
    .. [1] Lin, Y.-H. and Gao, L.-F. "Dynamic scene recognition based on improved visual vocabulary
           model". VISAPP 2014, section 4.1.

    Examples
    --------
    >>> features = np.array([[1.0, 0], [5, 0], [2, 7]])
    >>> means, variances = fit_scene_models(features, np.array([0, 0, 1]), 2, floor=0.5)
    >>> means.tolist(), variances.tolist()
    ([[3.0, 0.0], [2.0, 7.0]], [[4.5, 0.5], [0.5, 0.5]])
    """
    # BEGIN SOLUTION
    means = np.array([features[labels == label].mean(axis=0) for label in range(n_classes)])
    variances = np.array([features[labels == label].var(axis=0) for label in range(n_classes)])
    return means, variances + floor * variances.mean()
    # END SOLUTION


def scene_scores(features: Floats, means: Floats, variances: Floats, is_kept: Numbers) -> Floats:
    """Return the logarithm of how well each image fits each class.

    The fit is the geometric mean of ``exp(-(w - mean)**2 / (2 * variance))`` over the words that
    the class keeps, where w is the image's value for the word. It has no factor of 1 / sigma.

    Parameters
    ----------
    features : (n, n_words) float array
    means, variances : (n_classes, n_words) float arrays
        Every variance is above 0, but may be as small as 1e-10.
    is_kept : (n_classes, n_words) bool array
        Each class keeps at least one word, and not all need keep equally many.

    Returns
    -------
    (n, n_classes) float array
        Natural logarithms, so never above 0. They are finite even where the fit itself is too
        small for a float.

    Notes
    -----
    You may use NumPy. It must handle 200 images, 11 classes and 10,000 words. Leave the arguments
    unchanged.

    References
    ----------
    .. [1] Lin, Y.-H. and Gao, L.-F. "Dynamic scene recognition based on improved visual vocabulary
           model". VISAPP 2014, section 4.1.

    Examples
    --------
    >>> means, variances = np.array([[3.0, 0], [2, 7]]), np.array([[4.0, 1], [1, 1]])
    >>> scene_scores(np.array([[1.0, 1]]), means, variances, np.array([[1, 1], [1, 0]], bool))
    array([[-0.5, -0.5]])
    """
    # BEGIN SOLUTION
    scores = np.empty((len(features), len(means)))
    for label, kept_mask in enumerate(is_kept):
        # The logarithm of a geometric mean of exponentials is the mean of their exponents.
        squared_differences = (features - means[label]) ** 2
        weights = np.where(kept_mask, 1 / (2 * variances[label]), 0)
        scores[:, label] = -(squared_differences @ weights) / kept_mask.sum()
    return scores
    # END SOLUTION


def variance_filter(means: Floats, variances: Floats, count: int, relative: bool) -> Numbers:
    """Return a mask of the `count` words of lowest variance in each class.

    Parameters
    ----------
    means, variances : (n_classes, n_words) float arrays
        No mean is negative, and every variance is above 0.
    count : int
        From 1 to `n_words`.
    relative : bool
        If false, keep the words of lowest variance, which is the paper's rule. If true, keep those
        of lowest ``variance / mean**2``, and words whose mean is 0 come last.

    Returns
    -------
    (n_classes, n_words) bool array
        True exactly `count` times in each row. Where words tie, the earlier ones.

    Notes
    -----
    You may use NumPy. It must handle 20,000 words. Leave the arguments unchanged.

    References
    ----------
    .. [1] Lin, Y.-H. and Gao, L.-F. "Dynamic scene recognition based on improved visual vocabulary
           model". VISAPP 2014, section 4.2.

    Examples
    --------
    >>> means, variances = np.array([[0.0, 1, 6]]), np.array([[1.0, 2, 4]])
    >>> variance_filter(means, variances, 1, False), variance_filter(means, variances, 1, True)
    (array([[ True, False, False]]), array([[False, False,  True]]))
    """
    # BEGIN SOLUTION
    criterion = variances.astype(float)
    if relative:
        with np.errstate(divide="ignore"):  # A mean of 0 gives infinity, which sorts last.
            criterion /= np.square(means, dtype=float)
    kept_indices = criterion.argsort(axis=1, kind="stable")[:, :count]
    is_kept = np.zeros(means.shape, bool)
    np.put_along_axis(is_kept, kept_indices, True, axis=1)
    return is_kept
    # END SOLUTION
