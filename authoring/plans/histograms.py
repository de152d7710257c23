"""Cases for nearest_words and word_histogram."""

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


def nearest_words(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, descriptors: Array, vocabulary: Array, **fields: Any) -> Case:
        args = {"descriptors": descriptors, "vocabulary": vocabulary}
        atol = 1e-5 * compute_max_squared_norm(descriptors, vocabulary)
        tied_labels = find_tied_labels(-cdist(descriptors, vocabulary, "sqeuclidean"), atol)
        return build_case(category, args, "labels", {"tied_labels": tied_labels}, **fields)

    words = sample_uint8(rng, 0, 256, 299, 32).astype(np.float32)
    candidates = sample_uint8(rng, 0, 256, 400, 32)
    distances = np.sort(cdist(candidates, words, "sqeuclidean"), axis=1)
    large_args = {
        "descriptors": describe_tiled_array(
            20_011, candidates[distances[:, 1] - distances[:, 0] > 20][:251]
        ),
        "vocabulary": words,
    }
    empty_note = "An image may have no descriptors. Then the answer is an empty array."
    tie_note = "A descriptor lies midway between two words. It must get just one of them."
    cases = [
        make_case(
            ORDINARY,
            np.array([[9.0, 9], [0, 0], [4, 1], [1, 3]]),
            np.array([[1.0, 0], [8, 8], [2, 2]]),
        ),
        make_case(
            ORDINARY, np.array([[1.0, 1], [5, 9]]), np.array([[1.0, 6], [4, 4], [9, 9], [-3.5, 2]])
        ),
        make_case(ORDINARY, sample_floats(rng, 5, 2), sample_floats(rng, 5, 2)),
        make_case(ORDINARY, sample_floats(rng, 97, 3), sample_floats(rng, 11, 3)),
        make_case(
            ORDINARY,
            sample_floats(rng, 23, 131).astype(np.float32),
            sample_floats(rng, 37, 131).astype(np.float32),
        ),
        make_case(EDGE, sample_floats(rng, 1, 3), sample_floats(rng, 4, 3)),
        make_case(EDGE, sample_floats(rng, 3, 1), sample_floats(rng, 1, 1)),
        make_case(
            EDGE,
            np.zeros((0, 2)),
            sample_floats(rng, 3, 2),
            notes={"error": empty_note, "shape": empty_note},
        ),
        make_case(
            EDGE,
            np.array([[1.0], [5], [0]]),
            np.array([[0.0], [2], [6]]),
            notes={"shape": tie_note},
        ),
        make_case(
            EDGE,
            np.array([[3], [250], [120]], np.uint8),
            np.array([[5], [255], [104]], np.uint8),
            type_notes={"wrong_value": OVERFLOW_NOTE},
        ),
        make_case(
            EDGE,
            np.array([[2], [7]], np.uint8),
            np.array([[2.9], [1.8], [7.7], [6.6]]),
            type_notes={"wrong_value": TRUNCATION_NOTE},
        ),
        make_case(
            EDGE,
            np.array([[1.9], [0.2]]),
            np.array([[1], [2], [0]], np.uint8),
            type_notes={"wrong_value": TRUNCATION_NOTE},
        ),
        make_case(
            EDGE,
            sample_uint8(rng, 0, 256, 29, 128),
            sample_uint8(rng, 0, 256, 13, 128),
            type_notes={"wrong_value": OVERFLOW_NOTE},
        ),
        make_case(
            EDGE,
            TINY * sample_floats(rng, 19, 2),
            TINY * sample_floats(rng, 7, 2),
            description=TINY_DESCRIPTION,
        ),
        make_case(
            EDGE,
            HUGE * sample_floats(rng, 19, 2),
            HUGE * sample_floats(rng, 7, 2),
            description=HUGE_DESCRIPTION,
        ),
        Case(REALISTIC, large_args, "labels"),
    ]

    def make_variant(metric: str) -> Solver:
        return lambda x, words: cdist(x, words, metric).argmin(axis=1)

    return Plan(
        cases,
        [
            (
                "You find each word's nearest descriptor. Take the minimum along the other axis.",
                lambda x, words: solve(words, x),
            ),
            ("You pick the furthest word.", lambda x, words: cdist(x, words).argmax(axis=1)),
            (
                "These are the distances to the nearest words. Return which words they are.",
                lambda x, words: cdist(x, words).min(axis=1),
                lambda x, words: cdist(x, words).min(axis=1) ** 2,
            ),
            ("Return the words' indices, not the words.", lambda x, words: words[solve(x, words)]),
            ("Words are numbered from 0, not from 1.", lambda x, words: solve(x, words) + 1),
            (
                "You pick the word with the largest dot product, which favours long words. The "
                "word's own norm is part of the distance.",
                lambda x, words: (x @ words.T).argmax(axis=1),
            ),
            (
                "The dot product and the word's squared norm are out of proportion. Multiply out "
                "(x - w)^2 by hand.",
                lambda x, words: (np.sum(words**2, axis=1) - x @ words.T).argmin(axis=1),
            ),
            ("You compare directions (cosines). Use Euclidean distance.", make_variant("cosine")),
            (
                "You add up absolute differences. Euclidean distance squares them.",
                make_variant("cityblock"),
            ),
            (
                "Distant descriptors get no word of their own. A running minimum must start at "
                "np.inf, not at a large number.",
                lambda x, words: np.where(cdist(x, words).min(axis=1) < 1e4, solve(x, words), -1),
                lambda x, words: np.where(cdist(x, words).min(axis=1) < 1e4, solve(x, words), 0),
            ),
        ],
    )


