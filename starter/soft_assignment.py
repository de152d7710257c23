"""Soft assignment: a descriptor contributes a weight to each of its nearest words."""

import numpy as np

from .arrays import Floats, Indices, Numbers


def soft_histogram(indices: Indices, distances: Numbers, n_words: int, sigma2: float) -> Floats:
    """Return an image's histogram when each descriptor is distributed over its nearest words.

    A descriptor gives a word at the squared distance d2 the weight ``exp(-d2 / (2 * sigma2))``.
    Scale each descriptor's weights to sum to 1, add them up by word, and scale the total to sum
    to 1 as well.

    Parameters
    ----------
    indices : (n, J) int array
    distances : (n, J) array
        Each descriptor's J nearest words and its squared distances to them, as `nearest_centres`
        gives them. n may be 0. Distances may be so large that every weight of a row underflows to 0
        in that formula; the result must still be correct.
    n_words : int
    sigma2 : float
        Sigma squared, above 0.

    Returns
    -------
    (n_words,) float array
        Sums to 1, or is all zero if there are no descriptors.

    Notes
    -----
    You may use NumPy and SciPy. It must handle 10,000 descriptors and 20,000 words. Leave the
    arguments unchanged.

    References
    ----------
    .. [1] Lin, Y.-H. and Gao, L.-F. "Dynamic scene recognition based on improved visual vocabulary
           model". VISAPP 2014, section 3.2.

    Examples
    --------
    >>> indices, distances = np.array([[0, 1], [1, 3]]), np.array([[4.0, 4.0], [1.0, 900.0]])
    >>> soft_histogram(indices, distances, n_words=4, sigma2=2).round(3)
    array([0.25, 0.75, 0.  , 0.  ])
    """
    raise NotImplementedError("The exercise soft_histogram is still to do.")
