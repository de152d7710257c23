"""The infrared paper's methods compared by accuracy, latency and model size."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from scenewords.notebook.draw.figure import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    CaptionedFigure,
    format_percent,
)
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.notebook.lessons.image_set import format_dataset_title
from scenewords.notebook.lessons.infrared import Cost
from scenewords.vision.studies.infrared import CLASSIFIERS, METHODS, MethodComparison

DATASET_STYLES = [(BLUE, "o", -0.24), (ORANGE, "s", 0.24)]  # Colour, marker and vertical offset.
OVER_BUDGET_COLOUR = "#c4c7c5"


def table(lesson: BaseLesson, *tables: MethodComparison) -> CaptionedFigure:
    """Plot each method's accuracy and 95% confidence interval, beside the paper's result."""
    comparisons = {
        format_dataset_title(comparison.dataset.name): comparison for comparison in tables
    }
    data = f"{' and '.join(comparisons)}; the paper's figures are on its own, different images"
    figure = CaptionedFigure(4.7, lesson.format_caption(data), "Table 1 of the paper")
    rows = np.arange(len(METHODS))
    for column, classifier in enumerate(CLASSIFIERS):
        axes = figure.add_panel((0.85 + 4.1 * column, 0.65, 3.85, 3.55), classifier)
        published = [method.paper.get(classifier, np.nan) for method in METHODS.values()]
        axes.plot(published, rows, "D", color=GREY, mfc="white", label="the paper (other data)")
        for title, (colour, marker, offset) in zip(comparisons, DATASET_STYLES, strict=False):
            results = [comparisons[title].cells[name, classifier] for name in METHODS]
            lows, highs = np.transpose([result.interval for result in results])
            y = rows + offset if len(comparisons) > 1 else rows
            axes.hlines(y, lows, highs, colour)
            accuracies = [result.accuracy for result in results]
            axes.plot(accuracies, y, marker, color=colour, ms=5, label=title)
        axes.set_yticks(rows, list(METHODS))
        axes.tick_params(labelleft=column == 0)
        axes.hlines(rows[1:] - 0.5, 0, 1.01, GREY, lw=0.5, alpha=0.3)
        axes.set(xlim=(0.35, 1.01), ylim=(len(rows) - 0.5, -0.5), xlabel="Mean class accuracy")
        axes.xaxis.set_major_formatter(format_percent)
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, frameon=False, loc="upper center", ncols=3)
    return figure


def tradeoff(
    lesson: BaseLesson, costs: Sequence[Cost], milliseconds: float = 5, kilobytes: float = 100
) -> CaptionedFigure:
    """Plot each method's latency and model size, and mark the most accurate within a budget."""
    costs = sorted(costs, key=lambda cost: -cost.accuracy)
    is_within_budget = [
        cost.milliseconds <= milliseconds and cost.kilobytes <= kilobytes for cost in costs
    ]
    colours = [BLUE if is_within else OVER_BUDGET_COLOUR for is_within in is_within_budget]
    if any(is_within_budget):
        best_index = is_within_budget.index(True)
        colours[best_index] = GREEN
        best_method = f"{costs[best_index].method}, {costs[best_index].accuracy:.1%}"
    else:
        best_method = "nothing fits"

    figure = CaptionedFigure(
        3.6, lesson.format_caption(costs[0].title), "Accuracy against time and model size"
    )
    title = f"Best within {milliseconds:g} ms and {kilobytes:g} kB: {best_method}"
    figure.add_text(4.5, 0.25, title, ha="center", size=11)

    axes = figure.add_panel((1.55, 0.45, 3.45, 2.65))
    latencies = [cost.milliseconds for cost in costs]
    _plot_costs(axes, latencies, colours, budget=milliseconds, ticks=[0.1, 1, 10, 100])
    axes.set_xlabel("Milliseconds a frame, on this computer")

    axes = figure.add_panel((5.3, 0.45, 3.45, 2.65))
    sizes = [cost.kilobytes for cost in costs]
    _plot_costs(axes, sizes, colours, budget=kilobytes, ticks=[1, 10, 100, 1000])
    axes.set_xlabel("Model size in kB")

    for row, cost in enumerate(costs):
        top = 0.45 + 2.65 * (row + 0.5) / len(costs)
        figure.add_text(1.48, top, f"{cost.method}  {cost.accuracy:.1%}", ha="right", va="center")
    return figure


def _plot_costs(
    axes: Axes, values: list[float], colours: list[str], budget: float, ticks: list[float]
) -> None:
    """Plot a bar for each value on a logarithmic axis, and a dashed line at `budget`."""
    left = min(values + ticks) / 2
    right = max(values + ticks) * 2
    axes.hlines(range(len(values)), left, values, colours, linewidth=11)
    axes.axvline(budget, color="black", linestyle="--")
    axes.set(xscale="log", ylim=(len(values) - 0.5, -0.5), yticks=[])
    axes.set_xlim(left, right)
    axes.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
