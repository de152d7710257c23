"""Find the documented properties that a returned value lacks."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from scenewords.course.contracts import parse_property, parse_signature
from scenewords.course.registry import Exercise
from scenewords.grading.axes import align_arrays, list_arrays
from scenewords.grading.case_runner import CaseResult
from scenewords.grading.finding import Finding
from scenewords.utils.arrays import Array

TOLERANCE = 1e-4


class Bound(NamedTuple):
    """A statistic of each row, and the range that a property allows it."""

    requirement: str
    statistic_name: str
    compute_statistic: Callable[..., Array]
    low: float = -np.inf
    high: float = np.inf
    is_relative: bool = False  # The range is relative to the expected row's statistic.

    def is_satisfied(self, rows: Array, expected_rows: Array) -> Array:
        statistic = self.compute_statistic(rows, axis=1)
        if self.is_relative:
            statistic = statistic - self.compute_statistic(expected_rows, axis=1)
        return (self.low - TOLERANCE <= statistic) & (statistic <= self.high + TOLERANCE)


def _compute_min_step(rows: Array, axis: int) -> Array:
    return np.diff(rows, axis=axis).min(axis=axis, initial=0)


def _compute_max_fraction(rows: Array, axis: int) -> Array:
    return abs(rows - rows.round()).max(axis=axis)


BOUNDS = {
    "non_negative": Bound("must not be negative", "the minimum", np.min, low=0),
    "non_positive": Bound("must not be above 0", "the maximum", np.max, high=0),
    "at_most_one": Bound("must not be above 1", "the maximum", np.max, high=1),
    "sum_to_one": Bound("must sum to 1", "the sum", np.sum, 1, 1),
    "fixed_sum": Bound("must add up to the right count", "one sum", np.sum, 0, 0, True),
    "unit_norm": Bound("must have a Euclidean norm of 1", "the norm", np.linalg.norm, 1, 1),
    "zero_mean": Bound("must have a mean of 0", "the mean", np.mean, 0, 0),
    "unit_std": Bound("must have a standard deviation of 1", "np.std", np.std, 1, 1),
    "ascending": Bound("must never decrease", "one step", _compute_min_step, low=0),
    "integer": Bound("must be integers", "one fractional part", _compute_max_fraction, high=0),
}


def find_broken_value_properties(exercise: Exercise, result: CaseResult) -> Iterator[Finding]:
    """Yield each property that a row of the expected value has, and the returned row lacks.

    So the docstring's exceptions, such as zeros for an empty input, need no declaration.
    """
    case = result.case
    signature = parse_signature(exercise.axes)
    expected_arrays = list_arrays(case.expected)
    actual_arrays = align_arrays(result.call_result.value, case.expected)
    names = list(signature.results) or [""] * len(expected_arrays)
    for text in exercise.properties:
        property_name, operands = parse_property(text, signature)
        bound = BOUNDS.get(property_name)
        selector = "".join(operands[:1])
        stop = int(selector[1:]) if selector.startswith(":") else None
        for name, expected, actual in zip(names, expected_arrays, actual_arrays, strict=False):
            if not bound or not (stop or selector in ("", name)):
                continue
            if case.row_stride > 1 and expected.ndim < 2:
                continue  # Only a part of the row is known.
            rows = np.atleast_2d(actual)[:, :stop]
            if not rows.size or not np.isfinite(rows).all():
                continue
            expected_rows = np.atleast_2d(expected)[:, :stop]
            is_broken = bound.is_satisfied(expected_rows, expected_rows)
            is_broken &= ~bound.is_satisfied(rows, expected_rows)
            if is_broken.any():
                statistic = bound.compute_statistic(rows, axis=1)[is_broken.argmax()]
                target = bound.compute_statistic(expected_rows, axis=1)[is_broken.argmax()]
                comparison = f", not {target:.5g}" if bound.is_relative else ""
                yield Finding(
                    f"{_format_subject(name, expected.ndim, stop)} {bound.requirement}.",
                    f"In yours, {bound.statistic_name} is {statistic:.5g}{comparison}.",
                )
                break


def _format_subject(name: str, ndim: int, stop: int | None) -> str:
    array = f"`{name}`" if name else "the result"
    if ndim == 0:
        return "The result"
    subject = f"The values in each row of {array}" if ndim > 1 else f"The values of {array}"
    if stop:
        subject += ", without the last," if stop == -1 else f", without the last {-stop},"
    return subject
