"""Cases for smooth_over_time."""

import numpy as np

from authoring.plans import (
    INTEGER_NOTE,
    MANY_ROWS_DESCRIPTION,
    TINY,
    TINY_DESCRIPTION,
    Plan,
    Solver,
    create_case_factory,
    sample_floats,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, describe_tiled_array
from scenewords.utils.arrays import Array


def smooth_over_time(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["votes", "half_life"], "close", atol=1e-4)

    def compute_ages(votes: Array) -> Array:
        return np.subtract.outer(range(len(votes)), range(len(votes)))

    def compute_causal_weights(votes: Array, half_life: float) -> Array:
        return np.tril(0.5 ** (abs(compute_ages(votes)) / half_life))

    def compute_weighted_mean(weights: Array, votes: Array) -> Array:
        return weights @ votes / weights.sum(axis=1, keepdims=True)

    def compute_moving_average(votes: Array, half_life: float, first_weight: float) -> Array:
        decay = 0.5 ** (1 / half_life)
        frame_weights = np.where(np.arange(len(votes)), 1 - decay, first_weight or 1 - decay)
        return compute_causal_weights(votes, half_life) * frame_weights @ votes

    empty_notes = dict.fromkeys(
        ["error", "shape"], "No frames give no rows, but keep their columns."
    )
    long_clip_notes = {
        "nan": "In a clip this long, a weight relative to the first frame does not fit in a float."
    }
    large_votes = describe_tiled_array(
        100_003, sample_uint8(rng, 0, 2, 211, 2), sample_uint8(rng, 0, 2, 199, 2)
    )
    cases = [
        make_case(ORDINARY, np.array([[1.0, 0], [0, 1], [0, 1]]), 1),
        make_case(ORDINARY, np.array([[1.0, 0], [1, 0], [0, 1], [1, 0]]), 2),
        make_case(ORDINARY, sample_floats(rng, 5, 3), 0.7),
        make_case(ORDINARY, sample_floats(rng, 61, 3).astype(np.float32), 9.5),
        make_case(
            EDGE, np.array([[1, 0], [0, 1], [0, 1]]), 3, type_notes={"wrong_value": INTEGER_NOTE}
        ),
        make_case(
            EDGE, sample_uint8(rng, 150, 256, 4, 1), 2, type_notes={"wrong_value": INTEGER_NOTE}
        ),
        make_case(EDGE, sample_floats(rng, 1, 3), 4),
        make_case(EDGE, np.zeros((0, 2)), 2, notes=empty_notes),
        make_case(
            EDGE,
            sample_floats(rng, 211, 1),
            5000,
            description="Even the oldest frames still count.",
        ),
        make_case(EDGE, sample_floats(rng, 4, 2), 0.01),
        make_case(
            EDGE,
            TINY * sample_floats(rng, 5, 2),
            2,
            options={"atol": 1e-4 * TINY},
            description=TINY_DESCRIPTION,
        ),
        make_case(
            EDGE,
            1e6 * np.eye(41, 1),
            1,
            description="One huge vote still counts, many half-lives later.",
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(2053, sample_uint8(rng, 0, 9, 211, 1)),
            700,
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(REALISTIC, large_votes, 15, row_stride=997, notes=long_clip_notes),
    ]
    return Plan(
        cases,
        [
            (
                "Later frames affect your result, but a car cannot see the future.",
                lambda votes, half_life: compute_weighted_mean(
                    0.5 ** (abs(compute_ages(votes)) / half_life), votes
                ),
                lambda votes, half_life: solve(votes[::-1], half_life)[::-1],
            ),
            (
                "These are not weighted means. Divide each sum by the sum of its weights.",
                lambda votes, half_life: compute_causal_weights(votes, half_life) @ votes,
                lambda votes, half_life: (
                    compute_causal_weights(votes, half_life)
                    @ votes
                    / np.arange(1, len(votes) + 1)[:, None]
                ),
            ),
            (
                "You blend each frame into the last answer, which gives the start too much or too "
                "little weight. Keep the sum of the weights too, and divide by it.",
                lambda votes, half_life: compute_moving_average(votes, half_life, 0),
                lambda votes, half_life: compute_moving_average(votes, half_life, 1),
            ),
            (
                "Your weights shrink at the wrong rate. Each frame multiplies them by "
                "0.5 ** (1 / half_life).",
                lambda votes, half_life: solve(votes, 1),
                lambda votes, half_life: solve(votes, 1 / half_life),
                lambda votes, half_life: solve(votes, half_life * np.log(2)),
                lambda votes, half_life: solve(votes, -1 / np.log2(1 - 0.5 ** (1 / half_life))),
            ),
            (
                "The oldest frame weighs most. It is the newest that has the age 0.",
                lambda votes, half_life: compute_weighted_mean(
                    np.tril(0.5 ** (-compute_ages(votes) / half_life)), votes
                ),
            ),
            (
                "All earlier frames weigh the same in your mean.",
                lambda votes, half_life: solve(votes, np.inf),
            ),
            (
                "You smooth across the classes. Time runs down the rows.",
                lambda votes, half_life: solve(votes.T, half_life).T,
            ),
            (
                "Return the smoothed votes, not the winners.",
                lambda votes, half_life: solve(votes, half_life).argmax(axis=1),
            ),
            (
                "You scale each row to sum to 1. Divide by the sum of the weights instead.",
                lambda votes, half_life: (
                    solve(votes, half_life) / solve(votes, half_life).sum(axis=1, keepdims=True)
                ),
                lambda votes, half_life: (
                    compute_causal_weights(votes, half_life)
                    @ votes
                    / (compute_causal_weights(votes, half_life) @ votes)
                    .sum(1, keepdims=True)
                    .clip(1e-12)
                ),
            ),
            (
                "The current frame is left out of its own mean. It has the age 0.",
                lambda votes, half_life: np.vstack([votes[:1], solve(votes, half_life)[:-1]]),
                lambda votes, half_life: np.vstack([0 * votes[:1], solve(votes, half_life)[:-1]]),
            ),
            (
                "You divide every frame by the sum of all weights. Early frames have fewer of "
                "them.",
                lambda votes, half_life: (
                    compute_causal_weights(votes, half_life)
                    @ votes
                    / np.sum(0.5 ** (np.arange(len(votes)) / half_life))
                ),
            ),
            (
                "You drop frames beyond a window. Every earlier frame counts.",
                *(
                    lambda votes, half_life, span=span: compute_weighted_mean(
                        compute_causal_weights(votes, half_life)
                        * (compute_ages(votes) <= span * half_life),
                        votes,
                    )
                    for span in (1, 3, 4, 5, 10, 20)
                ),
            ),
            (
                "The exponent age / half_life is a fraction. You round it, or half_life, to an "
                "integer.",
                lambda votes, half_life: compute_weighted_mean(
                    np.tril(0.5 ** (compute_ages(votes) // half_life)), votes
                ),
                lambda votes, half_life: solve(votes, max(int(half_life), 1)),
            ),
            (
                "All your rows are the last one. Copy the running mean before you append it.",
                lambda votes, half_life: solve(votes, half_life)[[-1] * len(votes)],
            ),
        ],
    )
