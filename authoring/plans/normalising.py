"""Cases for root_sift and power_normalise."""

import numpy as np

from authoring.plans import (
    INTEGER_NOTE,
    MANY_ROWS_DESCRIPTION,
    Plan,
    Solver,
    create_case_factory,
    make_epsilon_mistake,
    sample_floats,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, describe_tiled_array
from scenewords.utils.arrays import Array

ZERO_ROW_NOTES = dict.fromkeys(
    ["nan", "wrong_value"], "This input has a row of zeros, which must stay zero."
)
SMALL_VALUE_NOTES = {"wrong_value": "Small values count like any others."}
WRONG_AXIS_DIAGNOSIS = (
    "Each row must be scaled by its own values, not by a column's or the whole array's."
)


def _normalise_rows(rows: Array, order: int = 2) -> Array:
    return rows / np.linalg.norm(rows, order, axis=1, keepdims=True)


def root_sift(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["descriptors"], "close", atol=1e-6)

    uint8_notes = dict.fromkeys(["wrong_value", "nan"], INTEGER_NOTE)
    cases = [
        make_case(ORDINARY, [[1.0, 3, 0], [8, 8, 9]]),
        make_case(ORDINARY, abs(sample_floats(rng, 3, 3)) + 1),
        make_case(ORDINARY, sample_uint8(rng, 0, 256, 7, 128).astype(np.float32)),
        make_case(EDGE, [[0.0, 0], [1, 3]], notes=ZERO_ROW_NOTES),
        make_case(EDGE, np.zeros((0, 3)), description="An image may have no descriptors."),
        make_case(EDGE, sample_uint8(rng, 99, 256, 2, 5), type_notes=uint8_notes),
        make_case(EDGE, rng.integers(4, 10, (2, 3)) / 1000, notes=SMALL_VALUE_NOTES),
        make_case(EDGE, [[0.01, 0, 0], [1e-9, 255, 0]], notes=SMALL_VALUE_NOTES),
        make_case(
            REALISTIC,
            describe_tiled_array(10_007, sample_uint8(rng, 1, 256, 53, 2)),
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(10_007, sample_uint8(rng, 0, 256, 53, 128)),
            row_stride=499,
        ),
    ]
    return Plan(
        cases,
        [
            ("The square root is missing.", lambda x: _normalise_rows(x, 1)),
            ("Scale each row to sum to 1 before the root.", lambda x: np.sqrt(x, dtype=float)),
            (
                "Divide by the sum, not by the Euclidean norm.",
                lambda x: np.sqrt(_normalise_rows(x)),
            ),
            (
                "Divide first, and take the root last.",
                lambda x: _normalise_rows(np.sqrt(x, dtype=float), 1),
            ),
            (
                WRONG_AXIS_DIAGNOSIS,
                lambda x: solve(x.T).T,
                lambda x: np.sqrt(x / x.sum()),
                lambda x: np.sqrt(x / x.sum(axis=1)),
            ),
            make_epsilon_mistake(
                "each sum", lambda epsilon, x: np.sqrt(x / (x.sum(axis=1, keepdims=True) + epsilon))
            ),
            (
                "Divide by each row's sum, not by its maximum or its mean.",
                lambda x: np.sqrt(x / x.max(axis=1, keepdims=True)),
                lambda x: solve(x) * x.shape[1] ** 0.5,
            ),
            (
                "You clamp each sum to at least 1. A sum may be smaller, and only 0 is special.",
                lambda x: np.sqrt(x / x.sum(axis=1, keepdims=True).clip(1)),
            ),
            (
                "You add a small constant to every value, so zeros do not stay 0.",
                *(
                    lambda x, epsilon=epsilon: solve(x + epsilon)
                    for epsilon in (1e-6, 1e-7, 1e-8, 1e-10, 1e-12)
                ),
            ),
            (
                "You drop the rows of zeros. They must stay, as zeros.",
                lambda x: solve(x)[x.any(axis=1)],
            ),
        ],
    )


def power_normalise(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["features"], "close", atol=1e-6)

    def compute_signed_root(x: Array) -> Array:
        return np.sign(x) * np.sqrt(abs(x))

    negative_notes = {"nan": "This input has negative values, and a negative number has no root."}
    cases = [
        make_case(ORDINARY, [[-1.0, 4, 0], [9, -4, 3]], notes=negative_notes),
        make_case(ORDINARY, sample_floats(rng, 3, 3)),
        make_case(ORDINARY, sample_floats(rng, 7, 101).astype(np.float32)),
        make_case(EDGE, [[0.0, 0], [1, -3]], notes=ZERO_ROW_NOTES),
        make_case(EDGE, [[-4, 1, 2]], type_notes={"wrong_value": INTEGER_NOTE}),
        make_case(EDGE, sample_floats(rng, 2, 3) * 1e-11, notes=SMALL_VALUE_NOTES),
        make_case(EDGE, [[1e-12, 0, -1e-12], [4e6, -1e6, 0]], notes=SMALL_VALUE_NOTES),
        make_case(REALISTIC, sample_floats(rng, 101, 2), description=MANY_ROWS_DESCRIPTION),
        make_case(
            REALISTIC,
            describe_tiled_array(101, sample_uint8(rng, 0, 9, 3, 16_001).astype(np.int8) - 4),
            row_stride=101,
        ),
    ]
    return Plan(
        cases,
        [
            ("The square root is missing.", _normalise_rows),
            ("The signs are lost.", lambda x: solve(abs(x)), lambda x: solve(x.clip(0))),
            (
                "Scale the rows to a Euclidean norm of 1, and do so after the root.",
                compute_signed_root,
                lambda x: compute_signed_root(_normalise_rows(x)),
                lambda x: _normalise_rows(compute_signed_root(x), 1),
            ),
            (
                WRONG_AXIS_DIAGNOSIS,
                lambda x: solve(x.T).T,
                lambda x: compute_signed_root(x) / np.linalg.norm(compute_signed_root(x)),
                lambda x: compute_signed_root(x) / np.linalg.norm(compute_signed_root(x), axis=1),
            ),
            make_epsilon_mistake(
                "each norm",
                lambda epsilon, x: (
                    compute_signed_root(x) / (np.sqrt(abs(x).sum(axis=1, keepdims=True)) + epsilon)
                ),
            ),
            make_epsilon_mistake(
                "each squared norm",
                lambda epsilon, x: (
                    compute_signed_root(x) / np.sqrt(abs(x).sum(axis=1, keepdims=True) + epsilon)
                ),
            ),
            (
                "You divide by the sum of the squares. The norm is its square root.",
                lambda x: solve(x) / np.sqrt(abs(x).sum(axis=1, keepdims=True)),
            ),
            (
                "You divide by the norm of the original row. Use that of the roots.",
                lambda x: compute_signed_root(x) / np.linalg.norm(x, axis=1, keepdims=True),
            ),
            (
                "You square the values, or multiply each by its root. Use sign(x) * sqrt(abs(x)).",
                lambda x: solve(x * abs(x) ** 3),
                lambda x: solve(x**3),
            ),
            (
                "A row of small values is not scaled to norm 1. Only a norm of exactly 0 is "
                "special, so use no threshold or np.allclose.",
                lambda x: np.where(abs(x).max(axis=1, keepdims=True) > 1e-8, solve(x), x),
                lambda x: solve(x) * (abs(x).max(axis=1, keepdims=True) > 1e-8),
                lambda x: solve(x) * np.sqrt(abs(x).sum(axis=1, keepdims=True)).clip(0, 1),
            ),
        ],
    )
