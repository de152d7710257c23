"""Let a descriptor that lies between words count for each of them."""

import numpy as np

from .arrays import Floats, Indices, Numbers


def soft_histogram(indices: Indices, distances: Numbers, n_words: int, sigma2: float) -> Floats:
    """Return an image's histogram when each descriptor is shared among its nearest words.

    A descriptor gives a word at the squared distance d2 the weight ``exp(-d2 / (2 * sigma2))``.
    Scale each descriptor's weights to sum to 1, add them up by word, and scale the total to sum
    to 1 as well.

    Parameters
    ----------
    indices : (n, J) int array
    distances : (n, J) array
        Each descriptor's J nearest words and its squared distances to them, as `nearest_centres`
        gives them. n may be 0. Distances may be so large that every weight of a row rounds to 0
        as the formula stands; the answer must still be right.
    n_words : int
    sigma2 : float
        Sigma squared, above 0.

    Returns
    -------
    (n_words,) float array
        Sums to 1, or is all zero if there are no descriptors.

    Notes
    -----
    You may use NumPy and SciPy. It must cope with 10,000 descriptors and 20,000 words. Leave the
    arguments unchanged.

    Examples
    --------
    >>> indices, distances = np.array([[0, 1], [1, 3]]), np.array([[4.0, 4.0], [1.0, 900.0]])
    >>> soft_histogram(indices, distances, n_words=4, sigma2=2).round(3)
    array([0.25, 0.75, 0.  , 0.  ])
    """
    # BEGIN SOLUTION
    # Taking the same from a whole row changes no share, and leaves its largest weight at 1.
    weights = np.exp((distances - distances[:, :1]) / (-2.0 * sigma2))
    weights /= weights.sum(axis=1, keepdims=True)
    return np.bincount(indices.ravel(), weights.ravel(), n_words) / max(len(indices), 1)
    # END SOLUTION
