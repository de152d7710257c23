"""Cases for squared_distances, sample_descriptors and kmeans."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from authoring.plans import (
    HUGE,
    HUGE_DESCRIPTION,
    MANY_ROWS_DESCRIPTION,
    OVERFLOW_NOTE,
    TINY,
    TINY_DESCRIPTION,
    TRUNCATION_NOTE,
    Plan,
    Solver,
    build_case,
    compute_max_squared_norm,
    sample_floats,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case, describe_tiled_array
from scenewords.utils.arrays import Array


def squared_distances(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, a: Any, b: Array, **fields: Any) -> Case:
        rows = a["tables"][0] if isinstance(a, dict) else a
        options = {"atol": 5e-6 * compute_max_squared_norm(rows, b)}
        return build_case(category, {"a": a, "b": b}, "non_negative_close", options, **fields)

    def make_self_distance_case(rows: Array) -> Case:
        notes = {
            "negative": "Equal rows have the distance 0, which must not round to just below 0.",
            "nan": "Equal rows have the distance 0, where rounding can give a negative square.",
        }
        return make_case(
            EDGE, rows, rows.copy(), description="a and b hold the same rows.", notes=notes
        )

    def compute_squared_norms(x: Array) -> Array:
        return np.sum(x**2, axis=1)

    overflow_notes = {"wrong_value": OVERFLOW_NOTE, "nan": OVERFLOW_NOTE}
    cases = [
        make_case(ORDINARY, np.array([[0.0, 0], [3, 4]]), np.array([[1.0, 2], [3, 4], [-2, 0]])),
        make_case(ORDINARY, sample_floats(rng, 3, 3), sample_floats(rng, 3, 3)),
        make_case(ORDINARY, sample_floats(rng, 7, 5), sample_floats(rng, 4, 5)),
        make_case(
            ORDINARY,
            sample_floats(rng, 5, 131).astype(np.float32),
            sample_floats(rng, 9, 131).astype(np.float32),
        ),
        make_case(EDGE, sample_floats(rng, 1, 3), sample_floats(rng, 1, 3)),
        make_case(EDGE, sample_floats(rng, 3, 1), sample_floats(rng, 2, 1)),
        make_case(
            EDGE,
            np.array([[3, 250]], np.uint8),
            np.array([[5, 0], [255, 9]], np.uint8),
            type_notes=overflow_notes,
        ),
        make_case(
            EDGE,
            sample_uint8(rng, 0, 256, 3, 2),
            sample_floats(rng, 2, 2),
            type_notes={"wrong_value": TRUNCATION_NOTE},
        ),
        make_case(
            EDGE,
            sample_floats(rng, 2, 2),
            sample_uint8(rng, 99, 256, 3, 2),
            type_notes=overflow_notes,
        ),
        make_case(
            EDGE,
            sample_uint8(rng, 0, 256, 5, 128),
            sample_uint8(rng, 150, 256, 7, 128),
            type_notes=dict.fromkeys(
                overflow_notes,
                "It works on floats. These sums overflow 16 bits: use float32 or float64.",
            ),
        ),
        make_case(
            EDGE,
            TINY * sample_floats(rng, 3, 2),
            TINY * sample_floats(rng, 2, 2),
            description=TINY_DESCRIPTION,
        ),
        make_case(
            EDGE,
            HUGE * sample_floats(rng, 3, 2),
            HUGE * sample_floats(rng, 2, 2),
            description=HUGE_DESCRIPTION,
        ),
        make_self_distance_case(rng.normal(50, 20, (53, 37))),
        make_self_distance_case(rng.normal(50, 20, (53, 37)).astype(np.float32)),
        make_case(
            EDGE,
            np.array([[4 * 10**9, 0]]),
            np.array([[-(10**9), 7], [0, 10**9]]),
            type_notes=dict.fromkeys(
                ["wrong_value", "nan"],
                "It works on floats. These squares overflow int64: convert first.",
            ),
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(20_011, sample_uint8(rng, 0, 256, 251, 2)),
            sample_floats(rng, 1, 2),
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(20_011, sample_uint8(rng, 0, 256, 251, 32)),
            sample_uint8(rng, 0, 256, 299, 32).astype(np.float32),
            row_stride=997,
        ),
    ]
    return Plan(
        cases,
        [
            ("These are the distances. Return their squares: take no root.", cdist),
            (
                "Your matrix is transposed: it needs a row for each row of `a`.",
                lambda a, b: solve(b, a),
            ),
            (
                "You add up absolute differences. Square each difference, then add.",
                lambda a, b: cdist(a, b, "cityblock"),
                lambda a, b: cdist(a, b, "cityblock") ** 2,
            ),
            (
                "You square the sum of the differences. Square each difference, then add.",
                lambda a, b: (a.sum(axis=1)[:, None] - b.sum(axis=1)) ** 2,
            ),
            (
                "You average the squared differences. Add them up.",
                lambda a, b: solve(a, b) / a.shape[1],
            ),
            (
                "The cross term has the wrong sign or size. Multiply out (x - y)^2 by hand.",
                *(
                    lambda a, b, factor=factor: (
                        compute_squared_norms(a)[:, None]
                        + factor * a @ b.T
                        + compute_squared_norms(b)
                    ).clip(0)
                    for factor in (-1.0, 1.0, 2.0)
                ),
            ),
            (
                "The squared norms of one array's rows are missing from the sum.",
                lambda a, b: compute_squared_norms(b) - 2 * a @ b.T,
                lambda a, b: (compute_squared_norms(b) - 2 * a @ b.T).clip(0),
                lambda a, b: (compute_squared_norms(a)[:, None] - 2 * a @ b.T).clip(0),
            ),
            (
                "You convert the input to integers, which truncates its fractions.",
                lambda a, b: solve(np.trunc(a), np.trunc(b)),
            ),
            (
                "np.max reduces an axis. To clip each value, use np.maximum.",
                lambda a, b: solve(a, b).max(axis=0),
            ),
            (
                "The fractions are lost. Is your result an array of integers?",
                lambda a, b: solve(a, b).astype(int),
            ),
        ],
    )


def sample_descriptors(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(
        category: str,
        sizes: list[int],
        per_image: int,
        width: int = 2,
        *,
        shuffle: bool = False,
        seed_indices: Sequence[int] = (0,),
        options: dict[str, Any] | None = None,
        **fields: Any,
    ) -> Case:
        """All rows are distinct, so each identifies its set. Equal `seed_indices` repeat a seed."""
        rows = np.arange(sum(sizes) * width, dtype=np.float32).reshape(-1, width) + 0.5
        if shuffle:
            rows = rng.permutation(rows)
        seeds = rng.integers(2**31, size=2)[list(seed_indices)].tolist()
        descriptor_sets = np.split(rows, np.cumsum(sizes)[:-1])
        args = {"descriptor_sets": descriptor_sets, "per_image": per_image, "rng": seeds}
        options = {"sample_counts": [min(size, per_image) for size in sizes]} | (options or {})
        return Case(category, args, "row_sample", validator_options=options, **fields)

    shape_note = "Take per_image rows from each set, and stack all of them into one 2-D array."
    small_set_note = "A set with fewer than per_image rows must give all that it has, once each."
    empty_set_note = "One set is empty. It adds no rows, and the others are sampled as usual."
    return Plan(
        [
            make_case(ORDINARY, [4, 3], 2, notes={"shape": shape_note, "type": shape_note}),
            make_case(ORDINARY, [5, 6, 29], 5, 3),
            make_case(ORDINARY, [5] * 401, 2, options={"subset_count": 10}, shuffle=True),
            make_case(
                ORDINARY,
                [23, 31, 17],
                11,
                7,
                seed_indices=[0, 0, 1],
                shuffle=True,
                options={"depends_on_seed": True},
            ),
            make_case(EDGE, [4], 1, 3),
            make_case(
                EDGE,
                [4, 2],
                3,
                notes=dict.fromkeys(["shape", "error", "duplicate_row"], small_set_note),
            ),
            make_case(EDGE, [1, 5, 1], 3, 1),
            make_case(EDGE, [4, 0, 5], 2, notes=dict.fromkeys(["shape", "error"], empty_set_note)),
            make_case(EDGE, [0, 3], 9, 3),
            make_case(REALISTIC, [307, 3, *rng.integers(1, 30, 97).tolist()], 13, 5),
            make_case(REALISTIC, [1009], 701, 1),
        ]
    )


def kmeans(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(
        category: str,
        points: Any,
        n_words: int,
        max_iter: int,
        *,
        options: dict[str, Any],
        seed_indices: Sequence[int] = (0,),
        **fields: Any,
    ) -> Case:
        """Call once for each of `seed_indices`. Equal indices repeat a seed."""
        seeds = rng.integers(2**31, size=4)[list(seed_indices)].tolist()
        args = {"points": points, "n_words": n_words, "rng": seeds, "max_iter": max_iter}
        return Case(category, args, "cluster_centres", validator_options=options, **fields)

    def make_duplicate_rows_case(dtype: type) -> Case:
        """A quarter of the rows are one outlier, so most random initialisations repeat it."""
        points: Array = np.vstack([rng.uniform(0, 99, (225, 2)), np.full((75, 2), 250)]).astype(
            dtype
        )
        description = "A quarter of these rows are the same."
        return make_case(
            EDGE,
            rng.permutation(points),
            21,
            99,
            options=converged,
            description=description,
            seed_indices=[0, 1],
        )

    converged = {"expect_converged": True, "require_distinct": True}
    fractional = converged | {"require_fractional": True}
    shape_note = "Return only the centres, as coordinates: a row for each word."
    basic_notes = {"shape": shape_note, "type": shape_note}
    empty_cluster_notes = dict.fromkeys(
        ["nan", "outlier_centre"],
        "A centre that has no points must stay where it is, or move to one of the points.",
    )
    repeated_points = np.array([[0.5], [0.5], [0.5], [4.5], [20], [26], [26]])
    two_clusters = np.array([[0, 1], [1, 4.5], [2, 2], [20, 31], [21, 30.5], [25, 34]])
    # This converges slowly. Any three non-empty clusters bring its mean squared error under 40.
    line = rng.permutation(np.arange(61) + rng.uniform(0, 0.3, 61))[:, None]
    # Initialised at one end of this chain, the mean squared error stays near 73; else under 41.
    cluster_chain = (np.repeat(10.0 * np.arange(13), 15) + rng.normal(0, 0.5, 195))[:, None]
    # The last point alone moves the mean by more than the validator's threshold.
    many_points = np.append(np.resize(rng.integers(0, 9, 61), 5002), 10**4)[:, None].astype(float)
    large_points = describe_tiled_array(
        20_011, *(sample_uint8(rng, 0, 80, rows, 64) for rows in (19, 37, 41))
    )
    sample_points = Case(REALISTIC, {"points": large_points}).expand_arguments()["points"][::397]
    few_rows_description = (
        "There are fewer distinct rows than words, so some centres must coincide or have no points."
    )
    overflow_notes = {"wrong_value": OVERFLOW_NOTE, "out_of_bounds": OVERFLOW_NOTE}
    return Plan(
        [
            make_case(ORDINARY, two_clusters, 2, 50, options=converged, notes=basic_notes),
            make_case(
                ORDINARY, rng.normal(0, 1, (37, 3)), 3, 99, options=converged, seed_indices=[0, 0]
            ),
            make_case(
                ORDINARY, line, 5, 300, options=converged | {"max_mse": 40}, seed_indices=[0, 1, 2]
            ),
            make_case(
                ORDINARY,
                rng.normal(0, 5, (91, 7)).astype(np.float32),
                11,
                99,
                options=converged,
                seed_indices=[0, 0, 1],
            ),
            make_case(EDGE, two_clusters[3:4], 1, 50, options={"max_mse": 1e-6}),
            make_case(
                EDGE,
                two_clusters[:3],
                1,
                1,
                options=converged,
                description="One iteration is enough for one centre.",
            ),
            make_case(EDGE, two_clusters[:3], 3, 50, options={"require_distinct": True}),
            make_case(
                EDGE,
                np.array([[0], [1], [240], [255]], np.uint8),
                2,
                50,
                options=fractional,
                type_notes=overflow_notes,
            ),
            make_case(
                EDGE,
                np.array([[71.0, 72]] * 4 + [[77, 75]] * 3),
                3,
                20,
                # This admits any centre among the points, but not the origin.
                options={"max_distance": 30},
                description=few_rows_description,
                notes=empty_cluster_notes,
            ),
            make_case(
                EDGE,
                repeated_points,
                2,
                50,
                options={"expect_converged": True},
                description="Some rows are repeated.",
            ),
            make_case(
                EDGE,
                sample_uint8(rng, 0, 256, 59, 9),
                5,
                99,
                options=fractional,
                type_notes=overflow_notes,
            ),
            make_case(
                EDGE,
                rng.uniform(0, 9, (397, 2)),
                13,
                1,
                options={"expect_converged": False},
                seed_indices=[0, 1],
            ),
            make_case(
                EDGE, cluster_chain, 13, 99, options={"max_best_mse": 56}, seed_indices=[0, 1, 2, 3]
            ),
            make_case(
                EDGE, rng.normal(9, 1, (31, 2)), 17, 99, options=converged, seed_indices=[0, 1, 2]
            ),
            make_case(EDGE, 2**-17 * line, 5, 300, options=converged, description=TINY_DESCRIPTION),
            make_case(
                EDGE, HUGE * two_clusters, 2, 50, options=converged, description=HUGE_DESCRIPTION
            ),
            make_duplicate_rows_case(np.float64),
            make_duplicate_rows_case(np.float32),
            make_case(
                REALISTIC, rng.normal(0, 1, (401, 2)), 263, 99, options={"expect_converged": True}
            ),
            make_case(
                REALISTIC, many_points, 1, 2, options=converged, description=MANY_ROWS_DESCRIPTION
            ),
            make_case(
                REALISTIC,
                large_points,
                121,
                2,
                options={
                    "sample_points": sample_points,
                    "max_mse": 0.95 * sample_points.var(axis=0).sum(),
                    "require_fractional": True,
                },
            ),
        ]
    )
