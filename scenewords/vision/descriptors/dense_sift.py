"""Dense SIFT, as VLFeat defines it."""

from functools import lru_cache
from math import gcd
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from scenewords.utils.arrays import Floats
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error

# Lazy, since a cached run never needs Numba.
lazy from scenewords.vision.descriptors.sift_kernel import compute_descriptors

BACK_ENDS = ("numba", "vlfeat")


def dense_sift(
    image: ArrayLike, size: int = 4, step: int = 8, fast: bool = True, *, back_end: str = "numba"
) -> tuple[Floats, Floats]:
    """Describe the gradients around each point of a regular grid.

    Parameters
    ----------
    image : (height, width) array
        Grey levels from 0 to 255.
    size : int
        Pixels between the 4 x 4 cells of one descriptor.
    step : int
        Pixels between descriptors.
    fast : bool
        Weight each cell uniformly (a flat window), not each pixel (a Gaussian window).
    back_end : "numba" or "vlfeat"
        This toolkit's kernel, or cyvlfeat.

    Returns
    -------
    frames : (n, 2) float32 array
        The centre (y, x) of each descriptor, row after row. An image with a side of
        ``3 * size`` pixels or fewer has none.
    descriptors : (n, 128) float32 array
        Ordered by cell row, cell column and orientation. Values are from 0 to 255, and a
        descriptor's L2 norm is about 512, or 0 on a flat patch.

    Examples
    --------
    >>> frames, descriptors = dense_sift(np.eye(24) * 255)
    >>> frames.tolist(), descriptors.shape
    ([[6.0, 6.0], [6.0, 14.0], [14.0, 6.0], [14.0, 14.0]], (4, 128))
    """
    grey = np.require(image, np.float32, ["C", "W"])
    if grey.ndim != 2:
        raise ScenewordsError(f"dense_sift needs a 2-D grey image, not shape {grey.shape}.")
    if not all(isinstance(value, Integral) and value >= 1 for value in (size, step)):
        raise ScenewordsError(f"size and step must be positive integers, not {size} and {step}.")
    if np.asarray(image).dtype != np.uint8 and not np.isfinite(grey).all():
        raise ScenewordsError("dense_sift needs finite pixels, but image has NaN or infinity.")
    if back_end not in BACK_ENDS:
        raise create_unknown_name_error("SIFT back end", back_end, BACK_ENDS)
    size = int(size)
    step = int(step)

    frames = compute_grid(grey.shape, size, step)
    if frames.size and back_end == "vlfeat":
        return _compute_with_vlfeat(grey, size, step, fast)

    descriptors = np.empty((*frames.shape[:2], 128), np.float32)
    if frames.size:
        taps, stride, gains = _compute_window(size, step, fast)
        compute_descriptors(grey, step, taps, stride, gains, descriptors)
    return frames.reshape(-1, 2).copy(), descriptors.reshape(-1, 128)


@lru_cache(8)
def compute_grid(shape: tuple[int, int], size: int, step: int) -> Floats:
    """Return the (rows, columns, 2) centres. The first cell is centred on the first pixel."""
    height, width = shape
    ys = np.arange(0, height - 3 * size, step) + 1.5 * size
    xs = np.arange(0, width - 3 * size, step) + 1.5 * size
    frames = np.empty((len(ys), len(xs), 2), np.float32)
    frames[..., 0] = ys[:, None]
    frames[..., 1] = xs
    return frames


@lru_cache
def _compute_window(size: int, step: int, fast: bool) -> tuple[Floats, int, Floats]:
    """Return the kernel's taps, stride and gains: a triangle for each cell, under a Gaussian."""
    offsets = np.arange(1 - size, size)
    triangle = 1 - abs(offsets[None]) / size
    centre_distances = offsets + size * (np.arange(4)[:, None] - 1.5)
    gaussian = np.exp(-0.5 * (centre_distances / (2 * size)) ** 2)
    if not fast:
        return (triangle * gaussian).astype(np.float32), 1, np.ones(128, np.float32)

    def count_operations(stride: int) -> float:
        """Estimate the multiplications for each pixel: the blur's, then the subsampled taps'."""
        period = gcd(stride, step)
        blur_count = 2 * stride * (1 / period + 1 / period**2) if stride > 1 else 0
        return blur_count + 4 * size / stride / period / gcd(size, step)

    stride = min(
        (factor for factor in range(1, size + 1) if size % factor == 0), key=count_operations
    )
    gains = np.outer(gaussian.mean(axis=1), gaussian.mean(axis=1)).repeat(8)
    return triangle.astype(np.float32), stride, gains.astype(np.float32)


def _compute_with_vlfeat(grey: Floats, size: int, step: int, fast: bool) -> tuple[Floats, Floats]:
    try:
        from cyvlfeat.sift import dsift
    except ImportError as error:
        raise ScenewordsError(
            f"sift=vlfeat needs cyvlfeat, which does not load ({error}). "
            "On Linux and macOS: conda install -c conda-forge cyvlfeat setuptools"
        ) from None
    return dsift(grey, size=size, step=step, fast=fast, float_descriptors=True)
