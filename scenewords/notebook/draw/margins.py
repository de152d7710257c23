"""The decision boundary and margin of a binary SVM, in two dimensions."""

import numpy as np

from scenewords.notebook.draw.figure import BLUE, GREY, ORANGE, CaptionedFigure
from scenewords.notebook.lessons.classic import Lesson
from scenewords.notebook.lessons.image_set import get_class_label
from scenewords.utils.arrays import Floats, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.report.text_layout import fit_labels

TYPICAL_WORD_COUNT = 20


def margin(
    lesson: Lesson, histograms: Floats, one: str = "coast", other: str = "highway", C: float = 1
) -> CaptionedFigure:
    """Train an SVM on the classes `one` and `other` of the training `histograms`, and plot it.

    Each image has two features: its total frequency of the words most typical of either class.
    """
    pair = [get_class_label(name, lesson.classes) for name in (one, other)]
    if pair[0] == pair[1]:
        raise ScenewordsError(f"Choose two different classes, not {one!r} twice.")
    names = fit_labels([lesson.classes[label] for label in pair], 10, max_width=110)
    is_in_pair = np.isin(lesson.train.labels, pair)
    labels = (lesson.train.labels[is_in_pair] == pair[1]).astype(int)
    points = _project_histograms(histograms[is_in_pair], labels)
    weights, biases = lesson.code.train_one_vs_all(points, labels, 2, C)
    w = weights[0]
    b = biases[0]
    margins = np.where(labels == 0, 1, -1) * (points @ w + b)
    has_hinge_loss = margins < 1

    figure = CaptionedFigure(
        4.2, lesson.format_caption(), f"The margin between {names[0]} and {names[1]}"
    )
    axes = figure.add_panel((0.8, 0.15, 5, 3.5))
    axes.plot(*points[labels == 0].T, "o", color=BLUE, ms=5, label=names[0])
    axes.plot(*points[labels == 1].T, "^", color=ORANGE, ms=5, label=names[1])
    axes.plot(
        *points[has_hinge_loss].T,
        "o",
        mfc="none",
        color="black",
        ms=9,
        mew=0.6,
        label="nonzero hinge loss",
    )
    x_max, y_max = 1.08 * points.max(axis=0)
    x, y = np.meshgrid([0, x_max], [0, y_max])
    scores = w[0] * x + w[1] * y + b
    axes.contourf(x, y, scores, [-1, 1], colors=[GREY], alpha=0.13)
    for level, style in [(-1, "--"), (0, "-"), (1, "--")]:
        if scores.min() < level < scores.max():
            axes.contour(x, y, scores, [level], colors="black", linestyles=style, linewidths=1.2)
    x_label = f"Frequency of the {TYPICAL_WORD_COUNT} words most typical of {names[0]}"
    axes.set_xlabel(x_label, parse_math=False)
    axes.set_ylabel(f"... and of {names[1]}", parse_math=False)
    axes.locator_params(nbins=4)
    legend = axes.legend(loc="upper left", bbox_to_anchor=(1.04, 1), frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    summary_lines = [
        f"C = {C:,g}",
        f"Width of the margin: {2 / (np.linalg.norm(w) + 1e-9):.2f}",
        f"Nonzero hinge loss: {has_hinge_loss.sum()} of {len(points)}",
        f"Misclassified: {np.sum(margins < 0)}",
    ]
    figure.add_text(6.15, 1.5, "\n".join(summary_lines), va="top", linespacing=1.7)
    return figure


def _project_histograms(histograms: Floats, labels: Indices) -> Floats:
    """Return (n, 2): the total frequency of the words most typical of class 0, and of class 1."""
    mean_difference = histograms[labels == 1].mean(axis=0) - histograms[labels == 0].mean(axis=0)
    order = np.argsort(mean_difference)
    x = histograms[:, order[:TYPICAL_WORD_COUNT]].sum(axis=1)
    y = histograms[:, order[-TYPICAL_WORD_COUNT:]].sum(axis=1)
    return np.column_stack([x, y])
