"""Draw a failing case: points and centres, bars for a vector, or heat maps for a matrix."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from scenewords.grading.cases import Case
from scenewords.grading.debugging.differences import ArrayComparison
from scenewords.utils.arrays import Array

EXPECTED_COLOUR = "#0072b2"
ACTUAL_COLOUR = "#e69f00"
DIFFERENCE_COLOUR = "#d55e00"
ROW_SIZE = (9, 2.9)  # In inches.
MAX_BAR_COUNT = 60
MAX_POINT_COUNT = 2000
MAX_ANNOTATED_SIDE = 6  # A heat map of at most this many rows and columns shows its values.
CLUSTERING_PARAMETERS = ({"points", "n_words"}, {"points", "centres"})


def draw_case(
    case: Case,
    arguments: Mapping[str, Any],
    expected: Any,
    actual: Any,
    comparisons: Sequence[ArrayComparison],
) -> Figure | None:
    """Return a figure of `actual` beside `expected`, or None if the text shows as much."""
    if _has_centres(arguments, actual):
        figure, (row,) = _create_figure(1)
        _draw_centres(row.subplots(), arguments["points"], _get_first(expected), _get_first(actual))
        return figure
    comparisons = [part for part in comparisons if part.actual.size > 1 and part.actual.ndim <= 2]
    if not comparisons:
        return None
    figure, rows = _create_figure(len(comparisons))
    for row, part in zip(rows, comparisons, strict=True):
        if case.validator == "thumbnail":
            _draw_thumbnails(row, arguments["image"], part, arguments["size"])
        elif part.actual.ndim == 1:
            _draw_vectors(row.subplots(), part)
        else:
            _draw_matrices(row, part)
    return figure


def render_png(figure: Figure) -> bytes:
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=100, facecolor="white")
    return buffer.getvalue()


def _create_figure(row_count: int) -> tuple[Figure, Sequence[SubFigure]]:
    width, height = ROW_SIZE
    figure = Figure((width, height * row_count), layout="constrained")
    return figure, list(figure.subfigures(row_count, squeeze=False).flat)


def _get_first(value: Any) -> Any:
    return value[0] if isinstance(value, tuple) else value


def _has_centres(arguments: Mapping[str, Any], actual: Any) -> bool:
    """Return whether `actual` is, or starts with, the centres of a clustering of the points."""
    # With `count`, the exercise finds the neighbours among centres that it is given.
    is_clustering = "count" not in arguments and any(
        names <= arguments.keys() for names in CLUSTERING_PARAMETERS
    )
    centres = _get_first(actual)
    if not is_clustering or not isinstance(centres, np.ndarray):
        return False
    return centres.shape[1:] == arguments["points"].shape[1:]


def _draw_centres(axes: Axes, points: Array, expected: Array | None, actual: Array) -> None:
    """Draw the first two coordinates. One-dimensional points lie on a horizontal line."""

    def scatter_rows(rows: Array, **style: Any) -> None:
        y = rows[:, 1] if rows.shape[1] > 1 else np.zeros(len(rows))
        axes.scatter(rows[:, 0], y, **style)

    stride = len(points) // MAX_POINT_COUNT + 1
    scatter_rows(points[::stride], s=14, color="grey", label="points")
    if expected is not None:
        scatter_rows(expected, s=170, fc="none", ec=EXPECTED_COLOUR, label="expected centres")
    scatter_rows(actual, s=80, marker="x", lw=2, color=ACTUAL_COLOUR, label="your centres")
    dimension_count = points.shape[1]
    axes.set_xlabel("column 0")
    if dimension_count == 1:
        axes.set_yticks([])
    else:
        axes.set_ylabel("column 1")
        axes.set_aspect("equal", adjustable="datalim")
    if dimension_count > 2:
        axes.set_title(f"The first 2 of {dimension_count} columns")
    _add_legend(axes)


def _draw_vectors(axes: Axes, part: ArrayComparison) -> None:
    """Draw a window of at most `MAX_BAR_COUNT` elements that contains the first difference."""
    size = len(part.actual)
    start = max(0, min(int(part.is_different.argmax()) - 5, size - MAX_BAR_COUNT))
    indices = np.arange(start, min(size, start + MAX_BAR_COUNT))
    actual = _replace_non_finite(part.actual)
    axes.bar(indices - 0.2, part.expected[indices], 0.4, color=EXPECTED_COLOUR, label="expected")
    axes.bar(indices + 0.2, actual[indices], 0.4, color=ACTUAL_COLOUR, label="actual")
    for count, index in enumerate(indices[part.is_different[indices]]):
        label = None if count else "differs"
        style: dict[str, Any] = {"color": DIFFERENCE_COLOUR, "alpha": 0.13, "lw": 0, "zorder": 0}
        axes.axvspan(index - 0.5, index + 0.5, label=label, **style)
    window = f" ({len(indices)} of {size} shown)" if len(indices) < size else ""
    axes.set_xlabel(f"index in actual{part.label}{window}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _add_legend(axes)


def _draw_matrices(row: SubFigure, part: ArrayComparison) -> None:
    expected = part.expected.astype(float)
    actual = _replace_non_finite(part.actual)
    values = np.stack([expected, actual])
    limits = {"vmin": np.nanmin(values), "vmax": np.nanmax(values)}
    difference = actual - expected
    radius = np.nanmax(abs(difference), initial=0) or 1
    left, middle, right = row.subplots(1, 3)
    _draw_heat_map(left, f"expected{part.label}", expected, **limits)
    _draw_heat_map(middle, f"actual{part.label}", actual, **limits)
    _draw_heat_map(right, "actual - expected", difference, cmap="RdBu_r", vmin=-radius, vmax=radius)


def _draw_thumbnails(row: SubFigure, image: Array, part: ArrayComparison, size: int) -> None:
    images = {
        "image": image,
        "expected": part.expected.reshape(size, size),
        "actual": _replace_non_finite(part.actual).reshape(size, size),
    }
    for axes, (title, values) in zip(row.subplots(1, 3), images.items(), strict=True):
        _draw_heat_map(axes, title, values, cmap="gray", aspect="equal")


def _draw_heat_map(axes: Axes, title: str, values: Array, **style: Any) -> None:
    options: dict[str, Any] = {"aspect": "auto", "interpolation": "nearest"} | style
    image = axes.imshow(values, **options)
    axes.set_title(title)
    axes.locator_params(integer=True, min_n_ticks=1, nbins=6)
    if max(values.shape) > MAX_ANNOTATED_SIDE:
        axes.figure.colorbar(image, ax=axes)
        return
    box = {"facecolor": "white", "alpha": 0.8, "lw": 0, "pad": 1}
    for (y, x), value in np.ndenumerate(values):
        axes.text(x, y, f"{value:.3g}", ha="center", va="center", size=8, bbox=box)


def _add_legend(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _replace_non_finite(values: Array) -> Array:
    """Return `values` as floats, with NaN, which Matplotlib omits, for infinity."""
    return np.where(np.isfinite(values), values.astype(float), np.nan)
