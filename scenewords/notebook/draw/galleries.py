"""Images in a grid, or beside their histograms."""

from collections.abc import Iterable, Sequence
from math import ceil

import numpy as np

from scenewords.notebook.draw.figure import BLUE, FIGURE_WIDTH, LINE_HEIGHT, CaptionedFigure
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.notebook.lessons.image_set import read_for_display
from scenewords.utils.arrays import Array
from scenewords.vision.report.text_layout import POINTS_PER_INCH, fit_labels

TITLE_FONT_SIZE = 10
MAX_TITLE_LINE_COUNT = 3


def gallery(
    lesson: BaseLesson,
    images: Iterable[Array],
    titles: Sequence[str],
    columns: int = 5,
    *,
    data: str | None = None,
) -> CaptionedFigure:
    """Show images in a grid. `Images` keep their colour.

    An image with negative values, such as a tiny image, is scaled to its own range.
    """
    images = read_for_display(images)
    column_width = FIGURE_WIDTH / columns
    title_width = (column_width - 0.05) * POINTS_PER_INCH
    titles = fit_labels(titles, TITLE_FONT_SIZE, title_width, MAX_TITLE_LINE_COUNT)
    title_height = 0.15 + LINE_HEIGHT * max(title.count("\n") + 1 for title in titles)
    max_aspect_ratio = max(image.shape[0] / image.shape[1] for image in images)
    image_width = column_width - 0.1
    image_height = image_width * min(1, max_aspect_ratio)
    row_height = image_height + title_height
    row_count = ceil(len(images) / columns)

    figure = CaptionedFigure(row_height * row_count + 0.05, lesson.format_caption(data), "Images")
    for index, (image, title) in enumerate(zip(images, titles, strict=True)):
        row, column = divmod(index, columns)
        left = 0.05 + column * column_width
        top = title_height + row * row_height
        box = (left, top, image_width, image_height)
        if image.min() < 0:
            figure.add_image(box, image, title, vmin=None, vmax=None)
        else:
            figure.add_image(box, image, title)
    return figure


def histograms(
    lesson: BaseLesson, images: Iterable[Array], shares: Sequence[Array], titles: Sequence[str]
) -> CaptionedFigure:
    """Show each image beside its normalised histogram from `shares`, all on the same scale."""
    row_height = 1.55
    max_percent = 100 * np.max(shares)
    figure = CaptionedFigure(
        row_height * len(titles) + 0.5, lesson.format_caption(), "Images beside their histograms"
    )
    for row, (image, histogram, title) in enumerate(
        zip(read_for_display(images), shares, titles, strict=True)
    ):
        top = 0.3 + row * row_height
        figure.add_image((0.1, top, 1.6, 1.2), image, title)
        axes = figure.add_panel((2.4, top, 6.45, 1.2))
        axes.vlines(np.arange(len(histogram)), 0, 100 * histogram, BLUE, linewidth=1.8)
        axes.set(xlim=(-1, len(histogram)), ylim=(0, 1.05 * max_percent), ylabel="% of patches")
    axes.set_xlabel("Word")
    return figure
