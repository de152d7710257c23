"""Two global image descriptors that need no vocabulary: edge directions and Hu's moments."""

import numpy as np

from .arrays import Floats, Numbers


def edge_direction_histogram(gx: Numbers, gy: Numbers, is_edge: Numbers, n_bins: int) -> Floats:
    """Return the normalised histogram of edge directions, and the fraction of non-edge pixels.

    A pixel's direction is that of its gradient, ``arctan2(gy, gx)``. Opposite gradients belong to
    the same edge, so directions repeat every 180 degrees. Bin j is centred on ``j * 180 / n_bins``
    degrees, and a pixel counts once, in the bin with the nearest centre. With 4 bins, 10, 170 and
    -175 degrees all fall in bin 0.

    Parameters
    ----------
    gx, gy : (height, width) arrays
        The gradient's components: x points to the right, and y downwards. Floats or integers.
    is_edge : (height, width) bool array
        The pixels that an edge detector has marked. There may be none. None has a gradient of 0.
    n_bins : int

    Returns
    -------
    (n_bins + 1,) float array
        The bins, which sum to 1 or, without edges, are all 0. Then the fraction of all pixels that
        are not edges. A direction midway between two centres may go to either.

    Notes
    -----
    You may use NumPy. It must handle an image of 500 x 600. Leave the arguments unchanged.

    References
    ----------
    .. [1] Forslund, D., Cronvall, P. and Roll, J. "Real-time road scene classification using
           infrared images". VISAPP 2010, section 3.2.

    Examples
    --------
    >>> gx, gy = np.array([[9, -9, 0, 9, 1]]), np.array([[0, 1, 9, 8, 0]])
    >>> edge_direction_histogram(gx, gy, np.array([[True, True, True, True, False]]), 4)
    array([0.5 , 0.25, 0.25, 0.  , 0.2 ])
    """
    # BEGIN SOLUTION
    angles = np.arctan2(gy[is_edge], gx[is_edge], dtype=float)
    bins = np.rint(angles / np.pi * n_bins).astype(int) % n_bins
    edge_count = len(bins)
    histogram = np.bincount(bins, minlength=n_bins) / max(edge_count, 1)
    return np.append(histogram, 1 - edge_count / is_edge.size)
    # END SOLUTION


def hu_moments(region: Numbers) -> Floats:
    """Return Hu's seven moments, which are invariant to translation, scale and rotation.

    Each pixel is a weight at x = its column and y = its row. With m the total weight, and x and y
    measured from the centroid, the normalised moments are::

        n_pq = sum(weight * x**p * y**q) / m ** (1 + (p + q) / 2)

    With a = n_30 + n_12, b = n_21 + n_03, c = n_30 - 3 n_12 and d = 3 n_21 - n_03::

        h1 = n_20 + n_02
        h2 = (n_20 - n_02)**2 + 4 n_11**2
        h3 = c**2 + d**2
        h4 = a**2 + b**2
        h5 = c a (a**2 - 3 b**2) + d b (3 a**2 - b**2)
        h6 = (n_20 - n_02) (a**2 - b**2) + 4 n_11 a b
        h7 = d a (a**2 - 3 b**2) - c b (3 a**2 - b**2)

    Parameters
    ----------
    region : (height, width) array
        The weights, used as they are. Floats or integers, and never negative.

    Returns
    -------
    (7,) float array
        h1 to h7. All 0 if the total weight is 0.

    Notes
    -----
    You may use NumPy, but not OpenCV's ``moments`` or ``HuMoments``. Work in float64, since the
    later moments are small differences of large sums. It must handle a region of 500 x 600. Leave
    the arguments unchanged.

    References
    ----------
    .. [1] Forslund, D., Cronvall, P. and Roll, J. "Real-time road scene classification using
           infrared images". VISAPP 2010, section 3.2.

    Examples
    --------
    >>> hu_moments(np.array([[1, 0, 1]]))
    array([0.5 , 0.25, 0.  , 0.  , 0.  , 0.  , 0.  ])
    """
    # BEGIN SOLUTION
    weights = region.astype(float)
    m = weights.sum()
    if m == 0:
        return np.zeros(7)
    height, width = weights.shape
    x = np.arange(width) - np.average(np.arange(width), weights=weights.sum(axis=0))
    y = np.arange(height) - np.average(np.arange(height), weights=weights.sum(axis=1))

    def compute_moment(p: int, q: int) -> float:
        return y**q @ weights @ x**p / m ** (1 + (p + q) / 2)

    n20 = compute_moment(2, 0)
    n11 = compute_moment(1, 1)
    n02 = compute_moment(0, 2)
    n30 = compute_moment(3, 0)
    n21 = compute_moment(2, 1)
    n12 = compute_moment(1, 2)
    n03 = compute_moment(0, 3)
    a = n30 + n12
    b = n21 + n03
    c = n30 - 3 * n12
    d = 3 * n21 - n03
    return np.array(
        [
            n20 + n02,
            (n20 - n02) ** 2 + 4 * n11**2,
            c**2 + d**2,
            a**2 + b**2,
            c * a * (a**2 - 3 * b**2) + d * b * (3 * a**2 - b**2),
            (n20 - n02) * (a**2 - b**2) + 4 * n11 * a * b,
            d * a * (a**2 - 3 * b**2) - c * b * (3 * a**2 - b**2),
        ]
    )
    # END SOLUTION


def quadrant_moments(image: Numbers) -> Floats:
    """Return the logarithms of Hu's moments in each quadrant of an image.

    Split the image before row ``height // 2`` and before column ``width // 2``. A pixel's weight is
    its grey level / 255. Moments differ by many orders of magnitude and may be negative or 0, so
    each moment h becomes ``log10(abs(h) + 1e-20)``.

    Parameters
    ----------
    image : (height, width) array
        Grey levels from 0 to 255, as floats or integers. Both sides are at least 2.

    Returns
    -------
    (28,) float array
        Seven values for each quadrant: top left, top right, bottom left, bottom right.

    Notes
    -----
    You may use NumPy and your `hu_moments`. Leave the arguments unchanged.

    References
    ----------
    .. [1] Forslund, D., Cronvall, P. and Roll, J. "Real-time road scene classification using
           infrared images". VISAPP 2010, section 3.2.

    Examples
    --------
    >>> quadrant_moments(np.array([[255, 0, 255, 0, 0, 0], [0, 0, 0, 0, 0, 0]]))[:3].round(2)
    array([ -0.3,  -0.6, -20. ])
    """
    # BEGIN SOLUTION
    weights = image.astype(float) / 255
    row = image.shape[0] // 2
    column = image.shape[1] // 2
    quadrants = [
        weights[:row, :column],
        weights[:row, column:],
        weights[row:, :column],
        weights[row:, column:],
    ]
    h = np.concatenate([hu_moments(quadrant) for quadrant in quadrants])
    return np.log10(abs(h) + 1e-20)
    # END SOLUTION
