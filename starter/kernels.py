"""Two kernels: similarity measures that suit histograms better than the dot product does."""

import numpy as np

from .arrays import Floats


def intersection_kernel(a: Floats, b: Floats) -> Floats:
    """Return the intersection kernel between each histogram of `a` and each of `b`.

    For two histograms x and y, that is the sum of ``min(x[i], y[i])`` over all bins i.

    Parameters
    ----------
    a : (n, d) float array
    b : (m, d) float array
        Never negative. They need not sum to 1.

    Returns
    -------
    (n, m) float array

    Notes
    -----
    You may use NumPy and SciPy. It must handle 400 histograms on each side and 1,000 bins, which is
    too much for an n x m x d array. Leave the arguments unchanged.

    Examples
    --------
    >>> intersection_kernel(np.array([[0.5, 0.5, 0]]), np.array([[0.25, 0.75, 0], [0, 0, 1]]))
    array([[0.75, 0.  ]])
    """
    raise NotImplementedError("The exercise intersection_kernel is still to do.")


def chi2_kernel(a: Floats, b: Floats) -> Floats:
    """Return the chi-squared kernel between each histogram of `a` and each of `b`.

    For two histograms x and y, that is the sum of ``2 * x[i] * y[i] / (x[i] + y[i])`` over all
    bins i. A bin that is empty in both adds 0.

    Parameters
    ----------
    a : (n, d) float array
    b : (m, d) float array
        Never negative. They need not sum to 1, and a value may be as small as 1e-8.

    Returns
    -------
    (n, m) float array

    Notes
    -----
    You may use NumPy and SciPy. scikit-learn's kernels of this name have other formulas. It must
    handle 400 histograms on each side and 1,000 bins, which is too much for an n x m x d array.
    Leave the arguments unchanged.

    Examples
    --------
    >>> chi2_kernel(np.array([[0.5, 0.5, 0]]), np.array([[0.5, 0.125, 0], [0, 0, 1]]))
    array([[0.7, 0. ]])
    """
    raise NotImplementedError("The exercise chi2_kernel is still to do.")
