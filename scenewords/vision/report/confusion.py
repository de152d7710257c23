"""Plot a confusion matrix."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scenewords.utils.arrays import Floats, Indices
from scenewords.vision.report.fonts import FallbackCanvas
from scenewords.vision.report.text_layout import POINTS_PER_INCH, fit_labels, measure_width

MAX_ANNOTATED_CLASSES = 25
MAX_LABELLED_CLASSES = 120
MAX_NAME_WIDTH = 150  # In points.
STYLE: dict[Any, Any] = {"text.parse_math": False, "text.usetex": False}  # Names are literal.


def _create_figure(width: float, height: float) -> Figure:
    return FallbackCanvas(Figure((width, height))).figure


def plot_confusion(
    confusion: Indices,
    classes: Sequence[str],
    create_figure: Callable[[float, float], Figure] = _create_figure,
) -> Figure:
    """Return a heat map of `confusion`, with each row normalised to 100%.

    `create_figure` takes a width and a height in inches. It may add height for a caption below.
    """
    percentages = 100 * confusion / confusion.sum(axis=1, keepdims=True).clip(1)
    is_annotated = len(classes) <= MAX_ANNOTATED_CLASSES
    side = float(np.clip(0.42 * len(classes), 2.5, 13))
    font_size = float(np.clip(60 * side / len(classes), 5, 10))
    names = []
    if len(classes) <= MAX_LABELLED_CLASSES:
        names = fit_labels(classes, font_size, MAX_NAME_WIDTH)
    name_width = max((measure_width(name, font_size) for name in names), default=0)
    margin = 0.6 + name_width / POINTS_PER_INCH
    width = margin + side + 1
    height = 0.8 * margin + side + 0.35

    with rc_context(STYLE):
        figure = create_figure(width, height)
        axes_height = side / figure.get_figheight()
        bottom = 1 - axes_height - 0.1 / figure.get_figheight()
        axes = figure.add_axes((margin / width, bottom, side / width, axes_height))
        colorbar_left = (margin + side + 0.15) / width
        colorbar_axes = figure.add_axes((colorbar_left, bottom, 0.15 / width, axes_height))
        sns.heatmap(
            percentages,
            ax=axes,
            vmin=0,
            vmax=100,
            cmap="Blues",
            xticklabels=False,
            yticklabels=False,
            rasterized=not is_annotated,
            cbar_ax=colorbar_axes,
            cbar_kws={"label": "% of the true class"},
        )
        ticks = np.arange(len(names)) + 0.5
        axes.set_xticks(
            ticks, names, size=font_size, rotation=45, ha="right", rotation_mode="anchor"
        )
        axes.set_yticks(ticks, names, size=font_size)
        axes.set(xlabel="Predicted class", ylabel="True class")
        if is_annotated:
            _annotate_cells(axes, percentages)
    return figure


def _annotate_cells(axes: Axes, percentages: Floats) -> None:
    """Write each percentage that does not round to 0 in its cell."""
    for row, column in np.argwhere(percentages >= 0.5):
        value = percentages[row, column]
        colour = "white" if value > 55 else "#1a1a1a"
        text = f"{value + 1e-9:.0f}"  # The offset rounds halves up, not to even.
        axes.text(column + 0.5, row + 0.5, text, color=colour, size=9, ha="center", va="center")
