"""Find a relation between the returned and the expected values that holds across cases."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from scenewords.course.registry import Exercise
from scenewords.grading.axes import (
    align_arrays,
    get_axis_sizes,
    get_signature,
    list_arrays,
    pluralize_axis,
)
from scenewords.grading.case_runner import CaseResult
from scenewords.grading.finding import Finding
from scenewords.grading.validators.values import RTOL
from scenewords.utils.arrays import Array

SWAPPED_MESSAGE = "Your two arrays are right, but you return them in the wrong order."
MAX_MATCHED_ROWS = 50
MIN_CASE_COUNT = 2  # On one small case, a relation may hold by chance.


class Part(NamedTuple):
    """The whole of a case's result, one array of a pair, or a named range of columns."""

    axes: Sequence[str]
    actual: Array
    expected: Array
    quantities: dict[str, float]  # The case's sizes and numeric arguments, by description.


def split_parts(result: CaseResult, value: object) -> dict[str, Array]:
    """Return the named parts of `value`, which has the form of the case's expected value."""
    options = result.case.validator_options
    arrays = align_arrays(value, result.case.expected)
    if len(arrays) != 1:
        return dict(zip(options.get("names", []), arrays, strict=False))
    parts = {"": arrays[0]}
    if result.case.row_stride == 1 or arrays[0].ndim > 1:
        for name, (start, stop) in options.get("column_ranges", {}).items():
            parts[name] = arrays[0][..., start:stop]
    return parts


def is_close(actual: Array, target: Array) -> bool:
    if actual.shape != target.shape:
        return False
    return np.allclose(actual, target, RTOL, 1e-6 * np.max(abs(target), initial=0))


def fit_factor(actual: Array, target: Array) -> float:
    """Return the nonzero factor that turns `target` into `actual`, or NaN if none does."""
    factor = np.vdot(actual, target) / np.vdot(target, target)
    return float(factor) if factor and is_close(actual, factor * target) else np.nan


def find_value_relations(exercise: Exercise, failures: Sequence[CaseResult]) -> Iterator[Finding]:
    """Yield the relation, if any, of each part that is wrong in the first of `failures`."""
    parts_by_name: dict[str, list[Part]] = {}
    result_axes = get_signature(exercise, failures[0].case).results
    for result in failures:
        expected_parts = split_parts(result, result.case.expected)
        quantities = _list_quantities(exercise, result)
        for name, actual in split_parts(result, result.call_result.value).items():
            expected = expected_parts[name]
            axes = result_axes.get(name, result_axes.get("", []))
            is_wrong = np.isfinite(actual).all() and not is_close(actual, expected)
            if is_wrong and (result is failures[0] or name in parts_by_name):
                parts_by_name.setdefault(name, []).append(Part(axes, actual, expected, quantities))
    if _are_swapped(failures[0]):
        yield Finding(SWAPPED_MESSAGE)
        return
    if len(parts_by_name) < len(split_parts(failures[0], failures[0].case.expected)):
        parts_by_name.pop("", None)  # Some part is right, so describe only the others.
    for name, parts in parts_by_name.items():
        if relation := _find_relation(parts):
            subject = f"For {name}, your" if name else "Your"
            yield Finding(f"{subject} values {relation.mistake}", relation.detail)
            if not name:
                return


def _are_swapped(result: CaseResult) -> bool:
    expected = result.case.expected
    if not isinstance(expected, list) or len(expected) != 2:
        return False
    arrays = align_arrays(result.call_result.value, expected[::-1])
    return bool(arrays) and all(map(is_close, arrays, list_arrays(expected[::-1]), strict=True))


def _shift_values(array: Array, step: int) -> Array:
    """Shift along the last axis, with zeros in the positions that are left."""
    shifted = np.roll(np.atleast_1d(array), step, axis=-1)
    shifted[..., 0 if step > 0 else -1] = 0
    return shifted


