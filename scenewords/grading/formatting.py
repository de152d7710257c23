"""Format calls, arrays and paragraphs as fixed-width text, for feedback messages."""

import re
from math import floor, log10
from textwrap import fill, indent
from typing import Any

import numpy as np

from scenewords.utils.arrays import Array

LINE_WIDTH = 88
LABEL_WIDTH = 10
MIN_DECIMALS = 4
MAX_SHOWN_ELEMENTS = 36
MAX_SHOWN_ARRAYS = 4
MAX_PRINTED_LINES = 8


def join_lines(*parts: str) -> str:
    """Join the non-empty `parts` with newlines."""
    return "\n".join(part for part in parts if part)


def wrap_paragraphs(*paragraphs: str) -> str:
    """Wrap each non-empty paragraph to `LINE_WIDTH`, and join them with newlines."""
    wrapped = [
        fill(text, LINE_WIDTH, break_on_hyphens=False, break_long_words=False)
        for text in paragraphs
    ]
    return join_lines(*wrapped)


def format_call(function_name: str, arguments: dict[str, Any]) -> str:
    """Format a call, with arrays as positional arguments and other values as keywords."""
    parts = [_format_argument(name, value) for name, value in arguments.items()]
    single_line = f"{function_name}({', '.join(parts)})"
    if len(single_line) <= LINE_WIDTH:
        return single_line
    lines = [fill(f"{part},", LINE_WIDTH, subsequent_indent=" ") for part in parts]
    return join_lines(f"{function_name}(", indent(join_lines(*lines), "    "), ")")


def format_comparison(expected: Any, actual: Any) -> str:
    """Format both values, with enough decimals for two digits of their largest difference."""
    difference = _compute_max_difference(expected, actual)
    decimals = max(MIN_DECIMALS, 1 - floor(log10(difference))) if difference else MIN_DECIMALS
    return join_lines(
        _format_labelled_value("expected", expected, decimals),
        _format_labelled_value("got", actual, decimals),
    )


def format_printed_output(output: str) -> str:
    """Quote the first lines that a function printed."""
    lines = [f"| {line}"[:LINE_WIDTH] for line in output.splitlines()]
    if not lines:
        return ""
    ellipsis = "| ..." if len(lines) > MAX_PRINTED_LINES else ""
    return join_lines("It printed:", *lines[:MAX_PRINTED_LINES], ellipsis)


def _format_argument(name: str, value: Any) -> str:
    if name == "rng" or isinstance(value, dict):  # A generator or a function has no literal.
        return name
    if isinstance(value, np.ndarray):
        return _format_array_literal(value)
    if isinstance(value, list) and value and isinstance(value[0], np.ndarray):
        if sum(array.size for array in value) > MAX_SHOWN_ELEMENTS:
            return f"<list of {len(value)} arrays>"
        return f"[{', '.join(map(_format_array_literal, value))}]"
    return f"{name}={value}"


def _format_array_literal(array: Array) -> str:
    if array.size > MAX_SHOWN_ELEMENTS or (array.ndim > 1 and not array.size):
        return _format_shape_and_dtype(array)
    text = str(array.tolist())
    if array.dtype.kind == "f":
        # Round to significant digits, not decimals, so that small values do not show as 0.
        digits = 6 if array.dtype == np.float32 else 11

        def round_literal(match: re.Match[str]) -> str:
            return repr(float(f"{float(match[0]):.{digits}g}"))

        text = re.sub(r"\d+\.\d+(e-\d+)?", round_literal, text)
    return f"np.{array.dtype}({text})" if array.dtype in (np.uint8, np.int8) else text


def _compute_max_difference(expected: Any, actual: Any) -> float:
    """Return the largest finite difference beyond rounding error; 0 if none can be measured."""
    if isinstance(expected, list) and not isinstance(actual, str) and np.iterable(actual):
        return max(map(_compute_max_difference, expected, actual, strict=False), default=0)
    if not isinstance(expected, np.ndarray) or not isinstance(actual, np.ndarray):
        return 0
    if actual.size != expected.size:
        return 0
    with np.errstate(all="ignore"):
        differences = abs(actual.reshape(expected.shape).astype(float) - expected)
    is_significant = np.isfinite(differences) & (differences > 1e-5 * abs(expected.astype(float)))
    return float(np.max(differences, initial=0, where=is_significant))


def _format_labelled_value(label: str, value: Any, decimals: int) -> str:
    if value is None or isinstance(value, str):
        return ""
    text = indent(_format_value(value, decimals), " " * LABEL_WIDTH)
    return label.ljust(LABEL_WIDTH) + text.lstrip()


def _format_value(value: Any, decimals: int) -> str:
    if isinstance(value, list):
        return "\n".join(_format_value(part, decimals) for part in value[:MAX_SHOWN_ARRAYS])
    if isinstance(value, str):
        return value
    if value.size > MAX_SHOWN_ELEMENTS or value.ndim > 3:
        return _format_shape_and_dtype(value)
    return np.array2string(value, LINE_WIDTH - LABEL_WIDTH, precision=decimals, suppress_small=True)


def _format_shape_and_dtype(array: Array) -> str:
    return f"<{' x '.join(map(str, array.shape))} array of {array.dtype}>"
