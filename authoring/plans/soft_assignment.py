"""Cases for soft_histogram."""

import numpy as np
from scipy.special import softmax

from authoring.plans import (
    INTEGER_NOTE,
    TINY_DESCRIPTION,
    Plan,
    Solver,
    create_case_factory,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, describe_tiled_array
from scenewords.utils.arrays import Array


def soft_histogram(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(
        ["indices", "distances", "n_words", "sigma2"], "close", atol=1e-5
    )

    def make_random_args(
        n_rows: int, n_neighbours: int, n_words: int, max_distance: float
    ) -> tuple[Array, Array, int]:
        indices = np.array([rng.permutation(n_words - 1)[:n_neighbours] for _ in range(n_rows)])
        return (
            indices,
            np.sort(rng.uniform(0, max_distance, (n_rows, n_neighbours))).round(1),
            n_words,
        )

    def accumulate_weights(
        indices: Array, weights: Array, n: int, normalise_rows: bool = True
    ) -> Array:
        weights = weights / weights.sum(axis=1, keepdims=True) if normalise_rows else weights
        return np.bincount(indices.ravel(), weights.ravel(), n) / (weights.sum() or 1)

    def accumulate_last_weight_only(
        indices: Array, distances: Array, n: int, sigma2: float
    ) -> Array:
        weights = np.exp(-distances / (2 * sigma2))
        total = np.zeros(n)
        total[indices] += weights / weights.sum(axis=1, keepdims=True)
        return total

    underflow_note = (
        "The distances are so large that every weight underflows to 0 in one row. Normalised "
        "weights depend only on each distance minus the row's own smallest distance."
    )
    empty_note = "An image may have no descriptors. Return zeros then."
    index_tables = (
        4000 * np.arange(5) + rng.integers(0, 2000, (61, 5)),
        rng.integers(0, 2000, (67, 5)),
    )
    distance_table = np.sort(rng.integers(0, 30_000, (97, 5)))
    cases = [
        make_case(ORDINARY, [[0, 1], [1, 3]], [[4.0, 8], [1, 9]], 5, 3),
        make_case(ORDINARY, *make_random_args(7, 3, 9, 20), 3.5),
        make_case(ORDINARY, *make_random_args(53, 5, 23, 30_000), 5000),
        make_case(
            EDGE,
            [[2], [0], [2]],
            [[1.0], [7], [3]],
            4,
            2,
            description="With J = 1 this is hard assignment.",
        ),
        make_case(
            EDGE,
            np.zeros((0, 2), int),
            np.zeros((0, 2)),
            3,
            2,
            notes=dict.fromkeys(["nan", "error", "shape"], empty_note),
        ),
        make_case(EDGE, [[0, 1]], [[2, 5]], 2, 2, type_notes={"wrong_value": INTEGER_NOTE}),
        make_case(
            EDGE,
            [[0, 1], [2, 1]],
            [[90_000.0, 90_016], [0, 32_000]],
            3,
            8,
            notes=dict.fromkeys(["nan", "wrong_value", "error"], underflow_note),
        ),
        make_case(
            EDGE,
            [[0, 1], [1, 3]],
            1e-7 * np.array([[4, 8], [1, 9]]),
            5,
            3e-7,
            description=TINY_DESCRIPTION,
        ),
        make_case(
            EDGE,
            [[0, 1]],
            [[0.0, 18]],
            2,
            1,
            options={"atol": 1e-7},
            description="One weight is small, and counts all the same.",
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(10_007, *index_tables, dtype="i8"),
            describe_tiled_array(10_007, distance_table),
            20_011,
            5e3,
            options={"atol": 1e-7},
            row_stride=7,
        ),
    ]
    return Plan(
        cases,
        [
            (
                "Each descriptor's weights must sum to 1 before you add them up. Otherwise one "
                "that lies far from all words hardly counts.",
                lambda indices, d2, n, sigma2: accumulate_weights(
                    indices, np.exp(-d2 / (2 * sigma2)), n, normalise_rows=False
                ),
                lambda indices, d2, n, sigma2: accumulate_weights(
                    indices, np.exp((d2[:, :1] - d2) / (2 * sigma2)), n, normalise_rows=False
                ),
            ),
            (
                "Scale the total to sum to 1, or an image with many descriptors outweighs others.",
                lambda indices, d2, n, sigma2: solve(indices, d2, n, sigma2) * len(indices),
                lambda indices, d2, n, sigma2: solve(indices, d2, n, sigma2) / indices.shape[1],
                lambda *args: solve(*args) / np.linalg.norm(solve(*args)),
            ),
            (
                "sigma2 is already squared.",
                lambda indices, d2, n, sigma2: solve(indices, d2, n, sigma2**2),
            ),
            (
                "The exponent is -d2 / (2 * sigma2). Mind the 2, and the brackets.",
                lambda indices, d2, n, sigma2: solve(indices, d2, n, sigma2 / 2),
                lambda indices, d2, n, sigma2: solve(indices, d2, n, 1 / sigma2),
                lambda indices, d2, n, sigma2: solve(indices, d2, n, sigma2**0.5),
            ),
            (
                "The distances are already squared. Use them as they are.",
                lambda indices, d2, n, sigma2: solve(indices, d2**2, n, sigma2),
                lambda indices, d2, n, sigma2: solve(indices, d2**0.5, n, sigma2),
            ),
            (
                "Far words get more than near ones: a minus is missing.",
                lambda indices, d2, n, sigma2: solve(indices, d2, n, -sigma2),
            ),
            (
                "Only the nearest word gets anything.",
                lambda indices, d2, n, sigma2: solve(indices[:, :1], d2[:, :1], n, sigma2),
            ),
            (
                "A word that comes up again keeps only its last weight: total[indices] += weights "
                "does that. np.add.at and np.bincount add them all.",
                lambda *args: (
                    accumulate_last_weight_only(*args) / accumulate_last_weight_only(*args).sum()
                ),
                lambda *args: accumulate_last_weight_only(*args) / len(args[0]),
            ),
            (
                "Your histogram stops at the highest word that occurs. It needs all n_words bins.",
                lambda indices, d2, n, sigma2: solve(indices, d2, 0, sigma2),
            ),
            (
                "All of a descriptor's words get the same weight. It must fall with the distance.",
                lambda indices, d2, n, sigma2: solve(indices, 0 * d2, n, sigma2),
            ),
            (
                "You normalise each column of the weights. Normalise each descriptor's row: "
                "axis=1.",
                lambda indices, d2, n, sigma2: accumulate_weights(
                    indices, softmax(-d2 / (2 * sigma2), axis=0), n, normalise_rows=False
                ),
            ),
            (
                "You add a weight to the bin of its column. Look up its word in `indices`.",
                lambda indices, *rest: solve(np.indices(indices.shape)[1], *rest),
            ),
            (
                "Words are numbered from 0, so `indices` needs no shift.",
                lambda *args: np.roll(solve(*args), -1),
            ),
            (
                "Weights that all underflow become equal in your code. Subtract each row's "
                "smallest distance first.",
                *(
                    lambda indices, d2, n, sigma2, epsilon=epsilon: accumulate_weights(
                        indices, np.exp(-d2 / (2 * sigma2)) + epsilon, n
                    )
                    for epsilon in (1e-12, 1e-300)
                ),
            ),
        ],
    )
