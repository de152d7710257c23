"""The spatial pyramid: word histograms of image regions, which retain coarse spatial layout."""

import numpy as np

from .arrays import Floats, Indices


def spatial_pyramid(words: Indices, positions: Floats, n_words: int, levels: int) -> Floats:
    """Return the histograms of the whole image, of a 2 x 2 grid, of a 4 x 4 grid and so on.

    Level l, from 0 to ``levels - 1``, cuts the image into ``2**l`` by ``2**l`` equal cells. A
    position on a border belongs to the cell below it, or to its right. Count each word in each
    cell, and divide by the number of descriptors in the whole image.

    Then weight the levels: the finest by 1/2, the one before it by 1/4, and so on, except that
    level 0 has the same weight as level 1. A single level has the weight 1.

    Parameters
    ----------
    words : (n,) int array
        The word of each descriptor. May be empty.
    positions : (n, 2) float array
        The (y, x) of each descriptor, as fractions of the height and width: from 0 to below 1.
    n_words : int
    levels : int
        1 or more.

    Returns
    -------
    (n_words * (1 + 4 + ... + 4**(levels - 1)),) float array
        The concatenated histograms: level 0 first, and in each level the cells in row-major order.
        It sums to 1, or is all zero if there are no descriptors.

    Notes
    -----
    You may use NumPy, and your `word_histogram`. It must handle 10,000 descriptors and 600 words.
    Leave the arguments unchanged.

    Examples
    --------
    Word 0 is at the top left, and word 1 at the top right.

    >>> spatial_pyramid(np.array([0, 1]), np.array([[0.1, 0.1], [0.2, 0.9]]), 2, levels=2)
    array([0.25, 0.25, 0.25, 0.  , 0.  , 0.25, 0.  , 0.  , 0.  , 0.  ])
    """
    # BEGIN SOLUTION
    histograms = []
    for level in range(levels):
        side = 2**level
        rows, columns = (positions * side).astype(int).T
        cells = rows * side + columns
        # Each (cell, word) pair has its own bin, so one call counts the words of all cells.
        counts = np.bincount(cells * n_words + words, minlength=side**2 * n_words)
        weight = 2.0 ** (max(level, 1) - levels)
        histograms.append(weight * counts)
    return np.concatenate(histograms) / max(len(words), 1)
    # END SOLUTION
