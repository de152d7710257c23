"""Convert between the two shapes of a decoded image: grey, and (height, width, 3) RGB."""

import numpy as np
from PIL import Image

from scenewords.utils.arrays import Array

LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114])


def has_colour(pixels: Array) -> bool:
    """Return whether `pixels` has red, green and blue channels, and they differ."""
    if pixels.ndim == 2:
        return False
    red, green, blue = np.unstack(pixels[..., :3], axis=2)
    return not all(np.array_equal(green, other, equal_nan=True) for other in (red, blue))


def to_grey(image: Array) -> Array:
    """Return the luma of an RGB image, or a grey image unchanged. The dtype is preserved."""
    if image.ndim == 2:
        return image
    if image.dtype == np.uint8:
        return np.asarray(Image.fromarray(image).convert("L"))
    return (image @ LUMA_WEIGHTS).astype(image.dtype)


def to_rgb(image: Array) -> Array:
    """Return a grey image as three equal channels, or an RGB image unchanged."""
    return np.stack([image] * 3, axis=2) if image.ndim == 2 else image
