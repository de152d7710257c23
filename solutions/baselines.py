"""The baseline to beat: tiny images, labelled by their nearest neighbours."""

import numpy as np

from .arrays import Floats, Indices, Numbers
from .vocabulary import squared_distances


def tiny_image(image: Numbers, size: int) -> Floats:
    """Shrink an image to `size` x `size`, and remove its brightness and contrast.

    To shrink it, lay a grid of `size` x `size` cells over the whole image, and give each cell one
    grey level. The rule for that is called a filter, and any will do: the pixel in the middle of
    the cell, the mean of its pixels, or what Pillow's ``resize`` does. Then subtract the mean of
    those levels, and divide by their Euclidean length: the root of the sum of their squares.

    Parameters
    ----------
    image : (height, width) array
        Grey levels from 0 to 255, as floats or integers. Both sides are at least `size`, but need
        not be equal, nor multiples of it. Squeeze the whole image; do not crop.
    size : int

    Returns
    -------
    (size * size,) float array
        The thumbnail, row after row, with mean 0 and Euclidean length 1. All zero if every
        pixel has the same whole-number grey level.

    Notes
    -----
    You may use NumPy, SciPy and Pillow, with any of their ways to resize. Leave the arguments
    unchanged.

    Examples
    --------
    >>> tiny_image(np.array([[0, 0, 80, 80], [0, 0, 80, 80]]), 2)
    array([-0.5,  0.5, -0.5,  0.5])
    """
    # BEGIN SOLUTION
    height, width = image.shape
    thumbnail = (_averages(height, size) @ image @ _averages(width, size).T).ravel()
    thumbnail -= thumbnail.mean()
    length = np.linalg.norm(thumbnail)
    # Rounding leaves a flat image with tiny differences, which must not be blown up.
    return thumbnail / length if length > 1e-6 else np.zeros(size * size)
    # END SOLUTION


def knn_predict(train: Numbers, labels: Indices, test: Numbers, k: int) -> Indices:
    """Give each test row the commonest label among its `k` nearest training rows.

    Parameters
    ----------
    train : (n, d) array
        Floats or integers, like `test`.
    labels : (n,) int array
        The class of each training row, from 0 up.
    test : (m, d) array
    k : int
        From 1 to n. Distance is Euclidean.

    Returns
    -------
    (m,) int array
        Where labels tie, any of them.

    Notes
    -----
    You may use NumPy, SciPy, scikit-learn and your `squared_distances`, but not
    ``KNeighborsClassifier``. It must cope with 1,500 training and 2,000 test rows. Leave the
    arguments unchanged.

    Examples
    --------
    >>> train, labels = np.array([[0.0], [2.0], [3.0], [9.0]]), np.array([0, 1, 1, 0])
    >>> knn_predict(train, labels, np.array([[0.5]]), k=3)
    array([1])
    """
    # BEGIN SOLUTION
    nearest = squared_distances(test, train).argpartition(k - 1, axis=1)[:, :k]
    votes = labels[nearest, None] == np.arange(labels.max() + 1)
    return votes.sum(axis=1).argmax(axis=1)
    # END SOLUTION


# BEGIN HELPERS
def _averages(length: int, size: int) -> Floats:
    """Return the (size, length) matrix that averages each of `size` runs of pixels."""
    in_run = np.arange(length) * size // length == np.arange(size)[:, None]
    return in_run / in_run.sum(axis=1, keepdims=True)


# END HELPERS
