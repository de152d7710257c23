"""One step of a sequential floating search for a vocabulary."""

from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from scenewords.notebook.draw.figure import BLUE, GREEN, GREY, RED, CaptionedFigure, format_percent
from scenewords.notebook.draw.patches import convert_to_tiles
from scenewords.notebook.draw.targets import Targets
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.notebook.lessons.image_set import Images
from scenewords.notebook.lessons.infrared import BASELINE_PARAMS, Search
from scenewords.utils.arrays import Indices
from scenewords.vision.report.montage import create_montage
from scenewords.vision.stages.descriptor.base import compute_block_means

COLUMN_COUNT = 17


def search(
    lesson: BaseLesson, found: Search, images: Images, step: int = 0, image: int = 0
) -> CaptionedFigure:
    """Show the search `found` up to `step`, its words, and the patches of the changed word."""
    subset = found.path[step]
    previous_subset = found.path[max(step - 1, 0)]
    is_removal = len(subset) < len(previous_subset)
    changed_words = set(subset) ^ set(previous_subset)
    changed_word = changed_words.pop() if changed_words else subset[0]
    displayed_words = _sort_by_insertion(found.path, step)
    changed_index = displayed_words.index(changed_word)
    colour = RED if is_removal else GREEN
    if step == 0:
        verb = "starts with"
    elif is_removal:
        verb = "removes"
    else:
        verb = "adds"

    code = lesson.code
    params = BASELINE_PARAMS
    source = images.image_sources[image]
    pixels = compute_block_means(source.read(params.max_side), params.shrink)
    displayed = compute_block_means(source.read(params.max_side, colour=True), params.shrink)
    words = found.candidates[displayed_words]
    word_tiles = convert_to_tiles(words)
    side = word_tiles.shape[-1]
    descriptors = code.gp_dc(code.extract_patches(pixels, side, params.step))
    is_match = code.nearest_words(descriptors, words) == changed_index
    patches_per_row = (pixels.shape[1] - side) // params.step + 1
    patch_rows, patch_columns = np.divmod(np.flatnonzero(is_match), patches_per_row)

    subset_sizes = get_subset_sizes(found)
    row_count = ceil(subset_sizes.max() / COLUMN_COUNT)
    montage_height = 0.52 * row_count
    figure = CaptionedFigure(
        3.6 + montage_height, lesson.format_caption(found.title), f"Step {step} of the search"
    )
    title = f"Score {found.scores[step]:.1%} with {len(subset)} words"
    axes = figure.add_panel((0.75, 0.35, 4.7, 2.35), title)
    _plot_scores(axes, found, step)
    points = np.column_stack([subset_sizes, found.scores])
    figure.targets.append(Targets(axes, points, step, lambda index: {"step": index}))

    title = f"That word {'had' if is_removal else 'has'} {is_match.mean():.1%} of these patches"
    axes = figure.add_image((5.7, 0.35, 3.2, 2.75), displayed, title)
    x = patch_columns * params.step + side // 2
    y = patch_rows * params.step + side // 2
    axes.plot(x, y, "s", color=colour, ms=3.5)

    tiles = np.full((row_count * COLUMN_COUNT, side, side), 255.0)
    tiles[: len(words)] = word_tiles
    figure.add_text(0.1, 3.45, f"Step {step} {verb} the framed word, which makes {len(subset)}:")
    axes = figure.add_image(
        (0.1, 3.55, 8.8, montage_height),
        create_montage(tiles, COLUMN_COUNT),
        interpolation="nearest",
    )
    row, column = divmod(changed_index, COLUMN_COUNT)
    corner = (column * (side + 1) - 0.5, row * (side + 1) - 0.5)
    axes.add_patch(Rectangle(corner, side, side, fill=False, color=colour, lw=3.5, clip_on=False))
    return figure


def get_subset_sizes(result: Search) -> Indices:
    """Return the number of selected words after each step."""
    return np.array([len(subset) for subset in result.path])


def find_removal_steps(result: Search) -> Indices:
    """Return the steps that remove a word, in increasing order."""
    return 1 + np.flatnonzero(np.diff(get_subset_sizes(result)) < 0)


def _plot_scores(axes: Axes, result: Search, step: int) -> None:
    """Plot the score against the subset size, highlighted up to `step`."""
    sizes = get_subset_sizes(result)
    scores = result.scores
    removals = find_removal_steps(result)
    removals = removals[removals <= step]
    axes.plot(sizes, scores, color=GREY, alpha=0.25, lw=1)
    axes.plot(sizes[: step + 1], scores[: step + 1], color=BLUE, lw=1.5)
    axes.plot(sizes[removals], scores[removals], "<", color=RED, ms=5, label="after a removal")
    axes.plot(sizes[step], scores[step], "o", color="black", mfc="none", ms=11)
    axes.set_xlabel("Words")
    if sizes[step] > sizes[0]:  # The low score of the initial pair would compress the y-axis.
        min_score = float(scores[sizes > sizes[0]].min())
        max_score = float(scores.max())
        axes.set_ylim(min_score - 0.01, max_score + 0.01)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(format_percent)
    axes.legend(frameon=False, loc="lower right", fontsize=9)


def _sort_by_insertion(path: list[list[int]], step: int) -> list[int]:
    """Return the words of `step`, including one that it removes, in order of insertion.

    This keeps the order of the tiles stable from one step to the next.
    """
    order = list(path[0])
    for index in range(1, step + 1):
        retained = [word for word in order if word in path[index - 1]]
        order = retained + [word for word in path[index] if word not in retained]
    return order
