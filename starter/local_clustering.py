"""Local approximate k-medoids: many thousands of words, without computing every distance.

Each point's shortlist of candidate centres is computed once. The k-means iterations search only
those candidates. An iteration of k-medoids is one of `local_kmeans`, followed by `medoids`.
"""

import numpy as np

from .arrays import Floats, Indices, Numbers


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
    ``KDTree``. It must handle 2,000 points and 2,000 centres; the toolkit splits larger inputs into
    blocks. Leave the arguments unchanged.

    Examples
    --------
    >>> nearest_centres(np.array([[4.0], [9.0]]), np.array([[0.0], [5.0], [10.0]]), 2)
    (array([[1, 0],
           [2, 1]]), array([[ 1., 16.],
           [ 1., 16.]]))
    """
    raise NotImplementedError("The exercise nearest_centres is still to do.")


def local_kmeans(
    points: Numbers, centres: Numbers, shortlists: Indices, n_rounds: int
) -> tuple[Floats, Indices]:
    """Run k-means iterations that assign each point only to a centre on its shortlist.

    An iteration assigns each point to the nearest centre on its shortlist, by the centres' current
    positions. Then each centre moves to the mean of its points. A centre without points is
    unchanged.

    Parameters
    ----------
    points : (n, d) array
        Floats or integers, like `centres`.
    centres : (n_centres, d) array
        The initial centres.
    shortlists : (n, m) int array
        The indices of each point's candidate centres, in any order. They never change.
    n_rounds : int
        The number of iterations: 1 or more.

    Returns
    -------
    centres : (n_centres, d) float array
        After the last iteration, in the order given.
    owners : (n,) int array
        The cluster assignments: the index of each point's centre in the last iteration. Where
        centres tie, any of them.

    Notes
    -----
    You may use NumPy and SciPy. It must handle 20,000 points and 5,000 centres, so it cannot
    compute every distance. Leave the arguments unchanged.

    References
    ----------
    .. [1] Lin, Y.-H. and Gao, L.-F. "Dynamic scene recognition based on improved visual vocabulary
           model". VISAPP 2014, section 3.1.

    Examples
    --------
    The second point is nearer to centre 1, but that is not on its shortlist.

    >>> points, shortlists = np.array([[0], [8], [12]]), np.array([[0], [0], [1]])
    >>> local_kmeans(points, np.array([[1], [9]]), shortlists, 1)
    (array([[ 4.],
           [12.]]), array([0, 0, 1]))
    """
    raise NotImplementedError("The exercise local_kmeans is still to do.")


def medoids(points: Numbers, centres: Numbers, owners: Indices) -> Floats:
    """Replace each centre by its medoid: the nearest of the points assigned to it.

    Lin and Gao apply this to the cluster means in every iteration, to converge in fewer of them.

    Parameters
    ----------
    points : (n, d) array
        Floats or integers, like `centres`.
    centres : (n_centres, d) array
    owners : (n,) int array
        The cluster assignments: the index of each point's centre. A centre without points is
        unchanged.

    Returns
    -------
    (n_centres, d) float array
        In the order given. Distance is Euclidean; where points tie, any of them.

    Notes
    -----
    You may use NumPy. It must handle 20,000 points and 5,000 centres. Leave the arguments
    unchanged.

    References
    ----------
    .. [1] Lin, Y.-H. and Gao, L.-F. "Dynamic scene recognition based on improved visual vocabulary
           model". VISAPP 2014, section 3.1.

    Examples
    --------
    >>> points, owners = np.array([[0], [1], [11], [4]]), np.array([0, 0, 0, 1])
    >>> medoids(points, np.array([[4.0], [5.0], [9.5]]), owners)
    array([[1. ],
           [4. ],
           [9.5]])
    """
    raise NotImplementedError("The exercise medoids is still to do.")
