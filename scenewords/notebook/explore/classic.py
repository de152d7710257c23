"""The explorers of lessons 01 to 05."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import ipywidgets as widgets
import numpy as np

from scenewords.notebook import draw
from scenewords.notebook.dispatch.dependencies import bind_dependencies
from scenewords.notebook.draw.clusters import compute_centre_history, count_steps, draw_step
from scenewords.notebook.draw.confusions import count_pages
from scenewords.notebook.draw.figure import CaptionedFigure
from scenewords.notebook.draw.words import compute_mean_patches
from scenewords.notebook.explore.controls import (
    Explorer,
    create_dropdown,
    create_image_dropdown,
    create_int_slider,
    create_selection_slider,
)
from scenewords.notebook.lessons.classic import Lesson
from scenewords.notebook.lessons.image_set import Images, get_class_label
from scenewords.utils.arrays import Floats, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.images.channels import to_grey
from scenewords.vision.stages.vocabulary.base import TooFewDescriptorsError

C_VALUES = [0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000]


def descriptor(lesson: Lesson, images: Images) -> Explorer:
    """Click a patch of an image, change its size and step, and see its SIFT descriptor."""

    def draw_figure(image: int, **options: Any) -> CaptionedFigure:
        return draw.descriptor(lesson, images.read_colour(image), **options)

    controls = {
        "image": create_image_dropdown([lesson.classes[label] for label in images.labels]),
        "size": create_int_slider("size", 2, 24, value=8),
        "step": create_int_slider("step", 2, 32, value=8),
    }
    return Explorer("descriptor", draw_figure, controls)


def kmeans(lesson: Lesson, points: Floats) -> Explorer:
    """Step through your k-means on two-dimensional `points`, until it converges."""
    turn_slider = create_int_slider("turn", 0, 1, value=1)
    controls = {
        "turn": turn_slider,
        "n_words": create_int_slider("centres", 2, 7, value=4),
        "seed": create_int_slider("seed", 0, 9, value=0),
    }

    def draw_figure(turn: int, n_words: int, seed: int) -> CaptionedFigure:
        history = compute_centre_history(lesson, points, n_words, seed)
        last_turn = count_steps(history)
        if turn > last_turn or turn == turn_slider.max > 1:  # A slider at its end stays there.
            turn = last_turn
        turn_slider.max = last_turn
        turn_slider.value = turn
        return draw_step(lesson, points, history, turn)

    return Explorer("kmeans", draw_figure, controls)


def word(lesson: Lesson, words: Floats, histograms: Floats) -> Explorer:
    """See a word's patches, its occurrences and its frequency by class.

    The initial word is the one whose mean patch has the highest contrast.
    """
    patches = lesson.patches(words, colour=True)
    contrasts = np.array([to_grey(patch).std() for patch in patches.mean(axis=1)])
    controls = {
        "word": create_int_slider("word", 0, len(words) - 1, value=int(contrasts.argmax())),
        "image": create_int_slider("image", 1, 30, value=1),
    }
    draw_figure = partial(
        draw.word,
        lesson,
        words,
        histograms,
        patches=patches,
        mean_patches=compute_mean_patches(patches),
    )
    return Explorer("word", draw_figure, controls)


def margin(lesson: Lesson, histograms: Floats) -> Explorer:
    """Change the regularisation parameter C of an SVM on two classes of the training images."""
    controls = {
        "one": _create_class_dropdown("one class", lesson, initial_class="coast"),
        "other": _create_class_dropdown("the other", lesson, initial_class="highway", index=1),
        "C": create_selection_slider("C", C_VALUES, value=10),
    }
    return Explorer("margin", partial(draw.margin, lesson, histograms), controls)


def confusion(lesson: Lesson, images: Images, predicted: Indices) -> Explorer:
    """Click a cell of the confusion matrix, and see its images.

    The initial cell is the largest one off the diagonal.
    """
    counts = lesson.code.confusion_matrix(images.labels, predicted, len(lesson.classes))
    error_counts = counts - np.diag(counts.diagonal())
    row, column = divmod(int(error_counts.argmax()), len(counts))
    page_slider = create_int_slider("page", 1, 1, value=1)
    controls = {
        "truth": create_dropdown("true class", lesson.classes, index=row),
        "called": create_dropdown("predicted", lesson.classes, index=column),
        "page": page_slider,
    }
    previous_cell = (row, column)

    def draw_figure(truth: str, called: str, page: int) -> CaptionedFigure:
        nonlocal previous_cell
        cell = (lesson.classes.index(truth), lesson.classes.index(called))
        page_slider.value = page if cell == previous_cell else 1
        page_slider.max = count_pages(int(counts[cell]))
        page_slider.disabled = page_slider.max == 1
        previous_cell = cell
        return draw.confusion(lesson, images, predicted, truth, called, page_slider.value)

    return Explorer("confusion", draw_figure, controls)


def decision(
    lesson: Lesson, images: Images, words: Floats, weights: Floats, biases: Floats
) -> Explorer:
    """See what each patch of an image contributes to its prediction."""

    def draw_figure(name: str, number: int, **position: float) -> CaptionedFigure:
        class_images = images.of(name)
        index = min(number, len(class_images)) - 1
        return draw.decision(lesson, class_images, words, weights, biases, index, **position)

    max_class_size = int(np.bincount(images.labels).max())
    controls = {
        "name": _create_class_dropdown("class", lesson, initial_class="coast"),
        "number": create_int_slider("image", 1, max_class_size, value=1),
    }
    return Explorer("decision", draw_figure, controls)


def playground(lesson: Lesson, validate: Callable[..., float]) -> Explorer:
    """Try hyperparameters. ``validate(words=, step=, C=, per_class=)`` returns their accuracy."""
    history: list[tuple[dict[str, Any], float]] = []

    def draw_figure(**settings: Any) -> CaptionedFigure:
        if all(settings != previous_settings for previous_settings, _ in history):
            try:
                history.append((settings, validate(**settings)))
            except TooFewDescriptorsError as error:  # Its advice names a setting with no control.
                raise ScenewordsError(
                    f"Cannot make {error.count:,} words from {error.n_points:,} sampled "
                    "descriptors. Lower `words`, or raise `per_class`."
                ) from None
        return draw.playground(lesson, history)

    max_class_size = int(np.bincount(lesson.train.labels).max())
    class_sizes = [size for size in (5, 10, 20, 40) if size < max_class_size]
    class_sizes.append(max_class_size)
    controls = {
        "words": create_selection_slider("words", [10, 25, 50, 100, 200, 400, 800], value=200),
        "step": create_selection_slider("step", [4, 6, 8, 12, 16, 24, 32], value=8),
        "C": create_selection_slider("C", C_VALUES, value=100),
        "per_class": create_selection_slider("per_class", class_sizes, value=max_class_size),
    }
    draw_history = bind_dependencies(draw_figure, history_callback=validate)
    return Explorer("playground", draw_history, controls, button="Train", is_cumulative=True)


def _create_class_dropdown(
    label: str, lesson: Lesson, initial_class: str, index: int = 0
) -> widgets.Dropdown:
    """Start at `initial_class` or, if the data set lacks it, at the class at `index`."""
    with suppress(ScenewordsError):
        index = get_class_label(initial_class, lesson.classes)
    return create_dropdown(label, lesson.classes, index)
