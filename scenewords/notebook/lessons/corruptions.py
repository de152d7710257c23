"""Image corruptions, each with a severity `amount` from 0 (none) to 1."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter

TILE_SIZE = 32


def _blur_image(image: Image.Image, amount: float) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(4 * amount))


def _rotate_image(image: Image.Image, amount: float) -> Image.Image:
    """Pad by reflection first, or the empty corners would add edges of their own."""
    margin = max(image.size) // 2
    padded = Image.fromarray(np.pad(np.asarray(image), margin, "reflect"))
    rotated = padded.rotate(90 * amount, Image.Resampling.BICUBIC)
    return rotated.crop((margin, margin, margin + image.width, margin + image.height))


def _shuffle_tiles(image: Image.Image, amount: float) -> Image.Image:
    """Permute the fraction `amount` of the tiles cyclically."""
    corners = [
        (x, y)
        for x in range(0, image.width - TILE_SIZE + 1, TILE_SIZE)
        for y in range(0, image.height - TILE_SIZE + 1, TILE_SIZE)
    ]
    shuffled_corners = np.random.default_rng(0).permutation(corners).tolist()
    sources = shuffled_corners[: round(amount * len(corners))]
    targets = sources[1:] + sources[:1]
    result = image.copy()
    for (x, y), target in zip(sources, targets, strict=True):
        result.paste(image.crop((x, y, x + TILE_SIZE, y + TILE_SIZE)), tuple(target))
    return result


def _darken_image(image: Image.Image, amount: float) -> Image.Image:
    return image.point(lambda level: round(level / 50**amount))


CORRUPTIONS: dict[str, Callable[[Image.Image, float], Image.Image]] = {
    "blur": _blur_image,
    "rotate": _rotate_image,
    "shuffle": _shuffle_tiles,
    "darken": _darken_image,
}
