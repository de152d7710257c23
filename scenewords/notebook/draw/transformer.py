"""Inside a vision transformer: its tokens, and its attention weights."""

from collections.abc import Mapping

import numpy as np

from scenewords.notebook.draw.figure import FIGURE_WIDTH, RED, CaptionedFigure
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.utils.arrays import Array, Floats
from scenewords.vision.descriptors.dino.network import PATCH_SIZE
from scenewords.vision.report.montage import create_montage

MAX_GRID_HEIGHT = 3.2
TOKEN_GAP = 2  # In pixels.


def token_grids(
    lesson: BaseLesson, tokens: Mapping[str, Array], column_count: int
) -> CaptionedFigure:
    """Show each array of RGB tokens, from 0 to 255, as patches in rows of `column_count`."""
    column_width = FIGURE_WIDTH / len(tokens)
    figure = CaptionedFigure(
        MAX_GRID_HEIGHT + 0.45, lesson.format_caption(), "An image's tokens, as a grid of patches"
    )
    for column, (title, rows) in enumerate(tokens.items()):
        patches = rows.reshape(-1, PATCH_SIZE, PATCH_SIZE, 3)
        montage = create_montage(patches, column_count, TOKEN_GAP)
        box = (0.05 + column * column_width, 0.35, column_width - 0.1, MAX_GRID_HEIGHT)
        figure.add_image(box, montage, title)
    return figure


def attention_maps(
    lesson: BaseLesson, image: Array, maps: Mapping[str, Floats], query: tuple[int, int]
) -> CaptionedFigure:
    """Show `image`, and each (rows, columns) array of weights of the patch at index `query`.

    Brightness is the square root of the weight, so that small weights are visible.
    """
    column_width = FIGURE_WIDTH / (len(maps) + 1)
    width = column_width - 0.1
    height = width * min(len(image) / image.shape[1], 1.3)
    figure = CaptionedFigure(
        height + 0.6, lesson.format_caption(), "The attention weights of one patch"
    )
    row_count, column_count = next(iter(maps.values())).shape
    extent = (-0.5, column_count - 0.5, row_count - 0.5, -0.5)
    box = (0.05, 0.5, width, height)
    panels = [figure.add_image(box, image, "The query", extent=extent)]
    for column, (title, weights) in enumerate(maps.items(), start=1):
        box = (0.05 + column * column_width, 0.5, width, height)
        label = f"{title}\nwhite: {weights.max():.1%}"
        panels.append(figure.add_image(box, np.sqrt(weights / weights.max()), label, vmax=1))
    for axes in panels:
        axes.plot(query[1], query[0], "s", color=RED, fillstyle="none", ms=9, mew=2)
    return figure
