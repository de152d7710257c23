"""Coerce what an exercise returns to numeric arrays.

The checks, the case packs, the pipeline and the lessons all use `coerce_result`, so a form of
result that passes its check is accepted everywhere.
"""

from typing import Any

import numpy as np

from .protocol import NUMERIC_KINDS

MAX_PARTS = 999


def coerce_result(value: Any, allow_parts: bool = True) -> Any:
    """Return `value` as a numeric array or, if that is impossible, the name of its type.

    With `allow_parts`, a pair of arrays or a ragged sequence becomes a list of such results.

    >>> coerce_result([[1, 2], [3]]), coerce_result(None)
    ([array([1, 2]), array([3])], 'NoneType')
    """
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if allow_parts and _is_array_pair(value):  # Stacking them would mix their dtypes.
        return [coerce_result(part, allow_parts=False) for part in value]
    is_sequence = isinstance(value, list | tuple)
    if is_sequence:
        value = [list(part) if isinstance(part, set | frozenset) else part for part in value]
    try:
        array = np.asarray(value)
        if array.dtype.kind in NUMERIC_KINDS:
            return array
    except ValueError:
        if allow_parts and is_sequence and len(value) <= MAX_PARTS:
            return [coerce_result(part, allow_parts=False) for part in value]
    return f"array of {value.dtype}" if isinstance(value, np.ndarray) else type(value).__name__


def subsample_rows(value: Any, row_stride: int) -> Any:
    """Return every `row_stride`-th row, from the last, of an array or of each array in a list."""
    if isinstance(value, list):
        return [subsample_rows(part, row_stride) for part in value]
    if row_stride > 1 and isinstance(value, np.ndarray) and value.ndim:
        return value[::-row_stride]
    return value


def _is_array_pair(value: Any) -> bool:
    is_pair = isinstance(value, tuple) and len(value) == 2
    return is_pair and all(isinstance(part, np.ndarray | list) for part in value)
