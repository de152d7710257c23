"""Cases for fit_scene_models, scene_scores and variance_filter."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from authoring.plans import (
    HUGE,
    MANY_ROWS_DESCRIPTION,
    OFFSET_DESCRIPTION,
    TINY,
    TINY_DESCRIPTION,
    Plan,
    Solver,
    build_case,
    create_case_factory,
    make_epsilon_mistake,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case, describe_tiled_array
from scenewords.utils.arrays import Array


def fit_scene_models(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, features: Any, labels: Any, floor: float, **fields: Any) -> Case:
        args = {
            "features": features,
            "labels": labels,
            "n_classes": int(max(labels)) + 1,
            "floor": floor,
        }
        scale = 1 if isinstance(features, dict) else np.ptp(features)
        options = {"names": ["means", "variances"], "atol": [1e-5 * scale, 1e-5 * scale**2]}
        return build_case(category, args, "array_pair", options, **fields)

    def make_labels(n: int, n_classes: int) -> Array:
        return rng.permutation(np.r_[:n_classes, rng.integers(0, n_classes, n - n_classes)])

    def make_variant(apply_floor: Solver, **overrides: Any) -> Solver:
        def fit_models(features: Array, labels: Array, n: int, floor: float) -> tuple[Array, Array]:
            variances = np.array(
                [features[labels == label].var(axis=0, **overrides) for label in range(n)]
            )
            return solve(features, labels, n, 0)[0], apply_floor(variances, floor, features)

        return fit_models

    def average_last_row_only(features: Array, labels: Array, n: int) -> Array:
        totals = np.zeros((n, features.shape[1]))
        totals[labels] += features
        return totals / np.bincount(labels)[:, None]

    def fit_from_deviations(features: Array, labels: Array, n: int, floor: float) -> Any:
        means = average_last_row_only(features, labels, n)
        variances = average_last_row_only((features - means[labels]) ** 2, labels, n)
        return means, variances + floor * variances.mean()

    def fit_from_squares(features: Array, labels: Array, n: int, floor: float) -> Any:
        means = average_last_row_only(features, labels, n)
        variances = average_last_row_only(features**2, labels, n) - means**2
        return means, variances + floor * variances.mean()

    def fit_in_label_order(features: Array, labels: Array, n: int, floor: float) -> Any:
        order = list(dict.fromkeys(labels))
        means, variances = solve(features, labels, n, floor)
        return means[order], variances[order]

    epsilon_note = "These variances are near 1e-9, as those of real histograms are."
    single_image_notes = dict.fromkeys(
        ["nan", "wrong_part"], "A class with one image has the variance 0, plus the floor."
    )
    cases = [
        make_case(ORDINARY, [[1.0, 0], [2, 7], [5, 0], [4, 7], [9, 0]], [0, 1, 0, 1, 0], 0),
        make_case(ORDINARY, [[1.0, 0], [2, 7], [5, 0], [4, 7], [9, 0]], [0, 1, 0, 1, 0], 0.5),
        make_case(ORDINARY, rng.random((23, 5)).round(2), rng.permutation(np.arange(23) % 3), 2),
        make_case(EDGE, [[1.0, 0], [5, 0], [2, 7]], [1, 1, 0], 1, notes=single_image_notes),
        make_case(EDGE, [[1.0], [4]], [0, 0], 1, description="There is one class and one word."),
        make_case(
            EDGE,
            rng.random((13, 3)).astype(np.float32) * 1e-4,
            make_labels(13, 2),
            1,
            notes={"wrong_part": epsilon_note},
        ),
        make_case(
            EDGE,
            (4000 + rng.integers(0, 9, (23, 3))).astype(np.float32),
            make_labels(23, 2),
            0,
            description=OFFSET_DESCRIPTION,
        ),
        make_case(
            EDGE, TINY * rng.random((13, 3)), make_labels(13, 2), 0.5, description=TINY_DESCRIPTION
        ),
        make_case(
            REALISTIC,
            rng.random((211, 2)).round(2),
            make_labels(211, 17),
            1,
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(199, *(sample_uint8(rng, 0, 3, n, 9973) for n in (2, 3))),
            make_labels(199, 11),
            1,
            row_stride=11,
        ),
    ]
    return Plan(
        cases,
        [
            (
                "Your variance divides by n - 1. Use np.var with its default ddof.",
                make_variant(lambda v, floor, _: v + floor * v.mean(), ddof=1),
            ),
            (
                "These are standard deviations. Return their squares.",
                make_variant(lambda v, floor, _: v**0.5 + floor * np.mean(v**0.5)),
                make_variant(lambda v, floor, _: (v + floor * v.mean()) ** 0.5),
            ),
            ("Row c must be class c, whichever label comes first.", fit_in_label_order),
            (
                "A class keeps only its last image: totals[labels] += features does that where an "
                "index is repeated. np.add.at adds them all.",
                fit_from_deviations,
                fit_from_squares,
            ),
            ("The floor is missing.", make_variant(lambda v, *_: v)),
            (
                "`floor` is a factor: add floor times the mean of all the variances.",
                make_variant(lambda v, floor, _: v + floor),
                make_variant(lambda v, floor, _: v + v.mean()),
                make_variant(lambda v, floor, _: np.maximum(v, floor)),
            ),
            (
                "Add the floor to every variance, not only to the small ones.",
                make_variant(lambda v, floor, _: np.maximum(v, floor * v.mean())),
                make_variant(lambda v, floor, _: np.where(v > 0, v, floor * v.mean())),
            ),
            (
                "The floor is one number for all: the mean of the whole array of variances.",
                make_variant(lambda v, floor, _: v + floor * v.mean(axis=0)),
                make_variant(lambda v, floor, _: v + floor * v.mean(axis=1, keepdims=True)),
                make_variant(lambda v, floor, f: v + floor * f.var(axis=0).mean()),
                make_variant(lambda v, floor, f: v + floor * f.var()),
            ),
            ("The means come first, then the variances.", lambda *args: solve(*args)[::-1]),
            make_epsilon_mistake(
                "the variances", lambda epsilon, *args: (solve(*args)[0], solve(*args)[1] + epsilon)
            ),
            (
                "You add the floor class by class, while the mean of the variances changes. "
                "Compute it once, at the end.",
                make_variant(
                    lambda v, floor, _: v + floor * v.mean(axis=1).cumsum()[:, None] / len(v)
                ),
            ),
            (
                "The floor is a multiple of the variances' mean, not of their sum, median or "
                "maximum.",
                *(
                    make_variant(lambda v, floor, _, reduce=reduce: v + floor * reduce(v))
                    for reduce in (np.sum, np.median, np.max)
                ),
            ),
            (
                "You multiply each variance by 1 + floor. Add floor times their mean.",
                make_variant(lambda v, floor, _: v * (1 + floor)),
            ),
            (
                "The floor's mean includes the variances that are 0.",
                make_variant(lambda v, floor, _: v + floor * v[v > 0].mean()),
            ),
            (
                "You use the variance of all images. Each class has its own.",
                make_variant(
                    lambda v, floor, f: 0 * v + f.var(axis=0) + floor * f.var(axis=0).mean()
                ),
            ),
            (
                "You assume that the images are sorted by class. Select them by their labels.",
                lambda features, labels, *rest: solve(features, np.sort(labels), *rest),
            ),
        ],
        part_weights={"means": 1, "variances": 3},
    )


def scene_scores(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, *values: Any, **fields: Any) -> Case:
        args = dict(zip(["features", "means", "variances", "is_kept"], values, strict=True))
        args["is_kept"] = np.array(args["is_kept"], bool)
        return build_case(category, args, "close", **fields)

    def make_random_args(
        n: int, n_classes: int, d: int, scale: float = 1, dtype: str = "float64"
    ) -> list[Array]:
        features, means, sigmas = (
            scale * rng.uniform(0.2, 2, (n_rows, d)) for n_rows in (n, n_classes, n_classes)
        )
        is_kept = (rng.random((n_classes, d)) < 0.6) | np.eye(n_classes, d, dtype=bool)
        return [*(part.astype(dtype) for part in (features, means, sigmas**2)), is_kept]

    def compute_sums(*args: Array) -> Array:
        return solve(*args) * args[3].sum(axis=1)

    model = [[3.0, 0, 3], [2, 7, 2]], [[4.0, 2, 1], [2, 1, 5]]
    underflow_note = (
        "The fit underflows to 0 here. Its logarithm, the mean of the exponents, is finite."
    )
    epsilon_note = "These variances are near 1e-8, as real ones are."
    large_args = (
        describe_tiled_array(n, sample_uint8(rng, 1, 9, rows, 9973))
        for n, rows in [(199, 2), (11, 3), (11, 1)]
    )
    cases = [
        make_case(
            ORDINARY, [[1.0, 1, 0], [4, 5, 1], [0, 0, 2], [3, 0, 3]], *model, np.ones((2, 3))
        ),
        make_case(ORDINARY, [[1.0, 1, 0]], *model, [[1, 1, 0], [0, 0, 1]]),
        make_case(ORDINARY, *make_random_args(7, 3, 13)),
        make_case(EDGE, [[2.0]], [[2.0]], [[3.0]], [[1]], description="The image fits perfectly."),
        make_case(
            EDGE,
            [[90.0, 0]],
            [[0.0, 0], [1, 1]],
            np.ones((2, 2)),
            np.ones((2, 2)),
            notes=dict.fromkeys(["nan", "wrong_value"], underflow_note),
        ),
        make_case(
            EDGE, *make_random_args(5, 2, 11, 1e-4, "float32"), notes={"wrong_value": epsilon_note}
        ),
        make_case(
            EDGE,
            0.25 + 2**-17 * np.array([[3, -2], [0, 5]]),
            0.25 + 2**-17 * np.array([[1, 1], [-4, 2]]),
            [[1e-10, 2e-10], [3e-10, 1e-10]],
            np.ones((2, 2)),
            description=OFFSET_DESCRIPTION,
        ),
        make_case(REALISTIC, *make_random_args(211, 2, 3), description=MANY_ROWS_DESCRIPTION),
        make_case(
            REALISTIC, *large_args, np.arange(9973) % np.arange(2, 13)[:, None], row_stride=7
        ),
    ]
    return Plan(
        cases,
        [
            (
                "These are the fits themselves. Return their logarithms.",
                lambda *args: np.exp(solve(*args)),
            ),
            ("The minus is missing: a worse fit must score lower.", lambda *args: -solve(*args)),
            ("The variance is doubled in the formula.", lambda *args: 2 * solve(*args)),
            ("You add up over the words. A geometric mean makes that a mean.", compute_sums),
            (
                "Divide by the number of words that the class keeps, not by all words.",
                lambda *args: compute_sums(*args) / args[0].shape[1],
            ),
            (
                "You use every word. Use only those that the class keeps.",
                lambda *args: solve(*args[:3], args[3] | True),
            ),
            (
                "The variances are already squared. Use them as they are.",
                lambda x, m, v, is_kept: solve(x, m, v**2, is_kept),
                lambda x, m, v, is_kept: solve(x, m, v**0.5, is_kept),
            ),
            (
                "You have the factor 1 / sigma of a normal density. The paper's score has none.",
                lambda x, m, v, is_kept: (
                    solve(x, m, v, is_kept) - np.average(np.log(v), 1, is_kept) / 2
                ),
                lambda x, m, v, is_kept: (
                    solve(x, m, v, is_kept) - np.average(np.log(2 * np.pi * v), 1, is_kept) / 2
                ),
            ),
            (
                "You take the arithmetic mean of the fits. Take the mean of their logarithms.",
                lambda x, m, v, is_kept: np.log(
                    (np.exp(-((x[:, None] - m) ** 2) / (2 * v)) * is_kept).sum(2) / is_kept.sum(1)
                ),
            ),
            (
                "Give a row for each image, and a column for each class.",
                lambda *args: solve(*args).T,
            ),
            make_epsilon_mistake(
                "the variances", lambda epsilon, x, m, v, is_kept: solve(x, m, v + epsilon, is_kept)
            ),
            (
                "You multiply by the variance: / 2 * variance needs brackets.",
                lambda x, m, v, is_kept: solve(x, m, 1 / v, is_kept),
            ),
            (
                "You do not divide by the variances.",
                lambda x, m, v, is_kept: solve(x, m, v**0, is_kept),
            ),
            (
                "You square the 2 of the formula too, or halve twice.",
                lambda *args: solve(*args) / 2,
            ),
            (
                "You use the words that the class drops. is_kept is true for those to use.",
                lambda *args: solve(*args[:3], ~args[3]),
            ),
            (
                "You use one mask for all classes. Each class has its own row of is_kept.",
                lambda *args: solve(*args[:3], args[3][[0] * len(args[3])]),
                lambda *args: solve(*args[:3], args[3] | args[3].any(axis=0)),
            ),
            (
                "You divide by one count for all classes. Each has its own number of kept words.",
                lambda *args: compute_sums(*args) / args[3].sum(),
                lambda *args: compute_sums(*args) / args[3][0].sum(),
            ),
            (
                "The logarithm is the natural one, not that to base 10.",
                lambda *args: solve(*args) / np.log(10),
            ),
            (
                "Small variances are raised to a minimum. They may be as small as 1e-10.",
                *(
                    lambda x, m, v, is_kept, limit=limit: solve(x, m, v.clip(limit), is_kept)
                    for limit in (1e-6, 1e-8, 1e-9)
                ),
            ),
        ],
    )


def variance_filter(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["means", "variances", "count", "relative"], "labels")

    def make_random_models(n: int, d: int, scale: float = 1) -> tuple[Array, Array]:
        """Return means and variances for which neither rule has near-ties."""
        means = rng.permuted(np.tile(2.0 ** np.linspace(-2, 2, d), (n, 1)), axis=1)
        variances = rng.permuted(np.tile(3.0 ** np.linspace(-1, 1, d), (n, 1)), axis=1)
        if np.diff(np.sort(np.log(variances / means**2))).min() < 1e-4:
            return make_random_models(n, d, scale)
        return scale * means, scale**2 * variances

    tie_notes = {"wrong_value": "Words tie here. Exactly `count` must be kept: the earlier ones."}
    zero_mean_notes = {
        "wrong_value": "A word whose mean is 0 comes last, however small its variance."
    }
    epsilon_notes = {"wrong_value": "These means are near 1e-5, and their squares near 1e-10."}
    means = [[1.0, 3, 6, 2], [5, 1, 2, 9]]
    variances = [[1.0, 2, 7, 9], [8, 3, 5, 7]]
    absolute_rule_notes = {
        "wrong_value": "The paper's rule looks at the variance alone, whatever the mean."
    }
    zero_tie_notes = {
        "wrong_value": "Means of 0 tie, whatever the variances. Exactly `count` words are kept."
    }
    distinct_variances = rng.permutation(211) + 1.0
    cases = [
        make_case(ORDINARY, means, variances, 2, False),
        make_case(ORDINARY, means, variances, 1, True),
        make_case(ORDINARY, *make_random_models(3, 23), 7, False),
        make_case(ORDINARY, *make_random_models(3, 23), 7, True),
        make_case(EDGE, means, variances, 4, True, description="Every word is kept."),
        make_case(EDGE, [[0.0, 1, 0, 6]], [[0.001, 90, 0.002, 4]], 2, True, notes=zero_mean_notes),
        make_case(EDGE, [[0.0, 1, 6]], [[1.0, 2, 4]], 1, False, notes=absolute_rule_notes),
        make_case(EDGE, [[0.0, 1, 0, 6]], [[2.0, 90, 1, 4]], 3, True, notes=zero_tie_notes),
        make_case(
            EDGE, np.ones((2, 67)), rng.integers(1, 4, (2, 67)) * 1.0, 31, False, notes=tie_notes
        ),
        make_case(EDGE, *make_random_models(3, 23, 1e-5), 11, True, notes=epsilon_notes),
        make_case(EDGE, [[0.0, HUGE**-1, 1]], [[1.0, 1, 1]], 2, True, notes=zero_mean_notes),
        make_case(
            EDGE,
            np.ones((1, 4)),
            1 + 2**-22 * np.array([[3, 1, 2, 0]]),
            2,
            False,
            description=OFFSET_DESCRIPTION,
        ),
        make_case(EDGE, *make_random_models(3, 23, TINY), 11, False, description=TINY_DESCRIPTION),
        make_case(
            REALISTIC,
            np.ones((3, 20_011)),
            np.resize(distinct_variances, (3, 20_011)),
            5003,
            True,
            notes=tie_notes,
        ),
    ]
    return Plan(
        cases,
        [
            (
                "You keep the words that vary most.",
                lambda m, v, count, relative: ~solve(m, v, m.shape[1] - count, relative),
            ),
            (
                "Your mask selects the words to drop. Select those to keep.",
                lambda *args: ~solve(*args),
            ),
            (
                "`relative` must choose between the two rules.",
                lambda m, v, count, relative: solve(m, v, count, False),
                lambda m, v, count, relative: solve(m, v, count, True),
            ),
            (
                "Divide the variance by the square of the mean.",
                lambda m, v, count, relative: solve(m**0.5, v, count, relative),
                lambda m, v, count, relative: solve(m, v**2, count, relative),
            ),
            (
                "Return a boolean mask, not the indices of the words.",
                lambda m, v, count, relative: np.argsort(v / m**2 if relative else v, axis=1)[
                    :, :count
                ],
            ),
            (
                "argsort says which word has each rank, not which rank each word has.",
                lambda m, v, count, relative: (
                    np.argsort(v / m**2 if relative else v, axis=1) < count
                ),
            ),
            (
                "Each class has words of its own. Yours all have the same.",
                lambda m, v, count, relative: np.tile(
                    solve(m, v, count, relative).any(axis=0), (len(m), 1)
                ),
            ),
            make_epsilon_mistake(
                "the squared means",
                lambda epsilon, m, v, count, relative: solve(
                    np.sqrt(m**2 + epsilon), v, count, relative
                ),
            ),
            (
                "`relative` selects the opposite rule in your code.",
                lambda m, v, count, relative: solve(m, v, count, not relative),
            ),
            (
                "A word whose mean is 0 comes first, or is ranked by its variance. It must come "
                "last.",
                *(
                    lambda m, v, count, relative, mean=mean: solve(
                        np.where(m, m, mean), v, count, relative
                    )
                    for mean in (np.inf, 1)
                ),
            ),
            (
                "Of words that tie, you keep the later ones. Keep the earlier ones.",
                lambda m, v, count, relative: solve(m[:, ::-1], v[:, ::-1], count, relative)[
                    :, ::-1
                ],
            ),
            (
                "You keep all the words that tie for the last rank, as a threshold does. Exactly "
                "`count` must be kept: select by rank.",
                lambda m, v, count, relative: (
                    rankdata(v / m**2 if relative else v, "min", axis=1) <= count
                ),
            ),
            (
                "You rank the words of all classes together. Rank each row: axis=1.",
                lambda m, v, count, relative: solve(
                    m.reshape(1, -1), v.reshape(1, -1), count * len(m), relative
                ).reshape(m.shape),
            ),
        ],
    )
