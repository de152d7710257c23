"""Step 1: cluster a sample of descriptors into a vocabulary of visual words."""

from collections.abc import Sequence

import numpy as np

from .arrays import Floats, Indices, Numbers


def squared_distances(a: Numbers, b: Numbers) -> Floats:
    """Return the squared Euclidean distance from every row of `a` to every row of `b`.

    Parameters
    ----------
    a : (n, d) array
    b : (m, d) array
        Floats or integers. Descriptors often come as uint8, whose arithmetic overflows above 255.

    Returns
    -------
    (n, m) float array
        Never negative, not even by rounding.

    Notes
    -----
    You may use NumPy, but no library function for distance matrices (``cdist``, ``pdist``,
    ``distance_matrix``, ``euclidean_distances``, ``pairwise_distances``). It must handle 20,000
    rows against 300. Leave the arguments unchanged.

    Examples
    --------
    >>> squared_distances(np.array([[0, 0], [3, 4]]), np.array([[0, 0], [0, 4], [1, 0]]))
    array([[ 0., 16.,  1.],
           [25.,  9., 20.]])
    """
    raise NotImplementedError("The exercise squared_distances is still to do.")


def sample_descriptors(
    descriptor_sets: Sequence[Numbers], per_image: int, rng: np.random.Generator
) -> Numbers:
    """Return a random sample of each image's descriptors, stacked into one array.

    Parameters
    ----------
    descriptor_sets : list of (n_i, d) arrays
        One array for each image. Their lengths differ, and may be 0.
    per_image : int
        How many rows to sample from each, without replacement. A smaller set gives all its rows.
    rng : numpy.random.Generator
        The only source of randomness.

    Returns
    -------
    (n, d) array

    Notes
    -----
    You may use NumPy. Every choice of rows must be equally likely. Leave the arguments unchanged.

    Examples
    --------
    >>> sets = [np.zeros((50, 128)), np.ones((3, 128))]
    >>> sample_descriptors(sets, 10, np.random.default_rng(0)).shape
    (13, 128)
    """
    raise NotImplementedError("The exercise sample_descriptors is still to do.")


def kmeans(points: Numbers, n_words: int, rng: np.random.Generator, max_iter: int = 50) -> Floats:
    """Return the centres that Lloyd's algorithm finds.

    Start from centres that are spread over the points, such as random rows. Assign each point to
    its nearest centre, then move each centre to the mean of its points. Repeat until convergence,
    when nothing changes, or `max_iter` times. A centre that is left without points stays where it
    is, or moves to one of the points.

    Parameters
    ----------
    points : (n, d) array
        Floats or integers of any magnitude, with n >= n_words. Many rows may be the same, so there
        may be fewer distinct rows than words. A row counts in a mean as often as it occurs.
    n_words : int
        How many centres to find.
    rng : numpy.random.Generator
        The only source of randomness.
    max_iter : int
        The maximum number of iterations.

    Returns
    -------
    (n_words, d) float array
        In any order. While there are enough distinct rows, two centres must not coincide because
        they were initialised to the same point.

    Notes
    -----
    You may use NumPy, SciPy, scikit-learn and your `squared_distances`, but no library k-means
    (``KMeans``, ``MiniBatchKMeans``, ``BisectingKMeans``, ``k_means``, ``kmeans``, ``kmeans2``). It
    must handle 20,000 points and 120 words. Leave the arguments unchanged.

    References
    ----------
    .. [1] McGill, M. "Scene recognition with bag of words", step 1.

    Examples
    --------
    >>> centres = kmeans(np.array([[0], [1], [10], [11]]), 2, np.random.default_rng(0))
    >>> np.sort(centres, axis=0)
    array([[ 0.5],
           [10.5]])
    """
    raise NotImplementedError("The exercise kmeans is still to do.")
