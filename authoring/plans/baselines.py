"""Cases for tiny_image and knn_predict."""

from statistics import mode
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from authoring.plans import (
    HUGE,
    HUGE_DESCRIPTION,
    OVERFLOW_NOTE,
    TINY,
    TINY_DESCRIPTION,
    TRUNCATION_NOTE,
    Plan,
    Solver,
    build_case,
    compute_max_squared_norm,
    find_tied_labels,
    sample_floats,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case, describe_tiled_array
from scenewords.utils.arrays import Array


def tiny_image(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(
        category: str, image: Array, size: int, min_similarity: float = 0.9, **fields: Any
    ) -> Case:
        options = {"min_similarity": min_similarity, "mistake_tolerance": 0.45}
        return build_case(category, {"image": image, "size": size}, "thumbnail", options, **fields)

    def make_smooth_image(height: int, width: int) -> Array:
        """Return an image on which all resampling filters agree, unlike any crop or rotation."""
        y, x = np.linspace(0, 1, height)[:, None], np.linspace(0, 1, width)
        y_amplitude, x_amplitude = rng.uniform(0.8, 1.2, 2) * rng.choice([-1, 1])
        return (
            128
            + 50 * y_amplitude * np.cos(4.8 * y + 0.4)
            + 50 * x_amplitude * np.sin(4.8 * x + 0.4)
        )

    def make_wave_strip(length: int) -> Array:
        """Return a long strip, of which no part looks like the whole."""
        return np.tile(128 + 99 * np.cos(np.linspace(0, 3 * np.pi, length)), (17, 1))

    def crop_centre(image: Array, side: int) -> Array:
        top, left = (np.array(image.shape) - side) // 2
        return image[top : top + side, left : left + side]

    flat_note = (
        "This image is flat, so its norm is 0 once its mean is subtracted. It must give zeros."
    )
    flat_notes = dict.fromkeys(["nan", "error"], flat_note)
    shape_note = "Return the thumbnail as one flat row of size * size values."
    quadrants = np.kron([[0.0, 200], [40, 80]], np.ones((2, 2)))
    cases = [
        make_case(ORDINARY, quadrants, 2, notes={"shape": shape_note}),
        make_case(ORDINARY, make_wave_strip(85), 17),
        make_case(ORDINARY, make_wave_strip(85).T.copy(), 17),
        make_case(ORDINARY, make_smooth_image(18, 45).astype(np.float32), 9),
        make_case(ORDINARY, make_smooth_image(65, 26).round(), 13),
        make_case(EDGE, np.full((4, 6), 128.0), 2, notes=flat_notes),
        make_case(EDGE, np.zeros((7, 5), np.uint8), 3, notes=flat_notes),
        make_case(
            EDGE,
            np.array([[9, 9], [10, 9]], np.uint8),
            2,
            description="It is nearly flat, but not quite.",
        ),
        make_case(
            EDGE,
            make_smooth_image(11, 11),
            11,
            0.99,
            description="The image is already of this size.",
        ),
        make_case(
            EDGE,
            make_smooth_image(21, 41).round(),
            11,
            description="The sides are no multiples of the size.",
        ),
        make_case(EDGE, make_smooth_image(18, 27).astype(int), 9),
        make_case(
            EDGE, make_wave_strip(33), 17, description="The width is no multiple of the size."
        ),
        make_case(
            EDGE,
            make_smooth_image(27, 36).astype(np.uint8),
            9,
            type_notes=dict.fromkeys(["wrong_value", "error"], OVERFLOW_NOTE),
        ),
        make_case(
            EDGE,
            (make_smooth_image(22, 33) / 16 + 230).astype(np.uint8),
            11,
            description="A bright, faint image.",
        ),
        make_case(EDGE, np.full((23, 31), 201.0), 7, notes=flat_notes),
        make_case(
            EDGE,
            make_smooth_image(15, 25) / 10**4,
            5,
            description="Every grey level is below 1.",
        ),
        make_case(
            EDGE,
            make_smooth_image(22, 33) / 500 + 200,
            11,
            description="The contrast is less than one grey level.",
        ),
        make_case(REALISTIC, make_smooth_image(221, 331).astype(np.uint8), 17),
    ]
    return Plan(
        cases,
        [
            (
                "Your thumbnail is transposed: x and y are swapped, or it is flattened column "
                "after column.",
                lambda image, size: solve(image.T, size),
            ),
            (
                "You keep only a part of the image. Resize all of it to the thumbnail.",
                lambda image, size: solve(image[:size, :size], size),
                lambda image, size: solve(crop_centre(image, size), size),
                lambda image, size: solve(crop_centre(image, min(image.shape)), size),
                lambda image, size: solve(image[: min(image.shape), : min(image.shape)], size),
            ),
            (
                "An integer step or block leaves out the last rows and columns when a side is no "
                "multiple of the size. Spread your samples over the whole side.",
                lambda image, size: solve(image[*(slice(n - n % size) for n in image.shape)], size),
            ),
            (
                "np.resize truncates the list of pixels. It does not scale an image.",
                lambda image, size: solve(np.resize(image, (size, size)), size),
            ),
            (
                "The fractions of the grey levels are lost. Keep the image in floats: Pillow "
                "resizes float32 too.",
                lambda image, size: solve(np.floor(image), size),
                lambda image, size: solve(image.round(), size),
            ),
            ("Your thumbnail is a negative: dark is light.", lambda *args: -solve(*args)),
        ],
    )


def _count_votes(
    train: Array,
    labels: Array,
    test: Array,
    k: int,
    *,
    metric: str = "euclidean",
    sign: int = 1,
    skip: int = 0,
    power: int = 0,
) -> Array:
    """Return (n_test, n_classes) vote counts. The keyword arguments introduce mistakes.

    `sign` multiplies the distances, the `skip` nearest rows are ignored, and a vote has the
    weight ``distance ** -power``.
    """
    distances = sign * cdist(test, train, metric)
    nearest = distances.argsort(axis=1)[:, skip : skip + k]
    weights = (np.take_along_axis(distances, nearest, 1) + 1e-30) ** -power
    return np.einsum("nk,nkc->nc", weights, np.eye(labels.max() + 1)[labels[nearest]])


def _drop_near_ties(train: Array, test: Array, k: int) -> Array:
    """Keep the test rows whose k nearest do not depend on rounding."""
    distances = np.sort(cdist(test, train, "sqeuclidean"), axis=1)
    atol = 1e-5 * compute_max_squared_norm(train, test)
    return test if k == len(train) else test[distances[:, k] - distances[:, k - 1] > atol]


def knn_predict(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, train: Any, labels: Any, test: Any, k: int, **fields: Any) -> Case:
        train = np.array(train)
        labels = np.array(labels)
        test = _drop_near_ties(train, np.array(test), k)
        args = {"train": train, "labels": labels, "test": test, "k": k}
        options = {"tied_labels": find_tied_labels(_count_votes(train, labels, test, k))}
        return build_case(category, args, "labels", options, **fields)

    def make_labels(n: int, n_classes: int) -> Array:
        return rng.permutation(np.arange(n) % n_classes)

    def make_variant(**overrides: Any) -> Solver:
        return lambda *args: _count_votes(*args, **overrides).argmax(axis=1)

    def find_neighbour_labels(
        train: Array, labels: Array, test: Array, k: int, *, metric: str = "euclidean"
    ) -> Array:
        return labels[cdist(test, train, metric).argsort(axis=1)[:, :k]]

    large_args: dict[str, Any] = {
        "train": describe_tiled_array(1499, *(sample_uint8(rng, 0, 128, n, 48) for n in (61, 29)))
    }
    train = Case(REALISTIC, large_args).expand_arguments()["train"]
    labels = make_labels(1499, 17)
    queries = _drop_near_ties(train, sample_uint8(rng, 0, 256, 300, 48), 11)
    votes = np.sort(_count_votes(train, labels, queries, 11), axis=1)
    large_args |= {
        "labels": labels,
        "test": describe_tiled_array(2003, queries[votes[:, -1] > votes[:, -2]][:101]),
        "k": 11,
    }
    line = [[0.0], [2], [3], [9], [10]]
    points = sample_floats(rng, 23, 2)
    point_labels = make_labels(23, 3)
    tie_note = "Two labels tie here. Return just one of them."
    sparse_note = "Some labels are large here, and others do not occur."
    cases = [
        make_case(ORDINARY, line, [2, 1, 1, 0, 0], [[0.5], [9.2]], 3),
        make_case(ORDINARY, line, [0, 0, 2, 2, 1], [[0.5], [8.0]], 3),
        make_case(ORDINARY, [[0.0, 5], [3, 3], [9, 8]], [1, 2, 0], [[0.0, 0], [1, 6], [6, 6.5]], 1),
        make_case(
            ORDINARY, sample_floats(rng, 7, 2), make_labels(7, 3), sample_floats(rng, 7, 2), 1
        ),
        make_case(
            ORDINARY, sample_floats(rng, 41, 3), make_labels(41, 4), sample_floats(rng, 67, 3), 5
        ),
        make_case(
            ORDINARY,
            sample_floats(rng, 53, 19).astype(np.float32),
            make_labels(53, 3),
            sample_floats(rng, 59, 19).astype(np.float32),
            9,
        ),
        make_case(EDGE, line, [1, 0, 1, 0, 1], [[2.1]], 5, description="Every training row votes."),
        make_case(EDGE, line, [0] * 5, [[2.1]], 3, description="There is only one class."),
        make_case(EDGE, line, [0, 2, 0, 1, 1], [[0.4], [9.4]], 2, notes={"shape": tie_note}),
        make_case(
            EDGE,
            line,
            [7, 7, 3, 300, 300],
            [[0.4], [3.0], [9.4]],
            1,
            notes={"wrong_value": sparse_note, "error": sparse_note},
        ),
        make_case(
            EDGE,
            [[0.0], [0], [0], [4], [5]],
            [0, 1, 1, 0, 0],
            [[1.0]],
            3,
            notes={
                "wrong_value": "Equal training rows are separate neighbours, and each has a vote."
            },
        ),
        make_case(
            EDGE,
            line,
            [2, 1, 0, 1, 2],
            line,
            1,
            description="Each test row is also a training row.",
        ),
        make_case(
            EDGE,
            sample_uint8(rng, 0, 256, 23, 5),
            make_labels(23, 3),
            sample_uint8(rng, 0, 256, 31, 5),
            3,
            type_notes={"wrong_value": OVERFLOW_NOTE},
        ),
        make_case(
            EDGE,
            TINY * points,
            point_labels,
            TINY * sample_floats(rng, 19, 2),
            3,
            description=TINY_DESCRIPTION,
        ),
        make_case(
            EDGE,
            HUGE * points,
            point_labels,
            HUGE * sample_floats(rng, 19, 2),
            3,
            description=HUGE_DESCRIPTION,
        ),
        make_case(
            EDGE,
            [[0], [3], [9]],
            [0, 1, 2],
            [[1.9], [6.4]],
            1,
            type_notes={"wrong_value": TRUNCATION_NOTE},
        ),
        make_case(
            EDGE,
            [[2.9], [1.8], [7.7], [6.6]],
            [0, 1, 2, 3],
            [[2], [7]],
            1,
            type_notes={"wrong_value": TRUNCATION_NOTE},
        ),
        make_case(
            REALISTIC,
            sample_floats(rng, 1009, 2),
            make_labels(1009, 5),
            sample_floats(rng, 43, 2),
            301,
        ),
        Case(REALISTIC, large_args, "labels"),
    ]
    return Plan(
        cases,
        [
            (
                "Only the nearest neighbour votes. All k of them must.",
                lambda train, labels, test, k: solve(train, labels, test, 1),
            ),
            ("You use the k furthest rows, not the nearest.", make_variant(sign=-1)),
            ("You skip the nearest neighbour. It votes too.", make_variant(skip=1)),
            (
                "You use one neighbour too many or too few.",
                lambda train, labels, test, k: _count_votes(train, labels, test, k + 1).argmax(
                    axis=1
                ),
                lambda train, labels, test, k: _count_votes(train, labels, test, k - 1).argmax(
                    axis=1
                ),
            ),
            (
                "You read the distance matrix the wrong way round: you need the nearest training "
                "rows of each test row.",
                lambda train, labels, test, k: solve(
                    test, labels[: len(test)], train, min(k, len(test))
                ),
            ),
            (
                "The first or last label that you look at wins, whatever its count. Does your "
                "vote update its best count so far?",
                lambda *args: find_neighbour_labels(*args).max(axis=1),
                lambda *args: find_neighbour_labels(*args).min(axis=1),
                lambda *args: find_neighbour_labels(*args)[:, -1],
            ),
            (
                "You average the labels. They are names, not amounts: count them instead.",
                lambda *args: find_neighbour_labels(*args).mean(axis=1).round(),
                lambda *args: find_neighbour_labels(*args).mean(axis=1).astype(int),
                lambda *args: np.median(find_neighbour_labels(*args), axis=1).astype(int),
            ),
            (
                "You return the winner's index in a list of the labels that got votes. Return the "
                "label at that index.",
                lambda *args: [
                    np.unique_counts(row).counts.argmax() for row in find_neighbour_labels(*args)
                ],
            ),
            (
                "These are the winners' counts. Return their labels.",
                lambda *args: _count_votes(*args).max(1),
            ),
            (
                "Nearer rows count for more in your vote. Each has one vote.",
                make_variant(power=1),
                make_variant(power=2),
            ),
            (
                "Your distance is not Euclidean.",
                make_variant(metric="cityblock"),
                # With `mode`, a tied vote goes to the nearest label instead of the lowest.
                lambda *args: list(map(mode, find_neighbour_labels(*args, metric="cityblock"))),
                make_variant(metric="cosine"),
            ),
        ],
    )
