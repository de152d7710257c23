"""Validate one-vs-all SVMs by their objective value, since any solver and either loss may do."""

from typing import Any

import numpy as np

from scenewords.grading.call_result import Value
from scenewords.grading.cases import Case
from scenewords.grading.validators.base import (
    ValidationFailure,
    require_float_array,
    require_pair,
    squeeze_column,
)
from scenewords.utils.arrays import Floats


def validate_linear_svm(case: Case, value: Value) -> None:
    """Require each class's objective to be within its bound, under either loss.

    Options
    -------
    max_objectives : (2, n_classes) bounds on the result of `compute_objectives`
    """
    require_pair(value, "weights", "biases")
    n_classes = case.args["n_classes"]
    n_features = case.args["features"].shape[1]
    weights = require_float_array(value[0], (n_classes, n_features), "`weights`")
    biases = require_float_array(squeeze_column(value[1], (n_classes,)), (n_classes,), "`biases`")

    def compute_ratios(weights: Floats, biases: Floats) -> Floats:
        """Return each class's objective divided by its bound, under the more favourable loss."""
        objectives = compute_objectives(case.args, weights, biases)
        return np.min(objectives / case.validator_options["max_objectives"], axis=0)

    ratios = compute_ratios(weights, biases)
    if ratios.max() <= 1:
        return
    if compute_ratios(-weights, -biases).max() <= 1:
        raise ValidationFailure(
            "sign_flipped",
            "Your SVMs give their own class negative decision scores: the sides are swapped.",
        )
    if compute_ratios(weights, -biases).max() <= 1:
        raise ValidationFailure(
            "bias", "Your biases have the wrong sign. The decision score is w.x + b."
        )
    if not biases.any() and weights.any():
        raise ValidationFailure(
            "bias", "Your biases are all 0, so every boundary must pass through the origin."
        )
    if weights.any() and (weights == weights[0]).all():
        raise ValidationFailure(
            "identical_weights", "Every class has the same weights. Each needs an SVM of its own."
        )
    factor = np.ceil(100 * ratios.max()) / 100  # Rounded up, or it might read 1.00.
    raise ValidationFailure(
        "wrong_value",
        f"The objective value of class {ratios.argmax()} is {factor:.2f} times the maximum that "
        "is accepted, by the docstring's formula with this C.",
    )


def compute_objectives(args: dict[str, Any], weights: Floats, biases: Floats) -> Floats:
    """Return each class's objective under the hinge loss (row 0) and its square (row 1)."""
    scores = np.einsum("cd,nd->cn", weights, args["features"]) + biases[:, None]
    in_class = args["labels"] == np.arange(len(weights))[:, None]
    hinge = np.maximum(0, 1 - np.where(in_class, scores, -scores))
    return np.sum(weights**2, axis=1) / 2 + args["C"] * np.sum([hinge, hinge**2], axis=2)
