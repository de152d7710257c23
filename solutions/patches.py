"""Grey patches: descriptors that are fast enough for real-time use.

Each `gp_` function subtracts a fitted model from a patch, scales the residuals to a standard
deviation of 1, and appends the model's coefficients. All four follow these rules:

- The standard deviation is that of ``np.std``, which divides by the number of pixels.
- If it is below FLAT, the residuals are only rounding errors, and are set to 0.
- The appended coefficients are divided by WHITE, so that they do not dominate distances.
"""

import numpy as np

from .arrays import Floats, Numbers

FLAT = 0.01  # Grey levels.
WHITE = 255


def extract_patches(image: Numbers, size: int, step: int) -> Floats:
    """Extract squares of `size` x `size` pixels, one every `step` pixels. This is GP-Raw.

    Parameters
    ----------
    image : (height, width) array
        Grey levels from 0 to 255, as floats or integers. Both sides are at least `size`.
    size, step : int
        The first patch has its corner on pixel (0, 0). Only complete patches count.

    Returns
    -------
    (n, size * size) float array
        The patches in row-major order: left to right, then down. So are the pixels of each.

    Notes
    -----
    You may use NumPy, its ``sliding_window_view`` too. It must handle 10,000 patches. Leave the
    arguments unchanged.

    References
    ----------
    .. [1] Forslund, D., Cronvall, P. and Roll, J. "Real-time road scene classification using
           infrared images". VISAPP 2010, section 3.1.1.

    Examples
    --------
    >>> extract_patches(np.array([[1, 2, 3, 4, 5], [6, 7, 8, 9, 10]]), size=2, step=2)
    array([[1., 2., 6., 7.],
           [3., 4., 8., 9.]], dtype=float32)
    """
    # BEGIN SOLUTION
    windows = np.lib.stride_tricks.sliding_window_view(image, (size, size))[::step, ::step]
    # `windows.reshape(-1, size * size)` has the same values. This stores them in column-major
    # order, so that NumPy's inner loops run over thousands of patches instead of 49 pixels.
    pixels_first = np.array(windows.transpose(2, 3, 0, 1), dtype=np.float32, order="C")
    return pixels_first.reshape(size * size, -1).T
    # END SOLUTION


def gp_dc(patches: Numbers) -> Floats:
    """Subtract each patch's mean, its "DC level".

    Parameters
    ----------
    patches : (n, d) array
        Grey levels from 0 to 255, as floats or integers; a row for each patch.

    Returns
    -------
    (n, d + 1) float array
        The pixels minus their mean, divided by their standard deviation (zeros if that is below
        FLAT); then the mean / WHITE.

    Notes
    -----
    You may use NumPy. It must handle 10,000 patches of 11 x 11. Leave the arguments unchanged.

    References
    ----------
    .. [1] Forslund, D., Cronvall, P. and Roll, J. "Real-time road scene classification using
           infrared images". VISAPP 2010, section 3.1.1.

    Examples
    --------
    >>> gp_dc(np.array([[41, 61, 41, 61], [255, 255, 255, 255]]))
    array([[-1. ,  1. , -1. ,  1. ,  0.2],
           [ 0. ,  0. ,  0. ,  0. ,  1. ]], dtype=float32)
    """
    # BEGIN SOLUTION
    p = patches.astype(np.float32, copy=False)
    mean = p.mean(axis=1, keepdims=True)
    return np.hstack([_scale_to_unit_std(p - mean), mean / WHITE])
    # END SOLUTION


def gp_pl(patches: Numbers) -> Floats:
    """Subtract the plane ``a * x + b * y + c`` that fits each patch best, by least squares.

    x counts pixels to the right and y downwards, both from the centre of the patch. In a patch of
    3 x 3 they are -1, 0 and 1; in one of 2 x 2, -0.5 and 0.5.

    Parameters
    ----------
    patches : (n, d) array
        Square patches of 2 x 2 or more, as `extract_patches` gives them; floats or integers.

    Returns
    -------
    (n, d + 3) float array
        The pixels minus the plane, divided by their standard deviation (zeros if that is below
        FLAT); then a, b and c, each / WHITE.

    Notes
    -----
    You may use NumPy, its ``lstsq`` too. It must handle 10,000 patches of 11 x 11. Leave the
    arguments unchanged.

    References
    ----------
    .. [1] Forslund, D., Cronvall, P. and Roll, J. "Real-time road scene classification using
           infrared images". VISAPP 2010, section 3.1.1.

    Examples
    --------
    >>> gp_pl(np.array([[0, 102, 0, 102], [61, 41, 41, 61]]))
    array([[ 0. ,  0. ,  0. ,  0. ,  0.4,  0. ,  0.2],
           [ 1. , -1. , -1. ,  1. ,  0. ,  0. ,  0.2]], dtype=float32)
    """
    # BEGIN SOLUTION
    p = patches.astype(np.float32, copy=False)
    size = round(p.shape[1] ** 0.5)
    y, x = np.indices((size, size), np.float32).reshape(2, -1) - (size - 1) / 2
    # Measured from the centre, x, y and 1 are orthogonal, so each coefficient is fitted alone.
    c = p.mean(axis=1)
    residuals = p - c[:, None]
    a = residuals @ x / (x @ x)
    b = residuals @ y / (y @ y)
    residuals -= np.outer(x, a).T  # Transposed, to be column-major like the patches.
    residuals -= np.outer(y, b).T
    return np.column_stack([_scale_to_unit_std(residuals), a / WHITE, b / WHITE, c / WHITE])
    # END SOLUTION


