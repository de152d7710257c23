"""Step 1: cluster a sample of descriptors into a vocabulary of visual words."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array  # SOLUTION ONLY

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
    # BEGIN SOLUTION
    dtype = np.result_type(a, b, np.float32)
    a = a.astype(dtype, copy=False)
    b = b.astype(dtype, copy=False)
    # In |x - y|^2 = |x|^2 - 2 x.y + |y|^2, nearly all the work is one matrix product.
    distances = a @ (-2 * b.T)
    distances += np.vecdot(a, a)[:, None]
    distances += np.vecdot(b, b)
    return distances.clip(0, np.inf, out=distances)
    # END SOLUTION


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
    # BEGIN SOLUTION
    samples = []
    for descriptors in descriptor_sets:
        sample_size = min(per_image, len(descriptors))
        samples.append(rng.choice(descriptors, sample_size, replace=False))
    return np.vstack(samples)
    # END SOLUTION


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
    # BEGIN SOLUTION
    points = points.astype(np.result_type(points, np.float32), copy=False)
    # Random distinct rows would pass too. k-means++ prefers rows that are far apart.
    centres = _initialise_kmeans_plus_plus(points, n_words, rng)
    # A block's distances fit in the CPU cache; those of all points might not fit in memory.
    blocks = np.array_split(points, len(points) // 1000 + 1)
    for _ in range(max_iter):
        assignments = [squared_distances(block, centres).argmin(axis=1) for block in blocks]
        new_centres = compute_cluster_means(points, np.concatenate(assignments), centres)
        if np.array_equal(new_centres, centres):
            break
        centres = new_centres
    return centres
    # END SOLUTION


# BEGIN HELPERS
def _initialise_kmeans_plus_plus(points: Floats, n_words: int, rng: np.random.Generator) -> Floats:
    """Sample initial centres from `points` by k-means++.

    A point's probability is proportional to its squared distance to the nearest centre so far.
    """
    max_point_count = max(20_000, 10 * n_words)  # Sampling each centre reads all the points.
    if len(points) > max_point_count:
        points = rng.choice(points, max_point_count, replace=False)
    squared_norms = np.vecdot(points, points)
    min_distances = np.full(len(points), np.inf)
    indices = [int(rng.integers(len(points)))]
    while len(indices) < n_words:
        latest = indices[-1]
        distances = abs(squared_norms - 2 * (points @ points[latest]) + squared_norms[latest])
        min_distances = np.minimum(min_distances, distances)
        cumulative = min_distances.cumsum()
        indices.append(int(cumulative.searchsorted(rng.random() * cumulative[-1])))
    return points[indices]


def compute_cluster_means(points: Floats, assignments: Indices, centres: Floats) -> Floats:
    """Return the mean of each cluster's points, or its row of `centres` if it is empty."""
    n = len(points)
    ones = np.ones(n, points.dtype)
    membership = csr_array((ones, (assignments, np.arange(n))), shape=(len(centres), n))
    counts = membership.sum(axis=1)[:, None]
    return np.where(counts > 0, membership @ points / counts.clip(1), centres)


# END HELPERS
