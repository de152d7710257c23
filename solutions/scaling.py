"""Min-max scaling, which gives rare words the same range as frequent ones."""

import numpy as np

from .arrays import Floats, Numbers


def scaling_vector(features: Numbers) -> tuple[Floats, Floats]:
    """Return the offsets and scales that map each column of `features` to the range 0 to 1.

    Parameters
    ----------
    features : (n, d) array
        Floats or integers of any type and sign; a row for each of one or more training images. A
        column's range may be tiny beside its values, as from 10**12 to 10**12 + 1.

    Returns
    -------
    offsets, scales : (d,) float arrays
        Each column of ``(features - offsets) * scales`` has the minimum 0 and the maximum 1. A
        constant column carries no information: its offset is its value, and its scale is 0.

    Notes
    -----
    You may use NumPy, but not ``MinMaxScaler``. Leave the arguments unchanged.

    References
    ----------
    .. [1] Forslund, D., Cronvall, P. and Roll, J. "Real-time road scene classification using
           infrared images". VISAPP 2010, section 3.1.

    Examples
    --------
    >>> scaling_vector(np.array([[0.5, 0.0, 3.0], [1.0, 0.1, 3.0]]))
    (array([0.5, 0. , 3. ]), array([ 2., 10.,  0.]))
    """
    # BEGIN SOLUTION
    offsets = features.min(axis=0).astype(float)
    ranges = features.max(axis=0) - offsets
    scales = np.zeros(len(offsets))
    scales[ranges > 0] = 1 / ranges[ranges > 0]
    return offsets, scales
    # END SOLUTION
