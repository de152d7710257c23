"""Cases for nearest_centres, local_kmeans and medoids."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from authoring.plans import (
    HUGE,
    HUGE_DESCRIPTION,
    INTEGER_NOTE,
    MANY_ROWS_DESCRIPTION,
    OVERFLOW_NOTE,
    TINY,
    TINY_DESCRIPTION,
    TRUNCATION_NOTE,
    Plan,
    Solver,
    build_case,
    compute_max_squared_norm,
    create_case_factory,
    sample_floats,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case, describe_tiled_array
from scenewords.utils.arrays import Array

# Among thousands of rows a few tie, and may go either way.
NEAR_TIE_OPTIONS = {"max_mismatch_fraction": 0.03}
LATE_EMPTY_NOTES = {
    "wrong_value": "A centre loses its points in iteration 2. It stays where iteration 1 left it."
}
EMPTY_CLUSTER_NOTES = dict.fromkeys(
    ["nan", "wrong_value", "error", "shape"], "A centre has no points. It must stay unchanged."
)


def nearest_centres(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, points: Any, centres: Any, count: int, **fields: Any) -> Case:
        """Keep only the points whose order of centres does not depend on rounding."""
        points = np.array(points)
        atol = 2e-6 * compute_max_squared_norm(points, np.array(centres))
        distances = np.sort(cdist(points, centres, "sqeuclidean"), axis=1)[:, : count + 1]
        points = points[(np.diff(distances) > 4 * atol).all(axis=1)]
        if category == REALISTIC:
            points = describe_tiled_array(2003, points[:101])
        args = {"points": points, "centres": centres, "count": count}
        options = {"names": ["indices", "distances"], "atol": [0, atol]}
        return build_case(category, args, "neighbours", options, **fields)

    def make_tied_case() -> Case:
        """Centres 0 and 2 are equally near to the point, which is centre 1."""
        args = {"points": [[4.0]], "centres": [[6.0], [4], [2], [9]], "count": 3}
        options = {
            "names": ["indices", "distances"],
            "atol": [0, 1e-4],
            "tied_indices": [np.array([[1, 0, 2]]), np.array([[1, 2, 0]])],
        }
        description = "Two centres tie. Each must occur once."
        return build_case(EDGE, args, "neighbours", options, description=description)

    def make_variant(select_indices: Solver, metric: str = "sqeuclidean") -> Solver:
        def find_neighbours(points: Array, centres: Array, count: int) -> tuple[Array, Array]:
            distances = cdist(points, centres, metric)
            indices = select_indices(distances.argsort(axis=1), count)
            return indices, np.take_along_axis(distances, indices, 1)

        return find_neighbours

    empty_notes = dict.fromkeys(
        ["error", "shape"], "No points give two arrays of shape (0, count)."
    )
    large_centres = sample_uint8(rng, 0, 256, 1999, 8)
    line_centres = rng.permutation(997)[:, None] + 20.0
    cases = [
        make_case(ORDINARY, [[4.0], [9.5]], [[0.0], [6], [10], [-9]], 3),
        make_case(ORDINARY, sample_floats(rng, 5, 2), sample_floats(rng, 7, 2), 2),
        make_case(
            ORDINARY,
            sample_floats(rng, 23, 131).astype(np.float32),
            sample_floats(rng, 37, 131).astype(np.float32),
            5,
        ),
        make_case(ORDINARY, sample_floats(rng, 9, 1) / 9, line_centres, 401),
        make_case(EDGE, [[4.0], [9.5]], [[0.0], [6], [10]], 1),
        make_case(
            EDGE, [[4.0], [9.5]], [[0.0], [6], [10]], 3, description="Every centre is requested."
        ),
        make_case(EDGE, np.zeros((0, 2)), sample_floats(rng, 3, 2), 2, notes=empty_notes),
        make_case(
            EDGE,
            sample_uint8(rng, 0, 256, 9, 5),
            sample_uint8(rng, 0, 256, 7, 5),
            2,
            type_notes=dict.fromkeys(["wrong_value", "wrong_part"], OVERFLOW_NOTE),
        ),
        make_case(
            EDGE,
            [[2], [7]],
            [[2.9], [1.8], [7.7], [6.6]],
            2,
            type_notes=dict.fromkeys(["wrong_value", "wrong_part"], TRUNCATION_NOTE),
        ),
        make_tied_case(),
        make_case(
            EDGE,
            TINY * sample_floats(rng, 5, 2),
            TINY * sample_floats(rng, 7, 2),
            3,
            description=TINY_DESCRIPTION,
        ),
        make_case(
            EDGE,
            HUGE * sample_floats(rng, 5, 2),
            HUGE * sample_floats(rng, 7, 2),
            3,
            description=HUGE_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            sample_uint8(rng, 0, 256, 200, 2),
            sample_uint8(rng, 0, 256, 5, 2),
            2,
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            sample_uint8(rng, 0, 256, 200, 8),
            large_centres,
            5,
            row_stride=7,
        ),
    ]
    return Plan(
        cases,
        [
            (
                "These are the furthest centres.",
                make_variant(lambda order, count: order[:, ::-1][:, :count]),
            ),
            (
                "The nearest must come first.",
                make_variant(lambda order, count: order[:, :count][:, ::-1]),
            ),
            (
                "Your centres are in the order of their indices. The nearest must come first.",
                make_variant(lambda order, count: np.sort(order[:, :count])),
            ),
            (
                "You skip the nearest centre.",
                make_variant(lambda order, count: order[:, 1 : count + 1]),
            ),
            (
                "These are indices among the few that you picked. Look up which centres they are.",
                lambda points, centres, count: (
                    np.tile(np.arange(count), (len(points), 1)),
                    solve(points, centres, count)[1],
                ),
            ),
            (
                "The distances must be squared.",
                make_variant(lambda order, count: order[:, :count], "euclidean"),
            ),
            ("The indices come first, then the distances.", lambda *args: solve(*args)[::-1]),
            (
                "These are the distances to the first centres, not to the nearest. "
                "np.take_along_axis picks each row's own.",
                lambda points, centres, count: (
                    solve(points, centres, count)[0],
                    cdist(points, centres, "sqeuclidean")[:, :count],
                ),
            ),
            (
                "Your distances lack each point's own squared norm. It does not change the order, "
                "but it is part of the distance.",
                lambda points, centres, count: (
                    solve(points, centres, count)[0],
                    solve(points, centres, count)[1] - (points * points).sum(1)[:, None],
                ),
            ),
            (
                "The distances are sorted separately, or not at all. Reorder them with the "
                "indices.",
                lambda points, centres, count: (
                    solve(points, centres, count)[0],
                    np.take_along_axis(
                        cdist(points, centres, "sqeuclidean"),
                        np.sort(solve(points, centres, count)[0]),
                        1,
                    ),
                ),
            ),
            (
                "You add up absolute differences. Square each difference, then add.",
                make_variant(lambda order, count: order[:, :count], "cityblock"),
            ),
            (
                "You find each centre's nearest points. Sort along the other axis.",
                lambda points, centres, count: solve(centres, points, min(count, len(points))),
            ),
            (
                "Centres are numbered from 0, not from 1.",
                lambda *args: (solve(*args)[0] + 1, solve(*args)[1]),
            ),
            (
                "You convert to integers, which truncates the fractions.",
                lambda points, centres, count: solve(np.trunc(points), np.trunc(centres), count),
                lambda *args: (solve(*args)[0], np.trunc(solve(*args)[1])),
            ),
        ],
        part_weights={"indices": 3, "distances": 2},
    )


def local_kmeans(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(
        ["points", "centres", "shortlists", "n_rounds"],
        "array_pair",
        names=["centres", "owners"],
        atol=[1e-4, 0],
    )

    def make_random_case(
        category: str, sample_points: Solver, n: int, k: int, d: int, n_rounds: int, **fields: Any
    ) -> Case:
        """Resample until there is no near-tie or empty cluster, and the last iteration matters."""
        while True:
            points = sample_points(n, d)
            centres = sample_points(k, d)
            shortlists = np.array([rng.permutation(k)[:3] for _ in range(n)])
            states = [
                centres,
                *(
                    solve(points, centres, shortlists, iteration + 1)[0]
                    for iteration in range(n_rounds)
                ),
            ]
            distances = [
                np.sort(np.take_along_axis(cdist(points, c), shortlists, 1)) for c in states
            ]
            has_no_ties = all(
                (sorted_distances[:, 1] > 1.001 * sorted_distances[:, 0]).all()
                for sorted_distances in distances
            )
            assignments = [solve(points, c, shortlists, 1)[1] for c in states]
            has_no_empty_cluster = all(len(set(labels)) == k for labels in assignments)
            if has_no_ties and has_no_empty_cluster and (assignments[-1] != assignments[-2]).any():
                return make_case(category, points, centres, shortlists, n_rounds, **fields)

    def transform_shortlists(transform: Solver) -> Solver:
        return lambda points, centres, shortlists, n: solve(
            points, centres, transform(points, centres, shortlists), n
        )

    def skip_shortlist_lookup(
        points: Array, centres: Array, shortlists: Array, n: int
    ) -> tuple[Array, Array]:
        for _ in range(n):
            assignments = np.take_along_axis(cdist(points, centres), shortlists, 1).argmin(axis=1)
            centres = solve(points, centres, assignments[:, None], 1)[0]
        return centres, assignments

    def sum_last_point_only(
        transform_sizes: Solver, points: Array, centres: Array, shortlists: Array, n: int
    ) -> tuple[Array, Array]:
        for _ in range(n):
            assignments = solve(points, centres, shortlists, 1)[1]
            totals = np.zeros(centres.shape)
            totals[assignments] += points
            sizes = transform_sizes(np.bincount(assignments, minlength=len(centres)))[:, None]
            centres = np.where(sizes, totals / sizes, centres)
        return centres, assignments

    def sample_normal(*shape: int) -> Array:
        return sample_floats(rng, *shape)

    def make_update_variant(update_centres: Solver) -> Solver:
        def run_rounds(points: Array, initial: Array, shortlists: Array, n: int) -> Any:
            centres = initial
            for _ in range(n):
                means, owners = solve(points, centres, shortlists, 1)
                counts = np.bincount(owners, minlength=len(centres))[:, None]
                centres = update_centres(means, counts, centres, initial)
            return centres, owners

        return run_rounds

    shortlists = (
        1000 * np.arange(5) + rng.integers(0, 500, (41, 5)),
        rng.integers(0, 500, (127, 5)),
    )
    large_args = (
        describe_tiled_array(20_011, *(sample_uint8(rng, 0, 128, n, 16) for n in (101, 199))),
        describe_tiled_array(5003, *(sample_uint8(rng, 0, 128, n, 16) for n in (71, 73))),
        describe_tiled_array(20_011, *shortlists, dtype="i8"),
    )
    line = [[0.0], [2], [8], [12]]
    line_shortlists = [[0, 1], [1, 0], [0, 2], [2, 1]]
    cases = [
        make_case(ORDINARY, line, [[1.5], [9]], [[0], [0], [0], [1]], 1),
        make_random_case(ORDINARY, sample_normal, 23, 5, 2, 1),
        make_random_case(ORDINARY, sample_normal, 41, 5, 2, 2),
        make_random_case(
            ORDINARY, lambda *shape: sample_normal(*shape).astype(np.float32), 139, 7, 5, 4
        ),
        make_case(EDGE, line, [[1.5], [9], [50]], line_shortlists, 2, notes=EMPTY_CLUSTER_NOTES),
        make_case(
            EDGE,
            [[0.0], [1], [9], [10]],
            [[-5.0], [6], [13]],
            [[0, 1, 2]] * 4,
            2,
            notes=LATE_EMPTY_NOTES,
        ),
        make_case(
            EDGE,
            line,
            [[5.0], [1]],
            [[0], [0], [1], [1]],
            3,
            description="Each list has one centre.",
        ),
        make_case(
            EDGE,
            [[0], [1], [9]],
            [[2], [7]],
            [[0, 1]] * 3,
            1,
            type_notes={"wrong_value": INTEGER_NOTE},
        ),
        make_random_case(
            EDGE,
            lambda *shape: sample_uint8(rng, 0, 256, *shape),
            23,
            5,
            3,
            1,
            type_notes={"wrong_value": OVERFLOW_NOTE},
        ),
        make_case(
            EDGE,
            [[0.9], [1.9], [8.5]],
            [[0], [3]],
            [[0, 1]] * 3,
            1,
            type_notes={"wrong_value": TRUNCATION_NOTE},
        ),
        make_random_case(
            EDGE,
            lambda *shape: TINY * sample_normal(*shape),
            23,
            5,
            2,
            2,
            options={"atol": [1e-4 * TINY, 0]},
            description=TINY_DESCRIPTION,
        ),
        make_random_case(
            EDGE,
            lambda *shape: HUGE * sample_normal(*shape),
            23,
            5,
            2,
            1,
            options={"atol": [1e-4 * HUGE, 0]},
            description=HUGE_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(5003, sample_uint8(rng, 0, 99, 101, 1)),
            [[99.0], [20.5], [61.25]],
            describe_tiled_array(5003, np.array([[1, 2], [2, 0], [1, 0]]), dtype="i8"),
            1,
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            *large_args,
            2,
            options=NEAR_TIE_OPTIONS,
            row_stride=31,
        ),
    ]
    return Plan(
        cases,
        [
            (
                "You search all the centres. Each point may choose only from its shortlist.",
                transform_shortlists(
                    lambda points, centres, shortlists: np.tile(
                        np.arange(len(centres)), (len(points), 1)
                    )
                ),
            ),
            (
                "Each point takes the first centre on its list. It must take the nearest.",
                transform_shortlists(lambda points, centres, shortlists: shortlists[:, :1]),
            ),
            (
                "You use a centre's position in the shortlist as if it were the centre's index. "
                "Look it up in the list.",
                skip_shortlist_lookup,
            ),
            (
                "You run too many or too few iterations, or measure to the initial centres each "
                "time.",
                lambda points, centres, shortlists, n: solve(points, centres, shortlists, 1),
                lambda points, centres, shortlists, n: solve(points, centres, shortlists, n + 1),
                lambda points, centres, shortlists, n: solve(
                    points, centres, shortlists, max(1, n - 1)
                ),
            ),
            (
                "Return the assignments of the last iteration: do not assign again after the last "
                "update.",
                lambda points, centres, shortlists, n: (
                    solve(points, centres, shortlists, n)[0],
                    solve(points, centres, shortlists, n + 1)[1],
                ),
            ),
            (
                "A centre keeps only its last point: totals[owners] += points does that where an "
                "index is repeated. np.add.at and np.bincount add them all.",
                lambda *args: sum_last_point_only(np.copy, *args),
                lambda *args: sum_last_point_only(np.sign, *args),
            ),
            (
                "The centres come first, then the assignments (`owners`).",
                lambda *args: solve(*args)[::-1],
            ),
            (
                "A centre without points moves to 0. It must stay unchanged.",
                make_update_variant(lambda means, counts, old, initial: means * (counts > 0)),
            ),
            (
                "A centre that loses its points returns to its initial position. It must stay "
                "where iteration 1 left it.",
                make_update_variant(
                    lambda means, counts, old, initial: np.where(counts, means, initial)
                ),
            ),
            (
                "Your centres are the sums of their points. Divide by the counts.",
                make_update_variant(
                    lambda means, counts, old, initial: np.where(counts, means * counts, old)
                ),
            ),
            (
                "A centre's old position is part of its sum. Start each sum at 0.",
                *(
                    make_update_variant(
                        lambda means, counts, old, initial, extra=extra: (
                            (means * counts + old) / (counts + extra).clip(1)
                        )
                    )
                    for extra in (0, 1)
                ),
            ),
            (
                "Your centres never move. Store each cluster's mean.",
                make_update_variant(lambda means, counts, old, initial: old),
            ),
            (
                "Each point takes the furthest centre on its list.",
                transform_shortlists(
                    lambda points, centres, shortlists: np.take_along_axis(
                        shortlists,
                        np.take_along_axis(cdist(points, centres), shortlists, 1).argmax(
                            axis=1, keepdims=True
                        ),
                        1,
                    )
                ),
            ),
        ],
    )


def medoids(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["points", "centres", "owners"], "close")

    def make_random_case(
        category: str, sample_points: Solver, n: int, k: int, d: int, **fields: Any
    ) -> Case:
        while True:
            points = sample_points(n, d)
            centres = sample_points(k, d)
            owners = rng.permutation(np.arange(n) % k)
            distances = np.sort(_compute_member_distances(points, centres, owners), axis=0)
            if (distances[1] > 1.001 * distances[0]).all():
                return make_case(category, points, centres, owners, **fields)

    def make_variant(select_indices: Solver) -> Solver:
        def select_medoids(points: Array, centres: Array, owners: Array) -> Array:
            has_points = np.isin(range(len(centres)), owners)[:, None]
            return np.where(has_points, points[select_indices(points, centres, owners)], centres)

        return select_medoids

    large_args = (
        describe_tiled_array(20_011, *(sample_uint8(rng, 0, 128, n, 16) for n in (101, 199))),
        describe_tiled_array(5003, *(sample_uint8(rng, 0, 128, n, 16) for n in (71, 73))),
        np.arange(20_011, dtype=np.int16) % 4999,
    )
    line = [[0.0], [1], [11], [4]]
    cases = [
        make_case(ORDINARY, line, [[4.0], [5]], [0, 0, 0, 1]),
        make_case(ORDINARY, [[0.0, 5], [3, 3], [4, 4], [4, 5], [9, 9]], [[0.0, 0]], [0] * 5),
        make_random_case(ORDINARY, lambda *shape: sample_floats(rng, *shape), 17, 3, 2),
        make_random_case(
            ORDINARY, lambda *shape: sample_floats(rng, *shape).astype(np.float32), 101, 11, 7
        ),
        make_case(EDGE, line, [[4.0], [9.5], [5], [7]], [0, 0, 0, 2], notes=EMPTY_CLUSTER_NOTES),
        make_case(
            EDGE, [[0], [3]], [[1.0], [2.5]], [0, 0], type_notes={"wrong_value": INTEGER_NOTE}
        ),
        make_case(EDGE, [[0.5], [3]], [[1]], [0, 0], type_notes={"wrong_value": INTEGER_NOTE}),
        make_random_case(
            EDGE,
            lambda *shape: sample_uint8(rng, 0, 256, *shape),
            31,
            5,
            3,
            type_notes={"wrong_value": OVERFLOW_NOTE},
        ),
        make_case(
            EDGE,
            [[1.0, 2], [7, 7], [1, 2], [5, 5], [6, 5]],
            [[0.0, 0], [5, 5]],
            [0, 0, 0, 1, 1],
            description="Two equal points tie, and another is exactly on its centre.",
        ),
        make_random_case(
            EDGE,
            lambda *shape: TINY * sample_floats(rng, *shape),
            17,
            3,
            2,
            options={"atol": 0},
            description=TINY_DESCRIPTION,
        ),
        make_random_case(
            EDGE,
            lambda *shape: HUGE * sample_floats(rng, *shape),
            17,
            3,
            2,
            description=HUGE_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(5003, rng.permutation(211)[:, None]),
            np.full((5003, 1), -1.0),
            np.arange(5003, dtype=np.int16),
            description="Each of many centres has one point.",
        ),
        make_case(
            REALISTIC,
            *large_args,
            options=NEAR_TIE_OPTIONS,
            row_stride=31,
        ),
    ]
    return Plan(
        cases,
        [
            (
                "You take the nearest of all points. It must be one of the centre's own.",
                make_variant(lambda x, c, owners: cdist(x, c).argmin(axis=0)),
            ),
            (
                "You use a point's index among its centre's points as its index among all points.",
                make_variant(
                    lambda x, c, owners: [
                        cdist(x[owners == j], c[[j]]).argmin() for j in range(len(c))
                    ]
                ),
            ),
            (
                "You add up absolute differences. Euclidean distance squares them.",
                make_variant(
                    lambda x, c, owners: _compute_member_distances(
                        x, c, owners, "cityblock"
                    ).argmin(axis=0)
                ),
            ),
            (
                "You take the furthest point.",
                make_variant(
                    lambda *args: np.nan_to_num(_compute_member_distances(*args), posinf=-1).argmax(
                        axis=0
                    )
                ),
            ),
            (
                "You pick a point in the middle of the others. Measure from the given centre.",
                lambda x, c, owners: solve(
                    x, np.array([x[owners == j].mean(0) for j in range(len(c))]), owners
                ),
                lambda x, c, owners: [
                    members[cdist(members, members).sum(1).argmin()]
                    for members in (x[owners == j] for j in range(len(c)))
                ],
            ),
            (
                "Return the points themselves, not their indices.",
                lambda *args: _compute_member_distances(*args).argmin(axis=0),
            ),
            (
                "A centre without points becomes 0, or point 0. It must stay unchanged.",
                lambda x, c, owners: solve(x, c, owners) * np.isin(range(len(c)), owners)[:, None],
                lambda x, c, owners: x[_compute_member_distances(x, c, owners).argmin(axis=0)],
            ),
            (
                "A centre without points is dropped. It must keep its row.",
                lambda x, c, owners: solve(x, c, owners)[np.unique(owners)],
            ),
            (
                "You take each cluster's first or last point, whatever its distance.",
                make_variant(
                    lambda x, c, owners: (owners[:, None] == range(len(c))).argmax(axis=0)
                ),
                make_variant(
                    lambda x, c, owners: -1 - (owners[::-1, None] == range(len(c))).argmax(axis=0)
                ),
            ),
            (
                "These are the clusters' means or medians. A medoid is one of the points.",
                *(
                    lambda x, c, owners, average=average: [
                        average(x[owners == j], axis=0) for j in range(len(c))
                    ]
                    for average in (np.mean, np.median)
                ),
            ),
            (
                "You assign the points to centres again. Use `owners` as it is.",
                lambda x, c, owners: solve(x, c, cdist(x, c).argmin(axis=1)),
            ),
            (
                "You add up the differences before you square them. Square each, then add.",
                make_variant(
                    lambda x, c, owners: _compute_member_distances(
                        x.sum(1, keepdims=True), c.sum(1, keepdims=True), owners
                    ).argmin(axis=0)
                ),
            ),
        ],
    )


def _compute_member_distances(
    points: Array, centres: Array, owners: Array, metric: str = "euclidean"
) -> Array:
    is_member = owners[:, None] == np.arange(len(centres))
    return np.where(is_member, cdist(points, centres, metric), np.inf)
