"""Bar charts, dot plots and line plots."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike

from scenewords.notebook.draw.figure import (
    BLUE,
    GREY,
    ORANGE,
    PALETTE,
    SKY_BLUE,
    CaptionedFigure,
    format_percent,
)
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.notebook.lessons.classic import Lesson
from scenewords.vision.report.text_layout import POINTS_PER_INCH, fit_labels, measure_width

ROW_HEIGHT = 0.27
MAX_ROW_LABEL_WIDTH = 280  # In points.
LEGEND_COLUMN_COUNT = 3
MAX_MARKER_COUNT = 29  # A curve of more points has no marker and no tick for each.


def bars(
    lesson: BaseLesson,
    values: Mapping[str, float],
    label: str,
    percent: bool = True,
    *,
    intervals: Mapping[str, tuple[float, float]] | None = None,
    data: str | None = None,
) -> CaptionedFigure:
    """Plot a labelled bar for each value. With `percent`, the values are fractions from 0 to 1.

    A bar whose name is in `intervals` gets an error bar from the lower to the upper bound.
    """
    names = fit_labels(list(values), 9, MAX_ROW_LABEL_WIDTH)
    figure, axes = _create_row_chart(names, lesson.format_caption(data), f"Bar chart of {label}")
    axes.barh(range(len(names)), list(values.values()), 0.7, color=SKY_BLUE if intervals else BLUE)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    for row, (name, value) in enumerate(values.items()):
        text = f"{value:.1%}" if percent else _format_number(value)
        text_x = value
        if intervals and name in intervals:
            low, high = intervals[name]
            axes.plot([low, high], [row, row], "|-", color="black")
            text_x = high
        axes.annotate(text, (text_x, row), (4, 0), textcoords="offset points", va="center", size=9)
    axes.set(xlabel=label, ylim=(len(values) - 0.5, -0.5), xmargin=0.15)
    if percent:
        axes.xaxis.set_major_formatter(format_percent)
        max_tick = min(1, axes.get_xlim()[1])
        axes.set_xticks([tick for tick in axes.get_xticks() if tick <= max_tick])
    return figure


def dots(lesson: BaseLesson, values: Mapping[str, float], label: str) -> CaptionedFigure:
    """Plot a dot for each value, with the maximum in orange. The values may be negative."""
    names = fit_labels(list(values), 9, MAX_ROW_LABEL_WIDTH)
    figure, axes = _create_row_chart(names, lesson.format_caption(), f"Dot chart of {label}")
    plot_dots(axes, names, list(values.values()))
    axes.set_xlabel(label)
    return figure


def plot_dots(axes: Axes, names: Sequence[str], values: ArrayLike) -> None:
    """Plot a dot for each value. With bars, a negative maximum would have the shortest one."""
    values = np.asarray(values)
    rows = np.arange(len(names))
    axes.plot(values, rows, "o", color=BLUE)
    axes.plot(values.max(), values.argmax(), "D", color=ORANGE, ms=8)
    axes.axvline(0, color=GREY, linestyle="--", zorder=0)
    axes.set_yticks(rows, names, parse_math=False)
    axes.set(ylim=(len(names) - 0.5, -0.5), xmargin=0.12)
    axes.grid(axis="y", alpha=0.25)


def curves(
    lesson: BaseLesson,
    x: ArrayLike,
    lines: Mapping[str, ArrayLike],
    xlabel: str,
    ylabel: str = "Mean class accuracy",
    *,
    log: bool = False,
    scatter: bool = False,
    error: float | None = None,
    data: str | None = None,
) -> CaptionedFigure:
    """Plot each of `lines` against `x`. The last gets an error band of ± `error`."""
    x = np.asarray(x)
    has_markers = len(x) <= MAX_MARKER_COUNT
    extra_legend_height = 0.25 * ((len(lines) - 1) // LEGEND_COLUMN_COUNT)
    figure = CaptionedFigure(
        3.85 + extra_legend_height,
        lesson.format_caption(data),
        f"{ylabel} against {xlabel}",
        width=7.5,
    )
    axes = figure.add_panel((0.85, 0.45 + extra_legend_height, 6.4, 2.85))
    colours = cycle(PALETTE)
    line_styles = cycle(["-", "--", ":"])
    markers = cycle(["o", "s", "^"] if has_markers else ["none"])
    for name, values in lines.items():
        y = np.asarray(values)
        colour = next(colours)
        axes.plot(
            x,
            y,
            color=colour,
            linestyle=next(line_styles),
            marker=next(markers),
            linewidth=0 if scatter else 2,
            label=name,
        )
    if scatter:
        axes.axhline(y.mean(), color=GREY, linestyle="--", label="their mean")
    if error:
        axes.fill_between(
            x, y - error, y + error, color=colour, alpha=0.15, lw=0, label="± one standard error"
        )
    axes.set(xlabel=xlabel, ylabel=ylabel, xscale="log" if log else "linear")
    if has_markers:
        axes.set_xticks(x, [f"{value:,g}" for value in x])
        axes.xaxis.set_minor_locator(NullLocator())
    if "accuracy" in ylabel.lower():
        axes.yaxis.set_major_formatter(format_percent)
    axes.grid(alpha=0.25)
    axes.legend(
        frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=LEGEND_COLUMN_COUNT
    )
    return figure


def playground(lesson: Lesson, tries: Sequence[tuple[Mapping[str, Any], float]]) -> CaptionedFigure:
    """Plot (hyperparameters, validation accuracy) pairs in order, with the best in orange."""
    row_count = max(len(tries), 4)
    height = ROW_HEIGHT * row_count
    figure = CaptionedFigure(
        height + 0.7, lesson.format_caption(), "Validation accuracy of each trial"
    )
    axes = figure.add_panel((4.3, 0.1, 4.4, height))
    accuracies = [accuracy for _, accuracy in tries]
    tick_labels = []
    for row, (settings, accuracy) in enumerate(tries):
        standard_error = np.sqrt(accuracy * (1 - accuracy) / len(lesson.validation))
        is_best = accuracy == max(accuracies)
        axes.errorbar(
            accuracy,
            row,
            xerr=standard_error,
            color=ORANGE if is_best else BLUE,
            marker="D" if is_best else "o",
            ecolor=GREY,
        )
        axes.annotate(
            f"{accuracy:.1%}",
            xy=(accuracy + standard_error, row),
            xytext=(5, -3),
            textcoords="offset points",
            size=9,
        )
        description = ", ".join(f"{name}={value:g}" for name, value in settings.items())
        tick_labels.append(f"{row + 1}.  {description}")
    axes.set_yticks(range(len(tries)), tick_labels)
    axes.set(xlabel="Validation accuracy, ± one standard error", ylim=(row_count - 0.5, -0.5))
    axes.set_xlim(min(accuracies, default=0.1) - 0.08, max(accuracies, default=0.9) + 0.12)
    axes.xaxis.set_major_formatter(format_percent)
    axes.locator_params("x", nbins=6, steps=[1, 2, 5, 10])
    axes.grid(axis="x", alpha=0.25)
    return figure


def _create_row_chart(names: Sequence[str], caption: str, alt: str) -> tuple[CaptionedFigure, Axes]:
    """Create axes with a row for each of `names`, and a left margin that fits the longest."""
    height = ROW_HEIGHT * len(names)
    left = 0.3 + 1.05 * max(measure_width(name, 9) for name in names) / POINTS_PER_INCH
    figure = CaptionedFigure(height + 0.7, caption, alt)
    return figure, figure.add_panel((left, 0.1, min(5.8, 8.8 - left), height))


def _format_number(value: float) -> str:
    """Format `value` to three significant digits, or as an integer from 100 upwards."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
