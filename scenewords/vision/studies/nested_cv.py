"""Nested cross-validation: an unbiased accuracy for the best of several methods."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from scenewords.vision.evaluation.metrics import compute_confidence_interval, evaluate_predictions
from scenewords.vision.pipeline.experiment import Result
from scenewords.vision.pipeline.tuning import InnerCrossValidation

INNER_FOLD_COUNT = 12  # So many that each fold of a small data set holds out only one drive.


class NestedSelection(NamedTuple):
    accuracy: float
    interval: tuple[float, float]
    chosen: list[str]  # The method that each outer fold selected.

    def __repr__(self) -> str:
        return (
            f"The best method, as each fold's training images choose it: {format_accuracy(self)}.\n"
            f"They chose: {'; '.join(self.chosen)}."
        )


def format_accuracy(result: Result | NestedSelection) -> str:
    low, high = result.interval
    return f"{result.accuracy:.1%} ({100 * low:.0f} to {100 * high:.0f})"


def compute_inner_accuracies(result: Result) -> list[float]:
    """Return, for each split, the accuracy of cross-validation on its training images."""
    classifier = result.pipeline.classifier
    accuracies = []
    for (model, features), (train_rows, _) in zip(result.folds, result.plan.splits, strict=True):
        validation = InnerCrossValidation(
            classifier,
            features.take(train_rows).to_array(),
            result.dataset.labels[train_rows],
            result.dataset.groups[train_rows],
            seed=model.params.seed,
            n_folds=INNER_FOLD_COUNT,
        )
        if not validation.validation_masks:  # Too few images to hold any out.
            accuracies.append(0.0)
            continue
        name = classifier.hyperparameter
        value = model.classifier[name].item() if name else 0
        accuracies.append(validation.evaluate_values([value])[0].accuracy)
    return accuracies


def select_in_nested_folds(results: Mapping[str, Result]) -> NestedSelection:
    """Evaluate on each fold the method with the best inner accuracy on its training images.

    The results must share their folds. None may have a supervised vocabulary, which would inflate
    its inner accuracy.
    """
    names = list(results)
    inner_accuracies = [compute_inner_accuracies(result) for result in results.values()]
    method_by_fold = np.argmax(inner_accuracies, axis=0)

    reference = results[names[0]]  # For the data set and the folds, which all results share.
    test_counts = [len(test_rows) for _, test_rows in reference.plan.splits]
    method_by_image = method_by_fold.repeat(test_counts)
    predictions = np.array([result.predicted for result in results.values()])
    y_pred = predictions[method_by_image, np.arange(len(method_by_image))]

    y_true = reference.truth
    n_classes = len(reference.dataset.classes)
    _, accuracy = evaluate_predictions(reference.pipeline.impl, y_true, y_pred, n_classes)
    groups = reference.dataset.groups[reference.plan.test_rows]
    interval = compute_confidence_interval(accuracy, y_true, y_pred, groups)
    return NestedSelection(accuracy, interval, [names[index] for index in method_by_fold])
