"""Step 2: quantise an image's descriptors, and count them in a histogram of visual words."""

import numpy as np

from .arrays import Floats, Indices, Numbers


def nearest_words(descriptors: Numbers, vocabulary: Numbers) -> Indices:
    """Return the index of the word nearest to each descriptor, by Euclidean distance.

    Parameters
    ----------
    descriptors : (n, d) array
        Floats or integers. May be empty.
    vocabulary : (n_words, d) array
        Floats or integers.

    Returns
    -------
    (n,) int array
        Where words tie, any of them.

    Notes
    -----
    You may use NumPy, SciPy, scikit-learn and your `squared_distances`, but no library function for
    the whole task (``vq``, ``pairwise_distances_argmin``, ``pairwise_distances_argmin_min``,
    ``KMeans.predict``, ``KNeighborsClassifier``). It must handle 20,000 descriptors and 300 words.
    Leave the arguments unchanged.

    Examples
    --------
    >>> nearest_words(np.array([[9, 9], [1, 0], [6, 7]]), np.array([[0, 0], [8, 8]]))
    array([1, 0, 1])
    """
    raise NotImplementedError("The exercise nearest_words is still to do.")


def word_histogram(words: Indices, n_words: int) -> Floats:
    """Return the fraction of an image's descriptors that are assigned to each word.

    Parameters
    ----------
    words : (n,) int array
        The word of each descriptor. May be empty, and need not use every word.
    n_words : int
        Size of the vocabulary.

    Returns
    -------
    (n_words,) float array
        Sums to 1, or is all zero if `words` is empty.

    Notes
    -----
    You may use NumPy. It must handle 70,000 descriptors. Leave the arguments unchanged.

    References
    ----------
    .. [1] McGill, M. "Scene recognition with bag of words", step 2.

    Examples
    --------
    >>> word_histogram(np.array([1, 1, 1, 2]), 4)
    array([0.  , 0.75, 0.25, 0.  ])
    """
    raise NotImplementedError("The exercise word_histogram is still to do.")
