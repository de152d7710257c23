"""A video clip with the raw and the smoothed prediction of each frame."""

from dataclasses import replace

import numpy as np
from matplotlib.colors import ListedColormap

from scenewords.notebook.draw.figure import BLUE, GREY, ORANGE, CaptionedFigure, format_count
from scenewords.notebook.draw.targets import Targets, create_cell_points
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.notebook.lessons.clips import UNCLEAR, Clip
from scenewords.utils.arrays import Indices
from scenewords.vision.images.reading import read_image

CLASS_COLOURS = (BLUE, ORANGE)


def clip(
    lesson: BaseLesson, clip: Clip, labels: Indices, frame: int = 0, half_life: float = 2
) -> CaptionedFigure:
    """Show a frame beside the clip's true labels, the predicted `labels`, and those smoothed."""
    classes = lesson.classes
    is_labelled = clip.truth != UNCLEAR
    votes = lesson.code.smooth_over_time(np.eye(2)[labels], half_life)
    smoothed_labels = votes.argmax(axis=1)
    timelines = {"truth": clip.truth, "raw": labels, "smoothed": smoothed_labels}

    figure = CaptionedFigure(
        3.3,
        lesson.format_caption(clip.title),
        f"Frame {frame} of a clip, with raw and smoothed predictions",
    )
    true_class = classes[clip.truth[frame]] if is_labelled[frame] else "unclear"
    raw_class = classes[labels[frame]]
    smoothed_class = classes[smoothed_labels[frame]]
    figure.add_image(
        (0.05, 0.35, 3.4, 2.75),
        read_image(clip.frames[frame], max_side=340, colour=True),
        f"Truth: {true_class}. Raw: {raw_class}. Smoothed: {smoothed_class}.",
    )

    axes = figure.add_image(
        (4.35, 0.35, 3.5, 1.05),
        np.array(list(timelines.values())),
        aspect="auto",
        cmap=ListedColormap(["#dddddd", *CLASS_COLOURS]),
        vmin=UNCLEAR,
        vmax=1,
        interpolation="nearest",
    )
    points = create_cell_points(1, len(labels))
    figure.targets.append(Targets(axes, points, frame, lambda index: {"frame": index}))
    axes.hlines([0.5, 1.5], -0.5, len(labels), "white", lw=4)
    axes.axvline(frame, color="black")
    for row, (name, timeline) in enumerate(timelines.items()):
        figure.add_text(4.28, 0.57 + 0.35 * row, name, ha="right", size=9)
        if name != "truth":
            error_count = np.sum((timeline != clip.truth) & is_labelled)
            flip_count = int(np.count_nonzero(np.diff(timeline)))
            summary = f"{error_count} wrong,\n{format_count(flip_count, 'flip')}"
            figure.add_text(7.92, 0.53 + 0.35 * row, summary, size=9, va="center")
    legend = list(zip(classes, CLASS_COLOURS, strict=True))
    if not is_labelled.all():
        legend.append(("unclear", GREY))
    for index, (name, colour) in enumerate(legend):
        figure.add_text(4.35 + 0.6 * index, 0.27, name, color=colour, weight="bold")

    axes = figure.add_panel((4.35, 1.55, 3.5, 1.25))
    figure.targets.append(replace(figure.targets[0], axes=axes))
    axes.plot(votes[:, 0], color=BLUE)
    axes.axhline(0.5, color=GREY, linestyle=":")
    axes.axvline(frame, color="black")
    axes.set(xlim=(-0.5, len(labels) - 0.5), ylim=(-0.05, 1.05), yticks=[0, 0.5, 1])
    axes.set(xlabel="Frame", ylabel=f"Vote for {classes[0]}")
    axes.locator_params("x", integer=True, steps=[1, 2, 5, 10])
    return figure
