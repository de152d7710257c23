"""Keypoints on images, and the soft assignment of one keypoint's descriptor."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
lazy import cv2

from scenewords.notebook.draw.figure import (
    BLUE,
    FIGURE_WIDTH,
    GREY,
    ORANGE,
    RED,
    YELLOW,
    CaptionedFigure,
    format_percent,
)
from scenewords.notebook.draw.targets import Targets
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.notebook.lessons.image_set import get_class_label, read_for_display
from scenewords.notebook.lessons.landmarks import LandmarkLesson
from scenewords.utils.arrays import Array, Floats
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.descriptors.sparse_sift import sparse_sift
from scenewords.vision.images.channels import to_grey
from scenewords.vision.studies.landmarks import FoldAssignments

COLUMN_COUNT = 3
NEAREST_WORD_COUNT = 10
SELECTABLE_KEYPOINT_COUNT = 61


def keypoints(
    lesson: BaseLesson, images: Sequence[Array], frames: Sequence[Floats], titles: Sequence[str]
) -> CaptionedFigure:
    """Show images, three to a row, with a circle at each (y, x, side) of their `frames`."""
    images = read_for_display(images)
    column_width = FIGURE_WIDTH / COLUMN_COUNT
    row_height = 2.65
    row_count = ceil(len(images) / COLUMN_COUNT)
    figure = CaptionedFigure(
        row_height * row_count, lesson.format_caption(), "Images with keypoints"
    )
    for index, (image, image_frames, title) in enumerate(zip(images, frames, titles, strict=True)):
        row, column = divmod(index, COLUMN_COUNT)
        box = (0.05 + column * column_width, 0.3 + row * row_height, column_width - 0.1, 2.25)
        axes = figure.add_image(box, image, title)
        _plot_keypoints(axes, image_frames)
    return figure


def directions(lesson: BaseLesson, images: Sequence[Array], count: int = 25) -> CaptionedFigure:
    """Show the `count` largest keypoints of each image, with a radius for the orientation."""
    column_width = FIGURE_WIDTH / len(images)
    height = 0.75 * column_width
    figure = CaptionedFigure(
        height + 0.4, lesson.format_caption(), "Keypoints with their scales and orientations"
    )
    for column, image in enumerate(read_for_display(images)):
        grey = to_grey(image).round().clip(0, 255).astype(np.uint8)
        # `sparse_sift` does not return the orientations.
        detected = cv2.SIFT.create().detect(grey, None)
        largest = sorted(detected, key=lambda keypoint: -keypoint.size)[:count]
        axes = figure.add_image(
            (0.05 + column * column_width, 0.3, column_width - 0.1, height),
            image,
            f"The {len(largest)} largest of {len(detected):,} keypoints",
        )
        for keypoint in largest:
            angles = np.radians(keypoint.angle) + np.linspace(0, 2 * np.pi, 40)
            unit_circle = np.column_stack([np.cos(angles), np.sin(angles)])
            circle = np.add(keypoint.pt, keypoint.size * unit_circle)
            x, y = np.vstack([keypoint.pt, circle]).T
            axes.plot(x, y, color=ORANGE, lw=1.4)
    return figure


def weights(
    lesson: BaseLesson,
    image: Array,
    words: Floats,
    keypoint: int = 0,
    J: int = 5,
    sigma2: float = 5000,
    *,
    features: tuple[Floats, Floats] | None = None,
) -> CaptionedFigure:
    """Plot the soft-assignment weights of the `keypoint`-th largest keypoint's descriptor.

    `features` is the result of `sparse_sift` for `image`, if already computed.
    """
    code = lesson.code
    frames, descriptors = features or sparse_sift(to_grey(image))
    if not len(frames):
        raise ScenewordsError("This image has no keypoints. Choose one with more texture.")
    size_order = np.argsort(-frames[:, 2], kind="stable")
    keypoint = min(keypoint, len(frames) - 1)
    row = size_order[keypoint]
    indices, distances = code.nearest_centres(descriptors[[row]], words, NEAREST_WORD_COUNT)
    histogram = code.soft_histogram(indices[:, :J], distances[:, :J], len(words), sigma2)
    word_weights = histogram[indices[0]]

    figure = CaptionedFigure(3.2, lesson.format_caption(), f"The weights of keypoint {keypoint}")
    axes = figure.add_image((0.05, 0.3, 2.9, 2.7), image, "The chosen keypoint, among the largest")
    _plot_keypoints(axes, frames[[row]], line_width=2.5)
    points = frames[size_order[: max(SELECTABLE_KEYPOINT_COUNT, keypoint + 1)]][:, [1, 0]]
    axes.plot(*points.T, "o", color=YELLOW, mec="black", ms=4, mew=0.5)
    axes.plot(*points[keypoint], "s", color=RED, fillstyle="none", ms=16, mew=2)
    figure.targets.append(Targets(axes, points, keypoint, lambda index: {"keypoint": index}))

    axes = figure.add_panel((3.7, 0.3, 5.2, 2.2), f"Its {NEAREST_WORD_COUNT} nearest words")
    ranks = range(NEAREST_WORD_COUNT)
    axes.vlines(ranks, 0, word_weights, BLUE, linewidth=24)
    axes.axvline(J - 0.5, color=GREY, linestyle="--")
    axes.set_xticks(ranks, [f"{distance / 1000:.0f}" for distance in distances[0]])
    axes.set(xlabel="Squared distance, in thousands", ylabel="Weight", yticks=[0, 0.5, 1])
    axes.set(xlim=(-0.6, NEAREST_WORD_COUNT - 0.4), ylim=(0, 1.1))
    axes.yaxis.set_major_formatter(format_percent)
    for rank, weight in enumerate(word_weights[:J]):
        axes.text(rank, weight + 0.02, f"{weight:.0%}", ha="center", size=9)
    return figure


def kept(
    lesson: LandmarkLesson,
    fold: FoldAssignments,
    means: Floats,
    variances: Floats,
    name: str,
    share: float = 0.1,
    relative: bool = True,
    first: int = 0,
) -> CaptionedFigure:
    """Show the keypoints whose words the variance filter selects for the class `name`.

    `share` is the fraction of the vocabulary that is selected. The images are three of the class's
    test images in `fold`, from the index `first`.
    """
    label = get_class_label(name, lesson.classes)
    word_count = max(1, round(share * means.shape[1]))
    [is_word_selected] = lesson.code.variance_filter(
        means[[label]], variances[[label]], word_count, relative
    )
    class_rows = fold.test[lesson.images.labels[fold.test] == label]
    images = []
    frames = []
    titles = []
    for row in np.roll(class_rows, -first)[:COLUMN_COUNT]:
        word_indices, _ = fold.nearest[row]
        is_selected = is_word_selected[word_indices[:, 0]]
        image_frames, _ = sparse_sift(lesson.images[row])
        images.append(lesson.images.read_colour(row))
        frames.append(image_frames[is_selected])
        titles.append(
            f"{is_selected.sum():,} of {len(is_selected):,} keypoints, at T = {word_count:,}"
        )
    return keypoints(lesson, images, frames, titles)


def _plot_keypoints(axes: Axes, frames: Floats, line_width: float = 0.8) -> None:
    diameters = frames[:, 2] / 3  # At the descriptors' full size, the circles would hide the image.
    circles = EllipseCollection(
        widths=diameters,
        heights=diameters,
        angles=0,
        units="xy",
        offsets=frames[:, [1, 0]],
        offset_transform=axes.transData,
        facecolors="none",
        edgecolors=ORANGE,
        linewidths=line_width,
    )
    axes.add_collection(circles)
