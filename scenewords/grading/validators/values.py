"""Validators that compare the returned value with `Case.expected`."""

from dataclasses import replace
from typing import Any

import numpy as np

from scenewords.grading.call_result import Value
from scenewords.grading.cases import Case
from scenewords.grading.validators.base import (
    ValidationFailure,
    require_dtype,
    require_float_array,
    require_pair,
    squeeze_column,
)
from scenewords.utils.arrays import Array

RTOL = 1e-4
DEFAULT_ATOL = 1e-9
MAX_SMALL_ARRAY_SIZE = 12  # Feedback prints such an array, and a mismatch in it is easy to see.


def validate_non_negative_close(case: Case, value: Value) -> None:
    """Require non-negative values that equal the expected ones, within float32 rounding error.

    Options
    -------
    atol : absolute tolerance
    """
    actual = require_float_array(value, case.expected.shape)
    atol = case.validator_options.get("atol", DEFAULT_ATOL)
    _require_all_correct(case, actual, np.isclose(actual, case.expected, rtol=1e-5, atol=atol))
    if (actual < 0).any():
        raise ValidationFailure(
            "negative", f"Your answer contains {actual.min():.3g}, and must never be negative."
        )
    require_dtype(case, np.asarray(value), case.expected)


def validate_close(case: Case, value: Value) -> None:
    """Require values of either sign that equal the expected ones, within a tolerance.

    Options
    -------
    atol : absolute tolerance; a number, or one for each column
    column_ranges : [start, stop] by name, for each separable part of the result
    max_mismatch_fraction : the fraction of the values that may differ
    """
    atol = case.validator_options.get("atol", DEFAULT_ATOL)
    column_ranges = case.validator_options.get("column_ranges", {})
    try:
        _require_close(case, value, case.expected, atol)
    except ValidationFailure as failure:
        if column_ranges and failure.failure_code in ("wrong_value", "nan"):
            is_correct = _compare_arrays(case, value, case.expected, atol)
            is_part_correct = {
                name: bool(is_correct[..., start:stop].all())
                for name, (start, stop) in column_ranges.items()
            }
            _record_parts(failure, is_part_correct)
        raise


def validate_array_pair(case: Case, value: Value) -> None:
    """Require two arrays that equal the expected ones, each within its own tolerance.

    Options
    -------
    names : the name of each array
    atol : the absolute tolerance of each array
    max_mismatch_fraction : the fraction of each array's values that may differ
    """
    names = case.validator_options["names"]
    require_pair(value, *names)
    tolerances = case.validator_options["atol"]
    failures = {}
    for name, part, expected, atol in zip(names, value, case.expected, tolerances, strict=True):
        try:
            _require_close(case, part, expected, atol, f"`{name}`")
        except ValidationFailure as failure:
            if failure.failure_code == "wrong_value" and failure.text:
                failure.text = f"`{name}`: {failure.text}"
            failures[name] = failure
    if failures:
        # Wrong values matter more than a wrong dtype.
        first_failure = min(failures.values(), key=lambda failure: failure.failure_code == "dtype")
        _record_parts(first_failure, {name: name not in failures for name in names})
        raise first_failure


def validate_neighbours(case: Case, value: Value) -> None:
    """Like `validate_array_pair`, with a failure code for correct indices in the wrong order.

    Options
    -------
    tied_indices : other arrays of indices that are accepted too
    """
    require_pair(value, *case.validator_options["names"])
    actual = value[0]
    expected = case.expected[0]
    for tied_indices in case.validator_options.get("tied_indices", []):
        if np.array_equal(actual, tied_indices):
            expected = tied_indices
    try:
        validate_array_pair(replace(case, expected=[expected, case.expected[1]]), value)
    except ValidationFailure as failure:
        if failure.failure_code == "wrong_value" and np.array_equal(
            np.sort(actual), np.sort(expected)
        ):
            failure.failure_code = "order"
            failure.text = "These are the right centres, but the nearest must come first."
        raise


