"""Cases for edge_direction_histogram, hu_moments and quadrant_moments."""

from typing import Any

import numpy as np

from authoring.plans import (
    OVERFLOW_NOTE,
    TINY,
    TINY_DESCRIPTION,
    Plan,
    Solver,
    build_case,
    create_case_factory,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case
from scenewords.utils.arrays import Array

VALUE_FAILURE_CODES = ["wrong_value", "wrong_part", "nan"]
MOMENT_NAMES = ["h1", "h2", "h3", "h4", "h5", "h6", "h7"]
QUADRANT_NAMES = ["top left", "top right", "bottom left", "bottom right"]


def edge_direction_histogram(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(
        category: str, gx: Any, gy: Any, is_edge: Any, n_bins: int, **fields: Any
    ) -> Case:
        args = {"gx": gx, "gy": gy, "is_edge": np.array(is_edge, bool), "n_bins": n_bins}
        column_ranges = {"the bins": [0, n_bins], "the last value": [n_bins, n_bins + 1]}
        options = {"column_ranges": column_ranges, "atol": 1e-6}
        return build_case(category, args, "close", options, **fields)

    def make_random_args(
        n_bins: int, shape: tuple[int, int], dtype: str = "float64"
    ) -> tuple[Any, ...]:
        """Return gradients that are well clear of the bins' borders and centres."""
        off_centre = rng.uniform(0.12, 0.38, shape) * rng.choice([-1, 1], shape)
        bin_positions = rng.integers(0, 2 * n_bins, shape) + off_centre
        gradients = rng.uniform(90, 300, shape) * np.exp(1j * np.pi * bin_positions / n_bins)
        gx, gy = (part.round().astype(dtype) for part in (gradients.real, gradients.imag))
        return gx, gy, rng.random(shape) < 0.7, n_bins

    def make_variant(
        period: float = np.pi, shift: float = 0.5, use_magnitudes: bool = False, wrap: bool = True
    ) -> Solver:
        def compute_histogram(gx: Array, gy: Array, is_edge: Array, n: int) -> Array:
            bins = np.floor(np.arctan2(gy, gx)[is_edge] % period / period * n + shift).astype(int)
            weights = np.hypot(gx, gy)[is_edge] if use_magnitudes else None
            counts = np.bincount(bins % n if wrap else bins.clip(0, n - 1), weights, n)
            return np.append(counts / counts.sum(), 1 - is_edge.mean())

        return compute_histogram

    def transform_bins(transform: Solver) -> Solver:
        return lambda *args: np.append(transform(solve(*args)[:-1], args[2]), solve(*args)[-1])

    def make_index_variant(find_bins: Solver) -> Solver:
        """`find_bins` takes signed angles in units of a bin's width, and the number of bins."""

        def compute_histogram(gx: Array, gy: Array, is_edge: Array, n: int) -> Array:
            bins = find_bins(np.arctan2(gy, gx)[is_edge] / np.pi * n, n).astype(int) % n
            return np.append(np.bincount(bins, minlength=n) / max(len(bins), 1), 1 - is_edge.mean())

        return compute_histogram

    near_borders = np.exp(1j * np.radians([[22.4, 22.6, 22.6, 157.4, 157.6, -112.4]]))
    all_edges = np.ones((1, 6))
    no_edge_notes = dict.fromkeys(
        ["nan", "error"], "Without edges the bins are all 0. This input has none."
    )
    gx, gy, is_edge = (
        np.tile(part, (45, 46)) for part in make_random_args(17, (11, 13), "float32")[:3]
    )
    cases = [
        make_case(
            ORDINARY, [[9.0, -9, 0, 9, 1, 9]], [[0.0, 1, 9, 8, 0, -2]], [[1, 1, 1, 1, 0, 1]], 4
        ),
        make_case(ORDINARY, *make_random_args(5, (3, 5))),
        make_case(ORDINARY, *make_random_args(31, (17, 19))),
        make_case(ORDINARY, *make_random_args(9, (13, 11), "float32")),
        make_case(EDGE, [[1.0, 2]], [[0.0, 1]], [[0, 0]], 3, notes=no_edge_notes),
        make_case(
            EDGE,
            [[-5.0, 5, -5]],
            [[0.0, 0, -0.0]],
            [[1, 1, 1]],
            3,
            description="Exactly 180 degrees.",
        ),
        make_case(
            EDGE,
            [[0.0, 0]],
            [[4.0, -4]],
            [[1, 1]],
            6,
            description="gx is 0 here.",
        ),
        make_case(EDGE, [[0.0, 3]], [[0.0, 3]], [[0, 1]], 4, description="One pixel is an edge."),
        make_case(EDGE, *make_random_args(1, (2, 3))),
        make_case(
            EDGE, *make_random_args(7, (5, 3), "int16"), description="The gradients are integers."
        ),
        make_case(
            EDGE,
            near_borders.real,
            near_borders.imag,
            all_edges,
            4,
            description="Each direction is 0.1 degrees from the border of two bins.",
        ),
        make_case(
            EDGE,
            TINY * near_borders.real,
            TINY * near_borders.imag,
            all_edges,
            3,
            description=TINY_DESCRIPTION,
        ),
        make_case(REALISTIC, gx, gy, is_edge, 17),
    ]
    return Plan(
        cases,
        [
            (
                "Your bins cover 360 degrees. Opposite gradients are the same direction.",
                make_variant(2 * np.pi),
                make_variant(2 * np.pi, 0),
            ),
            (
                "Your bins start at their centres, which splits vertical edges between the first "
                "and the last. Round to the nearest centre, not down.",
                make_variant(shift=0),
            ),
            ("Directions just under 180 degrees are nearest to bin 0.", make_variant(wrap=False)),
            (
                "Strong edges count for more in your bins. Each pixel counts once.",
                make_variant(use_magnitudes=True),
            ),
            (
                "A bin counts only once: counts[bins] += 1 does that where an index is repeated. "
                "np.add.at and np.bincount count every repeat.",
                transform_bins(lambda bins, is_edge: np.sign(bins) / is_edge.sum()),
                transform_bins(lambda bins, _: np.sign(bins) / np.count_nonzero(bins)),
            ),
            (
                "gx and gy are swapped: it is arctan2(gy, gx).",
                lambda gx, gy, *rest: solve(gy, gx, *rest),
            ),
            (
                "Your directions are mirrored. Take the gradients' signs as they are.",
                lambda gx, gy, *rest: solve(gx, -gy, *rest),
                lambda gx, gy, *rest: solve(abs(gx), abs(gy), *rest),
            ),
            (
                "A negative angle is not its absolute value: -10 degrees is the line of 170.",
                lambda gx, gy, *rest: solve(gx, abs(gy), *rest),
            ),
            (
                "You count every pixel. Count only those where is_edge is true.",
                lambda gx, gy, is_edge, n: np.append(
                    solve(gx, gy, is_edge | True, n)[:-1], 1 - is_edge.mean()
                ),
            ),
            (
                "The bins must sum to 1: divide by the number of edge pixels.",
                transform_bins(lambda bins, is_edge: bins * is_edge.sum()),
                transform_bins(lambda bins, is_edge: bins * is_edge.mean()),
            ),
            (
                "The last value is the fraction of pixels that are not edges.",
                lambda *args: np.append(solve(*args)[:-1], args[2].mean()),
                lambda *args: np.append(solve(*args)[:-1], np.sum(~args[2])),
                lambda *args: solve(*args)[:-1],
            ),
            (
                "astype(int) and int() round a negative angle towards 0, into the next bin. Use "
                "np.floor or np.rint.",
                make_index_variant(lambda positions, n: np.trunc(positions + 0.5)),
                make_index_variant(lambda positions, n: np.trunc(positions)),
            ),
            (
                "Radians and degrees are mixed. arctan2 returns radians.",
                make_index_variant(lambda positions, n: np.rint(positions * np.pi / 180)),
                make_index_variant(lambda positions, n: np.rint(positions * 180 / np.pi)),
            ),
            (
                "A bin is 180 / n_bins degrees wide. You use // or n_bins - 1.",
                make_index_variant(
                    lambda positions, n: np.rint(positions % n * 180 / n / (180 // n))
                ),
                make_index_variant(lambda positions, n: np.rint(positions * 180 / n / (180 // n))),
                make_index_variant(lambda positions, n: np.rint(positions % n * (n - 1) / n)),
            ),
            (
                "You bin the direction of the edge. Bin that of the gradient, which is 90 degrees "
                "from it.",
                lambda gx, gy, *rest: solve(-gy, gx, *rest),
            ),
            (
                "You normalise the last value together with the bins. Append it afterwards.",
                lambda *args: solve(*args) / solve(*args).sum(),
            ),
        ],
        part_weights={"the bins": 4, "the last value": 1},
    )


def hu_moments(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, region: Any, **fields: Any) -> Case:
        args = {"region": region}
        h1 = solve(Case(category, args).expand_arguments()["region"])[0]
        # Each moment scales with a power of the first.
        atol = 1e-11 * h1 ** np.array([1, 2, 3, 3, 6, 4, 6]) if h1 else np.full(7, 1e-20)
        options = {
            "column_ranges": {name: [index, index + 1] for index, name in enumerate(MOMENT_NAMES)},
            "atol": atol,
            "mistake_tolerance": 1e-9,
        }
        return build_case(category, args, "close", options, **fields)

    def make_region(height: int, width: int) -> Array:
        return (rng.random((height, width)) ** 4 + 0.01).round(2)

    empty_notes = dict.fromkeys(
        ["nan", "error"], "A region without weight has no centroid, and must give zeros."
    )
    precision_note = "Large weights give tiny moments, some far below the range of float32."
    # Without symmetry, every term of every moment matters.
    blocks = np.tril(sample_uint8(rng, 100, 256, 5, 6)) // np.array([[1], [9], [3], [9], [1]], "u1")
    large_region = np.kron(blocks, np.ones((100, 100), np.uint8))[:499, :599]
    distant_region = np.pad(np.tril(sample_uint8(rng, 1, 9, 4, 3)), [(97, 0), (89, 0)])
    cases = [
        make_case(ORDINARY, np.array([[0.5, 0, 0.25], [0.25, 0, 0]])),
        make_case(ORDINARY, np.array([[0.2, 0.1, 0, 0.4], [0, 0, 0.1, 0], [0.9, 0, 0, 0.1]])),
        make_case(ORDINARY, make_region(7, 5)),
        make_case(ORDINARY, make_region(9, 17)),
        make_case(EDGE, np.zeros((2, 3)), notes=empty_notes),
        make_case(EDGE, np.array([[0.0, 0], [0, 4]]), description="There is only one point."),
        make_case(EDGE, np.array([[1.0], [0], [3]])),
        make_case(
            EDGE,
            np.array([[5e9, 0, 2e9], [2e9, 0, 0]]),
            notes=dict.fromkeys(VALUE_FAILURE_CODES, precision_note),
        ),
        make_case(
            EDGE,
            np.tril(sample_uint8(rng, 0, 256, 23, 19)),
            type_notes=dict.fromkeys(VALUE_FAILURE_CODES, OVERFLOW_NOTE),
        ),
        make_case(EDGE, make_region(5, 6) / 1000, description="The total weight is far below 1."),
        make_case(
            EDGE,
            TINY * make_region(5, 6) / 1000,
            description="The total weight is tiny, but not 0.",
        ),
        make_case(
            EDGE,
            distant_region.astype(np.float32),
            description="The weights lie close together, far from pixel (0, 0).",
        ),
        make_case(REALISTIC, large_region),
    ]
    return Plan(
        cases,
        [
            (
                "Your h7 has the sign of a mirror image: x and y are swapped, or y counts upwards. "
                "x is the column and y the row, and np.indices gives y first.",
                lambda region: solve(region.T),
            ),
            (
                "Use the weights as they are: do not scale them, or make them all 0 or 1.",
                lambda region: solve(region / 255),
                lambda region: solve(region / region.sum()),
                lambda region: solve(region > 0),
                lambda region: solve(region / region.max()),
            ),
            (
                "Return the moments themselves, with their signs. Logarithms come later.",
                lambda region: abs(solve(region)),
                lambda region: np.log10(abs(solve(region))),
            ),
            (
                "x and y must be measured from the centroid, the weighted mean of each.",
                lambda region: _compute_hu_moments(region, lambda coordinates: 0),
                lambda region: _compute_hu_moments(region, np.mean),
            ),
            (
                "The total weight has the wrong power. It is 1 + (p + q) / 2, which is 2 or 2.5.",
                *(
                    lambda region, powers=powers: _compute_hu_moments(region, powers=powers)
                    for powers in [(0, 0), (1, 1), (2, 2), (1, 1.5), (1.5, 2)]
                ),
            ),
            (
                "You round the centroid to a pixel. Keep its fractions.",
                *(
                    lambda region, to_integer=to_integer: _compute_hu_moments(
                        region,
                        lambda coordinates: to_integer(np.sum(coordinates * region) / region.sum()),
                    )
                    for to_integer in (np.floor, np.round)
                ),
            ),
            (
                "The centroid is a weighted sum divided by the total weight, not by the number of "
                "pixels or by 1.",
                lambda region: _compute_hu_moments(
                    region, lambda coordinates: np.mean(coordinates * region)
                ),
                lambda region: _compute_hu_moments(
                    region, lambda coordinates: np.sum(coordinates * region)
                ),
            ),
            (
                "A small total weight gives zeros in your code. Only a total of exactly 0 may.",
                *(
                    lambda region, limit=limit: solve(region) * (region.sum() > limit)
                    for limit in (1e-8, 1)
                ),
            ),
        ],
        part_weights=dict.fromkeys(MOMENT_NAMES, 1),
    )


def _compute_hu_moments(
    region: Array, find_origin: Any = None, powers: tuple[float, float] = (2, 2.5)
) -> Array:
    """Compute the moments with complex numbers, about any origin and with any normalisation."""
    y, x = (
        coordinates
        - (find_origin(coordinates) if find_origin else np.sum(coordinates * region) / region.sum())
        for coordinates in np.indices(region.shape)
    )
    z = x + 1j * y
    c11, c20, c21, c30 = (
        np.sum(region * z**p * z.conj() ** q) / region.sum() ** powers[p + q - 2]
        for p, q in [(1, 1), (2, 0), (2, 1), (3, 0)]
    )
    third, second = c30 * c21.conj() ** 3, c20 * c21.conj() ** 2
    squares = np.abs([c20, c30, c21]) ** 2
    return np.array([c11.real, *squares, third.real, second.real, third.imag])


def quadrant_moments(rng: np.random.Generator, solve: Solver) -> Plan:
    column_ranges = {name: [7 * index, 7 * index + 7] for index, name in enumerate(QUADRANT_NAMES)}
    atol = np.tile([1e-4, *[0.02] * 6], 4)  # h1 is a sum of positive terms, so nothing cancels.
    make_case = create_case_factory(["image"], "close", column_ranges=column_ranges, atol=atol)

    def make_image(height: int, width: int) -> Array:
        """Return an image whose moments all far exceed the rounding error of float32."""
        while True:
            image = (255 * rng.random((height, width)) ** 4).round()
            if solve(image).min() > -9:
                return image

    def make_bright_image() -> Array:
        """Return a nearly uniform image, whose later moments are tiny but not rounding errors."""
        while True:
            image = sample_uint8(rng, 150, 256, 10, 12)
            if -15 < solve(image).min() < -12:
                return image

    def make_variant(
        extra_row: Any = 0, extra_column: Any = 0, white: float = 255, log: Any = np.log10
    ) -> Solver:
        def compute_moments(image: Array) -> Array:
            y, x = (
                side // 2 + side % 2 * extra
                for side, extra in zip(image.shape, (extra_row, extra_column), strict=True)
            )
            quadrants = image[:y, :x], image[:y, x:], image[y:, :x], image[y:, x:]
            values = np.concatenate(
                [_compute_hu_moments(quadrant / white) for quadrant in quadrants]
            )
            values = np.nan_to_num(values)  # A black quadrant has no centroid.
            return log(abs(values) + 1e-20) if log else values

        return compute_moments

    dark_image = make_image(8, 10) * np.kron([[0, 1], [1, 1]], np.ones((4, 5)))
    black_notes = dict.fromkeys(
        VALUE_FAILURE_CODES, "One quadrant is black, so its seven values are -20."
    )
    sign_note = "A moment may be negative, and only its absolute value has a logarithm."
    cases = [
        make_case(ORDINARY, make_image(6, 8), notes={"nan": sign_note}),
        make_case(ORDINARY, make_image(12, 10), notes={"nan": sign_note}),
        make_case(EDGE, make_image(7, 9), description="Both sides are odd."),
        make_case(EDGE, dark_image, notes=black_notes),
        make_case(
            EDGE, make_image(8, 6).astype(np.uint8), description="The grey levels are integers."
        ),
        make_case(EDGE, make_bright_image(), description="Some moments are below 1e-12."),
        make_case(EDGE, [[255.0, 51], [0, 102]], description="Each quadrant is one pixel."),
        make_case(EDGE, make_image(6, 8) / 256, description="Every grey level is below 1."),
        make_case(REALISTIC, np.kron(make_image(6, 8), np.ones((42, 40))).astype(np.uint8)),
    ]
    return Plan(
        cases,
        [
            (
                "A pixel's weight is its grey level / 255.",
                make_variant(white=1),
                make_variant(white=256),
            ),
            ("Use the logarithm to base 10.", make_variant(log=np.log), make_variant(log=np.log2)),
            (
                "Return log10(abs(h) + 1e-20), with no other sign.",
                make_variant(log=np.abs),
                lambda image: -solve(image),
                lambda image: solve(image) * np.sign(make_variant(log=None)(image)),
                lambda image: -solve(image) * np.sign(make_variant(log=None)(image)),
            ),
            (
                "With an odd side, the second half is the larger.",
                make_variant(1, 1),
                make_variant(1, 0),
                make_variant(0, 1),
            ),
            (
                "You drop the last row or column of an odd side.",
                lambda image: solve(image[*(slice(side // 2 * 2) for side in image.shape)]),
            ),
            (
                "The order is top left, top right, bottom left, bottom right.",
                *(
                    lambda image, order=order: solve(image).reshape(4, 7)[order].ravel()
                    for order in ([0, 2, 1, 3], [0, 1, 3, 2])
                ),
            ),
            ("Return one flat row of 28 values.", lambda image: solve(image).reshape(4, 7)),
            (
                "The constant in the logarithm is 1e-20. Yours is larger, and hides the small "
                "moments.",
                *(
                    lambda image, epsilon=epsilon: np.log10(10 ** solve(image) + epsilon)
                    for epsilon in (1, 1e-6, 1e-10, 1e-12)
                ),
            ),
            (
                "You scale by the image's maximum, or only a bright image. Always divide by 255.",
                lambda image: solve(image / image.max() * 255),
                lambda image: solve(image * 255 if image.max() <= 1 else image),
            ),
            (
                "Your values go moment by moment. Give each quadrant's seven before the next "
                "quadrant's.",
                lambda image: solve(image).reshape(4, 7).T.ravel(),
            ),
            (
                "The weights are rounded to 0 or 1. Divide with /, and keep floats.",
                lambda image: solve(image // 255 * 255),
            ),
        ],
        part_weights=dict.fromkeys(QUADRANT_NAMES, 1),
    )
