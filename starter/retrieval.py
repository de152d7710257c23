"""Image retrieval by the cosine similarity of TF-IDF weighted histograms."""

import numpy as np

from .arrays import Floats


def tf_idf_similarities(train: Floats, test: Floats) -> Floats:
    """Return the TF-IDF cosine similarity of each test image to each training image.

    If `df` of the n training images have a value above 0 for a word, its weight is the inverse
    document frequency ``log(n / df)``; if none has, it is 0. Multiply the histograms of both sets
    by these weights. The similarity of two images is the cosine of the angle between their weighted
    histograms: their dot product, divided by both their Euclidean norms. For x and y that is
    ``sum(x * y) / (sqrt(sum(x**2)) * sqrt(sum(y**2)))``. It is 1 if they have the same words in the
    same proportions, and 0 if they have none in common.

    Parameters
    ----------
    train : (n, n_words) float array
    test : (m, n_words) float array
        Histograms, never negative. Their values may be as small as 1e-6.

    Returns
    -------
    (m, n) float array
        From 0 to 1. It is 0 where either weighted histogram is all zero.

    Notes
    -----
    You may use NumPy, SciPy and scikit-learn. Note that ``TfidfTransformer`` has other weights. It
    must handle 200 images on each side and 10,000 words. Leave the arguments unchanged.

    Examples
    --------
    The first word is in both training images, so its weight is 0.

    >>> tf_idf_similarities(np.array([[9.0, 1, 0], [1, 0, 1]]), np.array([[9.0, 3, 4]]))
    array([[0.6, 0.8]])
    """
    raise NotImplementedError("The exercise tf_idf_similarities is still to do.")
