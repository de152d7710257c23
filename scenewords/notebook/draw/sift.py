"""Visualisations of SIFT descriptors."""

from math import ceil, floor
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle

from scenewords.notebook.draw.figure import BLUE, GREY, ORANGE, YELLOW, CaptionedFigure
from scenewords.notebook.draw.targets import create_frame_targets, find_nearest_frame
from scenewords.notebook.lessons.classic import Lesson
from scenewords.utils.arrays import Array, Floats
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.descriptors.dense_sift import dense_sift
from scenewords.vision.images.channels import to_grey

# A synthetic image, and its descriptors as computed by cyvlfeat.
VLFEAT_SAMPLE_PATH = Path(__file__).with_name("vlfeat.npz")
EXAMPLE_DESCRIPTOR_INDEX = 36  # A corner of the house in that image.
GRID_POINT_LIMIT = 5000  # A grid of this many points or more is not plotted.


def descriptor(
    lesson: Lesson, image: Array, across: float = 50, down: float = 50, size: int = 8, step: int = 8
) -> CaptionedFigure:
    """Show the descriptor nearest to `across` per cent of the width and `down` of the height."""
    frames, descriptors = dense_sift(to_grey(image), size, step)
    if not len(frames):
        height, width = image.shape[:2]
        raise ScenewordsError(
            f"No patch of size {size} fits in this image of {width} x {height} pixels. "
            "Lower `size`, or choose another image."
        )
    index = find_nearest_frame(frames, image, across, down)
    y, x = frames[index]
    top, left = frames[index] - 2 * size
    side = 4 * size

    figure = CaptionedFigure(
        3.3,
        lesson.format_caption(uses_code=False),
        f"An image, its patch at x = {x:g}, y = {y:g}, and the patch's SIFT descriptor",
    )
    axes = figure.add_image(
        (0.1, 0.35, 3.2, 2.85), image, f"{len(frames):,} descriptors, {step} pixels apart"
    )
    if len(frames) < GRID_POINT_LIMIT:
        axes.plot(frames[:, 1], frames[:, 0], ".", color=YELLOW, ms=min(step / 3, 4), mew=0)
    axes.add_patch(Rectangle((left, top), side, side, fill=False, color=ORANGE, linewidth=2))
    figure.targets.append(create_frame_targets(axes, frames, image, index))

    # A patch can overlap the border, beyond which `dense_sift` sees no new edge.
    rows = np.arange(floor(top), ceil(top + side) + 1)
    columns = np.arange(floor(left), ceil(left + side) + 1)
    axes = figure.add_image(
        (3.45, 0.35, 2.65, 2.65),
        image.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip"),
        f"One patch, {side} pixels wide",
        extent=(columns[0] - 0.5, columns[-1] + 0.5, rows[-1] + 0.5, rows[0] - 0.5),
        interpolation="nearest",
    )
    borders = _create_cell_borders() * size + (left, top)
    axes.add_collection(LineCollection(list(borders), colors=ORANGE))
    axes.set(xlim=(left, left + side), ylim=(top + side, top))

    axes = figure.add_panel((6.25, 0.35, 2.65, 2.65), "Its 4 x 4 x 8 values", show_axis=False)
    _plot_descriptor(axes, descriptors[index])
    figure.add_text(7.57, 3.2, "Rays point from dark to light", ha="center", size=9, color=GREY)
    return figure


def beside_vlfeat(lesson: Lesson) -> CaptionedFigure:
    """Compare `dense_sift` with cyvlfeat on a synthetic image.

    If cyvlfeat cannot be imported, its stored output is used.
    """
    with np.load(VLFEAT_SAMPLE_PATH) as stored:
        image = stored["image"]
        stored_descriptors = stored["descriptors"]
    try:
        _, vlfeat_descriptors = dense_sift(image, back_end="vlfeat")
        vlfeat_title = "cyvlfeat (run just now)"
    except ScenewordsError:
        vlfeat_descriptors = stored_descriptors
        vlfeat_title = "cyvlfeat (its stored output)"
    frames, descriptors = dense_sift(image)

    caption = lesson.format_caption("one synthetic image", uses_code=False)
    figure = CaptionedFigure(3.2, caption, "One descriptor from two implementations")
    axes = figure.add_image((0.2, 0.35, 2.5, 2.5), image, f"{len(descriptors)} descriptors")
    top, left = frames[EXAMPLE_DESCRIPTOR_INDEX] - 8
    axes.add_patch(Rectangle((left, top), 16, 16, fill=False, color=ORANGE, lw=2))
    axes = figure.add_panel((3.25, 0.35, 2.5, 2.5), "scenewords", show_axis=False)
    _plot_descriptor(axes, descriptors[EXAMPLE_DESCRIPTOR_INDEX])
    axes = figure.add_panel((6.3, 0.35, 2.5, 2.5), vlfeat_title, show_axis=False)
    _plot_descriptor(axes, vlfeat_descriptors[EXAMPLE_DESCRIPTOR_INDEX])
    max_difference = abs(descriptors - vlfeat_descriptors).max()
    summary = f"Of {descriptors.size:,} values, none differs by more than {max_difference:.3f}."
    figure.add_text(4.5, 3.1, summary, ha="center")
    return figure


def _plot_descriptor(axes: Axes, values: Floats) -> None:
    """Plot each cell's orientation histogram as eight rays, in proportion to its `values`."""
    rows, columns, bins = np.indices((4, 4, 8)).reshape(3, -1)
    centres = np.column_stack([columns, rows]) + 0.5
    angles = bins * np.pi / 4
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    lengths = 0.47 * values / values.max(initial=1)
    rays = np.stack([centres, centres + directions * lengths[:, None]], axis=1)
    axes.add_collection(LineCollection(list(_create_cell_borders()), colors="#cccccc"))
    axes.add_collection(LineCollection(list(rays), colors=BLUE, lw=2))
    axes.plot(*centres[::8].T, "o", color="black", markersize=2.5)
    axes.set(xlim=(-0.02, 4.02), ylim=(4.02, -0.02))


def _create_cell_borders() -> Floats:
    """Return the line segments of a 4 x 4 grid of unit cells, of shape (10, 2, 2)."""
    vertical = [[(x, 0), (x, 4)] for x in range(5)]
    horizontal = [[(0, y), (4, y)] for y in range(5)]
    return np.array(vertical + horizontal, dtype=float)
