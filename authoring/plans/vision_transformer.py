"""Cases for extract_tokens, apply_layer_norm and compute_attention."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist
from scipy.special import softmax

from authoring.plans import (
    MANY_ROWS_DESCRIPTION,
    OFFSET_DESCRIPTION,
    TINY,
    TINY_DESCRIPTION,
    Plan,
    Solver,
    create_case_factory,
    sample_floats,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, describe_tiled_array
from scenewords.utils.arrays import Array


def extract_tokens(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["image", "patch_size"], "close")

    def make_image(*shape: int) -> Array:
        return rng.permutation(np.prod(shape)).reshape(shape).astype(float)

    def reorder_axes(order: tuple[int, ...], image: Array, size: int) -> Array:
        """Permute the axes (grid row, grid column, y, x, channel) of the right answer."""
        tokens = solve(image, size)
        grid = tokens.reshape(len(image) // size, -1, size, size, image.shape[2])
        return grid.transpose(order).reshape(tokens.shape)

    def slide_window(image: Array, size: int) -> Array:
        window_shape = (size, size, image.shape[2])
        return sliding_window_view(image, window_shape).reshape(-1, np.prod(window_shape))

    def omit_step(image: Array, size: int) -> Array:
        corners = np.ndindex(image.shape[0] // size, image.shape[1] // size)
        return np.array([image[y : y + size, x : x + size].ravel() for y, x in corners])

    shape_note = (
        "This image has 1 channel, and is not square. Its height, width and number of channels "
        "are all in image.shape."
    )
    # The values repeat with a prime period, so the pack compresses them.
    large_image = np.resize(rng.integers(-99, 99, 1009) / 4, (518, 490, 3)).astype("f")
    cases = [
        make_case(ORDINARY, np.arange(24.0).reshape(4, 6, 1), 2, notes={"error": shape_note}),
        make_case(ORDINARY, make_image(2, 4, 3), 2),
        make_case(ORDINARY, make_image(6, 4, 3), 2),
        make_case(ORDINARY, make_image(6, 9, 2), 3),
        make_case(
            EDGE,
            sample_floats(rng, 2, 4, 2),
            2,
            options={"atol": 1e-6},
            description="The pixels are standardised: they have fractions, and both signs.",
        ),
        make_case(EDGE, make_image(2, 2, 3), 2, description="The image is a single patch."),
        make_case(EDGE, make_image(2, 3, 2), 1, description="Each pixel is a patch."),
        make_case(EDGE, make_image(6, 2, 1), 2, description="The image is one patch wide."),
        make_case(EDGE, make_image(5, 10, 4), 5, description="There are 4 channels."),
        make_case(REALISTIC, large_image, 14, row_stride=233),
        make_case(REALISTIC, large_image[:37, :35, :1], 1, description=MANY_ROWS_DESCRIPTION),
    ]
    return Plan(
        cases,
        [
            (
                "Your tokens are strips of consecutive pixels, not squares. reshape never reorders "
                "values, so the two axes of the grid must be brought together first.",
                partial(reorder_axes, (0, 2, 1, 3, 4)),
            ),
            (
                "Your patches run down each column of the grid. Go along each row first.",
                partial(reorder_axes, (1, 0, 2, 3, 4)),
            ),
            (
                "Each patch is transposed. Flatten it row after row.",
                partial(reorder_axes, (0, 1, 3, 2, 4)),
                partial(reorder_axes, (0, 1, 4, 3, 2)),
            ),
            (
                "Your token holds one whole channel after another. The channels of a pixel must "
                "stay together, so the channel axis comes last.",
                partial(reorder_axes, (0, 1, 4, 2, 3)),
            ),
            (
                "Rows and columns are swapped. The image's first axis is its height.",
                partial(reorder_axes, (1, 0, 3, 2, 4)),
                lambda image, size: solve(image.reshape(image.shape[1], len(image), -1), size),
            ),
            (
                "Your tokens take pixels that lie far apart. Split an axis into (number of "
                "patches, patch_size), in that order.",
                lambda image, size: (
                    image.reshape(size, len(image) // size, size, -1, image.shape[2])
                    .transpose(1, 3, 0, 2, 4)
                    .reshape(solve(image, size).shape)
                ),
            ),
            (
                "Your patches overlap. Each starts patch_size pixels after the one before.",
                slide_window,
                omit_step,
            ),
            (
                "The last row and column of patches are missing. The last patch starts at "
                "height - patch_size, and range excludes its end.",
                lambda image, size: solve(image[:-size, :-size], size),
            ),
            (
                "Your tokens have only one channel. Keep all the channels of each pixel.",
                lambda image, size: solve(image[..., :1], size),
                lambda image, size: solve(image.mean(axis=2, keepdims=True), size),
            ),
            (
                "Flatten each patch into one row, and the grid into one list of rows.",
                lambda image, size: solve(image, size).reshape(-1, size, size, image.shape[2]),
                lambda image, size: solve(image, size).reshape(-1, size**2, image.shape[2]),
                lambda image, size: solve(image, size).reshape(
                    len(image) // size, image.shape[1] // size, -1
                ),
            ),
            (
                "Your result has an integer dtype, which loses the fractions.",
                lambda image, size: solve(image.astype(int), size),
                lambda image, size: solve(image.astype(int).astype(np.uint8), size),
            ),
        ],
    )


def apply_layer_norm(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["tokens", "scale", "shift", "epsilon"], "close", atol=2e-5)

    def sample_weights(column_count: int) -> tuple[Array, Array]:
        signs = rng.choice([-1, 1], column_count)
        scale = signs * rng.uniform(1.5, 4, column_count).round(1)
        return scale, sample_floats(rng, column_count)

    def centre_rows(tokens: Array) -> Array:
        return tokens - tokens.mean(axis=1, keepdims=True)

    def make_denominator_mistake(compute_denominators: Solver) -> Solver:
        """Return a variant that divides the rows by ``compute_denominators(tokens, epsilon)``."""
        return lambda tokens, scale, shift, epsilon: (
            centre_rows(tokens) / compute_denominators(tokens, epsilon)[:, None] * scale + shift
        )

    def standardise_along(
        axis: int | None, tokens: Array, scale: Array, shift: Array, epsilon: float
    ) -> Array:
        centred = tokens - tokens.mean(axis)
        return centred / np.sqrt(tokens.var(axis) + epsilon) * scale + shift

    constant_note = (
        "One row's values are all equal, so its variance is 0. With epsilon under the square root, "
        "that row becomes `shift`."
    )
    outlier_tokens = sample_floats(rng, 3, 5)
    outlier_tokens[1, 2] = 9000
    tables = rng.integers(-99, 99, (5, 383)), rng.integers(-99, 99, (7, 383))
    narrow_tables = rng.integers(-99, 99, (37, 3)), rng.integers(-99, 99, (41, 3))
    cases = [
        make_case(ORDINARY, [[1.0, 2, 6], [9, 3, 0]], [2.0, 3, 0.5], [1.0, -2, 10], 1e-6),
        make_case(ORDINARY, sample_floats(rng, 3, 5), *sample_weights(5), 1e-6),
        make_case(ORDINARY, sample_floats(rng, 3, 3), *sample_weights(3), 1e-5),
        make_case(ORDINARY, sample_floats(rng, 2, 3), *sample_weights(3), 0.3),
        make_case(ORDINARY, sample_floats(rng, 7, 5), *sample_weights(5), 0.01),
        make_case(
            EDGE,
            [[7.0, 7, 7], [1, 2, 6]],
            *sample_weights(3),
            1e-6,
            notes=dict.fromkeys(["nan", "error"], constant_note),
        ),
        make_case(
            EDGE,
            [[0.001, -0.002, 0.004], [0, 0.001, 0]],
            *sample_weights(3),
            1e-6,
            description="The variances are about as small as epsilon.",
        ),
        make_case(
            EDGE,
            TINY * sample_floats(rng, 2, 3),
            *sample_weights(3),
            TINY**2,
            description=TINY_DESCRIPTION,
        ),
        make_case(
            EDGE,
            sample_floats(rng, 1, 5),
            *sample_weights(5),
            1e-6,
            description="There is one token.",
        ),
        make_case(
            EDGE,
            [[4001.0, 4002, 4006], [-997, -1000, -1003]],
            *sample_weights(3),
            1e-6,
            description=OFFSET_DESCRIPTION,
        ),
        make_case(
            EDGE,
            outlier_tokens.astype("f"),
            *(weights.astype("f") for weights in sample_weights(5)),
            1e-6,
            description="The arrays are float32 and one value is huge, as in the real network.",
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(1399, *tables),
            *(weights.astype("f") for weights in sample_weights(383)),
            1e-6,
            row_stride=467,
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(1399, *narrow_tables, dtype="d"),
            *sample_weights(3),
            10.0,
            description=MANY_ROWS_DESCRIPTION,
        ),
    ]
    return Plan(
        cases,
        [
            (
                "You standardise each column, which is batch normalisation. Layer normalisation "
                "takes the mean and variance of each row: axis=1.",
                partial(standardise_along, 0),
            ),
            (
                "You use one mean and variance for the whole array. Each row needs its own.",
                partial(standardise_along, None),
            ),
            (
                "You use one variance for the whole array. Each row needs its own: axis=1.",
                make_denominator_mistake(lambda x, epsilon: np.sqrt([x.var() + epsilon])),
                make_denominator_mistake(
                    lambda x, epsilon: np.sqrt([centre_rows(x).var() + epsilon])
                ),
            ),
            (
                "The rows' means and variances are broadcast along the wrong axis. Keep each as a "
                "column, with keepdims=True.",
                partial(standardise_along, 1),
            ),
            (
                "Your variance divides by d - 1. It must divide by d, as np.var does by default.",
                make_denominator_mistake(lambda x, epsilon: np.sqrt(x.var(1, ddof=1) + epsilon)),
            ),
            (
                "You divide by the variance. Divide by the square root of variance + epsilon.",
                make_denominator_mistake(lambda x, epsilon: x.var(1) + epsilon),
            ),
            (
                "You take the square root of the standard deviation, which is a root already. Use "
                "the variance.",
                make_denominator_mistake(lambda x, epsilon: np.sqrt(x.std(1) + epsilon)),
            ),
            (
                "Divide each row's sum of squared deviations by d, the length of a row, to get "
                "its variance.",
                *(
                    make_denominator_mistake(
                        lambda x, epsilon, is_divided=is_divided: np.sqrt(
                            x.var(1) * x.shape[1] / (len(x) if is_divided else 1) + epsilon
                        )
                    )
                    for is_divided in (False, True)
                ),
            ),
            (
                "You add epsilon to the standard deviation. Add it to the variance, under the "
                "square root.",
                make_denominator_mistake(lambda x, epsilon: x.std(1) + epsilon),
            ),
            (
                "You use epsilon as a lower bound. Add it to every variance.",
                make_denominator_mistake(lambda x, epsilon: np.maximum(x.var(1), epsilon) ** 0.5),
                make_denominator_mistake(lambda x, epsilon: np.maximum(x.std(1), epsilon)),
            ),
            (
                "You ignore the argument `epsilon`. Add it to the variance.",
                *(
                    lambda x, scale, shift, _, constant=constant: solve(x, scale, shift, constant)
                    for constant in (0, 1e-5, 1e-6)
                ),
            ),
            (
                "You use the mean of the squared values. The variance is that of the squared "
                "deviations from the row's mean.",
                make_denominator_mistake(lambda x, epsilon: np.sqrt((x**2).mean(1) + epsilon)),
            ),
            (
                "Each row's mean must be subtracted before you divide.",
                *(
                    lambda x, scale, shift, epsilon, moment=moment: (
                        x / np.sqrt(moment(x)[:, None] + epsilon) * scale + shift
                    )
                    for moment in (lambda x: x.var(1), lambda x: (x**2).mean(1))
                ),
            ),
            (
                "You add `shift` before you multiply by `scale`. Multiply first.",
                lambda x, scale, shift, epsilon: solve(x, scale, shift * scale, epsilon),
            ),
            (
                "`scale` and `shift` are swapped: `scale` multiplies, and `shift` is added.",
                lambda x, scale, shift, epsilon: solve(x, shift, scale, epsilon),
            ),
            (
                "You divide by `scale`. It multiplies the standardised row, so mind the brackets.",
                lambda x, scale, shift, epsilon: solve(x, 1 / scale, shift, epsilon),
            ),
            (
                "A last step is missing: after standardising, multiply by `scale` and add `shift`.",
                lambda x, scale, shift, epsilon: solve(x, scale**0, 0 * shift, epsilon),
                lambda x, scale, shift, epsilon: solve(x, scale, 0 * shift, epsilon),
                lambda x, scale, shift, epsilon: solve(x, scale**0, shift, epsilon),
            ),
        ],
    )


def compute_attention(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["queries", "keys", "values"], "close", atol=2e-5)

    def sample_args(
        query_count: int, key_count: int, key_length: int, value_length: int
    ) -> tuple[Array, Array, Array]:
        """Return arguments whose scores are close enough for every key to count."""
        return (
            rng.uniform(-1.5, 1.5, (query_count, key_length)).round(1),
            rng.uniform(-1.5, 1.5, (key_count, key_length)).round(1),
            sample_floats(rng, key_count, value_length),
        )

    def describe_large_array(row_count: int, column_count: int, *periods: int) -> object:
        tables = (rng.integers(-6, 7, (period, column_count)) / 4 for period in periods)
        # In float64, an n x m x d array is far above the memory limit.
        return describe_tiled_array(row_count, *tables, dtype="d")

    def make_weight_mistake(compute_weights: Solver) -> Solver:
        """Return a variant whose weights are ``compute_weights(scores)``."""
        return lambda q, k, v: compute_weights(q @ k.T / q.shape[1] ** 0.5) @ v

    def compute_finite_exp(scores: Array) -> Array:
        """Raise on overflow, whose NaN would also match answers that make no other mistake."""
        return np.asarray_chkfinite(np.exp(scores))

    def make_divisor_mistake(compute_divisor: Solver) -> Solver:
        """Return a variant that divides the dot products by ``compute_divisor(q, k, v)``."""
        return lambda q, k, v: solve(q * q.shape[1] ** 0.5 / compute_divisor(q, k, v), k, v)

    def normalise_rows(weights: Array, epsilon: float = 0) -> Array:
        return weights / (weights.sum(axis=1, keepdims=True) + epsilon)

    def subtract_row_max(scores: Array) -> Array:
        return scores - scores.max(axis=1, keepdims=True)

    remedy = "Normalised weights depend only on each score minus the highest score of its own row."
    overflow_note = f"A score is so high that exp overflows. {remedy}"
    underflow_note = f"One query's scores are so low that exp underflows for every key. {remedy}"
    failure_codes = ["nan", "wrong_value", "error"]
    two_values = [[10.0, 0], [20, 4]]
    outlier_args = [array.astype("f") for array in sample_args(3, 5, 3, 2)]
    outlier_args[0][1] = 0, 512, 0
    outlier_args[1][:, 1] = rng.permutation(5) - 1
    cases = [
        make_case(ORDINARY, [[1.0, 0], [1, 2]], [[1.0, 1], [0, 2], [-1, 0]], [[10.0], [20], [60]]),
        make_case(ORDINARY, *sample_args(2, 5, 3, 2)),
        make_case(ORDINARY, *sample_args(3, 3, 5, 2)),
        make_case(ORDINARY, *sample_args(5, 5, 3, 3)),
        make_case(ORDINARY, *sample_args(7, 11, 9, 5)),
        make_case(
            EDGE,
            [[1.0]],
            [[20_000.0], [19_999], [3]],
            [*two_values, [50, 9]],
            options={"atol": 0.02},  # A float32 score of this size is rounded by 0.001.
            notes=dict.fromkeys(failure_codes, overflow_note),
        ),
        make_case(
            EDGE,
            [[-1.0], [1]],
            [[20_000.0], [20_001]],
            two_values,
            options={"atol": 0.02},
            notes=dict.fromkeys(failure_codes, underflow_note),
        ),
        make_case(EDGE, *sample_args(3, 1, 3, 2), description="There is one key."),
        make_case(EDGE, *sample_args(1, 3, 3, 2), description="There is one query."),
        make_case(
            EDGE,
            np.zeros((2, 3)),
            *sample_args(2, 5, 3, 2)[1:],
            description="All the scores are 0, so the weights are equal.",
        ),
        make_case(
            EDGE,
            [[9.0]],
            [[1.0], [-1]],
            [[0.0], [1e6]],
            description="One weight is small, and counts all the same.",
        ),
        make_case(
            EDGE,
            *outlier_args,
            description="The arrays are float32 and one query is huge, as in the real network.",
            notes={"nan": overflow_note},
        ),
        make_case(
            REALISTIC,
            describe_large_array(1399, 63, 11, 13),
            describe_large_array(1381, 63, 17, 19),
            describe_large_array(1381, 61, 17, 23),
            row_stride=97,
        ),
        make_case(
            REALISTIC,
            describe_large_array(1399, 3, 37, 41),
            *sample_args(1, 5, 3, 1)[1:],
            description=MANY_ROWS_DESCRIPTION,
        ),
    ]
    return Plan(
        cases,
        [
            (
                "Divide the dot products by sqrt(d) before you take exp.",
                make_divisor_mistake(lambda q, k, v: 1),
                lambda q, k, v: softmax(q @ k.T, axis=1) @ v / q.shape[1] ** 0.5,
            ),
            (
                "You divide the dot products by d. Divide them by its square root.",
                make_divisor_mistake(lambda q, k, v: q.shape[1]),
            ),
            (
                "You multiply the dot products by sqrt(d). Divide them by it.",
                make_divisor_mistake(lambda q, k, v: q.shape[1] ** -0.5),
            ),
            (
                "You divide by the square root of another size. d is the length of one query: "
                "queries.shape[1].",
                make_divisor_mistake(lambda q, k, v: len(q) ** 0.5),
                make_divisor_mistake(lambda q, k, v: len(k) ** 0.5),
                make_divisor_mistake(lambda q, k, v: v.shape[1] ** 0.5),
                make_divisor_mistake(lambda q, k, v: 8),
            ),
            (
                "You normalise each key's column of the weights. Normalise each query's row: "
                "axis=1.",
                make_weight_mistake(partial(softmax, axis=0)),
                make_weight_mistake(
                    lambda s: np.exp(subtract_row_max(s)) / np.exp(subtract_row_max(s)).sum(axis=0)
                ),
            ),
            (
                "Your whole table of weights sums to 1. Each query's row must: give softmax, or "
                "the sum, axis=1.",
                make_weight_mistake(softmax),
                make_weight_mistake(lambda scores: softmax(subtract_row_max(scores))),
            ),
            (
                "Divide each query's weights by their sum, so that the result is a weighted mean.",
                make_weight_mistake(compute_finite_exp),
                make_weight_mistake(lambda scores: np.exp(subtract_row_max(scores))),
            ),
            (
                "The weights already sum to 1, so the weighted sum is the mean. Do not divide by "
                "the number of keys.",
                lambda q, k, v: solve(q, k, v) / len(k),
            ),
            (
                "You use the scores as weights. Take their exp first, then normalise.",
                make_weight_mistake(lambda scores: scores),
                make_weight_mistake(normalise_rows),
            ),
            (
                "The least similar keys get the most weight. A dot product is a similarity, not a "
                "distance, so the exponent has no minus.",
                lambda q, k, v: solve(-q, k, v),
            ),
            (
                "You score by distance, as soft assignment does. Attention scores by dot product.",
                lambda q, k, v: softmax(-cdist(q, k, "sqeuclidean") / q.shape[1] ** 0.5, 1) @ v,
            ),
            (
                "Only the best key counts. Every key gets a weight.",
                lambda q, k, v: v[(q @ k.T).argmax(axis=1)],
            ),
            (
                "You return the weights. Use them to average the rows of `values`.",
                lambda q, k, v: solve(q, k, np.eye(len(k))),
            ),
            (
                "You average the keys. They only give the weights: average the rows of `values`.",
                lambda q, k, v: solve(q, k, k),
            ),
            (
                "Queries and keys are swapped. The scores need a row for each query.",
                lambda q, k, v: solve(k, q, v),
            ),
            (
                "A row's maximum or sum is broadcast along the wrong axis. Keep it as a column, "
                "with keepdims=True.",
                make_weight_mistake(lambda scores: softmax(scores - scores.max(axis=1), axis=1)),
                make_weight_mistake(lambda s: compute_finite_exp(s) / np.exp(s).sum(axis=1)),
                make_weight_mistake(
                    lambda s: np.exp(subtract_row_max(s)) / np.exp(subtract_row_max(s)).sum(axis=1)
                ),
            ),
            (
                "You subtract each column's highest score, which changes the weights. Subtract "
                "each row's: axis=1.",
                make_weight_mistake(lambda scores: softmax(scores - scores.max(axis=0), axis=1)),
            ),
            (
                "You subtract the highest score of the whole table, so a row far below it "
                "underflows to 0. Subtract each row's own highest score.",
                *(
                    make_weight_mistake(
                        lambda s, epsilon=epsilon: normalise_rows(np.exp(s - s.max()), epsilon)
                    )
                    for epsilon in (0, 1e-12)
                ),
            ),
            (
                "You clip the scores, which makes all the large ones equal. Subtract each row's "
                "highest score instead.",
                *(
                    make_weight_mistake(
                        lambda scores, limit=limit: softmax(scores.clip(-limit, limit), axis=1)
                    )
                    for limit in (50, 700)
                ),
            ),
        ],
    )
