"""Square-root normalisation, which keeps a few large values from dominating a vector."""

import numpy as np

from .arrays import Floats, Numbers


def root_sift(descriptors: Numbers) -> Floats:
    """Return RootSIFT: scale each descriptor to sum to 1, then take each value's square root.

    Parameters
    ----------
    descriptors : (n, d) array
        Never negative. They may be uint8, and n may be 0. A flat patch gives a row of zeros.
        Other rows may sum to as little as 0.01.

    Returns
    -------
    (n, d) float array
        Each row has a Euclidean norm of 1, or is all zero if the input row was.

    Notes
    -----
    You may use NumPy. It must handle 10,000 descriptors. Leave the argument unchanged.

    Examples
    --------
    >>> root_sift(np.array([[9.0, 16, 0], [0, 0, 0]]))
    array([[0.6, 0.8, 0. ],
           [0. , 0. , 0. ]])
    """
    # BEGIN SOLUTION
    # A product with ones sums each row, in floats, and faster than `sum(axis=1)` does.
    row_sums = descriptors @ np.ones(descriptors.shape[1], np.float32)
    row_sums[row_sums == 0] = 1
    fractions = descriptors * (1 / row_sums[:, None])
    return np.sqrt(fractions, out=fractions)
    # END SOLUTION


def power_normalise(features: Numbers) -> Floats:
    """Replace each value x by ``sign(x) * sqrt(abs(x))``; then scale each row to norm 1.

    Parameters
    ----------
    features : (n, d) array
        A row for each image. Values may be negative, and as small as 1e-12.

    Returns
    -------
    (n, d) float array
        Each row has a Euclidean norm of 1, or is all zero if the input row was.

    Notes
    -----
    You may use NumPy. It must handle 100 rows of 16,000 values. Leave the argument unchanged.

    Examples
    --------
    >>> power_normalise(np.array([[-36.0, 64, 0]]))
    array([[-0.6,  0.8,  0. ]])
    """
    # BEGIN SOLUTION
    features = features.astype(np.result_type(features, np.float32), copy=False)
    roots = np.copysign(np.sqrt(abs(features)), features)
    norms = np.sqrt(np.vecdot(roots, roots))
    norms[norms == 0] = 1
    roots /= norms[:, None]
    return roots
    # END SOLUTION
