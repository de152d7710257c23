"""Recipes compared by accuracy and cost, and by their predictions on a corrupted image."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from scenewords.notebook.draw.figure import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    CaptionedFigure,
    format_percent,
)
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.notebook.lessons.image_set import Images
from scenewords.notebook.lessons.recipe_comparison import LadderLesson
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.studies.recipe_comparison import PUBLISHED_ACCURACY, RecipeComparison


def ladder(lesson: BaseLesson | str, ladder: RecipeComparison) -> CaptionedFigure:
    """Plot each recipe's accuracy, run time and model size. `lesson` may be a caption instead."""
    data_caption = lesson if isinstance(lesson, str) else lesson.format_caption()
    caption = (
        f"{data_caption} {ladder.n_train:,} training and {ladder.n_test:,} test images. p is the "
        f"p-value of McNemar's test against the recipe below. {ladder.dino_note}"
    )
    figure = CaptionedFigure(3.8, caption, "The comparison of recipes")
    results = list(ladder.rungs.values())
    rows = np.arange(len(results))

    axes = figure.add_panel((1.35, 0.35, 3.7, 2.85), "Accuracy, with its 95% interval")
    lows, highs = np.transpose([result.interval for result in results])
    axes.hlines(rows, lows, highs, BLUE)
    axes.plot([result.accuracy for result in results], rows, "o", color=BLUE, ms=4)
    baseline_label = f"McGill's write-up, on other images: {PUBLISHED_ACCURACY:.2%}"
    axes.axvline(PUBLISHED_ACCURACY, color=ORANGE, linestyle="--", zorder=0, label=baseline_label)
    axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.08), fontsize=9)
    axes.set(xlim=(0, 1), ylim=(-0.5, len(results) - 0.5))
    axes.set_yticks(rows, list(ladder.rungs))
    axes.xaxis.set_major_formatter(format_percent)
    figure.add_text(5.5, 0.27, "p", ha="center", va="bottom")
    for row, (name, result) in enumerate(ladder.rungs.items()):
        low, high = result.interval
        fits_on_right = high < 0.85
        axes.text(
            high + 0.015 if fits_on_right else low - 0.015,
            row,
            f"{result.accuracy:.1%}",
            ha="left" if fits_on_right else "right",
            va="center",
            size=9,
            bbox={"color": "white", "pad": 1},  # Hides the dashed line behind the number.
        )
        top = 3.2 - 2.85 * (row + 0.5) / len(results)
        figure.add_text(5.5, top, ladder.format_p_value(name), ha="center", va="center", size=9)

    axes = figure.add_panel((6.05, 0.35, 1.3, 2.85), "Seconds")
    _plot_costs(axes, [result.seconds for result in results])
    axes = figure.add_panel((7.55, 0.35, 1.3, 2.85), "Model, MB")
    _plot_costs(axes, [result.megabytes for result in results])
    return figure


def spoilt(
    lesson: LadderLesson,
    ladder: RecipeComparison,
    images: Images,
    image: int = 0,
    change: str = "blur",
    amount: float = 0.5,
) -> CaptionedFigure:
    """Show each recipe's prediction for ``images[image]`` after the corruption `change`."""
    original = images.read_colour(image)
    channels = np.unstack(np.atleast_3d(original), axis=2)
    corrupted = np.dstack([lesson.spoil(channel, change, amount) for channel in channels])
    corrupted = corrupted.reshape(original.shape)
    true_class = lesson.classes[images.labels[image]]
    predictions = map_in_threads(
        lambda result: result.recognise(corrupted), list(ladder.rungs.values()), "recipes"
    )

    figure = CaptionedFigure(
        3.1,
        lesson.format_caption(),
        f"Each recipe's prediction for a corrupted image of {true_class}",
    )
    figure.add_image((0.1, 0.35, 2.7, 2.7), original, f"True: {true_class}")
    figure.add_image((2.9, 0.35, 2.7, 2.7), corrupted, f"{change}, by {amount:g}")
    for row, (name, prediction) in enumerate(zip(ladder.rungs, predictions, strict=True)):
        top = 2.9 - 0.38 * row
        figure.add_text(7.05, top, name, ha="right")
        if prediction == true_class:
            figure.add_text(7.2, top, f"✓ {prediction}", color=GREEN, weight="bold")
        else:
            figure.add_text(7.2, top, f"✗ {prediction}", color=RED, weight="bold")
    return figure


def _plot_costs(axes: Axes, values: list[float]) -> None:
    """Plot a labelled bar for each recipe, with the first at the bottom."""
    bars = axes.barh(np.arange(len(values)), values, 0.55, color=GREY)
    labels = [f"{value:.2g}" if value < 10 else f"{value:.0f}" for value in values]
    axes.bar_label(bars, labels, padding=2, size=9)
    axes.set(xlim=(0, 1.35 * max(values)), ylim=(-0.5, len(values) - 0.5), yticks=[])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.locator_params("x", nbins=3)
