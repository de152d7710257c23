"""Descriptors compared on the same images: their words, nearest patches and learning curves."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from scenewords.notebook.draw.charts import curves
from scenewords.notebook.draw.figure import (
    FIGURE_WIDTH,
    GREEN,
    GREY,
    ORANGE,
    RED,
    CaptionedFigure,
    format_count,
)
from scenewords.notebook.draw.targets import create_frame_targets, find_nearest_frame
from scenewords.notebook.lessons.dino import DescribedImages, DinoLesson
from scenewords.notebook.lessons.image_set import NO_LABEL
from scenewords.utils.arrays import Array, Floats, Indices

MATCH_COUNT = 5
CROP_INCHES = 1.2
CONTEXT_RADIUS = 0.16  # Of the crop around a match, as a fraction of the image's height.


def word_maps(
    lesson: DinoLesson,
    described: Mapping[str, DescribedImages],
    vocabularies: Mapping[str, Floats],
    image: int = 0,
    across: float = 50,
    down: float = 75,
) -> CaptionedFigure:
    """Colour each patch of an image by its word, under each descriptor in `described`.

    Dots mark the word of the patch that is `across` and `down` per cent into the image.
    """
    images = next(iter(described.values())).images
    pixels = lesson.read_rgb_image(images, image).astype(np.uint8)
    grid = _get_finest_grid(described, image) * len(pixels)
    grid_index = find_nearest_frame(grid, pixels, across, down)
    point_y, point_x, _ = grid[grid_index]
    class_name = images.get_class_name(image)
    words_by_name = {
        name: lesson.code.nearest_words(entry.descriptors[image], vocabularies[name])
        for name, entry in described.items()
    }

    column_width = FIGURE_WIDTH / (len(described) + 1)
    width = column_width - 0.1
    height = width * min(len(pixels) / pixels.shape[1], 1)
    figure = CaptionedFigure(
        height + 0.6,
        lesson.format_caption(),
        f"The words of an image of {class_name}, by descriptor, with that of "
        f"x = {point_x:.0f}, y = {point_y:.0f} marked",
    )
    axes = figure.add_image((0.05, 0.5, width, height), pixels, class_name)
    axes.plot(point_x, point_y, "+", color=ORANGE, ms=16, mew=3)
    figure.targets.append(create_frame_targets(axes, grid, pixels, grid_index))

    for column, (name, words) in enumerate(words_by_name.items(), start=1):
        frames = described[name].frames[image] * len(pixels)
        is_selected = words == words[find_nearest_frame(frames, pixels, across, down)]
        title = (
            f"{name}: {format_count(len(set(words)), 'different word')}\n"
            f"dots: {is_selected.sum()} of {len(words):,} patches"
        )
        box = (0.05 + column * column_width, 0.5, width, height)
        axes = figure.add_image(box, pixels, title)
        _plot_patch_colours(axes, frames, _project_to_rgb(vocabularies[name][words]))
        y, x, _ = frames[is_selected].T
        axes.plot(x, y, "o", color="white", mec="black", ms=5)
        figure.targets.append(create_frame_targets(axes, grid, pixels, grid_index))
    return figure


def similar_patches(
    lesson: DinoLesson,
    queries: Mapping[str, DescribedImages],
    candidates: Mapping[str, DescribedImages],
    image: int = 0,
    across: float = 50,
    down: float = 75,
) -> CaptionedFigure:
    """Show the patches of `candidates` that are nearest to one of `queries`, by descriptor.

    The query patch is `across` and `down` per cent into the image at index `image`.
    """
    images = next(iter(queries.values())).images
    pixels = lesson.read_rgb_image(images, image).astype(np.uint8)
    grid = _get_finest_grid(queries, image) * len(pixels)
    grid_index = find_nearest_frame(grid, pixels, across, down)
    point_y, point_x, _ = grid[grid_index]
    class_name = images.get_class_name(image)
    matches_by_name = {}
    for name, entry in queries.items():
        patch_index = find_nearest_frame(entry.frames[image] * len(pixels), pixels, across, down)
        descriptor = entry.descriptors[image][patch_index]
        matches_by_name[name] = find_similar_patches(lesson, descriptor, candidates[name])

    row_height = 1.8
    figure = CaptionedFigure(
        row_height * len(queries) + 0.1,
        lesson.format_caption(),
        f"The patches that are nearest to x = {point_x:.0f}, y = {point_y:.0f} in an image of "
        f"{class_name}, by descriptor",
    )
    axes = figure.add_image((0.05, 0.6, 2.4, row_height * len(queries) - 0.6), pixels, class_name)
    axes.plot(point_x, point_y, "s", color=ORANGE, fillstyle="none", ms=11, mew=2)
    figure.targets.append(create_frame_targets(axes, grid, pixels, grid_index))

    for row, (name, matches) in enumerate(matches_by_name.items()):
        top = 0.55 + row * row_height
        figure.add_text(2.6, top - 0.32, name, weight="bold")
        # One panel for the row is faster than one for each match. Its units are inches.
        axes = figure.add_panel((2.6, top, FIGURE_WIDTH - 2.6, CROP_INCHES), show_axis=False)
        axes.set(xlim=(2.6, FIGURE_WIDTH), ylim=(CROP_INCHES, 0))
        for column, (image_index, frame) in enumerate(matches):
            match_images = candidates[name].images
            match_class = lesson.classes[match_images.labels[image_index]]
            match_pixels = lesson.read_rgb_image(match_images, image_index).astype(np.uint8)
            left = 2.6 + 1.28 * column
            _plot_patch_in_context(axes, left, match_pixels, frame)
            mark, colour = ("✓", GREEN) if match_class == class_name else ("✗", RED)
            if images.labels[image] == NO_LABEL:
                mark, colour = "", GREY
            figure.add_text(left, top - 0.07, f"{mark} {match_class}", color=colour, size=9)
    return figure


def find_similar_patches(
    lesson: DinoLesson, descriptor: Floats, candidates: DescribedImages
) -> list[tuple[int, Floats]]:
    """Return the (image index, frame) of the nearest patches, at most one from each image."""
    distances = lesson.compute_distances(descriptor, candidates)
    image_order = np.argsort([row.min() for row in distances], kind="stable")
    return [
        (index, candidates.frames[index][distances[index].argmin()])
        for index in image_order[:MATCH_COUNT].tolist()
    ]


def learning_curves(
    lesson: DinoLesson,
    evaluators: Mapping[str, Callable[[Indices, float], float]],
    seed: int = 0,
    C: float = 10,
) -> CaptionedFigure:
    """Plot accuracy against the number of training images, which `seed` samples.

    Each of `evaluators` is called with indices into ``lesson.train`` and `C`, and returns the
    validation accuracy. All get the same indices, and each subset contains the smaller ones.
    """
    train = lesson.train
    max_size = int(np.bincount(train.labels).max())
    sizes = [2**power for power in range((max_size - 1).bit_length())] + [max_size]
    subsets = [train.split(size, np.random.default_rng(seed))[0] for size in sizes]
    indices = [np.flatnonzero(np.isin(train.rows, subset.rows)) for subset in subsets]
    lines = {name: [evaluate(rows, C) for rows in indices] for name, evaluate in evaluators.items()}
    figure = curves(
        lesson, sizes, lines, "Training images of each class", "Validation accuracy", log=True
    )
    figure.axes[0].set_ylim(0, 1.02)
    return figure


def _get_finest_grid(described: Mapping[str, DescribedImages], image: int) -> Floats:
    """Return the frames of the descriptor that has the most patches in the image at `image`."""
    return max((entry.frames[image] for entry in described.values()), key=len)


def _project_to_rgb(points: Floats) -> Floats:
    """Return the first three principal components of `points`, each scaled to run from 0 to 1."""
    distinct_points = np.unique(points, axis=0)
    centred = distinct_points - distinct_points.mean(axis=0)
    directions = np.linalg.svd(centred, full_matrices=False).Vh[:3]
    colours = np.zeros((len(points), 3))
    colours[:, : len(directions)] = points @ directions.T
    return (colours - colours.min(axis=0)) / np.maximum(np.ptp(colours, axis=0), 1e-9)


def _plot_patch_colours(axes: Axes, frames: Floats, colours: Floats) -> None:
    """Cover an image with a translucent cell for each of `frames`, which form a grid."""
    y_values, rows = np.unique(frames[:, 0], return_inverse=True)
    x_values, columns = np.unique(frames[:, 1], return_inverse=True)
    grid = np.zeros((len(y_values), len(x_values), 3))
    grid[rows, columns] = colours
    axes.pcolormesh(x_values, y_values, grid, shading="nearest", alpha=0.85)


def _plot_patch_in_context(axes: Axes, offset: float, image: Array, frame: Floats) -> None:
    """Plot a crop around the outlined `frame` at x = `offset`. The crop lies inside `image`."""
    height, width = image.shape[:2]
    y, x, side = frame * height
    crop_side = min(round(2 * CONTEXT_RADIUS * height), width)
    top = int(np.clip(round(y - crop_side / 2), 0, height - crop_side))
    left = int(np.clip(round(x - crop_side / 2), 0, width - crop_side))
    crop = image[top : top + crop_side, left : left + crop_side]
    axes.imshow(crop, extent=(offset, offset + CROP_INCHES, CROP_INCHES, 0), aspect="auto")
    scale = CROP_INCHES / crop_side
    x_limits = np.clip(x + 0.5 - left + np.array([-side, side]) / 2, 0, crop_side)
    y_limits = np.clip(y + 0.5 - top + np.array([-side, side]) / 2, 0, crop_side)
    corner = (offset + scale * x_limits[0], scale * y_limits[0])
    size = scale * np.ptp([x_limits, y_limits], axis=1)
    axes.add_patch(Rectangle(corner, *size, fill=False, ec=ORANGE, lw=2))