def gp_ps(patches: Numbers) -> Floats:
    """Subtract the line that fits each patch's grey levels as a function of their rank.

    Sort a patch's d pixels from dark to bright; equal pixels keep their order, which only a
    *stable* sort guarantees. The pixel of rank r, from 0, has the normalised rank
    ``t = (r + 0.5) / d - 0.5``. Fit the line ``level = mean + slope * t`` by least squares, and
    subtract from each pixel the line's value at its t.

    Parameters
    ----------
    patches : (n, d) array
        Grey levels from 0 to 255, as floats or integers; d is at least 2.

    Returns
    -------
    (n, d + 2) float array
        The residuals, in the original pixel order, divided by the standard deviation (zeros if that
        is below FLAT); then the mean and the slope, each / WHITE.

    Notes
    -----
    You may use NumPy and SciPy. It must handle 10,000 patches of 11 x 11. Leave the arguments
    unchanged.

    References
    ----------
    .. [1] Forslund, D., Cronvall, P. and Roll, J. "Real-time road scene classification using
           infrared images". VISAPP 2010, section 3.1.1.

    Examples
    --------
    >>> gp_ps(np.array([[102, 0, 0, 102]])).round(2)
    array([[ 1.34,  0.45, -1.34, -0.45,  0.2 ,  0.64]], dtype=float32)
    """
    # BEGIN SOLUTION
    d = patches.shape[1]
    order = patches.argsort(axis=1, kind="stable")
    ranks = np.empty(patches.shape, np.float32)
    np.put_along_axis(ranks, order, np.arange(d), axis=1)  # Like order.argsort(), but faster.
    t = (ranks + 0.5) / d - 0.5

    p = patches.astype(np.float32, order="C")
    mean = p.mean(axis=1)
    residuals = p - mean[:, None]
    slope = np.vecdot(t, residuals) / np.vecdot(t, t)
    residuals -= slope[:, None] * t
    return np.column_stack([_scale_to_unit_std(residuals), mean / WHITE, slope / WHITE])
    # END SOLUTION


def gp_hgm(patches: Numbers) -> Floats:
    """Like `gp_ps`, but all pixels in one histogram bin have the same normalised rank.

    The histogram has a bin for each integer grey level: 7 and 7.9 both fall in bin 7. A pixel's
    normalised rank is ``t = (darker + same / 2) / d - 0.5``, where `darker` of the patch's d pixels
    lie in lower bins and `same` in its own, itself included. Fit ``level = mean + slope * t`` to
    the d pixels by least squares, with their levels as given. If all lie in one bin, the slope
    is 0.

    Parameters
    ----------
    patches : (n, d) array
        Grey levels from 0 to 255, as floats or integers.

    Returns
    -------
    (n, d + 2) float array
        The pixels minus the line, divided by their standard deviation (zeros if that is below
        FLAT); then the mean and the slope, each / WHITE.

    Notes
    -----
    You may use NumPy and SciPy. It must handle 10,000 patches of 11 x 11. Leave the arguments
    unchanged.

    References
    ----------
    .. [1] Forslund, D., Cronvall, P. and Roll, J. "Real-time road scene classification using
           infrared images". VISAPP 2010, section 3.1.1.

    Examples
    --------
    >>> gp_hgm(np.array([[153, 0, 0, 51]])).round(2)
    array([[ 1.  ,  0.33,  0.33, -1.67,  0.2 ,  0.89]], dtype=float32)
    """
    # BEGIN SOLUTION
    n, d = patches.shape
    p = patches.astype(np.float32, order="C")
    # Each patch has its own 256 bins, so one call counts the histograms of all patches.
    bins = patches.astype(np.intp, order="C") + 256 * np.arange(n)[:, None]
    histograms = np.bincount(bins.ravel(), minlength=256 * n).reshape(n, 256)
    same = histograms.take(bins)
    darker = histograms.cumsum(axis=1).take(bins) - same
    t = ((darker + same / 2) / d - 0.5).astype(np.float32)

    mean = p.mean(axis=1)
    residuals = p - mean[:, None]
    slope = np.vecdot(t, residuals) / np.vecdot(t, t).clip(1e-12)  # With one bin, every t is 0.
    residuals -= slope[:, None] * t
    return np.column_stack([_scale_to_unit_std(residuals), mean / WHITE, slope / WHITE])
    # END SOLUTION


# BEGIN HELPERS
def _scale_to_unit_std(residuals: Floats) -> Floats:
    """Divide zero-mean rows by their standard deviation, in place. Rows below FLAT become 0."""
    std = np.sqrt(np.einsum("nd,nd->n", residuals, residuals) / residuals.shape[1])
    scales = np.where(std >= FLAT, 1 / std.clip(FLAT), 0)
    residuals *= scales[:, None]
    return residuals


# END HELPERS
