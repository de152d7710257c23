"""Grey-patch descriptors, and vocabularies of them."""

from math import isqrt

import numpy as np
from matplotlib.patches import Rectangle

from scenewords.notebook.draw.figure import GREY, ORANGE, CaptionedFigure
from scenewords.notebook.draw.targets import Targets, create_grid_points
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.notebook.lessons.image_set import Images
from scenewords.utils.arrays import Floats
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.report.montage import create_montage

# The values that each descriptor appends to its normalised pixels.
APPENDED_VALUE_NAMES = {
    "gp_dc": ["mean"],
    "gp_pl": ["a", "b", "c"],
    "gp_hgm": ["mean", "slope"],
    "gp_ps": ["mean", "slope"],
}
DISPLAY_LIMIT = 2.5  # The number of standard deviations from mid-grey to white.
ANNOTATION_STYLE = {"ha": "center", "va": "top", "size": 9, "color": GREY}


def patch(
    lesson: BaseLesson,
    images: Images,
    image: int = 0,
    size: int = 15,
    across: int = 30,
    down: int = 50,
) -> CaptionedFigure:
    """Show five descriptors of the patch at `across` and `down` per cent of ``images[image]``."""
    pixels = images[image]
    height, width = pixels.shape
    if size > min(height, width):
        raise ScenewordsError(
            f"No patch of size {size} fits in this image of {width} x {height} pixels. "
            "Lower `size`, or choose another image."
        )
    top = (height - size) * down // 100
    left = (width - size) * across // 100
    raw = lesson.code.extract_patches(pixels[top : top + size, left : left + size], size, 1)
    descriptors = {name: getattr(lesson.code, name)(raw)[0] for name in APPENDED_VALUE_NAMES}

    alt = f"The patch at x = {left}, y = {top}, under five descriptors"
    figure = CaptionedFigure(2.5, lesson.format_caption(images.title), alt)
    axes = figure.add_image((0.05, 0.3, 2.3, 2.1), images.read_colour(image))
    corner = (left - 0.5, top - 0.5)
    axes.add_patch(Rectangle(corner, size, size, fill=False, color=ORANGE, lw=2, clip_on=False))
    percentages = np.arange(101)
    positions = create_grid_points(percentages, percentages)
    figure.targets.append(
        Targets(
            axes,
            positions * (width - size, height - size) // 100 + (size - 1) / 2,
            down * len(percentages) + across,
            lambda index: dict(zip(("across", "down"), positions[index].tolist(), strict=True)),
        )
    )
    figure.add_image((2.45, 0.3, 1.2, 1.2), raw.reshape(size, size), "GP-Raw")
    figure.add_text(3.05, 1.6, f"levels {raw.min():.0f} to {raw.max():.0f}", **ANNOTATION_STYLE)
    for column, (name, descriptor) in enumerate(descriptors.items(), start=1):
        panel_left = 2.45 + 1.32 * column
        [tile] = convert_to_tiles(descriptor[None], size)
        figure.add_image((panel_left, 0.3, 1.2, 1.2), tile, name.upper().replace("_", "-"))
        appended = zip(APPENDED_VALUE_NAMES[name], descriptor[size * size :], strict=True)
        text = "\n".join(f"{value_name} {value:.3f}" for value_name, value in appended)
        figure.add_text(panel_left + 0.6, 1.6, text, **ANNOTATION_STYLE)
    return figure


def patch_words(lesson: BaseLesson, words: Floats, *, data: str | None = None) -> CaptionedFigure:
    """Show GP-DC words, 16 to a row. Mid-grey is a patch's mean."""
    montage = create_montage(convert_to_tiles(words), 16)
    height = 8.8 * montage.shape[0] / montage.shape[1]
    figure = CaptionedFigure(
        height + 0.15, lesson.format_caption(data), "The words as grey patches"
    )
    figure.add_image((0.1, 0.1, 8.8, height), montage, interpolation="nearest")
    return figure


def convert_to_tiles(descriptors: Floats, side: int | None = None) -> Floats:
    """Return the pixels of normalised descriptors as (n, side, side) images, from 0 to 255.

    By default, `side` is that of the largest square that fits in a descriptor.
    """
    if side is None:
        side = isqrt(descriptors.shape[1])
    tiles = descriptors[:, : side * side].reshape(-1, side, side)
    return (127.5 + 127.5 / DISPLAY_LIMIT * tiles).clip(0, 255)
