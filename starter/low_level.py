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
    raise NotImplementedError("The exercise edge_direction_histogram is still to do.")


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
    raise NotImplementedError("The exercise hu_moments is still to do.")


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
    raise NotImplementedError("The exercise quadrant_moments is still to do.")
