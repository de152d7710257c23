"""Name the positions in an exercise's arrays, and select from its arguments along a named axis."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scenewords.course.contracts import Signature, parse_signature
from scenewords.course.registry import Exercise
from scenewords.grading.call_result import has_values, list_parts
from scenewords.grading.case_runner import CaseResult
from scenewords.grading.cases import Case
from scenewords.grading.validators.values import DEFAULT_ATOL, RTOL
from scenewords.utils.arrays import Array, Indices

type Arguments = dict[str, Any]
type Coordinates = dict[str, Any]  # An index, or an array of indices, by axis name.


def _decode_pyramid_bin(indices: Indices, arguments: Arguments) -> Coordinates:
    cells, words = np.divmod(indices, arguments["n_words"])
    first_cells = (4 ** np.arange(arguments["levels"]) - 1) // 3
    levels = np.searchsorted(first_cells, cells, side="right") - 1
    rows, columns = np.divmod(cells - first_cells[levels], 2**levels)
    return {"level": levels, "cell row": rows, "cell column": columns, "word": words}


def _decode_hu_moment(indices: Indices, _: Arguments) -> Coordinates:
    return {"moment": np.array([f"h{index % 7 + 1}" for index in indices])}


def _decode_quadrant_moment(indices: Indices, arguments: Arguments) -> Coordinates:
    quadrants = np.array(["top left", "top right", "bottom left", "bottom right"])
    return {"quadrant": quadrants[indices // 7]} | _decode_hu_moment(indices, arguments)


# Axes whose index stands for other coordinates.
AXIS_DECODERS: dict[str, Callable[[Indices, Arguments], Coordinates]] = {
    "pyramid_bin": _decode_pyramid_bin,
    "hu_moment": _decode_hu_moment,
    "quadrant_moment": _decode_quadrant_moment,
}


def get_signature(exercise: Exercise, case: Case) -> Signature:
    """Return the exercise's axis names, or none if they do not fit the arrays of `case`."""
    signature = parse_signature(exercise.axes)
    for name, axes in signature.parameters.items():
        argument = case.args.get(name)
        ndim = 2 if isinstance(argument, dict) else getattr(argument, "ndim", None)  # Tiled.
        if ndim != len(axes):
            return Signature({}, {})
    return signature


def get_axis_sizes(signature: Signature, arguments: Arguments) -> dict[str, int]:
    return {
        axis: size
        for name, axes in signature.parameters.items()
        for axis, size in zip(axes, arguments[name].shape, strict=True)
    }


def take_along(array: Array, axes: Sequence[str], axis: str, indices: Indices) -> Array:
    """Select `indices` along `axis`, if that is one of the array's `axes`."""
    return array.take(indices, axes.index(axis)) if axis in axes else array


def take_arguments(
    signature: Signature, arguments: Arguments, axis: str, indices: Indices
) -> Arguments:
    return arguments | {
        name: take_along(arguments[name], axes, axis, indices)
        for name, axes in signature.parameters.items()
    }


def take_results(
    signature: Signature, arrays: Sequence[Array], axis: str, indices: Indices
) -> list[Array]:
    pairs = zip(arrays, signature.results.values(), strict=True)
    return [take_along(array, axes, axis, indices) for array, axes in pairs]


def list_arrays(value: Any) -> list[Array]:
    """Return the array, or the arrays of a pair, as floats; none if `value` is not numeric."""
    parts = list_parts(value)
    if not all(map(has_values, parts)):
        return []
    return [part.astype(float) for part in parts]