def _wrap_values(array: Array, bit_count: int) -> Array:
    return np.where(array >= 2**bit_count, array % 2**bit_count, array)


def _flip_axis(array: Array, axis: int) -> Array:
    return np.flip(np.atleast_1d(array), axis)


# Functions of the expected array, by what to say if the returned one equals the function's value.
ELEMENT_TRANSFORMS: dict[str, Callable[[Array], Array]] = {
    "are all 0": np.zeros_like,
    "have the opposite sign": np.negative,
    "have lost their signs": np.abs,
    "are the squares of the expected ones": np.square,
    "are the square roots of the expected ones": np.sqrt,
    "are the reciprocals of the expected ones": np.reciprocal,
    "are the exponentials of the expected ones": np.exp,
    "are the logarithms of the expected ones": np.log,
    "are 1 minus the expected ones": partial(np.subtract, 1),
    "are the expected ones, truncated to integers": np.trunc,
    "have overflowed an 8-bit integer type": partial(_wrap_values, bit_count=8),
    "have overflowed a 16-bit integer type": partial(_wrap_values, bit_count=16),
    **{
        f"are the expected ones, rounded to {count} decimals": methodcaller("round", count)
        for count in range(5)
    },
}
# The same for rearrangements, which are recognised under a wrong scale too.
POSITION_TRANSFORMS: dict[str, Callable[[Array], Array]] = {
    "are transposed: rows and columns are swapped": np.transpose,
    "are in reverse order": partial(_flip_axis, axis=-1),
    "have their rows in reverse order": partial(_flip_axis, axis=0),
    "are one index too early, and the first is lost": partial(_shift_values, step=-1),
    "are one index too late, and the last is lost": partial(_shift_values, step=1),
    "are one index too early, and the first has wrapped round": partial(np.roll, shift=-1),
    "are one index too late, and the last has wrapped round": partial(np.roll, shift=1),
}


def _find_relation(parts: Sequence[Part]) -> Finding | None:
    """Return the simplest relation that holds for the first of `parts`, and for most of them."""

    def holds_for_most_parts(predicate: Callable[[Array, Array], object]) -> bool:
        matches = [bool(predicate(part.actual, part.expected)) for part in parts]
        has_evidence = sum(matches) >= MIN_CASE_COUNT or parts[0].expected.size >= 8
        return matches[0] and has_evidence and sum(matches) > len(matches) / 2

    for text, transform in (ELEMENT_TRANSFORMS | POSITION_TRANSFORMS).items():
        if holds_for_most_parts(partial(_is_transform, transform)):
            return Finding(f"{text}.")
    factors = [fit_factor(part.actual, part.expected) for part in parts]
    offsets = [_fit_offset(part.actual, part.expected) for part in parts]
    has_many_values = any(np.count_nonzero(part.expected) > 2 for part in parts)
    if np.isfinite(offsets).all() and len(parts) > 1 and np.allclose(offsets, offsets[0]):
        return Finding("are all off by the same amount.", f"Each is {offsets[0]:+.5g} off.")
    if holds_for_most_parts(lambda actual, expected: np.isfinite(fit_factor(actual, expected))):
        detail = _describe_factor(factors, parts)
        if detail or has_many_values:
            detail = detail or f"Here they are {factors[0]:.5g} times the expected ones."
            return Finding("are right except for one common factor.", detail)
    if has_many_values and holds_for_most_parts(
        lambda actual, expected: np.isfinite(_fit_offset(actual, expected))
    ):
        return Finding("are all off by the same amount.", f"Here each is {offsets[0]:+.5g} off.")
    if not has_many_values:
        return None
    for text, transform in POSITION_TRANSFORMS.items():
        if holds_for_most_parts(partial(_is_scaled_transform, transform)):
            return Finding(f"{text}.", "Their scale is wrong too.")
    has_fractions = any((part.actual % 1).any() for part in parts)  # Indices would fit by chance.
    for axis, noun in enumerate(parts[0].axes if has_fractions else []):
        if holds_for_most_parts(partial(_has_factor_per_slice, axis)):
            return Finding(f"are right except for one factor for each {noun}.")
        if holds_for_most_parts(partial(_has_offset_per_slice, axis)):
            return Finding(f"are right except for one added or missing term for each {noun}.")
    if holds_for_most_parts(_is_incomplete):
        return Finding("are right wherever they are not 0, so some entries are left out.")
    if holds_for_most_parts(_has_one_filled_row):
        return Finding("are 0 in all rows but one.")
    if holds_for_most_parts(_is_permutation):
        return Finding("are the expected ones, in another order.")
    return None


