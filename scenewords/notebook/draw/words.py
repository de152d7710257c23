"""The patches of visual words, and where the words occur."""

from math import ceil, sqrt

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Rectangle

from scenewords.notebook.draw.figure import BLUE, ORANGE, RED, Box, CaptionedFigure
from scenewords.notebook.draw.targets import Targets, create_cell_points
from scenewords.notebook.lessons.classic import Lesson
from scenewords.utils.arrays import Array, Floats
from scenewords.vision.descriptors.dense_sift import dense_sift
from scenewords.vision.images.channels import LUMA_WEIGHTS
from scenewords.vision.report.montage import create_montage, create_word_montage, stretch_contrast
from scenewords.vision.report.text_layout import fit_labels

MAX_WORD_COUNT = 200
COLUMN_COUNT = 20
MIN_PICKER_COLUMN_COUNT = 25
PICKER_WIDTH = 8.8
PATCH_SIDE = 16
PATCH_GAP = 2
PATCH_CORNERS = PATCH_SIDE / 2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def vocabulary(lesson: Lesson, words: Floats) -> CaptionedFigure:
    """Show each word as the mean of its nearest training patches, 20 to a row."""
    mean_patches = compute_mean_patches(lesson.patches(words[:MAX_WORD_COUNT]))
    montage = create_montage(mean_patches, COLUMN_COUNT, gap=PATCH_GAP)
    height = 8.4 * montage.shape[0] / montage.shape[1]
    figure = CaptionedFigure(
        height + 0.4, lesson.format_caption(), "The words as small grey patches"
    )
    axes = figure.add_image((0.5, 0.3, 8.4, height), montage)
    stride = PATCH_SIDE + PATCH_GAP
    for row, first_word in enumerate(range(0, len(mean_patches), COLUMN_COUNT)):
        y = row * stride + PATCH_SIDE / 2
        axes.text(-3, y, str(first_word), ha="right", va="center", size=9)
    for column in range(COLUMN_COUNT):
        x = column * stride + PATCH_SIDE / 2
        axes.text(x, -3, f"+{column}", ha="center", size=9)
    return figure


def word(
    lesson: Lesson,
    words: Floats,
    histograms: Floats,
    word: int = 0,
    image: int = 1,
    *,
    patches: Array | None = None,
    mean_patches: Array | None = None,
) -> CaptionedFigure:
    """Show a word's patches, its occurrences in one training image, and its frequency by class.

    `histograms` are those of the training images, and `image` is a rank among them: 1 has the
    highest frequency of `word`. `patches` and `mean_patches` are the results of `lesson.patches`
    and `compute_mean_patches`, if already computed. All the words are shown below, to choose from.
    """
    train = lesson.train
    classes = fit_labels(lesson.classes, 9, max_width=78)
    if patches is None:
        patches = lesson.patches(words, colour=True)
    if mean_patches is None:
        mean_patches = compute_mean_patches(patches)
    image_order = np.argsort(-histograms[:, word], kind="stable")
    row = image_order[min(image, len(train)) - 1]
    frames, descriptors = dense_sift(train[row])
    is_occurrence = lesson.code.nearest_words(descriptors, words) == word
    frequencies = np.array(
        [histograms[train.labels == label, word].mean() for label in range(len(classes))]
    )

    column_count = max(MIN_PICKER_COLUMN_COUNT, ceil(sqrt(3 * len(words))))
    picker_height = PICKER_WIDTH * ceil(len(words) / column_count) / column_count
    alt = f"Word {word}: its patches, occurrences and classes, above all {len(words)} words"
    figure = CaptionedFigure(3.65 + picker_height, lesson.format_caption(), alt)
    montage = create_word_montage(patches[word], 4)
    figure.add_image((0.1, 0.35, 2.4, 2.4), montage, f"Patches of word {word}")
    title = f"{is_occurrence.sum()} occurrences in an image of {classes[train.labels[row]]}"
    axes = figure.add_image((2.65, 0.35, 3.3, 2.85), train.read_colour(row), title)
    outline_patches(axes, frames[is_occurrence])

    class_order = np.argsort(-frequencies, kind="stable")
    axes = figure.add_panel((7.1, 0.35, 1.8, 2.85), "Frequency by class", show_axis=False)
    axes.hlines(np.arange(len(classes)), 0, frequencies[class_order], BLUE, linewidth=9)
    axes.set(xlim=(0, 1.35 * frequencies.max() + 1e-9), ylim=(len(classes) - 0.5, -0.5))
    for rank, label in enumerate(class_order):
        axes.text(0, rank, f"{classes[label]} ", ha="right", va="center", size=9, parse_math=False)
    for rank in (0, len(classes) - 1):
        frequency = frequencies[class_order[rank]]
        axes.text(frequency, rank, f" {frequency:.1%}", va="center", size=9)

    box = (0.1, 3.55, PICKER_WIDTH, picker_height)
    add_word_picker(figure, box, "Each word's mean patch", mean_patches, column_count, word)
    return figure


def add_word_picker(
    figure: CaptionedFigure, box: Box, title: str, mean_patches: Array, column_count: int, word: int
) -> None:
    """Add a grid of `mean_patches`, in which `word` is outlined and a click selects another."""
    montage = create_montage(mean_patches, column_count, gap=PATCH_GAP)
    axes = figure.add_image(box, montage, title, interpolation="nearest")
    row_count = ceil(len(mean_patches) / column_count)
    cells = create_cell_points(row_count, column_count)[: len(mean_patches)]
    corners = cells * (PATCH_SIDE + PATCH_GAP) - 0.5
    axes.add_patch(
        Rectangle(corners[word], PATCH_SIDE, PATCH_SIDE, fill=False, color=RED, lw=3, clip_on=False)
    )
    centres = corners + PATCH_SIDE / 2
    figure.targets.append(Targets(axes, centres, word, lambda index: {"word": index}))


def compute_mean_patches(patches: Array) -> Floats:
    """Return each word's mean grey patch at full contrast. `patches` is from `lesson.patches`."""
    if patches.ndim == 5:
        patches = patches @ LUMA_WEIGHTS
    return stretch_contrast(stretch_contrast(patches).mean(axis=1))


def outline_patches(axes: Axes, frames: Floats) -> None:
    """Outline the patch around each (y, x) of `frames`."""
    squares = list(frames[:, None, ::-1] + PATCH_CORNERS)
    axes.add_collection(PolyCollection(squares, facecolors="none", edgecolors=ORANGE, lw=1.2))
