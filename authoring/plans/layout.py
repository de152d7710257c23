"""Cases for spatial_pyramid."""

from typing import Any

import numpy as np

from authoring.plans import (
    MANY_ROWS_DESCRIPTION,
    Plan,
    Solver,
    build_case,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case, describe_tiled_array
from scenewords.utils.arrays import Array


def spatial_pyramid(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(
        category: str, words: Any, positions: Any, n_words: int, levels: int, **fields: Any
    ) -> Case:
        if isinstance(positions, list):
            positions = np.reshape(positions, (-1, 2))
        args = {
            "words": np.array(words, int),
            "positions": positions,
            "n_words": n_words,
            "levels": levels,
        }
        return build_case(category, args, "close", {"atol": 1e-7}, **fields)

    def make_random_args(n_descriptors: int, n_words: int) -> tuple[Array, Array, int]:
        return (
            rng.integers(0, n_words - 1, n_descriptors),
            rng.integers(0, 999, (n_descriptors, 2)) / 999,
            n_words,
        )

    def transform_levels(transform: Solver) -> Solver:
        """Apply ``transform(frequencies, level, weight)`` to each level's (cells, words) array."""

        def compute_pyramid(words: Array, positions: Array, n: int, levels: int) -> Array:
            ends = n * np.cumsum(4 ** np.arange(levels))
            parts = np.split(solve(words, positions, n, levels), ends[:-1])
            transformed = (
                transform(part.reshape(-1, n) / part.sum(), level, part.sum())
                for level, part in enumerate(parts)
            )
            return np.nan_to_num(np.concatenate(list(transformed), axis=None))

        return compute_pyramid

    def renormalise_output(compute_pyramid: Solver) -> Solver:
        return lambda *args: compute_pyramid(*args) / compute_pyramid(*args).sum()

    def make_variant(
        round_position: Solver = np.floor, transform_counts: Solver = lambda counts: counts
    ) -> Solver:
        """Find the cells with `round_position`, and apply `transform_counts` to their counts."""

        def compute_pyramid(words: Array, positions: Array, n: int, levels: int) -> Array:
            parts = []
            for level in range(levels):
                grid = np.zeros((2**level, 2**level, n))
                y, x = round_position(positions * 2**level).clip(0, 2**level - 1).astype(int).T
                np.add.at(grid, (y, x, words), 1)
                parts.append(transform_counts(grid) * 2.0 ** (max(level, 1) - levels))
            return np.concatenate(parts, axis=None) / max(len(words), 1)

        return compute_pyramid

    def compute_with_linear_stride(words: Array, positions: Array, n: int, levels: int) -> Array:
        parts = []
        for level in range(levels):
            rows, columns = (positions * 2**level).astype(int).T
            counts = np.bincount((rows * 2 * level + columns) * n + words, minlength=4**level * n)
            parts.append(counts * 2.0 ** (max(level, 1) - levels))
        return np.concatenate(parts) / max(len(words), 1)

    empty_notes = dict.fromkeys(["nan", "error", "shape"], "With no descriptors, return zeros.")
    border_notes = {
        "wrong_value": "A position on a border belongs to one cell: the one below, or right."
    }
    normalise_each_cell = transform_levels(
        lambda cells, _, weight: weight * cells / cells.sum(1, keepdims=True)
    )
    cases = [
        make_case(ORDINARY, [0, 1, 1], [0.1, 0.2, 0.3, 0.9, 0.4, 0.8], 2, 2),
        make_case(ORDINARY, *make_random_args(11, 3), 2),
        make_case(ORDINARY, *make_random_args(53, 5), 3),
        make_case(ORDINARY, *make_random_args(97, 3), 4),
        make_case(
            EDGE,
            [1, 1, 0],
            [0.1, 0.2, 0.7, 0.9, 0.4, 0.8],
            3,
            1,
            description="A single level has the weight 1.",
        ),
        make_case(EDGE, [], [], 2, 2, notes=empty_notes),
        make_case(EDGE, [1], [0.7, 0.2], 2, 2, description="There is one descriptor."),
        make_case(EDGE, [0, 0, 0], [0.5, 0.5, 0, 0.5, 0, 0], 1, 2, notes=border_notes),
        make_case(EDGE, [0, 0], [0.25, 0.75, 0.75, 0.5], 1, 3, notes=border_notes),
        make_case(
            EDGE,
            [0, 0],
            [0.5 - 2**-24, 1 - 2**-24, 1 - 2**-24, 0.5 - 2**-24],
            1,
            2,
            description="Each position is just below 0.5 or 1, not on the border.",
        ),
        make_case(
            REALISTIC,
            np.arange(10_007) % 2,
            describe_tiled_array(10_007, rng.random((251, 2)) * 0.999),
            2,
            5,
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            np.sort(rng.integers(0, 601, 10_007)),
            describe_tiled_array(10_007, rng.random((251, 2)) * 0.999),
            601,
            3,
            row_stride=7,
        ),
    ]
    return Plan(
        cases,
        [
            (
                "y and x are swapped. A position is (y, x), and cells go row after row.",
                lambda words, positions, *sizes: solve(words, positions[:, ::-1], *sizes),
            ),
            (
                "You scale each cell by its own count. Divide by that of the whole image.",
                normalise_each_cell,
                renormalise_output(normalise_each_cell),
            ),
            (
                "The weights are wrong. The finest level weighs 1/2, and each coarser one half as "
                "much, except that level 0 weighs the same as level 1. So they sum to 1.",
                transform_levels(lambda cells, *_: cells),
                renormalise_output(transform_levels(lambda cells, *_: cells)),
                transform_levels(
                    lambda cells, level, weight: cells * weight / (2 if level == 0 else 1)
                ),
                transform_levels(lambda cells, level, weight: cells * weight * 2),
                transform_levels(lambda cells, level, weight: cells * weight / 2),
                transform_levels(lambda cells, level, _: cells / 2 ** (level + 1)),
            ),
            (
                "Round down to find a position's cell, not to the nearest.",
                make_variant(round_position=np.round),
            ),
            (
                "A word counts only once in a cell: grid[y, x, words] += 1 does that. "
                "np.add.at and np.bincount count every repeat.",
                make_variant(transform_counts=np.sign),
            ),
            (
                "These are counts. Divide by the number of descriptors.",
                lambda words, *rest: solve(words, *rest) * len(words),
            ),
            (
                "You go word by word. Give each cell's whole histogram before the next cell's.",
                transform_levels(lambda cells, _, weight: weight * cells.T),
            ),
            (
                "You have one level too many: they run from 0 to levels - 1.",
                lambda words, positions, n, levels: solve(words, positions, n, levels + 1),
            ),
            (
                "Level l has 2**l cells on each side. You use 2 * l, which is the same only at "
                "levels 1 and 2.",
                compute_with_linear_stride,
            ),
            (
                "A position on a border goes to the cell before it in your code. It belongs to the"
                " one below, or right: round down.",
                make_variant(round_position=lambda positions: np.ceil(positions) - 1),
            ),
            (
                "You convert the positions to integers before you scale them, so all are in cell "
                "0.",
                lambda words, positions, *sizes: solve(words, 0 * positions, *sizes),
            ),
            (
                "y counts from the top, not from the bottom.",
                lambda words, positions, *sizes: solve(
                    words, abs([0.999999, 0] - positions), *sizes
                ),
            ),
            (
                "Your finest level comes first. Level 0 must.",
                lambda words, positions, n, levels: np.concatenate(
                    np.split(
                        solve(words, positions, n, levels), n * np.cumsum(4 ** np.arange(levels))
                    )[::-1]
                ),
            ),
            (
                "You have one level too few: they run from 0 to levels - 1.",
                lambda words, positions, n, levels: solve(words, positions, n, max(levels - 1, 1)),
            ),
            (
                "Do not scale the pyramid to a Euclidean norm of 1. Its weights make it sum to 1.",
                lambda *args: solve(*args) / np.linalg.norm(solve(*args)),
            ),
        ],
    )
