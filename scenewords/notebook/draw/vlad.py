"""The VLAD encoding of two-dimensional descriptors."""

import numpy as np

from scenewords.notebook.draw.figure import BLUE, FIGURE_WIDTH, GREY, ORANGE, CaptionedFigure
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.utils.arrays import Floats


def residuals(lesson: BaseLesson, words: Floats, *clouds: Floats) -> CaptionedFigure:
    """Plot each (n, 2) array of `clouds`, with each word's count and its `vlad` row as an arrow."""
    column_width = FIGURE_WIDTH / len(clouds)
    left, bottom = words.min(axis=0) - 2.5
    right, top = words.max(axis=0) + 2.5
    word_x, word_y = words.T
    assignments = [lesson.code.nearest_words(points, words) for points in clouds]
    encodings = [lesson.code.vlad(points, words) for points in clouds]
    figure = CaptionedFigure(
        3.55, lesson.format_caption("synthetic points"), "Points, words and summed residuals"
    )
    for column, points in enumerate(clouds):
        counts = np.bincount(assignments[column], minlength=len(words))
        title = f"Image {column + 1}, with the counts {', '.join(map(str, counts))}"
        axes = figure.add_panel(
            (0.2 + column * column_width, 0.35, column_width - 0.4, 2.75), title
        )
        axes.spines[:].set(visible=True, color=GREY)
        axes.plot(*points.T, "o", color=BLUE, ms=4, alpha=0.6, mew=0, label="a descriptor")
        axes.plot(word_x, word_y, "X", color="black", ms=11, label="a word")
        mean_residuals = encodings[column] / counts.clip(1)[:, None]
        dx, dy = 2 * mean_residuals.T
        axes.quiver(
            word_x, word_y, dx, dy, color=ORANGE, angles="xy", scale_units="xy", scale=1, zorder=3
        )
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", xticks=[], yticks=[])
    axes.plot([], [], "->", color=ORANGE, lw=2, label="the direction of the word's row in VLAD")
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, frameon=False, ncols=3, loc="center", bbox_to_anchor=(0.5, 0.13))
    return figure
