"""Cases for intersection_kernel and chi2_kernel."""

from typing import Any

import numpy as np

from authoring.plans import (
    MANY_ROWS_DESCRIPTION,
    Plan,
    Solver,
    create_case_factory,
    make_epsilon_mistake,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case, describe_tiled_array
from scenewords.utils.arrays import Array


def intersection_kernel(rng: np.random.Generator, solve: Solver) -> Plan:
    mistakes = [
        ("You take the larger value of each bin.", _make_additive_kernel(np.maximum)),
        (
            "That is the dot product. Take the smaller value of each bin.",
            _make_additive_kernel(np.multiply),
        ),
        (
            "That is a distance. A kernel is large for similar histograms.",
            _make_additive_kernel(lambda x, y: abs(x - y)),
        ),
        (
            "1 - distance / 2 holds only for histograms that sum to 1, and these need not.",
            lambda a, b: 1 - _make_additive_kernel(lambda x, y: abs(x - y))(a, b) / 2,
        ),
        (
            "Take the smaller value bin by bin, and sum afterwards.",
            lambda a, b: np.minimum.outer(a.sum(axis=1), b.sum(axis=1)),
        ),
    ]
    return Plan(_build_cases(rng), [*mistakes, *_list_common_mistakes(solve)])


def chi2_kernel(rng: np.random.Generator, solve: Solver) -> Plan:
    compute_distances = _make_additive_kernel(lambda x, y: (x - y) ** 2 / (x + y))
    mistakes = [
        ("The factor 2 is missing.", lambda a, b: solve(a, b) / 2),
        (
            "That is the chi-squared distance, or made from it. Use 2 x y / (x + y).",
            compute_distances,
            lambda a, b: compute_distances(a, b) / 2,
            lambda a, b: -compute_distances(a, b),
            lambda a, b: np.exp(-compute_distances(a, b)),
            lambda a, b: 1 - compute_distances(a, b) / 2,
        ),
        (
            "Divide bin by bin, and sum afterwards.",
            lambda a, b: 2 * a @ b.T / np.add.outer(a.sum(axis=1), b.sum(axis=1)),
        ),
        make_epsilon_mistake(
            "the denominator",
            lambda epsilon, a, b: np.sum(2 * a[:, None] * b / (a[:, None] + b + epsilon), axis=2),
        ),
        (
            "The denominator x + y needs brackets.",
            _make_additive_kernel(lambda x, y: 2 * x * y / x + y),
        ),
        (
            "One bin that is empty in both makes your whole sum 0, as replacing NaN after the "
            "sum does. That bin adds 0, and the other bins still count.",
            lambda a, b: np.nan_to_num(np.sum(2 * a[:, None] * b / (a[:, None] + b), axis=2)),
        ),
        (
            "You clamp the denominator to a minimum. Only a denominator of 0 is special.",
            *(
                _make_additive_kernel(lambda x, y, limit=limit: 2 * x * y / (x + y).clip(limit))
                for limit in (1, 1e-6, 1e-7)
            ),
        ),
    ]
    return Plan(_build_cases(rng), [*mistakes, *_list_common_mistakes(solve)])


def _build_cases(rng: np.random.Generator) -> list[Case]:
    make_case = create_case_factory(["a", "b"], "close", atol=1e-6)

    def make_histograms(n: int, d: int) -> Array:
        return rng.uniform(0.1, 1, (n, d)).round(2)

    empty_notes = {
        "nan": "A bin that is empty in both adds 0. Its denominator is 0.",
        "wrong_value": "An empty bin adds 0, and the other bins still count.",
    }
    small_notes = {"wrong_value": "Small values count like any others."}
    large_args = (
        describe_tiled_array(n, sample_uint8(rng, 0, 9, rows, 1009) // 3)
        for n, rows in [(401, 7), (397, 11)]
    )
    return [
        make_case(ORDINARY, [[0.2, 0.8], [1.0, 3]], [[0.6, 0.2], [1.0, 1], [0.2, 3]]),
        make_case(ORDINARY, make_histograms(3, 3), make_histograms(3, 3)),
        make_case(
            ORDINARY,
            make_histograms(7, 37).astype(np.float32),
            make_histograms(5, 37).astype(np.float32),
        ),
        make_case(EDGE, [[0.0, 0, 1], [0, 0, 0]], [[0.0, 3, 3]], notes=empty_notes),
        make_case(EDGE, make_histograms(1, 1), make_histograms(2, 1)),
        make_case(
            EDGE,
            make_histograms(2, 5) * 1e-6,
            make_histograms(3, 5) * 1e-6,
            options={"atol": 1e-9},
            notes=small_notes,
        ),
        make_case(
            EDGE,
            [[1e-8, 2e-8, 0]],
            [[1e-8, 1e-8, 1e-8], [3e-8, 0, 0]],
            options={"atol": 2e-10},
            notes=small_notes,
        ),
        make_case(
            REALISTIC,
            make_histograms(401, 2),
            make_histograms(2, 2),
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(REALISTIC, *large_args, options={"atol": 0.01}, row_stride=41),
    ]


def _make_additive_kernel(compute_term: Solver) -> Solver:
    return lambda a, b: np.nansum(compute_term(a[:, None], b), axis=2)


def _list_common_mistakes(solve: Solver) -> list[tuple[Any, ...]]:
    def mirror_upper_triangle(matrix: Array) -> Array:
        is_square = matrix.shape == matrix.T.shape
        return np.triu(matrix) + np.triu(matrix, 1).T if is_square else matrix

    return [
        (
            "You mirror one half of the matrix. It is not symmetric, since `a` and `b` differ.",
            lambda a, b: mirror_upper_triangle(solve(a, b)),
            lambda a, b: mirror_upper_triangle(solve(a, b).T),
        ),
        ("Your matrix is transposed: give a row for each of `a`.", lambda a, b: solve(b, a)),
        ("You take the mean over the bins. Sum them.", lambda a, b: solve(a, b) / a.shape[1]),
        (
            "Leave the histograms as they are: they need not sum to 1.",
            lambda *arrays: solve(*(rows / rows.sum(axis=1, keepdims=True) for rows in arrays)),
        ),
        (
            "You compare one array with itself. Compare each row of `a` with each of `b`.",
            lambda a, b: solve(a, a),
            lambda a, b: solve(b, b),
        ),
        (
            "You pair row i of `a` only with row i of `b`. Compare it with every row.",
            lambda a, b: solve(a, b).diagonal(),
        ),
        (
            "Only the last bin counts. Add each bin to the sum, with += instead of =.",
            lambda a, b: solve(a[:, -1:], b[:, -1:]),
        ),
        (
            "Your sum carries over from one pair to the next. Reset it for each.",
            lambda a, b: solve(a, b).cumsum(axis=1),
            lambda a, b: solve(a, b).cumsum().reshape(len(a), -1),
        ),
        (
            "Small values count as 0 in your sum, as with a threshold or np.isclose. Compare "
            "with 0 exactly.",
            *(
                lambda a, b, limit=limit: solve(a * (a > limit), b * (b > limit))
                for limit in (1e-8, 1e-6)
            ),
        ),
    ]
