"""The confusion matrix, and the images of one of its cells."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from scenewords.notebook.draw.figure import RED, CaptionedFigure
from scenewords.notebook.draw.targets import Targets, create_cell_points
from scenewords.notebook.lessons.classic import Lesson
from scenewords.notebook.lessons.image_set import Images, get_class_label
from scenewords.utils.arrays import Indices
from scenewords.vision.images.channels import to_rgb
from scenewords.vision.report.montage import create_montage
from scenewords.vision.report.text_layout import fit_labels
lazy from scenewords.vision.report.confusion import plot_confusion

THUMBNAIL_SIDE = 120
MAX_THUMBNAIL_COUNT = 12


def confusion_matrix(lesson: Lesson, confusion: Indices) -> CaptionedFigure:
    """Plot the matrix as the report does, with each row normalised to 100%."""

    def create_figure(width: float, height: float) -> CaptionedFigure:
        return CaptionedFigure(height, lesson.format_caption(), "The confusion matrix", width)

    return plot_confusion(confusion, lesson.classes, create_figure)  # type: ignore[return-value]


def confusion(
    lesson: Lesson, images: Images, predicted: Indices, truth: str, called: str, page: int = 1
) -> CaptionedFigure:
    """Show the images of one cell of the matrix: true class `truth`, predicted class `called`.

    Each `page` has 12 of them.
    """
    classes = lesson.classes
    row = get_class_label(truth, classes)
    column = get_class_label(called, classes)
    counts = lesson.code.confusion_matrix(images.labels, predicted, len(classes))
    cell_images = images[(images.labels == row) & (predicted == column)]
    start = MAX_THUMBNAIL_COUNT * (min(page, count_pages(len(cell_images))) - 1)
    page_images = cell_images[start : start + MAX_THUMBNAIL_COUNT]

    figure = CaptionedFigure(
        3.95, lesson.format_caption(), f"{len(cell_images)} images of {truth} predicted as {called}"
    )
    fractions = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes = figure.add_image(
        (1.1, 0.35, 3.1, 3.1),
        np.sqrt(fractions),  # The square root makes small fractions visible.
        "Row: true. Column: predicted (same order).",
        cmap="Blues",
        vmax=1,
        interpolation="nearest",
    )
    outline_cell(axes, row, column, RED)
    figure.targets.append(create_matrix_targets(axes, classes, row, column))
    names = fit_labels(classes, 9, max_width=72)
    for label, name in enumerate(names):
        colour = RED if label == row else "black"
        axes.text(
            -0.7, label, name, ha="right", va="center", size=9, color=colour, parse_math=False
        )
    bottom = len(classes) - 0.25
    axes.text(
        column, bottom, names[column], ha="center", va="top", size=9, color=RED, parse_math=False
    )

    tiles = np.full((MAX_THUMBNAIL_COUNT, THUMBNAIL_SIDE, THUMBNAIL_SIDE, 3), 255.0)
    for tile, source in zip(tiles, page_images.image_sources, strict=False):
        thumbnail = to_rgb(source.read(THUMBNAIL_SIDE, colour=True))
        height, width = thumbnail.shape[:2]
        tile[:height, :width] = thumbnail
    figure.add_image(
        (4.45, 0.35, 4.45, 3.35),
        create_montage(tiles, 4, gap=4),
        f"{len(cell_images)} of {counts[row].sum()} {names[row]} images "
        f"predicted as {names[column]}",
        interpolation="nearest",
    )
    if len(page_images) < len(cell_images):
        note = f"Images {start + 1} to {start + len(page_images)}. Change the page for more."
        figure.add_text(6.67, 3.87, note, ha="center", size=9)
    return figure


def outline_cell(axes: Axes, row: int, column: int, colour: str) -> None:
    corner = (column - 0.5, row - 0.5)
    axes.add_patch(Rectangle(corner, 1, 1, fill=False, color=colour, lw=2.5, clip_on=False))


def count_pages(image_count: int) -> int:
    return max(1, ceil(image_count / MAX_THUMBNAIL_COUNT))


def create_matrix_targets(axes: Axes, classes: Sequence[str], row: int, column: int) -> Targets:
    """Return a target for each cell of a confusion matrix, which sets `truth` and `called`."""

    def get_arguments(index: int) -> dict[str, str]:
        true_label, predicted_label = divmod(index, len(classes))
        return {"truth": classes[true_label], "called": classes[predicted_label]}

    points = create_cell_points(len(classes), len(classes))
    return Targets(axes, points, row * len(classes) + column, get_arguments)
