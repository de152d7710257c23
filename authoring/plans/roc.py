"""Cases for roc_curve and area_under_curve."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from authoring.plans import (
    HUGE,
    HUGE_DESCRIPTION,
    TINY,
    TINY_DESCRIPTION,
    Plan,
    Solver,
    build_case,
    sample_floats,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case
from scenewords.utils.arrays import Array


def roc_curve(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, scores: Any, is_positive: Any, **fields: Any) -> Case:
        args = {"scores": scores, "is_positive": np.array(is_positive, bool)}
        options = {"names": ["false_positive_rates", "true_positive_rates"], "atol": [1e-6, 1e-6]}
        return build_case(category, args, "array_pair", options, **fields)

    def make_labels(n: int) -> Array:
        return rng.permutation(n) % 3 == 0

    def transform_rates(transform: Solver) -> Solver:
        return lambda *args: tuple(map(transform, solve(*args)))

    tie_notes = dict.fromkeys(
        ["shape", "wrong_value", "wrong_part"], "Equal scores are accepted all at once."
    )
    near_tie_notes = dict.fromkeys(
        ["shape", "wrong_value"], "These scores are close, but not equal."
    )
    overflow_notes = {
        "wrong_value": "It works on floats. Integers cannot all be negated: in uint8, -3 is 253."
    }
    cases = [
        make_case(ORDINARY, [0.3, 0.9, 0.6, 0.1, 0.5], [1, 1, 0, 0, 0]),
        make_case(ORDINARY, rng.permutation(17) * 0.5 - 9, make_labels(17)),
        make_case(ORDINARY, [0.3, 0.9, 0.3, 0.1], [1, 1, 0, 0], notes=tie_notes),
        make_case(ORDINARY, sample_floats(rng, 43).round(), make_labels(43), notes=tie_notes),
        make_case(EDGE, [2.0, 2, 2], [1, 0, 0], description="All scores are equal."),
        make_case(EDGE, [-1.0, -2], [0, 1], description="The score is as wrong as can be."),
        make_case(EDGE, [-0.5, -0.5 + 1e-9, -0.5 - 1e-9], [1, 0, 1], notes=near_tie_notes),
        make_case(
            EDGE, np.array([0, 200, 7, 90], np.uint8), [0, 1, 1, 0], type_notes=overflow_notes
        ),
        make_case(
            EDGE, np.array([-128, 127, 0, -1], np.int8), [0, 1, 0, 1], type_notes=overflow_notes
        ),
        make_case(
            EDGE, TINY**2 * np.array([2, -1, 0, 3]), [0, 1, 0, 1], description=TINY_DESCRIPTION
        ),
        make_case(
            EDGE, HUGE**2 * np.array([2, -1, 0, 3]), [0, 1, 0, 1], description=HUGE_DESCRIPTION
        ),
        make_case(REALISTIC, rng.integers(0, 500, 10_007, np.int16), make_labels(10_007)),
    ]
    return Plan(
        cases,
        [
            (
                "The false positive rates come first, then the true positive rates.",
                lambda *args: solve(*args)[::-1],
            ),
            (
                "The first point, (0, 0), or the last, (1, 1), is missing. A score that equals "
                "the threshold is accepted.",
                transform_rates(lambda rates: rates[1:]),
                transform_rates(lambda rates: rates[:-1]),
                transform_rates(lambda rates: np.append(0, rates[:-1])),
            ),
            (
                "Your threshold rises. It must fall.",
                transform_rates(lambda rates: rates[::-1]),
                transform_rates(lambda rates: np.append(0, rates[:0:-1])),
            ),
            (
                "You accept the lowest scores first.",
                lambda scores, y: solve(-scores.astype(float), y),
            ),
            (
                "Divide the false positives by the number of negatives, and the true positives by "
                "the number of positives.",
                lambda scores, y: (solve(scores, y)[0] * sum(~y), solve(scores, y)[1] * sum(y)),
                lambda scores, y: (
                    solve(scores, y)[0] * np.mean(~y),
                    solve(scores, y)[1] * np.mean(y),
                ),
                lambda scores, y: (
                    solve(scores, y)[0] * sum(~y) / sum(y),
                    solve(scores, y)[1] * sum(y) / sum(~y),
                ),
            ),
            (
                "You give a point for each image. Equal scores are accepted all at once, and give "
                "one point.",
                lambda scores, y: solve(rankdata(scores, "ordinal"), y),
                lambda scores, y: solve(-rankdata(-1.0 * scores, "ordinal"), y),
            ),
            (
                "You sort the scores, but not the labels with them.",
                lambda scores, y: solve(np.sort(scores)[::-1], y),
            ),
            (
                "These are the fractions that are rejected. Count the accepted images.",
                transform_rates(lambda rates: 1 - rates),
            ),
            (
                "The last threshold already gives (1, 1). Do not append it again.",
                transform_rates(lambda rates: np.append(rates, 1)),
            ),
            (
                "The point (0, 0) occurs twice. A score that equals the threshold is accepted.",
                transform_rates(lambda rates: np.append(0, rates)),
            ),
            (
                "Scores that are close are merged, as by rounding, np.isclose or float32. Compare "
                "them exactly.",
                lambda scores, y: solve(scores.astype(np.float32), y),
                lambda scores, y: solve(scores.round(6), y),
            ),
        ],
        part_weights={"false_positive_rates": 1, "true_positive_rates": 1},
    )


def area_under_curve(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, x: Any, y: Any, **fields: Any) -> Case:
        args = {"false_alarms": np.array(x, float), "hits": np.array(y, float)}
        return build_case(category, args, "non_negative_close", {"atol": 1e-6}, **fields)

    def make_increasing_rates(n: int) -> Array:
        return np.r_[0, np.sort(rng.random(n - 2)).round(2), 1]

    cases = [
        make_case(ORDINARY, [0, 0, 0.25, 1], [0, 0.5, 0.75, 1]),
        make_case(ORDINARY, [0, 0.5, 0.75, 1], [0, 0.25, 0.5, 1]),
        make_case(ORDINARY, make_increasing_rates(7), make_increasing_rates(7)),
        make_case(ORDINARY, make_increasing_rates(53), make_increasing_rates(53)),
        make_case(EDGE, [0, 1], [0, 1], description="This is the curve of a random classifier."),
        make_case(EDGE, [0, 0, 1], [0, 1, 1]),
        make_case(EDGE, [0, 1, 1], [0, 0, 1]),
        make_case(
            EDGE,
            [0, 0.5, 0.5, 1],
            [0, 0.25, 0.75, 1],
            description="One segment in the middle is vertical.",
        ),
        make_case(
            REALISTIC,
            np.linspace(0, 1, 1009),
            np.linspace(0, 1, 1009) ** 0.5,
            description="Every segment is narrow, and adds to the area.",
        ),
        make_case(REALISTIC, make_increasing_rates(10_007), make_increasing_rates(10_007)),
    ]
    return Plan(
        cases,
        [
            (
                "You add up rectangles. A sloping segment needs the mean of its two heights.",
                lambda x, y: np.diff(x) @ y[1:],
                lambda x, y: np.diff(x) @ y[:-1],
            ),
            ("x and y are swapped. np.trapezoid takes y first.", lambda x, y: solve(y, x)),
            (
                "The points are not evenly spaced. Each segment has a width of its own.",
                lambda x, y: np.trapezoid(y),
                lambda x, y: np.trapezoid(y) / (len(y) - 1),
                lambda x, y: y.mean(),
            ),
            ("A segment's height is half the sum of its two ends.", lambda x, y: 2 * solve(x, y)),
            (
                "The first or the last segment is missing.",
                lambda x, y: solve(x[:-1], y[:-1]),
                lambda x, y: solve(x[1:], y[1:]),
            ),
            ("An area may be less than a half.", lambda x, y: max(solve(x, y), solve(y, x))),
            ("Your widths are negative: subtract each x from the next.", lambda x, y: -solve(x, y)),
            (
                "A segment's height is the mean of its two ends, not their difference.",
                lambda x, y: np.diff(x) @ np.diff(y) / 2,
                lambda x, y: np.diff(x) @ np.diff(y),
            ),
            (
                "You halve only one of a segment's two heights: the sum needs brackets.",
                lambda x, y: np.diff(x) @ (y[:-1] + y[1:] / 2),
                lambda x, y: np.diff(x) @ (y[1:] + y[:-1] / 2),
            ),
            (
                "You drop points with a repeated x. A vertical segment sets the next one's height.",
                lambda x, y: solve(np.unique(x), y[np.searchsorted(x, np.unique(x))]),
                lambda x, y: solve(np.unique(x), y[np.searchsorted(x, np.unique(x), "right") - 1]),
            ),
            (
                "Your loop starts at index 0, so index -1 adds a segment from the last point to "
                "the first.",
                lambda x, y: solve(x, y) - 0.5,
            ),
            (
                "You return the area of one segment. Add up all of them.",
                lambda x, y: solve(x[-2:], y[-2:]),
            ),
        ],
    )
