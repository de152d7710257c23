"""Parse an exercise's `axes` and `properties`: what its docstring promises, as data."""

import re
from typing import NamedTuple

from scenewords.utils.errors import ScenewordsError, create_unknown_name_error

ARRAY_PATTERN = r"\s*(\w*)\[([\w ,]*)\]\s*"
# Properties of one result. An optional operand selects an array of a pair, or columns, as in ":-1".
VALUE_PROPERTIES = (
    "non_negative",
    "non_positive",
    "at_most_one",
    "sum_to_one",
    "unit_norm",
    "zero_mean",
    "unit_std",
    "ascending",
    "integer",
    "fixed_sum",
)
# Properties that relate several calls. Their operands are names of axes, or of parameters.
AXIS_PROPERTIES = ("independent", "causal", "uses_every", "order_invariant", "repeat_invariant")
PARAMETER_PROPERTIES = ("depends_on", "shift_invariant", "scale_invariant", "padding_invariant")


class Signature(NamedTuple):
    """The axis names of each array, by the array's name. A single result's name is ''."""

    parameters: dict[str, list[str]]
    results: dict[str, list[str]]


class Property(NamedTuple):
    name: str
    operands: list[str]


def parse_signature(axes: str) -> Signature:
    """Parse the field `axes`, which may be empty.

    >>> parse_signature("words[descriptor] -> [word]")
    Signature(parameters={'words': ['descriptor']}, results={'': ['word']})
    """
    arrays = rf"{ARRAY_PATTERN}(,{ARRAY_PATTERN})*"
    if axes and not re.fullmatch(f"{arrays}->{arrays}", axes):
        raise ScenewordsError(f"'axes' must be like 'a[row, column] -> [row]', not {axes!r}.")
    parameters, _, results = axes.partition("->")
    return Signature(_parse_arrays(parameters), _parse_arrays(results))


def parse_property(text: str, signature: Signature) -> Property:
    """Parse an entry of the field `properties`, such as ``"shift_invariant: a, b"``."""
    name, _, operand_text = text.partition(":")
    operands = _split_names(operand_text)
    names = [*VALUE_PROPERTIES, *AXIS_PROPERTIES, *PARAMETER_PROPERTIES]
    if name not in names:
        raise create_unknown_name_error("property", name, names)
    if name not in VALUE_PROPERTIES and not operands:
        raise ScenewordsError(f"The property '{name}' needs an operand, as in '{name}: NAME'.")
    axes = [axis for axes in signature.parameters.values() for axis in axes]
    for operand in operands:
        if name in AXIS_PROPERTIES and operand not in axes:
            raise create_unknown_name_error("axis", operand, axes)
        is_selector = operand in signature.results or re.fullmatch(r":-\d+", operand)
        if name in VALUE_PROPERTIES and not is_selector:
            raise ScenewordsError(f"'{text}' must name a result in 'axes', or columns as in ':-1'.")
    return Property(name, operands)


def _parse_arrays(text: str) -> dict[str, list[str]]:
    return {name: _split_names(axes) for name, axes in re.findall(ARRAY_PATTERN, text)}


def _split_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
