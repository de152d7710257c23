"""Cases for scaling_vector."""

import numpy as np

from authoring.plans import (
    EPSILONS,
    HUGE,
    HUGE_DESCRIPTION,
    INTEGER_NOTE,
    TINY,
    Plan,
    Solver,
    create_case_factory,
    sample_floats,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, describe_tiled_array
from scenewords.utils.arrays import Array


def scaling_vector(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(
        ["features"], "array_pair", names=["offsets", "scales"], atol=[0, 0]
    )

    def compute_ranges(features: Array) -> Array:
        return np.ptp(features.astype(float), axis=0)

    constant_notes = dict.fromkeys(
        ["nan", "wrong_value", "wrong_part"],
        "A column that never varies gets the scale 0, and its value as the offset.",
    )
    small_range_notes = dict.fromkeys(
        ["wrong_part", "nan"], "This range is tiny, and counts all the same. Only 0 is special."
    )
    overflow_notes = dict.fromkeys(
        ["wrong_value", "wrong_part"],
        "It works on floats. The range does not fit in the input's integer type, so convert to "
        "float first.",
    )
    extremes = np.pad(np.resize(sample_floats(rng, 61, 2), (2001, 2)), [(1, 1), (0, 0)])
    extremes[[0, -1]] = [[-50, 60], [70, -80]]
    cases = [
        make_case(
            ORDINARY, np.array([[0.5, 0.0, 2], [1.0, 0.1, 6], [0.75, 0.05, 10], [0.5, 0, 3]])
        ),
        make_case(ORDINARY, np.array([[-8.0, 1, -3], [-4, -1, 2]])),
        make_case(ORDINARY, sample_floats(rng, 13, 5)),
        make_case(ORDINARY, sample_floats(rng, 7, 7).astype(np.float32)),
        make_case(EDGE, np.array([[0.0, 3, 1], [0, 3, 5]]), notes=constant_notes),
        make_case(
            EDGE,
            np.array([[2.0, -1]]),
            notes=constant_notes,
            description="There is only one image.",
        ),
        make_case(
            EDGE,
            np.tile([0.1, 0.7, 1 / 3], (7, 1)),
            notes=constant_notes,
            description="Each column is constant, though its mean and deviation have round-off.",
        ),
        make_case(EDGE, np.array([[0.0], [2e-5], [1e-5]]), notes=small_range_notes),
        make_case(
            EDGE,
            np.array([[1, 9], [5, 4], [2, 7]]),
            type_notes=dict.fromkeys(["wrong_value", "wrong_part"], INTEGER_NOTE),
        ),
        make_case(EDGE, np.array([[-100], [100]], np.int8), type_notes=overflow_notes),
        make_case(EDGE, np.array([[-6 * 10**18], [6 * 10**18]]), type_notes=overflow_notes),
        make_case(EDGE, TINY**2 * np.array([[1.0], [3], [2]]), notes=small_range_notes),
        make_case(
            EDGE, np.array([[2**20, -5], [2**20 + 0.5, -5 - 2**-18]]), notes=small_range_notes
        ),
        make_case(EDGE, 10**12 + np.array([[0], [3], [1]]), notes=small_range_notes),
        make_case(EDGE, HUGE**2 * np.array([[1.0, -2], [3, -7]]), description=HUGE_DESCRIPTION),
        make_case(
            REALISTIC, extremes, description="The extremes are in the first row and the last."
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(
                2003, sample_uint8(rng, 0, 99, 7, 101), sample_uint8(rng, 0, 99, 11, 101)
            ),
        ),
    ]
    return Plan(
        cases,
        [
            (
                "You scale each image. Scale each feature: use axis=0.",
                lambda features: solve(features.T),
            ),
            (
                "You use one range for the whole matrix. Each column has its own.",
                lambda features: solve(features.reshape(-1, 1)),
                lambda features: tuple(np.ravel(solve(features.reshape(-1, 1)))),
            ),
            (
                "These are the ranges or the maxima. A scale is what you multiply by: 1 / range.",
                lambda features: (features.min(axis=0), compute_ranges(features)),
                lambda features: (features.min(axis=0), features.max(axis=0)),
            ),
            (
                "You scale by the maximum. After the offset is subtracted, what is left is the "
                "range.",
                lambda features: (features.min(axis=0), 1 / features.max(axis=0)),
                lambda features: (0 * features[0], 1 / features.max(axis=0)),
            ),
            (
                "You scale each column to a standard deviation of 1. It must run from 0 to 1.",
                lambda features: (features.mean(axis=0), 1 / features.std(axis=0)),
                lambda features: (features.min(axis=0), 1 / features.std(axis=0)),
            ),
            ("The offsets come first, then the scales.", lambda features: solve(features)[::-1]),
            (
                "The offsets are subtracted, so they are the minima themselves.",
                lambda features: (-features.min(axis=0), solve(features)[1]),
            ),
            (
                "These are the scaled features. Return the offsets and scales, so that test images "
                "can be scaled by the same.",
                lambda features: (features - features.min(axis=0)) / compute_ranges(features),
            ),
            (
                "You treat a small range as 0. np.isclose does that; compare the range with 0 "
                "exactly.",
                lambda features: (
                    solve(features)[0],
                    solve(features)[1] * ~np.isclose(features.min(axis=0), features.max(axis=0)),
                ),
                lambda features: (
                    solve(features)[0],
                    solve(features)[1] * ~np.isclose(compute_ranges(features), 0),
                ),
            ),
            (
                "A constant column gets the scale 0, not 1 or a huge one.",
                *(
                    lambda x, scale=scale: (
                        solve(x)[0],
                        np.where(compute_ranges(x), solve(x)[1], scale),
                    )
                    for scale in (1, *(1 / epsilon for epsilon in EPSILONS))
                ),
            ),
            (
                "A constant column's offset is its value, not 0.",
                lambda x: (solve(x)[0] * (compute_ranges(x) > 0), solve(x)[1]),
            ),
            ("The offsets are the minima, not the means.", lambda x: (x.mean(axis=0), solve(x)[1])),
            (
                "The offset is subtracted before the scaling, so do not scale it.",
                lambda x: (np.multiply(*solve(x)), solve(x)[1]),
                lambda x: (-np.multiply(*solve(x)), solve(x)[1]),
            ),
            (
                "Your minimum or maximum starts at 0, but a column may have either sign.",
                lambda x: solve(np.vstack([x, 0 * x[0]])),
                lambda x: solve(np.vstack([x, x.max(axis=0).clip(0)])),
            ),
            (
                "This range is tiny beside its values, and you lose it, as float32 does. Use "
                "float64.",
                lambda x: solve(x.astype(np.float32)),
            ),
        ],
        part_weights={"offsets": 1, "scales": 3},
    )
