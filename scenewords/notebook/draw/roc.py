"""ROC curves."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from scenewords.notebook.draw.figure import (
    BLUE,
    FIGURE_WIDTH,
    GREY,
    ORANGE,
    PALETTE,
    Box,
    CaptionedFigure,
    format_count,
    format_percent,
)
from scenewords.notebook.draw.targets import Targets
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.notebook.lessons.image_set import get_class_label
from scenewords.utils.arrays import Floats, Indices


def roc(lesson: BaseLesson, labels: Indices, tables: Mapping[str, Floats]) -> CaptionedFigure:
    """Plot each class's ROC curve and AUC, in a panel for each named score matrix of `tables`."""
    column_width = FIGURE_WIDTH / len(tables)
    panels = {title: _compute_curves(lesson, labels, scores) for title, scores in tables.items()}
    figure = CaptionedFigure(3.5, lesson.format_caption(), "ROC curves")
    for column, (title, curves) in enumerate(panels.items()):
        box = (0.65 + column * column_width, 0.35, column_width - 0.8, 2.6)
        axes = _add_roc_panel(figure, box, title)
        for name, colour, (fpr, tpr, area) in zip(lesson.classes, PALETTE, curves, strict=False):
            axes.plot(fpr, tpr, color=colour, label=f"{name} {area:.3f}")
        axes.legend(loc="lower right", fontsize=8, title="Area", title_fontsize=8, framealpha=1)
    return figure


def threshold(
    lesson: BaseLesson, labels: Indices, scores: Floats, name: str, accepted: int = 20
) -> CaptionedFigure:
    """Plot the scores and ROC curve of class `name`, at a threshold that `accepted` images reach.

    `scores` is (n_images, n_classes): each class's score margin over the best other class.
    """
    label = get_class_label(name, lesson.classes)
    class_name = lesson.classes[label]
    class_scores = scores[:, label]
    is_positive = labels == label
    positive_count = int(is_positive.sum())
    negative_count = len(labels) - positive_count
    cutoff = np.sort(class_scores)[-min(accepted, len(class_scores))]
    is_accepted = class_scores >= cutoff
    true_positive_count = np.sum(is_accepted & is_positive)
    false_positive_count = np.sum(is_accepted & ~is_positive)
    fpr, tpr = lesson.code.roc_curve(class_scores, is_positive)

    false_positives = format_count(int(false_positive_count), "false positive")
    title = f"{true_positive_count} of {positive_count} found, with {false_positives}"
    figure = CaptionedFigure(3.6, lesson.format_caption(), f"A threshold on a ROC curve: {title}")
    axes = figure.add_panel((1.2, 0.35, 4, 2.5), title)

    # Without clipping, one outlier would compress all the other points.
    low, high = np.percentile(class_scores, [5, 95])
    padding = (high - low) / 3
    x = class_scores.clip(min(low, cutoff) - padding, max(high, cutoff) + padding)
    y = is_positive + np.random.default_rng(0).uniform(-0.3, 0.3, len(x))  # Jittered.
    colours = np.where(is_positive, BLUE, ORANGE)
    marker_groups = [
        ("o", 16, class_scores == x),
        ("<", 45, class_scores < x),
        (">", 45, class_scores > x),
    ]
    for marker, size, mask in marker_groups:
        axes.scatter(x[mask], y[mask], s=size, c=colours[mask], marker=marker)
    left, right = axes.get_xlim()
    axes.axvline(cutoff, color="black")
    axes.axvspan(cutoff, right, color=GREY, alpha=0.12, lw=0, zorder=0)
    axes.set_xlim(left, right)
    order = np.argsort(-class_scores, kind="stable")
    points = np.column_stack([class_scores[order], np.zeros(len(order))])
    selected_index = min(accepted, len(order)) - 1
    targets = Targets(axes, points, selected_index, lambda index: {"accepted": index + 1})
    axes.set_yticks([0, 1], ["others", class_name], parse_math=False)
    axes.set_xlabel(f"Score margin of {class_name} over the best other class", parse_math=False)
    axes.locator_params("x", nbins=4)
    legend = "Each mark is an image; those on the line or in the shade are accepted."
    if np.any(class_scores != x):
        legend += " A triangle lies beyond the edge."
    figure.add_text(0.08, 3.52, legend, size=9)

    axes = _add_roc_panel(figure, (6.1, 0.35, 2.7, 2.5))
    axes.plot(fpr, tpr, color=BLUE)
    operating_point = (false_positive_count / negative_count, true_positive_count / positive_count)
    axes.plot(*operating_point, "o", color="black", ms=8)
    rates = [
        np.cumsum(~is_positive[order]) / negative_count,
        np.cumsum(is_positive[order]) / positive_count,
    ]
    figure.targets += [targets, replace(targets, axes=axes, points=np.column_stack(rates))]
    return figure


def _compute_curves(
    lesson: BaseLesson, labels: Indices, scores: Floats
) -> list[tuple[Floats, Floats, float]]:
    """Return each class's false positive rates, true positive rates and AUC."""
    curves = []
    for label in range(len(lesson.classes)):
        fpr, tpr = lesson.code.roc_curve(scores[:, label], labels == label)
        curves.append((fpr, tpr, lesson.code.area_under_curve(fpr, tpr)))
    return curves


def _add_roc_panel(figure: CaptionedFigure, box: Box, title: str = "") -> Axes:
    """Add axes for ROC curves, with the diagonal of a random classifier."""
    axes = figure.add_panel(box, title)
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", lw=1)
    axes.set(xlabel="False positive rate", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    axes.set_ylabel("True positive rate", labelpad=-2)
    axes.xaxis.set_major_formatter(format_percent)
    axes.yaxis.set_major_formatter(format_percent)
    return axes
