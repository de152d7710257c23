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
    # BEGIN SOLUTION
    b_by_bin = np.ascontiguousarray(b.T)  # (d, m), so that selecting bins is fast.
    kernel_rows = []
    for histogram in a:
        is_nonzero = histogram > 0  # An empty bin adds 0, so skip it.
        x = histogram[is_nonzero, None]
        y = b_by_bin[is_nonzero]
        kernel_rows.append(np.minimum(x, y).sum(axis=0))
    return np.array(kernel_rows)
    # END SOLUTION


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
    # BEGIN SOLUTION
    b_by_bin = np.ascontiguousarray(b.T)  # (d, m), so that selecting bins is fast.
    kernel_rows = []
    for histogram in a:
        is_nonzero = histogram > 0  # An empty bin adds 0, and skipping it avoids 0 / 0.
        x = histogram[is_nonzero, None]
        y = b_by_bin[is_nonzero]
        kernel_rows.append((2 * x * y / (x + y)).sum(axis=0))
    return np.array(kernel_rows)
    # END SOLUTION