def validate_labels(case: Case, value: Value) -> None:
    """Require exactly the expected labels.

    Options
    -------
    tied_labels : (row, label) pairs that are accepted too
    """
    actual = require_float_array(squeeze_column(value, case.expected.shape), case.expected.shape)
    is_correct = actual == case.expected
    for row, label in case.validator_options.get("tied_labels", []):
        is_correct[row] |= actual[row] == label
    _require_all_correct(case, actual, is_correct)
    require_dtype(case, np.asarray(value), case.expected)


def validate_thumbnail(case: Case, value: Value) -> None:
    """Require mean 0 and norm 1, but only a similar image, since any resampling filter may do.

    Options
    -------
    min_similarity : lower bound on the cosine similarity to the expected thumbnail
    """
    actual = require_float_array(value, case.expected.shape)
    norm = np.linalg.norm(actual)
    if not case.expected.any():
        if norm > 1e-3:
            raise ValidationFailure("wrong_value", "A flat image must give zeros.")
    elif not norm:
        raise ValidationFailure("wrong_value", "It is all zero, but the image is not flat.")
    elif abs(actual.mean()) > 1e-4 * norm:
        raise ValidationFailure("mean", f"Its mean is {actual.mean():.3g}, not 0.")
    elif abs(actual.std() - 1) < 1e-3 or abs(actual.std(ddof=1) - 1) < 1e-3:
        raise ValidationFailure(
            "norm", "You made its standard deviation 1. It is the Euclidean norm that must be 1."
        )
    elif abs(norm - 1) > 1e-3:
        raise ValidationFailure("norm", f"Its Euclidean norm (length) is {norm:.4g}, not 1.")
    elif actual @ case.expected < case.validator_options["min_similarity"]:
        raise ValidationFailure(
            "wrong_value", "It is normalised, but is not a thumbnail of the whole image."
        )


def _require_close(
    case: Case, value: Any, expected: Array, atol: Any, subject: str = "Your answer"
) -> None:
    if not expected.size and isinstance(value, np.ndarray) and value.shape == (0,):
        return  # An empty list cannot have the expected number of columns.
    actual = require_float_array(squeeze_column(value, expected.shape), expected.shape, subject)
    is_correct = _compare_arrays(case, actual, expected, atol)
    if not is_correct.all():
        raise ValidationFailure(
            "wrong_value", _describe_mismatch(case, actual, expected, is_correct)
        )
    require_dtype(case, value, expected, subject)


def _compare_arrays(case: Case, actual: Any, expected: Array, atol: Any) -> Array:
    """Return a mask of the elements that are accepted. `actual` has the size of `expected`."""
    rtol = RTOL if expected.dtype.kind == "f" else 0
    is_correct = np.isclose(actual.reshape(expected.shape), expected, rtol=rtol, atol=atol)
    if "max_mismatch_fraction" in case.validator_options:
        is_correct |= np.mean(~is_correct) <= case.validator_options["max_mismatch_fraction"]
    return is_correct


def _record_parts(failure: ValidationFailure, is_part_correct: dict[str, bool]) -> None:
    failure.record_parts(is_part_correct)
    # A note for "wrong_value" is about the first part, so it does not apply if that is correct.
    if failure.failure_code == "wrong_value" and next(iter(is_part_correct.values())):
        failure.failure_code = "wrong_part"


def _require_all_correct(case: Case, actual: Array, is_correct: Array) -> None:
    if not is_correct.all():
        raise ValidationFailure(
            "wrong_value", _describe_mismatch(case, actual, case.expected, is_correct)
        )


def _describe_mismatch(case: Case, actual: Array, expected: Array, is_correct: Array) -> str:
    """Count the wrong elements and show the first, unless feedback prints the complete array."""
    if is_correct.all() or (actual.size <= MAX_SMALL_ARRAY_SIZE and case.row_stride == 1):
        return ""
    index = np.argwhere(~is_correct)[0].tolist()
    scope = (
        "of the values that were compared" if case.row_stride > 1 else f"values, first at {index}"
    )
    return (
        f"Wrong in {np.sum(~is_correct):,} of {actual.size:,} {scope}: "
        f"{actual[*index]:.6g} instead of {expected[*index]:.6g}."
    )