def align_arrays(value: Any, expected: Any) -> list[Array]:
    """Return the arrays of `value` in the shapes of `expected`; none if they do not have them."""
    if isinstance(expected, list) and has_values(value) and value.shape[:1] == (len(expected),):
        value = [np.asarray(part) for part in value]  # A pair may be stacked in one array.
    parts = list_parts(value)
    shapes = [array.shape for array in list_arrays(expected)]
    if len(parts) != len(shapes):
        return []
    for part, shape in zip(parts, shapes, strict=True):
        if not has_values(part) or part.shape not in (shape, (*shape, 1)):
            return []
    return [part.astype(float).reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


def find_wrong_elements(result: CaseResult) -> list[Array]:
    """Return a mask for each expected array; none if the case is not decided element by element."""
    case = result.case
    options = case.validator_options
    if case.validator not in ("close", "non_negative_close", "array_pair", "neighbours", "labels"):
        return []
    actual_arrays = align_arrays(result.call_result.value, case.expected)
    if not actual_arrays:
        return []
    atol = options.get("atol", DEFAULT_ATOL)
    tolerances = atol if isinstance(case.expected, list) else [atol]
    masks = [
        np.asarray(~np.isclose(actual, expected, rtol=RTOL, atol=tolerance))
        for actual, expected, tolerance in zip(
            actual_arrays, list_arrays(case.expected), tolerances, strict=True
        )
    ]
    for row, label in options.get("tied_labels", []):
        masks[0][row] &= actual_arrays[0][row] != label
    return masks


def get_checked_rows(case: Case, row_count: int) -> Indices:
    """Return the row of the whole result that each row of `case.expected` stands for."""
    return (
        np.arange(row_count)[:: -case.row_stride] if case.row_stride > 1 else np.arange(row_count)
    )


def format_position(coordinates: Coordinates) -> str:
    """Format one position.

    >>> format_position({"row of a": 2, "word": 0})
    'row 2 of a, word 0'
    """
    parts = []
    for axis, index in coordinates.items():
        noun, separator, owner = axis.partition(" of ")
        parts.append(f"{noun} {index}{separator}{owner}")
    return ", ".join(parts)


def pluralize_axis(axis: str) -> str:
    """Return the plural of an axis name.

    >>> pluralize_axis("row of a"), pluralize_axis("patch"), pluralize_axis("true class")
    ('rows of a', 'patches', 'true classes')
    """
    noun, separator, owner = axis.replace("_", " ").partition(" of ")
    suffix = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{noun}{suffix}{separator}{owner}"


def describe_wrong_position(exercise: Exercise, result: CaseResult) -> str:
    """Name the first wrong element, and any coordinate that all the wrong elements share."""
    case = result.case
    signature = get_signature(exercise, case)
    masks = find_wrong_elements(result)
    if len(masks) != len(signature.results):
        return ""
    for index, (name, axes) in enumerate(signature.results.items()):
        mask = masks[index]
        if mask.ndim != len(axes) or mask.size < 2 or not mask.any():
            continue
        coordinates = _list_coordinates(case, signature, axes, mask.shape)
        if not coordinates:
            continue
        is_wrong = mask.ravel()
        wrong_indices = np.flatnonzero(is_wrong)
        first = wrong_indices[0]
        position = format_position({axis: values[first] for axis, values in coordinates.items()})
        actual = align_arrays(result.call_result.value, case.expected)[index].flat[first]
        expected = list_arrays(case.expected)[index].flat[first]
        subject = f" in `{name}`" if name else ""
        assert result.validation_failure
        if "instead of" in result.validation_failure.text:  # The validator has shown the values.
            text = f"That is {position}."
        else:
            text = f"First wrong{subject}: {position} ({actual:.6g} instead of {expected:.6g})."
        shared = {
            axis: values[first]
            for axis, values in coordinates.items()
            if len(set(values[is_wrong])) == 1 < len(set(values))
        }
        if shared and len(wrong_indices) > 2:
            text += f" All {len(wrong_indices):,} wrong values are in {format_position(shared)}."
        return text
    return ""


def _list_coordinates(
    case: Case, signature: Signature, axes: list[str], shape: tuple[int, ...]
) -> Coordinates:
    """Return each element's index in the whole result along each axis, in row-major order."""
    grids = [grid.ravel() for grid in np.indices(shape)]
    if case.row_stride > 1:
        rows = get_checked_rows(case, _get_row_count(signature, case, axes[0]))
        if len(rows) != shape[0]:
            return {}
        grids[0] = rows[grids[0]]
    coordinates: Coordinates = {}
    for axis, grid in zip(axes, grids, strict=True):
        decoder = AXIS_DECODERS.get(axis)
        coordinates |= decoder(grid, case.args) if decoder else {axis: grid}
    return coordinates


def _get_row_count(signature: Signature, case: Case, axis: str) -> int:
    """Return the length of a result whose first axis is `axis`, or 0 if the arguments lack it."""
    if axis == "pyramid_bin":
        return case.args["n_words"] * (4 ** case.args["levels"] - 1) // 3
    sizes = get_axis_sizes(signature, case.expand_arguments())
    return sizes.get(axis, case.args.get(f"n_{pluralize_axis(axis)}", 0))