def _is_permutation(actual: Array, expected: Array) -> bool:
    has_evidence = len(np.unique(expected)) > 3  # Any two masks of equal count are permutations.
    return has_evidence and is_close(np.sort(actual, None), np.sort(expected, None))


def _is_incomplete(actual: Array, expected: Array) -> bool:
    is_filled = actual != 0
    return int(is_filled.sum()) > 2 and is_close(actual[is_filled], expected[is_filled])


def _has_one_filled_row(actual: Array, expected: Array) -> bool:
    if actual.ndim != 2:
        return False
    return bool(np.count_nonzero(actual.any(axis=1)) == 1 < np.count_nonzero(expected.any(axis=1)))


def _fit_offset(actual: Array, target: Array) -> float:
    offset = np.mean(actual - target)
    is_uniform = np.ptp(actual - target) <= 100 * RTOL * abs(offset)
    return float(offset) if is_uniform else np.nan


def _is_transform(transform: Callable[[Array], Array], actual: Array, expected: Array) -> bool:
    return is_close(actual, transform(expected))


def _is_scaled_transform(
    transform: Callable[[Array], Array], actual: Array, expected: Array
) -> bool:
    target = transform(expected)
    return target.shape == actual.shape and fit_factor(actual, target) > 0


def _has_factor_per_slice(axis: int, actual: Array, expected: Array) -> bool:
    if actual.ndim != 2 or actual.shape[1 - axis] < 2:
        return False
    pairs = zip(np.moveaxis(actual, axis, 0), np.moveaxis(expected, axis, 0), strict=True)
    return all(is_close(*pair) or np.isfinite(fit_factor(*pair)) for pair in pairs)


def _has_offset_per_slice(axis: int, actual: Array, expected: Array) -> bool:
    if actual.ndim != 2 or actual.shape[1 - axis] < 2:
        return False
    return is_close(actual - (actual - expected).mean(1 - axis, keepdims=True), expected)


def _describe_factor(factors: Sequence[float], parts: Sequence[Part]) -> str:
    """Name the constant, size or argument that equals the factor in every case; else ''."""
    cases = [pair for pair in zip(factors, parts, strict=True) if np.isfinite(pair[0])]
    values = np.array([factor for factor, _ in cases])
    if len(cases) < MIN_CASE_COUNT:
        return ""
    if np.allclose(values, values[0], rtol=RTOL, atol=0):
        if abs(values[0]) < 1:
            return f"In every case they are the expected ones divided by {1 / values[0]:.5g}."
        return f"In every case they are {values[0]:.5g} times the expected ones."
    for name in parts[0].quantities:
        sizes = np.array([part.quantities.get(name, np.nan) for _, part in cases])
        formulas = {
            f"times {name}": sizes,
            f"divided by {name}": 1 / sizes,
            f"times the square root of {name}": np.sqrt(sizes),
            f"divided by the square root of {name}": 1 / np.sqrt(sizes),
            f"times n / (n - 1), where n is {name}": sizes / (sizes - 1),
            f"times sqrt((n - 1) / n), where n is {name}": np.sqrt((sizes - 1) / sizes),
        }
        for text, candidates in formulas.items():
            if np.allclose(values, candidates, rtol=RTOL, atol=0):
                return f"In every case they are the expected ones {text}."
    return ""


