"""The contribution of each patch to a linear classifier's prediction."""

from typing import Any, NamedTuple

import numpy as np

from scenewords.notebook.draw.figure import (
    GREY,
    ORANGE,
    CaptionedFigure,
    format_count,
    lighten_image,
)
from scenewords.notebook.draw.targets import create_frame_targets, find_nearest_frame
from scenewords.notebook.draw.words import outline_patches
from scenewords.notebook.lessons.classic import Lesson
from scenewords.notebook.lessons.image_set import Images
from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.vision.descriptors.dense_sift import dense_sift
from scenewords.vision.report.text_layout import fit_labels


class PatchContributions(NamedTuple):
    predicted_label: int
    runner_up_label: int
    frames: Floats  # The centre (y, x) of each patch.
    contributions: Floats  # One for each patch. Their sum is the score margin.
    word_indices: Indices  # One for each patch.


def compute_patch_contributions(
    lesson: Lesson, image: Array, words: Floats, weights: Floats, biases: Floats
) -> PatchContributions:
    """Decompose the margin between the two highest decision scores into a term for each patch.

    A histogram is a mean over patches, so a linear decision score is too: each patch contributes
    its word's weight plus the bias, divided by the number of patches.
    """
    code = lesson.code
    frames, descriptors = dense_sift(image)
    word_indices = code.nearest_words(descriptors, words)
    histogram = code.word_histogram(word_indices, len(words))[None]
    [predicted] = code.predict_classes(histogram, weights, biases)
    others = np.delete(np.arange(len(biases)), predicted)
    [runner_up] = others[code.predict_classes(histogram, weights[others], biases[others])]
    word_margins = weights[predicted] - weights[runner_up] + biases[predicted] - biases[runner_up]
    contributions = word_margins[word_indices] / len(word_indices)
    return PatchContributions(predicted, runner_up, frames, contributions, word_indices)


def decision(
    lesson: Lesson,
    images: Images,
    words: Floats,
    weights: Floats,
    biases: Floats,
    image: int = 0,
    across: float = 50,
    down: float = 50,
) -> CaptionedFigure:
    """Show what each patch of ``images[image]`` adds to the score margin over the runner-up.

    The word of the patch at `across` and `down` per cent is outlined wherever it occurs.
    """
    pixels = images[image]
    result = compute_patch_contributions(lesson, pixels, words, weights, biases)
    frames = result.frames
    contributions = result.contributions
    *names, true_class = fit_labels([*lesson.classes, images.get_class_name(image)], 9, 76)
    predicted_class = names[result.predicted_label]
    runner_up_class = names[result.runner_up_label]

    patch_index = find_nearest_frame(frames, pixels, across, down)
    word = result.word_indices[patch_index]
    has_word = result.word_indices == word
    word_sum = contributions[has_word].sum()
    word_summary = (
        f"The chosen patch is word {word}. It occurs {format_count(int(has_word.sum()), 'time')} "
        f"(outlined), and adds {abs(word_sum):.3f} in all "
        f"for {predicted_class if word_sum >= 0 else runner_up_class}"
    )

    alt = f"Which patches favour {predicted_class}, and which {runner_up_class}. {word_summary}"
    figure = CaptionedFigure(4.05, lesson.format_caption(), alt)
    image_axes = figure.add_image(
        (0.1, 0.35, 3.7, 3.05),
        images.read_colour(image),
        f"True: {true_class}; predicted: {predicted_class}",
    )
    axes = figure.add_image(
        (3.9, 0.35, 3.7, 3.05),
        lighten_image(pixels),
        f"{predicted_class} against {runner_up_class}, patch by patch",
    )
    outline_patches(image_axes, frames[has_word])
    y, x = frames[patch_index]
    for panel in (image_axes, axes):
        panel.plot(x, y, "P", color=ORANGE, mec="black", ms=10)
        figure.targets.append(create_frame_targets(panel, frames, pixels, patch_index))
    top, left = frames[0] - 4
    bottom, right = frames[-1] + 4
    row_count = len(np.unique(frames[:, 0]))
    heat_map = contributions.reshape(row_count, -1)
    limit = np.percentile(abs(contributions), 95) + 1e-12
    colour_scale: dict[str, Any] = {"cmap": "RdBu", "vmin": -limit, "vmax": limit}
    axes.imshow(
        heat_map,
        extent=(left, right, bottom, top),
        alpha=0.9 * (abs(heat_map) / limit).clip(0, 1) ** 0.7,
        interpolation="nearest",
        **colour_scale,
    )

    colour_bar = figure.add_panel((7.72, 0.35, 0.15, 2.6), show_axis=False)
    colour_bar.imshow(np.linspace(limit, -limit, 64)[:, None], aspect="auto", **colour_scale)
    colour_bar_labels = [
        (0.4, f"for\n{predicted_class}"),
        (1.58, "neither"),
        (2.62, f"for\n{runner_up_class}"),
    ]
    for label_top, text in colour_bar_labels:
        figure.add_text(7.93, label_top, text, size=9, va="top", color=GREY)

    # Rounded before the subtraction, so that the printed numbers are consistent.
    positive_sum = round(float(contributions.clip(0).sum()), 2)
    negative_sum = round(float((-contributions).clip(0).sum()), 2)
    summary = (
        f"The {len(contributions):,} contributions add up: {positive_sum:.2f} for "
        f"{predicted_class} and {negative_sum:.2f} for {runner_up_class} leave a score margin "
        f"of about {positive_sum - negative_sum:.2f}."
    )
    figure.add_text(4.5, 3.7, summary, ha="center")
    figure.add_text(4.5, 3.92, f"{word_summary}.", ha="center")
    return figure
