"""Reduce an image to the small square on which copies are compared."""

from functools import cache

import numpy as np
lazy import cv2

from scenewords.utils.arrays import Array, Floats

SIDE = 64  # A thumbnail is square, so stretching an image does not change it.
MAX_BORDER_RANGE = 6  # An outer row or column whose grey levels vary no more than this is padding.
BIN_COUNT = 24
GRAPHIC_BIN_COUNT = 3
GRAPHIC_FRACTION = 0.8


def make_thumbnail(image: Array) -> Array:
    """Return a (SIDE, SIDE) uint8 thumbnail of a grey image, without a photograph's padding."""
    borders = image[0], image[-1], image[:, 0], image[:, -1]
    if all(border.max() - border.min() > MAX_BORDER_RANGE for border in borders):
        return _resize_square(image)
    rows = np.flatnonzero(np.ptp(image, axis=1) > MAX_BORDER_RANGE)
    columns = np.flatnonzero(np.ptp(image, axis=0) > MAX_BORDER_RANGE)
    if len(rows) and len(columns):
        trimmed = _resize_square(image[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])
        if not is_graphic(trimmed):
            return trimmed
    return _resize_square(image)


def is_graphic(thumbnail: Array) -> bool:
    """Return whether a few grey levels cover most of a thumbnail, as in a shape or a digit."""
    stretched = cv2.normalize(thumbnail, thumbnail.copy(), 0, BIN_COUNT - 1, cv2.NORM_MINMAX)
    counts = np.sort(np.bincount(stretched.ravel().astype(int)))
    return bool(counts[-GRAPHIC_BIN_COUNT:].sum() > GRAPHIC_FRACTION * thumbnail.size)


@cache
def make_blur_matrix(sigma: float) -> Floats:
    """Return the matrix that blurs a thumbnail's columns. At this size a filter is slower."""
    distances = np.subtract.outer(np.arange(SIDE), np.arange(SIDE)) / sigma
    weights = np.exp(-(distances**2) / 2) * (abs(distances) < 4)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _resize_square(image: Array) -> Array:
    interpolation = cv2.INTER_AREA if min(image.shape) >= SIDE else cv2.INTER_LINEAR
    return cv2.resize(image, (SIDE, SIDE), interpolation=interpolation).astype(np.uint8)