def _list_quantities(exercise: Exercise, result: CaseResult) -> dict[str, float]:
    arguments = result.case.expand_arguments()
    sizes = get_axis_sizes(get_signature(exercise, result.case), arguments)
    numbers = {
        f"`{name}`": value for name, value in arguments.items() if type(value) in (int, float)
    }
    return numbers | {f"the number of {pluralize_axis(axis)}": size for axis, size in sizes.items()}


def find_shape_relation(exercise: Exercise, failures: Sequence[CaseResult]) -> Iterator[Finding]:
    """Explain the first failure's wrong shape, by what that shape depends on in all `failures`."""
    results = [
        result
        for result in failures
        if result.failure_code == "shape" and result.case.row_stride == 1
    ]
    signature = get_signature(exercise, failures[0].case)
    if not results or results[0] is not failures[0]:
        return
    if _are_swapped(failures[0]):
        yield Finding(SWAPPED_MESSAGE)
        return
    for index, (name, axes) in enumerate(signature.results.items()):
        parts = []
        for result in results:
            actual = list_arrays(result.call_result.value)
            expected = list_arrays(result.case.expected)
            if len(actual) == len(expected) == len(signature.results):
                quantities = _list_quantities(exercise, result)
                parts.append(Part(axes, actual[index], expected[index], quantities))
        if parts and parts[0].actual.shape != parts[0].expected.shape:
            yield _explain_shape(f"`{name}`" if name else "The result", axes, parts)
            return


def _explain_shape(subject: str, axes: Sequence[str], parts: Sequence[Part]) -> Finding:
    actual, expected = parts[0].actual, parts[0].expected
    layout = ", ".join(map(pluralize_axis, axes))
    requirement = f"{subject} must have the shape ({layout})."
    if len(axes) < 2:
        requirement = f"{subject} must be {'a flat array' if axes else 'one number'}."
    if is_close(actual.T, expected):
        return Finding(f"{subject} is transposed.", f"Its shape must be ({layout}).")
    if is_close(actual.ravel(), expected.ravel()):
        return Finding(requirement, "Your values are right: only their shape is not.")
    if not actual.ndim == expected.ndim == len(axes):
        return Finding(requirement, f"Yours has ndim={actual.ndim}, not {expected.ndim}.")
    parts = [part for part in parts if part.actual.ndim == expected.ndim]
    axis = np.flatnonzero(np.not_equal(actual.shape, expected.shape))[0]
    lengths = np.array([part.actual.shape[axis] for part in parts])
    excesses = lengths - [part.expected.shape[axis] for part in parts]
    details = []
    if len(parts) > MIN_CASE_COUNT and np.ptp(lengths):
        if np.ptp(excesses) == 0:
            details.append(f"It is always off by {abs(excesses[0])}.")
        details += [
            f"Their number always equals {name}."
            for name in parts[0].quantities
            if np.array_equal(lengths, [part.quantities.get(name, np.nan) for part in parts])
        ]
    shorter, longer = sorted([actual, expected], key=lambda array: array.shape[axis])
    indices = np.arange(shorter.shape[axis])
    problem = "an extra part" if longer is actual else "a part missing"
    matches = [
        f"Your values are right, with {problem} at the {end}."
        for end, selection in [("end", indices), ("start", indices - len(indices))]
        if shorter.any() and is_close(longer.take(selection, axis), shorter)
    ]
    if actual.ndim == 2 and len(actual) < len(expected) <= MAX_MATCHED_ROWS:
        is_present = np.array([any(is_close(row, target) for row in actual) for target in expected])
        if is_present.sum() == len(actual) > 0:
            matches.append(f"Yours are right, but {axes[0]} {is_present.argmin()} is missing.")
    quantifier = "many" if longer is actual else "few"
    mistake = f"{subject} has too {quantifier} {pluralize_axis(axes[axis])}."
    return Finding(mistake, " ".join(details[:1] + matches[:1]))
