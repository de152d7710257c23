"""Give every feature the same range, so that rare words count as much as common ones."""

import numpy as np

from .arrays import Floats, Numbers


def scaling_vector(features: Numbers) -> tuple[Floats, Floats]:
    """Return what makes each column of the training images' features run from 0 to 1.

    Parameters
    ----------
    features : (n, d) array
        Floats or integers of any type and sign; a row for each of one or more images.

    Returns
    -------
    offsets, scales : (d,) float arrays
        Each column of ``(features - offsets) * scales`` has the least value 0 and the greatest 1.
        A column that never varies tells nothing: its offset is its value, and its scale is 0.

    Notes
    -----
    You may use NumPy, but not ``MinMaxScaler``. Leave the arguments unchanged.

    Examples
    --------
    >>> scaling_vector(np.array([[0.5, 0.0, 3.0], [1.0, 0.1, 3.0]]))
    (array([0.5, 0. , 3. ]), array([ 2., 10.,  0.]))
    """
    raise NotImplementedError("The exercise scaling_vector is still to do.")
