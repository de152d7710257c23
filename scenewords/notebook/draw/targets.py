"""The points of a figure that a click or an arrow key selects."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from scenewords.utils.arrays import Array, Floats

MIN_STEP_PIXELS = 0.01
SIDEWAYS_PENALTY = 3  # An arrow key prefers a target in line to a nearer one off to the side.


@dataclass(frozen=True, eq=False)
class Targets:
    """The selectable points of one panel. Methods use pixels from the figure's top left corner.

    Attributes
    ----------
    axes : Axes
        A click anywhere in it selects the nearest point.
    points : (n, 2) array
        Each target's (x, y), in the data coordinates of `axes`.
    selected_index : int
        The target from which an arrow key moves.
    get_arguments : callable
        Maps a target's index to the keyword arguments that draw the figure with it selected.
    """

    axes: Axes
    points: Array
    selected_index: int
    get_arguments: Callable[[int], Mapping[str, Any]]

    def get_bounds(self) -> tuple[float, float, float, float]:
        """Return the left, top, right and bottom of the panel, as last rendered."""
        left, bottom, right, top = map(float, self.axes.bbox.extents)
        height = float(self.axes.figure.bbox.height)
        return left, height - top, right, height - bottom

    def compute_positions(self) -> Floats:
        """Return the (x, y) of each target, as last rendered."""
        x, y = self.axes.transData.transform(self.points).T
        return np.column_stack([x, self.axes.figure.bbox.height - y])

    def find_nearest(self, x: float, y: float) -> int:
        return int(np.linalg.norm(self.compute_positions() - (x, y), axis=1).argmin())

    def find_neighbour(self, index: int, dx: int, dy: int) -> int:
        """Return the next target from `index` along the unit vector (dx, dy), or else `index`."""
        positions = self.compute_positions()
        offsets = positions - positions[index]
        forward = offsets @ (dx, dy)
        sideways = abs(offsets @ (dy, dx))
        costs = np.where(forward > MIN_STEP_PIXELS, forward + SIDEWAYS_PENALTY * sideways, np.inf)
        return int(costs.argmin()) if np.isfinite(costs.min()) else index


def create_grid_points(x_values: Array, y_values: Array) -> Array:
    """Return the (x, y) of every point of a grid, in row-major order."""
    return np.stack(np.meshgrid(x_values, y_values), axis=-1).reshape(-1, 2)


def create_cell_points(row_count: int, column_count: int) -> Array:
    """Return the centre of each cell of a matrix that imshow has drawn, in row-major order."""
    return create_grid_points(np.arange(column_count), np.arange(row_count))


def to_percentages(point: Array, image: Array) -> dict[str, float]:
    """Return the arguments `across` and `down` for the pixel (x, y) of `image`."""
    height, width = image.shape[:2]
    return {"across": 100 * float(point[0]) / width, "down": 100 * float(point[1]) / height}


def find_nearest_frame(frames: Array, image: Array, across: float, down: float) -> int:
    """Return the index of the (y, x, ...) row nearest to `across` and `down` % into `image`."""
    position = np.array([down, across]) / 100 * image.shape[:2]
    return int(np.linalg.norm(frames[:, :2] - position, axis=1).argmin())


def create_frame_targets(axes: Axes, frames: Array, image: Array, selected_index: int) -> Targets:
    """Return a target for each (y, x, ...) of `frames`, which sets `across` and `down`."""
    points = frames[:, [1, 0]]
    return Targets(axes, points, selected_index, lambda index: to_percentages(points[index], image))
