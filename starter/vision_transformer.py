"""The parts of a vision transformer: tokens, layer normalisation and attention."""

import numpy as np

from .arrays import Floats, Numbers


def extract_tokens(image: Numbers, patch_size: int) -> Numbers:
    """Cut an image into square patches that do not overlap, and flatten each into a row.

    Parameters
    ----------
    image : (height, width, n_channels) array
        Both sides are multiples of `patch_size`. They may differ. There may be any number of
        channels, and the values may be negative or fractions.
    patch_size : int
        The side of a patch, in pixels.

    Returns
    -------
    (n_tokens, patch_size * patch_size * n_channels) array
        The patches in reading order: left to right, then top to bottom. The pixels of a patch are
        in reading order too, and the channels of a pixel stay together. Floats stay floats.

    Notes
    -----
    You may use NumPy. It must handle 518 x 518 pixels with 3 channels. Leave the argument
    unchanged.

    References
    ----------
    .. [1] Dosovitskiy, A. et al. "An image is worth 16x16 words: transformers for image
           recognition at scale". ICLR 2021, section 3.1.

    Examples
    --------
    >>> extract_tokens(np.arange(8).reshape(2, 4, 1), patch_size=2)
    array([[0, 1, 4, 5],
           [2, 3, 6, 7]])
    """
    raise NotImplementedError("The exercise extract_tokens is still to do.")


def apply_layer_norm(tokens: Floats, scale: Floats, shift: Floats, epsilon: float) -> Floats:
    """Standardise each token on its own; then scale and shift each column.

    A row x becomes ``(x - mean(x)) / sqrt(variance(x) + epsilon) * scale + shift``. The variance
    divides by d, not by d - 1.

    Parameters
    ----------
    tokens : (n, d) float array
        All the values of a row may be equal.
    scale, shift : (d,) float array
        Learnt weights.
    epsilon : float
        Above 0. It keeps the denominator above 0 where the variance is 0.

    Returns
    -------
    (n, d) float array

    Notes
    -----
    You may use NumPy, but not PyTorch's ``layer_norm``. It must handle 1,400 tokens of 384 values.
    Leave the arguments unchanged.

    References
    ----------
    .. [1] Ba, J. L., Kiros, J. R. and Hinton, G. E. "Layer normalization". arXiv:1607.06450, 2016.

    Examples
    --------
    >>> tokens = np.array([[1.0, 5.0], [7.0, 7.0]])
    >>> apply_layer_norm(tokens, np.array([2.0, 3.0]), np.array([0.0, 10.0]), 1e-6).round(3)
    array([[-2., 13.],
           [ 0., 10.]])
    """
    raise NotImplementedError("The exercise apply_layer_norm is still to do.")


def compute_attention(queries: Floats, keys: Floats, values: Floats) -> Floats:
    """Return, for each query, a weighted mean of the values: scaled dot-product attention.

    A query q gives the key k the weight ``exp(q . k / sqrt(d))``. Scale each query's weights to
    sum to 1, as soft assignment does, and use them to average the rows of `values`.

    Parameters
    ----------
    queries : (n, d) float array
    keys : (m, d) float array
        Dot products may be so far from 0 that `exp` overflows, or underflows for every key; the
        result must still be correct.
    values : (m, e) float array
        A row for each key.

    Returns
    -------
    (n, e) float array

    Notes
    -----
    You may use NumPy and SciPy, but not PyTorch's ``scaled_dot_product_attention``. It must handle
    1,400 queries and keys of 64 values, without an n x m x d array. Leave the arguments unchanged.

    References
    ----------
    .. [1] Vaswani, A. et al. "Attention is all you need". NeurIPS 2017, section 3.2.1.

    Examples
    --------
    >>> keys, values = np.array([[1.0], [-1.0]]), np.array([[10.0, 0.0], [20.0, 4.0]])
    >>> compute_attention(np.array([[0.0], [900.0]]), keys, values)
    array([[15.,  2.],
           [10.,  0.]])
    """
    raise NotImplementedError("The exercise compute_attention is still to do.")
