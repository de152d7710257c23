"""Local approximate k-medoids: many thousands of words, without measuring every distance.

Each point gets a shortlist of centres, once. The rounds of k-means then search only those, and
last each centre moves onto a point.
"""

import numpy as np

from .arrays import Floats, Indices, Numbers
from .vocabulary import move_to_means  # SOLUTION ONLY


def nearest_centres(points: Numbers, centres: Numbers, count: int) -> tuple[Indices, Floats]:
    """Return each point's `count` nearest centres, and its squared distances to them.

    Parameters
    ----------
    points : (n, d) array
        Floats or integers, like `centres`. May be empty.
    centres : (n_centres, d) array
    count : int
        From 1 to `n_centres`.

    Returns
    -------
    indices : (n, count) int array
        Nearest first. Where centres tie, in any order.
    distances : (n, count) float array
        Squared and Euclidean, in the same order.

    Notes
    -----
    You may use NumPy, SciPy and your `squared_distances`, but not ``NearestNeighbors`` or
    ``KDTree``. It must cope with 2,000 points and 2,000 centres; the toolkit hands it larger
    jobs in blocks. Leave the arguments unchanged.

    Examples
    --------
    >>> nearest_centres(np.array([[4.0], [9.0]]), np.array([[0.0], [5.0], [10.0]]), 2)
    (array([[1, 0],
           [2, 1]]), array([[ 1., 16.],
           [ 1., 16.]]))
    """
    # BEGIN SOLUTION
    dtype = np.result_type(points, centres, np.float32)
    points, centres = points.astype(dtype, copy=False), centres.astype(dtype, copy=False)
    closeness = points @ centres.T
    closeness -= np.vecdot(centres, centres) / 2
    # For the few that are wanted, finding and striking out the best is far quicker than sorting.
    rows = np.arange(len(points))
    indices, best = np.empty((len(rows), count), int), np.empty((len(rows), count), dtype)
    for place in range(count):
        indices[:, place] = nearest = closeness.argmax(axis=1)
        best[:, place], closeness[rows, nearest] = closeness[rows, nearest], -np.inf
    return indices, (np.vecdot(points, points)[:, None] - 2 * best).clip(0)
    # END SOLUTION


def local_kmeans(
    points: Numbers, centres: Numbers, shortlists: Indices, n_rounds: int
) -> tuple[Floats, Indices]:
    """Make rounds of k-means in which each point may choose only from its shortlist.

    In a round, each point goes to the nearest of its shortlist's centres, where they stand now.
    Then each centre moves to the mean of its points. One that has none stays where it is.

    Parameters
    ----------
    points : (n, d) array
        Floats or integers, like `centres`.
    centres : (n_centres, d) array
        Where they start.
    shortlists : (n, m) int array
        The centres that each point may choose from, in any order. They never change.
    n_rounds : int
        1 or more.

    Returns
    -------
    centres : (n_centres, d) float array
        After the last round, in the order given.
    owners : (n,) int array
        The centre that each point chose in the last round. Where centres tie, any of them.

    Notes
    -----
    You may use NumPy and SciPy. It must cope with 20,000 points and 5,000 centres, so it cannot
    measure every distance. Leave the arguments unchanged.

    Examples
    --------
    The second point is nearer to centre 1, but that is not on its list.

    >>> points, shortlists = np.array([[0], [8], [12]]), np.array([[0], [0], [1]])
    >>> local_kmeans(points, np.array([[1], [9]]), shortlists, 1)
    (array([[ 4.],
           [12.]]), array([0, 0, 1]))
    """
    # BEGIN SOLUTION
    dtype = np.result_type(points, centres, np.float32)
    points, centres = points.astype(dtype, copy=False), centres.astype(dtype)
    owners = np.empty(len(points), int)
    for _ in range(n_rounds):
        halves = np.vecdot(centres, centres) / 2
        for start in range(0, len(points), 128):  # So that their centres fit the processor's cache.
            rows, lists = points[start : start + 128], shortlists[start : start + 128]
            closeness = (centres.take(lists, axis=0) @ rows[:, :, None])[..., 0] - halves[lists]
            owners[start : start + 128] = lists[np.arange(len(lists)), closeness.argmax(axis=1)]
        centres = move_to_means(centres, points, owners)
    return centres, owners
    # END SOLUTION


def medoids(points: Numbers, centres: Numbers, owners: Indices) -> Floats:
    """Replace each centre by the nearest of its own points.

    Parameters
    ----------
    points : (n, d) array
        Floats or integers, like `centres`.
    centres : (n_centres, d) array
    owners : (n,) int array
        The centre of each point. A centre that owns none stays as it is.

    Returns
    -------
    (n_centres, d) float array
        In the order given. Distance is Euclidean; where points tie, any of them.

    Notes
    -----
    You may use NumPy. It must cope with 20,000 points and 5,000 centres. Leave the arguments
    unchanged.

    Examples
    --------
    >>> points, owners = np.array([[0], [1], [11], [4]]), np.array([0, 0, 0, 1])
    >>> medoids(points, np.array([[4.0], [5.0], [9.5]]), owners)
    array([[1. ],
           [4. ],
           [9.5]])
    """
    # BEGIN SOLUTION
    words = centres.astype(np.result_type(points, centres, np.float32))
    gaps = np.empty(len(points))
    for start in range(0, len(points), 4096):  # All the differences would double the memory.
        block = slice(start, start + 4096)
        differences = points[block] - words[owners[block]]
        gaps[block] = np.vecdot(differences, differences)
    # Sorted by gap, each centre's first point is its nearest.
    order = gaps.argsort()
    occupied, firsts = np.unique(owners[order], return_index=True)
    words[occupied] = points[order[firsts]]
    return words
    # END SOLUTION
