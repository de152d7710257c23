"""The figures that follow one image, and that no lesson has."""

import numpy as np

from scenewords.notebook.draw.charts import plot_dots
from scenewords.notebook.draw.figure import BLUE, ORANGE, CaptionedFigure, format_count
from scenewords.notebook.draw.targets import (
    Targets,
    create_frame_targets,
    find_nearest_frame,
    to_percentages,
)
from scenewords.notebook.draw.words import COLUMN_COUNT, add_word_picker, outline_patches
from scenewords.notebook.lessons.classic import Lesson
from scenewords.notebook.lessons.image_set import Images
from scenewords.utils.arrays import Array, Floats
from scenewords.vision.descriptors.dense_sift import dense_sift
from scenewords.vision.report.montage import create_word_montage
from scenewords.vision.report.text_layout import fit_labels


def draw_vocabulary(
    lesson: Lesson, patches: Array, mean_patches: Array, word: int
) -> CaptionedFigure:
    """Show every word's mean patch, beside the `patches` of one `word`."""
    figure = CaptionedFigure(3.4, lesson.format_caption(), f"The words, and patches of word {word}")
    title = f"The {len(patches)} words"
    add_word_picker(figure, (0.1, 0.35, 5.9, 2.95), title, mean_patches, COLUMN_COUNT, word)
    title = f"Training patches of word {word}"
    figure.add_image((6.2, 0.35, 2.7, 2.7), create_word_montage(patches[word], 4), title)
    return figure


def draw_histogram(
    lesson: Lesson,
    images: Images,
    words: Floats,
    patches: Array,
    image: int,
    across: float = 50,
    down: float = 50,
) -> CaptionedFigure:
    """Show an image's histogram, and the word that is `across` and `down` per cent into it."""
    pixels = images[image]
    frames, descriptors = dense_sift(pixels)
    word_indices = lesson.code.nearest_words(descriptors, words)
    histogram = lesson.code.word_histogram(word_indices, len(words))
    patch_index = find_nearest_frame(frames, pixels, across, down)
    word = word_indices[patch_index]
    has_word = word_indices == word

    title = f"Word {word} occurs {format_count(int(has_word.sum()), 'time')}"
    figure = CaptionedFigure(3.3, lesson.format_caption(), f"An image's histogram. {title}")
    axes = figure.add_image((0.1, 0.35, 3.2, 2.85), images.read_colour(image), title)
    outline_patches(axes, frames[has_word])
    axes.plot(*frames[patch_index, ::-1], "P", color=ORANGE, mec="black", ms=10)
    figure.targets.append(create_frame_targets(axes, frames, pixels, patch_index))
    montage = create_word_montage(patches[word], 4)
    figure.add_image((3.45, 0.35, 1.6, 1.6), montage, "Its training patches")

    title = f"The histogram of all {len(frames):,} patches"
    axes = figure.add_panel((5.25, 0.35, 3.65, 2.6), title, show_axis=False)
    axes.vlines(np.arange(len(words)), 0, histogram, BLUE, linewidth=1.3)
    axes.plot([word, word], [0, histogram[word]], "-o", color=ORANGE, lw=2.5, markevery=[1])
    label_height = histogram[word] + 0.04 * histogram.max()
    axes.text(word, label_height, f"{histogram[word]:.1%}", ha="center")
    axes.set(xlim=(-3, len(words) + 2), ylim=(0, 1.15 * histogram.max()))
    figure.add_text(7.07, 3.15, f"One bar for each of the {len(words)} words", ha="center", size=9)

    used_words, first_indices = np.unique(word_indices, return_index=True)
    figure.targets.append(
        Targets(
            axes,
            np.column_stack([used_words, np.zeros(len(used_words))]),
            int(np.searchsorted(used_words, word)),
            lambda index: to_percentages(frames[first_indices[index], ::-1], pixels),
        )
    )
    return figure


def draw_scores(
    lesson: Lesson, images: Images, words: Floats, weights: Floats, biases: Floats, image: int
) -> CaptionedFigure:
    """Show each class's decision score for ``images[image]``, and the predicted class."""
    _, descriptors = dense_sift(images[image])
    word_indices = lesson.code.nearest_words(descriptors, words)
    histogram = lesson.code.word_histogram(word_indices, len(words))
    [predicted] = lesson.code.predict_classes(histogram[None], weights, biases)
    scores = weights @ histogram + biases

    title = f"Predicted: {lesson.classes[predicted]}"
    true_title = f"True: {images.get_class_name(image)}"
    alt = f"Each class's score. {true_title}. {title}"
    figure = CaptionedFigure(3.8, lesson.format_caption(), alt)
    figure.add_image((0.1, 0.45, 3.2, 2.85), images.read_colour(image), true_title)
    figure.add_text(6.9, 0.3, title, ha="center", size=14, weight="bold")
    axes = figure.add_panel((5, 0.45, 3.8, 2.85))
    order = np.argsort(-scores, kind="stable")
    plot_dots(axes, fit_labels([lesson.classes[label] for label in order], 9, 80), scores[order])
    axes.locator_params("x", nbins=4)
    figure.add_text(6.9, 3.72, "Decision score: no below 0, yes above", ha="center", size=9)
    return figure
