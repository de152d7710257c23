"""For each exercise, a function of the same name that returns its cases and known mistakes.

Within a category the smallest case comes first, since feedback shows the first failure. Sizes are
odd numbers, so that a hard-coded size fails.

A note is shown on its failure code alone, so it states only what holds for the case: what is
special about the input, and what the docstring requires there. A cause belongs in `Plan.mistakes`,
whose output is compared with the student's, or in `type_notes`, which are shown only if the same
case passes with floats.

A case with a `row_stride` compares few rows. So it has a companion with many rows and few columns,
of which every row is compared: that exposes a row lost at the end of any block.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from scenewords.grading.cases import Case
from scenewords.utils.arrays import Array

Solver = Callable[..., Any]  # The reference solution, or a variant that makes a known mistake.

# Factors that expose an absolute threshold, and a minimum that starts at a finite number. They are
# powers of 2, so they change no rounding, and their squares fit in float32.
TINY = 2.0**-30
HUGE = 2.0**50
EPSILONS = (1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12)  # Often added to a denominator.

TINY_DESCRIPTION = "The values are tiny, and so are their differences."
HUGE_DESCRIPTION = "The values are huge."
OFFSET_DESCRIPTION = "The values differ by little, compared with their size."
MANY_ROWS_DESCRIPTION = "There are many rows, and every one counts."
OVERFLOW_NOTE = (
    "It works on floats and fails on uint8, in which 3 - 5 is 254, 16 * 16 is 0 and there are no "
    "fractions. Convert to float before any arithmetic."
)
TRUNCATION_NOTE = (
    "It fails when one array holds integers, and works when both hold floats. Convert both to "
    "float first."
)
INTEGER_NOTE = (
    "It works on floats and fails on these integers. An array of their type cannot hold fractions "
    "or large values, so convert to float first."
)


class Plan(NamedTuple):
    cases: Sequence[Case]
    mistakes: Sequence[tuple[Any, ...]] = ()  # A diagnosis, then functions that make the mistake.
    # The relative weight of each separable part that the validator names, for partial credit.
    part_weights: Mapping[str, float] = {}


def build_case(
    category: str,
    args: Mapping[str, Any],
    validator: str,
    options: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Case:
    """Return a case in which list arguments are arrays, so that small ones can be literals.

    `options` are the validator's, and `fields` are further fields of `Case`.
    """
    converted = {
        name: np.array(value) if isinstance(value, list) else value for name, value in args.items()
    }
    return Case(category, converted, validator, validator_options=dict(options or {}), **fields)


def create_case_factory(
    parameter_names: Sequence[str], validator: str, **default_options: Any
) -> Callable[..., Case]:
    """Return a `build_case` for one exercise, which takes that exercise's arguments by position.

    >>> make_case = create_case_factory(["values", "count"], "non_negative_close", atol=0.1)
    >>> case = make_case("edge cases", [1, 2], 3, description="Short.")
    >>> case.args, case.validator_options
    ({'values': array([1, 2]), 'count': 3}, {'atol': 0.1})
    """

    def make_case(
        category: str, *values: Any, options: Mapping[str, Any] | None = None, **fields: Any
    ) -> Case:
        args = dict(zip(parameter_names, values, strict=True))
        return build_case(
            category, args, validator, {**default_options, **(options or {})}, **fields
        )

    return make_case


def make_epsilon_mistake(location: str, compute: Solver) -> tuple[Any, ...]:
    """Return the mistake ``compute(epsilon, *args)``, which adds `epsilon` to `location`."""
    return (
        f"You add a small constant to {location}. It is not small beside these values.",
        *(partial(compute, epsilon) for epsilon in EPSILONS),
    )


def sample_floats(rng: np.random.Generator, *shape: int) -> Array:
    """Return values of both signs, with one decimal if they are few enough to be printed."""
    return rng.normal(0, 3, shape).round(1 if np.prod(shape) < 20 else 4)


def sample_uint8(rng: np.random.Generator, low: int, high: int, *shape: int) -> Array:
    """Return uniform values from `low` to ``high - 1``."""
    return rng.integers(low, high, shape, dtype=np.uint8)


def find_tied_labels(scores: Array, atol: float = 0) -> list[list[int]]:
    """Return the (row, column) pairs that tie, within `atol`, for a row's highest score."""
    is_best = scores >= scores.max(axis=1, keepdims=True) - atol
    return np.argwhere(is_best & (is_best.sum(axis=1, keepdims=True) > 1)).tolist()


def compute_max_squared_norm(*arrays: Array) -> float:
    """Return the largest squared norm of any row, which scales the rounding error of distances."""
    return float(np.square(np.vstack(arrays), dtype=float).sum(axis=1).max())
