"""The baseline: tiny images, classified by k nearest neighbours."""

import numpy as np

from .arrays import Floats, Indices, Numbers
from .vocabulary import squared_distances


def tiny_image(image: Numbers, size: int) -> Floats:
    """Downsample an image to `size` x `size`, and normalise its brightness and contrast.

    Divide the whole image into a grid of `size` x `size` cells, and compute one grey level per
    cell. Any resampling filter is accepted: the central pixel of the cell, the mean of its pixels,
    or what Pillow's ``resize`` does. Then subtract the mean of those levels, and divide by their
    Euclidean norm: the square root of the sum of their squares.

    Parameters
    ----------
    image : (height, width) array
        Grey levels from 0 to 255, as integers or as floats, whose fractions count. Both sides are
        at least `size`, but need not be equal, nor multiples of it. Resize the whole image; do not
        crop.
    size : int

    Returns
    -------
    (size * size,) float array
        The thumbnail in row-major order, with mean 0 and Euclidean norm 1. All zero if every pixel
        has the same integer grey level.

    Notes
    -----
    You may use NumPy, SciPy and Pillow, with any of their resize functions. Leave the arguments
    unchanged.

    Examples
    --------
    >>> tiny_image(np.array([[0, 0, 80, 80], [0, 0, 80, 80]]), 2)
    array([-0.5,  0.5, -0.5,  0.5])
    """
    raise NotImplementedError("The exercise tiny_image is still to do.")


def knn_predict(train: Numbers, labels: Indices, test: Numbers, k: int) -> Indices:
    """Predict for each test row the most frequent label among its `k` nearest training rows.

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
    ``KNeighborsClassifier``. It must handle 1,500 training and 2,000 test rows. Leave the arguments
    unchanged.

    Examples
    --------
    >>> train, labels = np.array([[0.0], [2.0], [3.0], [9.0]]), np.array([0, 1, 1, 0])
    >>> knn_predict(train, labels, np.array([[0.5]]), k=3)
    array([1])
    """
    raise NotImplementedError("The exercise knn_predict is still to do.")