def word_histogram(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, words: Any, n_words: int, **fields: Any) -> Case:
        args = {"words": np.array(words, int), "n_words": n_words}
        return build_case(category, args, "non_negative_close", **fields)

    def normalise_counts(counts: Array, total: Any = None) -> Array:
        return counts / max(total or counts.sum(), 1e-12)

    def count_words(words: Array, n: int) -> Array:
        return np.bincount(words, minlength=n)

    def make_binned_variant(get_bins: Any) -> Solver:
        return lambda words, n: normalise_counts(np.histogram(words, get_bins(n))[0])

    empty_note = "This image has no descriptors, so the total count is 0. It must give zeros."
    skewed_words = np.where(rng.random(70_001) < 0.95, 7, np.sort(rng.integers(0, 211, 70_001)))
    large_words = np.append(np.sort(skewed_words), 211)
    cases = [
        make_case(ORDINARY, [3, 3, 4, 7], 10),
        make_case(ORDINARY, [0, 4, 3, 0, 4, 4], 5),
        make_case(ORDINARY, [0, 4, 3, 0, 4, 4] * 3, 5),
        make_case(ORDINARY, rng.integers(0, 7, 29), 7),
        make_case(ORDINARY, rng.integers(2, 20, 53), 23),
        make_case(
            EDGE, [], 3, notes=dict.fromkeys(["nan", "error", "wrong_value", "shape"], empty_note)
        ),
        make_case(EDGE, [0], 1, description="Word 0 is a word like any other."),
        make_case(EDGE, [0, 0], 3),
        make_case(EDGE, [2, 2, 2], 3),
        make_case(EDGE, [300, 1, 256], 307),
        make_case(REALISTIC, rng.integers(1, 1007, 1013), 1009),
        make_case(
            REALISTIC,
            large_words,
            212,
            # Adding 1 / n to a float32 bin, for each descriptor, has this relative error.
            options={"atol": 2e-3 * solve(large_words, 212)},
            description="One word occurs more than 65,535 times, and the last occurs once.",
        ),
    ]
    return Plan(
        cases,
        [
            (
                "Your bins seem to stretch from this image's lowest word to its highest, so the "
                "same word lands in a different bin in each image.",
                make_binned_variant(lambda n: n),
                lambda words, n: np.histogram(words, n)[0],
                lambda words, n: np.histogram(words, n, density=True)[0],
            ),
            (
                "These are raw counts, so a large image would outweigh a small one. Return "
                "relative frequencies.",
                count_words,
            ),
            (
                "Word 0 is lost, and each other word lands one bin too low.",
                make_binned_variant(lambda n: np.arange(1, n + 2)),
                make_binned_variant(lambda n: np.arange(1, n + 1)),
                lambda words, n: normalise_counts(count_words(words, n + 1)[1:], len(words)),
                lambda words, n: np.roll(solve(words, n), -1),
            ),
            (
                "Word 0 is lost. It is a word like any other.",
                lambda words, n: solve(words[words > 0], n),
                lambda words, n: normalise_counts(count_words(words[words > 0], n), len(words)),
            ),
            (
                "You are one bin short, and the last two words fall in the same one: n bins need "
                "n + 1 edges.",
                make_binned_variant(np.arange),
            ),
            (
                "Your histogram stops at this image's highest word. It needs all n_words bins.",
                lambda words, n: normalise_counts(np.bincount(words)),
            ),
            (
                "You count only the words that occur. The others need their bins too, with 0.",
                lambda words, n: normalise_counts(np.unique(words, return_counts=True)[1]),
            ),
            (
                "A word that occurs again is counted only once: counts[words] += 1 does that.",
                lambda words, n: solve(np.unique(words), n),
                lambda words, n: normalise_counts(count_words(np.unique(words), n), len(words)),
            ),
            (
                "You scale to a Euclidean norm of 1. It is the sum that must be 1.",
                lambda words, n: normalise_counts(
                    count_words(words, n), np.linalg.norm(count_words(words, n))
                ),
            ),
            (
                "You divide by the wrong number. The bins sum to 1 if you divide by the total "
                "count.",
                lambda words, n: count_words(words, n) / n,
                lambda words, n: normalise_counts(
                    count_words(words, n), count_words(words, n).max()
                ),
                lambda words, n: count_words(words, n) / (len(words) + 1),
            ),
            (
                "You divide by the number of distinct words. Divide by the number of descriptors.",
                lambda words, n: solve(words, n) * len(words) / max(len(set(words)), 1),
            ),
            (
                "Your counts start at 1. Start them at 0.",
                lambda words, n: normalise_counts(count_words(words, n) + 1),
            ),
        ],
    )
