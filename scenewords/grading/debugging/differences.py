"""Locate the differences between a case's expected value and the actual one."""

from typing import Any, NamedTuple

import numpy as np

from scenewords.grading.cases import Case
from scenewords.grading.validators.values import DEFAULT_ATOL, RTOL
from scenewords.utils.arrays import Array

MAX_LISTED_DIFFERENCES = 5
# These accept values other than `Case.expected`, so a difference from it need not be an error.
INEXACT_VALIDATORS = ("thumbnail", "linear_svm")


class ArrayComparison(NamedTuple):
    """The result, or one array of a pair, beside the expected array of the same shape."""

    label: str  # How to select it: "", "[0]" or "[1]".
    expected: Array
    actual: Array
    is_different: Array  # All false if the validator is inexact.

    def format_differences(self) -> list[str]:
        """Return a heading, and a line for each of the first elements that differ."""
        indices = np.argwhere(self.is_different)
        if not len(indices) or not self.expected.ndim:
            return []
        lines = [f"actual{self.label} differs in {len(indices)} of {self.expected.size} elements:"]
        for index in map(tuple, indices[:MAX_LISTED_DIFFERENCES].tolist()):
            values = f"expected {self.expected[index]:.7g}, got {self.actual[index]:.7g}"
            lines.append(f"  {list(index)}  {values}")
        if len(indices) > MAX_LISTED_DIFFERENCES:
            lines.append("  ...")
        return lines


def compare_arrays(case: Case, expected: Any, actual: Any) -> list[ArrayComparison]:
    """Compare each array of `expected` with that of `actual`, if their shapes are equal."""
    atol = case.validator_options.get("atol", DEFAULT_ATOL)
    parts = [("", expected, actual, atol)]
    if isinstance(expected, tuple) and isinstance(actual, tuple) and len(actual) == len(expected):
        tolerances = atol if isinstance(atol, list) else [atol] * len(expected)
        labels = [f"[{index}]" for index in range(len(expected))]
        parts = list(zip(labels, expected, actual, tolerances, strict=True))

    comparisons = []
    for label, expected_part, actual_part, tolerance in parts:
        if not _is_numeric(expected_part) or not _is_numeric(actual_part):
            continue
        if expected_part.shape != actual_part.shape:
            continue
        rtol = RTOL if expected_part.dtype.kind == "f" else 0
        is_different = ~np.isclose(actual_part, expected_part, rtol, tolerance)
        if case.validator in INEXACT_VALIDATORS:
            is_different = np.zeros_like(is_different)
        comparisons.append(ArrayComparison(label, expected_part, actual_part, is_different))
    return comparisons


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic)
