"""Cases for vlad, posteriors and fisher_vector."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from authoring.plans import (
    HUGE,
    HUGE_DESCRIPTION,
    MANY_ROWS_DESCRIPTION,
    TINY,
    TINY_DESCRIPTION,
    Plan,
    Solver,
    build_case,
    create_case_factory,
    make_epsilon_mistake,
    sample_floats,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case, describe_tiled_array
from scenewords.utils.arrays import Array

EMPTY_DESCRIPTION = "An image may have no descriptors."


def vlad(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["descriptors", "vocabulary"], "close", atol=1e-3)

    def sample_untied_points(words: Array, n: int) -> Array:
        """Return points that lie clearly nearest to one of the words, so that no tie matters."""
        points = sample_floats(rng, 9 * n, words.shape[1])
        margins = np.diff(np.sort(cdist(points, words))[:, :2]).ravel()
        return points[margins > 0.01][:n]

    def count_assignments(x: Array, words: Array) -> Array:
        return np.bincount(cdist(x, words).argmin(axis=1), minlength=len(words))[:, None]

    def sum_last_residual_only(x: Array, words: Array) -> Array:
        total = np.zeros(words.shape)
        assignments = cdist(x, words).argmin(axis=1)
        total[assignments] += x - words[assignments]
        return total

    def make_variant(
        transform: Solver = np.copy,
        find_words: Solver = lambda x, words: cdist(x, words).argmin(axis=1),
    ) -> Solver:
        def sum_residuals(x: Array, words: Array) -> Array:
            assignments = find_words(x, words)
            return np.eye(len(words))[assignments].T @ transform(x - words[assignments])

        return sum_residuals

    small_vocabulary = sample_floats(rng, 3, 2)
    medium_vocabulary = sample_floats(rng, 11, 7)
    large_vocabulary = sample_uint8(rng, 0, 25, 257, 32) * 10
    unused_notes = dict.fromkeys(["nan", "shape"], "A word without descriptors has a row of zeros.")
    cases = [
        make_case(ORDINARY, [[1.0, 2], [8, 7], [3, 0], [9, 12]], [[1.0, 1], [9, 9]]),
        make_case(ORDINARY, sample_untied_points(small_vocabulary, 9), small_vocabulary),
        make_case(
            ORDINARY,
            sample_untied_points(medium_vocabulary, 53).astype(np.float32),
            medium_vocabulary.astype(np.float32),
        ),
        make_case(EDGE, [[1.5]], [[9.0], [0], [5]], notes=unused_notes),
        make_case(EDGE, np.zeros((0, 2)), small_vocabulary, description=EMPTY_DESCRIPTION),
        make_case(EDGE, [[1.0, 2]] * 3, [[0.5, 0.5]]),
        make_case(
            EDGE,
            TINY * sample_untied_points(small_vocabulary, 9),
            TINY * small_vocabulary,
            options={"atol": 1e-3 * TINY},
            description=TINY_DESCRIPTION,
        ),
        make_case(
            EDGE,
            HUGE * sample_untied_points(small_vocabulary, 9),
            HUGE * small_vocabulary,
            options={"atol": 1e-3 * HUGE},
            description=HUGE_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(10_007, np.array([[1], [-2], [2], [19], [22], [18]])),
            [[0.25], [19.75]],
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(10_007, large_vocabulary[:251], sample_uint8(rng, 0, 5, 7, 32)),
            large_vocabulary.astype(np.float32),
            row_stride=9,
        ),
    ]
    return Plan(
        cases,
        [
            ("The sign is reversed: it is descriptor - word.", lambda *args: -solve(*args)),
            (
                "You take the mean of the differences. Sum them.",
                lambda x, words: solve(x, words) / count_assignments(x, words).clip(1),
                lambda x, words: solve(x, words) / len(x),
            ),
            (
                "Subtract the word from each of its descriptors before you add them up.",
                lambda x, words: solve(x, words) + count_assignments(x, words) * words,
                lambda x, words: solve(x, words) + (count_assignments(x, words) - 1) * words,
                lambda x, words: (
                    solve(x, words) + (count_assignments(x, words) - 1).clip(0) * words
                ),
            ),
            (
                unused_notes["shape"],
                lambda x, words: solve(x, words)[count_assignments(x, words).ravel() > 0],
            ),
            (
                "A word keeps only its last descriptor: total[words] += ... does that. "
                "np.add.at adds them all.",
                sum_last_residual_only,
            ),
            (
                "Every descriptor counts for every word. It must count only for its nearest.",
                lambda x, words: x.sum(axis=0) - len(x) * words,
            ),
            (
                "Do not normalise here. power_normalise does that later.",
                lambda *args: solve(*args) / np.linalg.norm(solve(*args)),
                lambda *args: solve(*args) / np.linalg.norm(solve(*args), axis=1, keepdims=True),
            ),
            ("Return a row for each word, not a flat array.", lambda *args: solve(*args).ravel()),
            (
                "You add up the absolute or squared residuals. Keep their signs.",
                make_variant(np.abs),
                make_variant(np.square),
            ),
            (
                "You assign descriptors to the furthest word, or by dot product. Use the nearest.",
                make_variant(find_words=lambda x, words: cdist(x, words).argmax(axis=1)),
                make_variant(find_words=lambda x, words: (x @ words.T).argmax(axis=1)),
            ),
            (
                "Do not take signed square roots here. power_normalise does that later.",
                lambda *args: np.sign(solve(*args)) * abs(solve(*args)) ** 0.5,
            ),
            (
                "Your sums start at the words. Start them at 0.",
                lambda x, words: solve(x, words) + words,
            ),
        ],
    )


def posteriors(rng: np.random.Generator, solve: Solver) -> Plan:
    def compute_densities(x: Array, priors: Array, means: Array, variances: Array) -> Array:
        return np.exp(
            np.log(priors)
            - (np.log(variances) + (x[:, None] - means) ** 2 / variances).sum(axis=2) / 2
        )

    return Plan(
        _build_mixture_cases(rng, row_stride=499),
        [
            ("The priors are missing.", lambda x, p, m, v: solve(x, np.ones(len(p)), m, v)),
            (
                "log(variances) is missing, or not halved. Without it a wide Gaussian takes all.",
                lambda x, p, m, v: solve(x, p * np.sqrt(v).prod(axis=1), m, v),
                lambda x, p, m, v: solve(x, p / np.sqrt(v).prod(axis=1), m, v),
                lambda x, p, m, v: solve(x, p * v.prod(axis=1), m, v),
            ),
            (
                "The variances are already squared. Divide the squared differences by them.",
                lambda x, p, m, v: solve(x, p, m, v**2),
                lambda x, p, m, v: solve(x, p, m, v**0.5),
            ),
            (
                "The half is missing, or halves the prior's logarithm too.",
                lambda x, p, m, v: softmax(2 * np.log(solve(x, p**0.5, m, v)), axis=1),
                lambda x, p, m, v: solve(x, p**0.5, m, v),
            ),
            (
                "Each descriptor's posteriors must sum to 1.",
                compute_densities,
                lambda *args: compute_densities(*args) / compute_densities(*args).sum(axis=0),
                lambda *args: compute_densities(*args) / compute_densities(*args).sum(),
            ),
            ("Give a row for each descriptor.", lambda *args: solve(*args).T),
            (
                "exp(score) underflows to 0. Subtract each descriptor's own highest score first, "
                "which changes no posterior.",
                lambda *args: (
                    compute_densities(*args) / compute_densities(*args).sum(axis=1, keepdims=True)
                ),
                lambda *args: (
                    compute_densities(*args)
                    / (compute_densities(*args).sum(axis=1, keepdims=True) + 1e-300)
                ),
            ),
            make_epsilon_mistake(
                "the variances", lambda epsilon, x, p, m, v: solve(x, p, m, v + epsilon)
            ),
            (
                "You add the priors themselves to the scores. Add their logarithms.",
                lambda x, p, m, v: solve(x, np.exp(p), m, v),
            ),
            (
                "The priors count twice, or with the wrong sign.",
                lambda x, p, m, v: solve(x, p**2, m, v),
                lambda x, p, m, v: solve(x, 1 / p, m, v),
            ),
            (
                "You take the logarithm of the variances' sum. Sum their logarithms.",
                lambda x, p, m, v: solve(x, p * np.sqrt(v.prod(axis=1) / v.sum(axis=1)), m, v),
            ),
            (
                "The squared differences must be divided by the variances, and halved once.",
                *(
                    lambda x, p, m, v, power=power, factor=factor: solve(
                        x, p * np.sqrt(factor * v**power / v).prod(axis=1), m, factor * v**power
                    )
                    for power, factor in [(0, 1), (-1, 1), (0.5, 1), (2, 1), (1, 0.5), (1, 2)]
                ),
            ),
            (
                "You average over the columns. Sum them.",
                lambda x, p, m, v: softmax(
                    np.log(solve(x, p ** x.shape[1], m, v)) / x.shape[1], axis=1
                ),
            ),
            (
                "A sign is reversed: distant Gaussians get the larger posteriors.",
                lambda x, p, m, v: softmax(-np.log(solve(x, 1 / p, m, v)), axis=1),
            ),
            (
                "These are the logarithms of the posteriors. Apply exp.",
                lambda *args: np.log(solve(*args)),
            ),
            (
                "You assign each descriptor to one Gaussian. Return the probability of each.",
                lambda x, p, m, v: np.eye(len(p))[solve(x, p, m, v).argmax(axis=1)],
            ),
        ],
    )


def fisher_vector(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_variant(
        mean_term: Solver = lambda z, v: z,
        deviation_term: Solver = lambda z, v: z**2 - 1,
        aggregate: Solver = lambda q, terms: (q * terms).mean(axis=0),
    ) -> Solver:
        def compute_vector(x: Array, priors: Array, means: Array, variances: Array) -> Array:
            if not len(x):
                return solve(x, priors, means, variances)
            z = (x[:, None] - means) / np.sqrt(variances)
            q = softmax(np.log(priors) - (np.log(variances) + z**2).sum(axis=2) / 2, axis=1)[
                ..., None
            ]
            parts = (
                aggregate(q, mean_term(z, variances)),
                aggregate(q, deviation_term(z, variances)) / 2**0.5,
            )
            return np.hstack(parts) / np.sqrt(priors)[:, None]

        return compute_vector

    return Plan(
        _build_mixture_cases(rng, row_stride=19, half_names=("move", "widen")),
        [
            (
                "You sum over the descriptors. Take the mean, over all n of them.",
                lambda x, *mixture: solve(x, *mixture) * len(x),
            ),
            (
                "Divide by the root of the prior.",
                lambda x, p, m, v: solve(x, p, m, v) * np.sqrt(p)[:, None],
                lambda x, p, m, v: solve(x, p, m, v) / np.sqrt(p)[:, None],
            ),
            ("The - 1 is missing from z**2 - 1.", make_variant(deviation_term=lambda z, v: z**2)),
            (
                "The posterior multiplies the - 1 too: q * (z**2 - 1).",
                lambda x, p, m, v: (
                    make_variant(deviation_term=lambda z, v: z**2)(x, p, m, v)
                    - np.outer((2 * p) ** -0.5, np.repeat([0, 1], x.shape[1]))
                ),
            ),
            (
                "Divide by the number of descriptors, not by the sum of a Gaussian's posteriors.",
                make_variant(aggregate=lambda q, terms: (q * terms).sum(axis=0) / q.sum(axis=0)),
            ),
            (
                "Divide widen by sqrt(2 * prior).",
                make_variant(deviation_term=lambda z, v: (z**2 - 1) * 2**0.5),
                make_variant(deviation_term=lambda z, v: (z**2 - 1) / 2**0.5),
            ),
            (
                "A sign is reversed.",
                make_variant(mean_term=lambda z, v: -z),
                make_variant(deviation_term=lambda z, v: 1 - z**2),
            ),
            (
                "To get z, divide by the root of the variance.",
                make_variant(lambda z, v: z / np.sqrt(v), lambda z, v: z**2 / v - 1),
                make_variant(mean_term=lambda z, v: z * np.sqrt(v)),
                lambda x, p, m, v: solve(x, p, m, v**2),
            ),
            (
                "Return a row for each Gaussian: its move, then its widen.",
                lambda *args: solve(*args).ravel(),
                lambda *args: np.vstack(np.hsplit(solve(*args), 2)),
                lambda x, p, m, v: np.reshape(np.hsplit(solve(x, p, m, v), 2), (len(p), -1)),
                lambda *args: np.hstack(np.hsplit(solve(*args), 2)[::-1]),
            ),
            (
                "Do not normalise here. power_normalise does that later.",
                lambda *args: solve(*args) / np.linalg.norm(solve(*args)),
            ),
            make_epsilon_mistake(
                "the variances", lambda epsilon, x, p, m, v: solve(x, p, m, v + epsilon)
            ),
            (
                "You assign each descriptor to one Gaussian. Weight it by its posterior for each.",
                make_variant(
                    aggregate=lambda q, terms: ((q == q.max(axis=1, keepdims=True)) * terms).mean(
                        axis=0
                    )
                ),
            ),
            (
                "The posteriors q are missing from the means.",
                make_variant(aggregate=lambda q, terms: terms.mean(axis=0)),
            ),
            (
                "widen needs z**2 - 1, not (z - 1)**2 or z - 1.",
                make_variant(deviation_term=lambda z, v: (z - 1) ** 2),
                make_variant(deviation_term=lambda z, v: z - 1),
            ),
            (
                "z is not divided by the standard deviation.",
                make_variant(lambda z, v: z * np.sqrt(v), lambda z, v: z**2 * v - 1),
            ),
            (
                "You divide by n - 1, or by the number of Gaussians. Divide by n.",
                lambda x, *mixture: solve(x, *mixture) * len(x) / max(len(x) - 1, 1),
                lambda x, p, m, v: solve(x, p, m, v) * len(x) / len(p),
            ),
            (
                "You interleave move and widen. A row has all of move, then all of widen.",
                lambda x, p, m, v: np.dstack(np.hsplit(solve(x, p, m, v), 2)).reshape(len(p), -1),
            ),
            (
                "Do not take signed square roots here. power_normalise does that later.",
                lambda *args: np.sign(solve(*args)) * abs(solve(*args)) ** 0.5,
            ),
            make_epsilon_mistake(
                "the variances in z",
                lambda epsilon, *args: make_variant(
                    lambda z, v: z * np.sqrt(v / (v + epsilon)),
                    lambda z, v: z**2 * v / (v + epsilon) - 1,
                )(*args),
            ),
        ],
        part_weights={"move": 1, "widen": 1},
    )


def _build_mixture_cases(
    rng: np.random.Generator, row_stride: int, half_names: tuple[str, ...] = ()
) -> list[Case]:
    def make_case(category: str, *values: Any, atol: float = 1e-5, **fields: Any) -> Case:
        arrays = [np.array(value, float) if isinstance(value, list) else value for value in values]
        args = dict(zip(["descriptors", "priors", "means", "variances"], arrays, strict=True))
        d = args["means"].shape[1]
        column_ranges = {
            name: [index * d, (index + 1) * d] for index, name in enumerate(half_names)
        }
        options = {"atol": atol, "column_ranges": column_ranges}
        return build_case(category, args, "close", options, **fields)

    def make_mixture(k: int, d: int) -> tuple[Array, Array, Array]:
        """Return Gaussians that overlap, so that no posterior is 0 or 1."""
        priors = rng.integers(1, 9, k)
        offsets = rng.uniform(-1, 1, (2, k, d)) / d**0.5
        return priors / priors.sum(), (3 * offsets[0]).round(2), (9 * 3 ** offsets[1]).round(2)

    underflow_notes = dict.fromkeys(
        ["nan", "wrong_value"],
        "Every exp(score) of one descriptor underflows to 0 here. Its posteriors depend only on "
        "each score minus its own highest score.",
    )

    def shrink_units(x: Any, priors: Any, means: Any, variances: Any) -> tuple[Any, ...]:
        """Return the same problem in a unit that brings its variances near 1e-6."""
        unit = (1.5e-6 / np.min(variances)) ** 0.5
        return unit * np.array(x), priors, unit * np.array(means), unit**2 * np.array(variances)

    epsilon_notes = dict.fromkeys(["wrong_value", "wrong_part"], "These variances are near 1e-6.")
    product_notes = dict.fromkeys(
        ["nan", "wrong_value", "wrong_part"],
        "The product of so many small variances underflows to 0 here. The sum of their logarithms "
        "does not.",
    )
    empty_notes = {"nan": "With no descriptors, return zeros."} if half_names else {}
    line_mixture = [0.25, 0.75], [[0], [3]], [[2], [4]]
    # All values are exact in float32, so only a formula that cancels loses precision.
    step = 2.0**-10
    distant_args = (
        np.add.outer([9, -5], step * np.array([1, 4, -1])).reshape(-1, 1),
        [0.125, 0.375, 0.25, 0.25],
        np.add.outer([9, -5], step * np.array([0, 3])).reshape(-1, 1),
        step**2 * np.array([[2], [4], [3], [2]]),
    )
    distant_description = (
        "The means are thousands of standard deviations from 0. Here float32 cannot tell x**2 "
        "from 2 * x * mean - mean**2, and float64 can."
    )
    many_descriptors = np.append(np.resize(sample_floats(rng, 61).round(), 10_006), 40)[:, None]
    large_descriptors = describe_tiled_array(
        10_007, sample_floats(rng, 61, 64).round().astype(np.int8)
    )
    return [
        make_case(ORDINARY, [[1], [2], [-1]], *line_mixture),
        make_case(ORDINARY, sample_floats(rng, 3, 3), *make_mixture(3, 3)),
        make_case(
            ORDINARY,
            *(
                array.astype(np.float32)
                for array in (sample_floats(rng, 23, 7), *make_mixture(5, 7))
            ),
        ),
        make_case(EDGE, sample_floats(rng, 3, 2), *make_mixture(1, 2)),
        make_case(
            EDGE, np.zeros((0, 1)), *line_mixture, description=EMPTY_DESCRIPTION, notes=empty_notes
        ),
        make_case(EDGE, [[2]], *line_mixture, description="There is one descriptor."),
        make_case(EDGE, [[1], [90]], *line_mixture, notes=underflow_notes),
        make_case(
            EDGE, *shrink_units([[1], [4], [-1]], *line_mixture), atol=0.02, notes=epsilon_notes
        ),
        make_case(
            EDGE,
            *shrink_units(sample_floats(rng, 3, 61), *make_mixture(2, 61)),
            atol=0.02,
            notes=product_notes,
        ),
        make_case(EDGE, *distant_args, atol=0.005, description=distant_description),
        make_case(
            EDGE,
            [[-8], [0], [-9]],
            [1e-5, 1 - 1e-5],
            [[-8], [0]],
            [[2], [3]],
            description="One prior is small.",
        ),
        make_case(
            REALISTIC, many_descriptors, *line_mixture, atol=2e-4, description=MANY_ROWS_DESCRIPTION
        ),
        make_case(
            REALISTIC,
            large_descriptors,
            *(array.astype(np.float32) for array in make_mixture(127, 64)),
            atol=2e-4,
            row_stride=row_stride,
        ),
    ]
