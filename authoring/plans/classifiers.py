"""Cases for train_one_vs_all and predict_classes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC, LinearSVC

from authoring.plans import (
    HUGE,
    OFFSET_DESCRIPTION,
    TINY,
    TINY_DESCRIPTION,
    Plan,
    Solver,
    build_case,
    find_tied_labels,
    sample_floats,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case
from scenewords.grading.validators.svm import compute_objectives
from scenewords.utils.arrays import Array

MAX_OBJECTIVE_RATIO = 1.3  # As the docstring promises.


def _make_trainer(create_estimator: Callable[[float, int], Any]) -> Solver:
    """Return a train_one_vs_all that fits ``create_estimator(C, n_samples)`` to each class."""

    def train_svms(features: Array, labels: Array, n_classes: int, C: float) -> tuple[Array, Array]:
        estimators = [
            create_estimator(C, len(labels)).fit(features, labels == label)
            for label in range(n_classes)
        ]
        weights = np.vstack([estimator.coef_ for estimator in estimators])
        return weights, np.hstack([estimator.intercept_ for estimator in estimators])

    return train_svms


def _make_svm_trainers(transform_c: Any = lambda C, n: C, **options: Any) -> list[Solver]:
    """Return the usual solvers, which differ in the loss and in regularising the bias."""
    return [
        _make_trainer(lambda C, n: LinearSVC(C=transform_c(C, n), random_state=0, **options)),
        _make_trainer(
            lambda C, n: LinearSVC(C=transform_c(C, n), loss="hinge", random_state=0, **options)
        ),
        _make_trainer(lambda C, n: SVC(C=transform_c(C, n), kernel="linear", **options)),
    ]


def train_one_vs_all(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, features: Array, labels: Array, C: float, **fields: Any) -> Case:
        args = {"features": features, "labels": labels, "n_classes": int(labels.max()) + 1, "C": C}
        squared, hinge, exact = (
            compute_objectives(args, *train_svms(*args.values()))
            for train_svms in _make_svm_trainers()
        )
        min_objectives = np.array([np.maximum(hinge[0], exact[0]), squared[1]])
        # The realistic case tests speed, not precision.
        max_ratio = 2 if category == REALISTIC else MAX_OBJECTIVE_RATIO
        options = {"max_objectives": max_ratio * min_objectives, "mistake_tolerance": 0.05}
        return build_case(category, args, "linear_svm", options, **fields)

    def make_blobs(sizes: list[int], n_features: int, noise: float) -> tuple[Array, Array]:
        """Return a Gaussian blob per class, around a corner of a cube that is off the origin."""
        labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        centres = rng.permutation(np.eye(n_features))[: len(sizes)] + 0.2
        return (centres[labels] + rng.normal(0, noise, (len(labels), n_features))).round(3), labels

    def scale_features(factor: float, dataset: tuple[Array, Array]) -> tuple[Array, Array]:
        return factor * dataset[0], dataset[1]

    labels = rng.permutation(np.arange(451) % 9)
    word_probabilities = rng.dirichlet(np.full(61, 4.0), 9)
    histograms = (rng.multinomial(128, word_probabilities[labels]) / 128).astype(np.float32)
    corners = np.array([[0.0, 0], [2, 0], [0, 2], [2.5, 0.5], [-0.5, 0], [0.5, 2.5]])
    shape_note = "Return a row of weights and a bias for each class."
    binary_note = (
        "Two classes need two SVMs here, like any other number, each positive for its own class."
    )
    cases = [
        make_case(
            ORDINARY, corners, np.array([0, 1, 2, 1, 0, 2]), 1.0, notes={"shape": shape_note}
        ),
        make_case(ORDINARY, *scale_features(2, make_blobs([9, 11, 8, 13], 5, 0.1)), 3.0),
        make_case(ORDINARY, *make_blobs([21, 17, 19], 3, 0.25), 0.03),
        make_case(ORDINARY, *scale_features(0.2, make_blobs([13, 11, 12, 9, 14], 7, 0.2)), 30.0),
        make_case(
            EDGE,
            np.array([[3.0], [-1], [4], [1]]),
            np.array([1, 0, 1, 0]),
            2.0,
            notes={"shape": binary_note},
        ),
        make_case(
            EDGE, *make_blobs([1, 5, 7], 11, 0.1), 2.0, description="One class has a single image."
        ),
        make_case(
            EDGE,
            *make_blobs([71, 7, 9], 3, 0.7),
            0.5,
            description="The classes overlap and are unequal.",
        ),
        make_case(
            EDGE,
            np.zeros((5, 2)),
            np.array([0, 1, 1, 2, 1]),
            1.0,
            description="All images look alike.",
        ),
        make_case(REALISTIC, histograms, labels, 30.0),
    ]

    def normalise_weights(*args: Any) -> tuple[Array, Array]:
        weights, biases = solve(*args)
        lengths = np.linalg.norm(weights, axis=1)
        return weights / lengths[:, None], biases / lengths

    def train_in_label_order(features: Array, labels: Array, *rest: Any) -> Any:
        order = list(dict.fromkeys(labels.tolist()))
        return [
            tuple(part[order] for part in train_svms(features, labels, *rest))
            for train_svms in _make_svm_trainers()
        ]

    def standardise_input(train_svms: Solver) -> Solver:
        return lambda x, *rest: train_svms((x - x.mean(axis=0)) / x.std(axis=0), *rest)

    return Plan(
        cases,
        [
            ("You seem to ignore C. Hand it to each SVM.", *_make_svm_trainers(lambda C, n: 1)),
            (
                "You seem to use 1 / C. A larger C means a larger penalty for errors.",
                *_make_svm_trainers(lambda C, n: 1 / C),
            ),
            (
                "You seem to average the loss over the images. Add it up.",
                *_make_svm_trainers(lambda C, n: C / n),
            ),
            (
                "You seem to weight the classes. In this exercise every image counts the same.",
                *_make_svm_trainers(class_weight="balanced"),
            ),
            (
                "This looks like logistic regression. An SVM minimises the hinge loss.",
                _make_trainer(lambda C, n: LogisticRegression(C=C)),
            ),
            (
                "This looks like least squares, which also penalises points beyond the margin.",
                _make_trainer(lambda C, n: RidgeClassifier(1 / (2 * C))),
                _make_trainer(lambda C, n: RidgeClassifier(1 / C)),
                _make_trainer(lambda C, n: RidgeClassifier(1e-9)),
            ),
            (
                "Your rows seem to follow the order in which labels occur. Row c is for class c.",
                *(
                    lambda *args, index=index: train_in_label_order(*args)[index]
                    for index in range(3)
                ),
            ),
            (
                "You seem to rescale the features. The weights must fit them as they are given.",
                *map(standardise_input, _make_svm_trainers()),
            ),
            ("Do not normalise the weights: their norm sets the margin.", normalise_weights),
        ],
    )


def predict_classes(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(category: str, features: Any, weights: Any, biases: Any, **fields: Any) -> Case:
        args = {"features": features, "weights": weights, "biases": biases}
        scores = compute_scores(np.array(features), np.array(weights), np.array(biases))
        options = {
            "tied_labels": find_tied_labels(scores, atol=min(1e-3, 1e-5 * abs(scores).max()))
        }
        return build_case(category, args, "labels", options, **fields)

    def compute_scores(features: Array, weights: Array, biases: Array) -> Array:
        return features @ weights.T + biases

    def make_random_args(n: int, n_features: int, n_classes: int) -> list[Array]:
        return [
            sample_floats(rng, n, n_features),
            sample_floats(rng, n_classes, n_features),
            3 * sample_floats(rng, n_classes),
        ]

    def pick_last_positive(*args: Any) -> Array:
        return ((compute_scores(*args) > 0) * np.arange(len(args[2]))).max(axis=1)

    small_weights = [[1.0, 0], [0, 1], [-1, -1]]
    negative_note = "Every decision score is negative here. The least negative score still wins."
    tie_note = "Two classes tie here. Return just one of them, so that each row has one label."
    features, weights, biases = make_random_args(1009, 29, 17)
    cases = [
        make_case(ORDINARY, [[3.0, 1], [2, 5], [1, 1.5], [-2, -1]], small_weights, [1.0, 0, 0.5]),
        make_case(ORDINARY, *make_random_args(3, 3, 3)),
        make_case(ORDINARY, *make_random_args(61, 4, 7)),
        make_case(
            EDGE,
            [[1.0, 2]],
            small_weights,
            [-9.0, -3, -5],
            notes=dict.fromkeys(["wrong_value", "shape", "error", "type"], negative_note),
        ),
        make_case(
            EDGE,
            [[2.0, 2], [0, 1], [-2, -2]],
            small_weights,
            [0.0, 0, 0],
            notes={"shape": tie_note},
        ),
        make_case(EDGE, *make_random_args(5, 1, 2)),
        make_case(
            EDGE, [[1.0], [-1]], [[1.0], [1.1]], [-1e3, -1e3], notes={"wrong_value": negative_note}
        ),
        make_case(
            EDGE,
            [[90.0], [-90]],
            [[1.0], [2], [-3], [-4]],
            [0.0] * 4,
            description="Very large decision scores.",
        ),
        make_case(
            EDGE,
            [[TINY], [-TINY]],
            [[TINY], [3 * TINY], [-TINY]],
            [0.0] * 3,
            description=TINY_DESCRIPTION,
        ),
        make_case(
            EDGE,
            [[HUGE]],
            [[-3 * HUGE], [-HUGE], [-2 * HUGE]],
            [0.0] * 3,
            notes={"wrong_value": negative_note},
        ),
        make_case(
            EDGE,
            [[1.0], [-1]],
            [[0.0], [0.25], [-0.25]],
            [2.0**20] * 3,
            description=OFFSET_DESCRIPTION,
        ),
        make_case(
            REALISTIC,
            features.round().astype(np.float32),
            weights,
            biases,
        ),
    ]
    return Plan(
        cases,
        [
            (
                "You leave out the biases. A decision score is w.x + b.",
                lambda x, w, b: solve(x, w, 0 * b),
            ),
            (
                "You subtract the biases. A decision score is w.x + b.",
                lambda x, w, b: solve(x, w, -b),
            ),
            ("You pick the lowest decision score.", lambda x, w, b: solve(x, -w, -b)),
            (
                "You go by the absolute value of a score, so a very negative one beats a small "
                "positive one. Keep its sign.",
                lambda *args: abs(compute_scores(*args)).argmax(axis=1),
            ),
            (
                "You take the first or last SVM with a positive score. There may be several, or "
                "none: compare their scores.",
                lambda *args: (compute_scores(*args) > 0).argmax(axis=1),
                pick_last_positive,
            ),
            (
                "Where every score is negative, you answer 0. The least negative score still wins.",
                lambda *args: compute_scores(*args).clip(0).argmax(axis=1),
            ),
            (
                "You find each class's best image. Take the maximum along the other axis.",
                lambda *args: compute_scores(*args).argmax(axis=0),
            ),
            (
                "These are decision scores. Return the class with the highest.",
                compute_scores,
                lambda *args: compute_scores(*args).max(axis=1),
            ),
            (
                "You rescale each SVM's decision score. Compare w.x + b as it is.",
                lambda x, w, b: (compute_scores(x, w, b) / np.linalg.norm(w, axis=1)).argmax(
                    axis=1
                ),
            ),
        ],
    )
