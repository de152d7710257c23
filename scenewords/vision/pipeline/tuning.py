"""Tune a classifier's hyperparameter by cross-validation on the training images alone."""

from collections.abc import Sequence
from itertools import batched, product
from typing import NamedTuple

import numpy as np

from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.utils.parallel import get_thread_count, map_distributed
from scenewords.vision.evaluation.folds import assign_folds, sample_balanced
from scenewords.vision.evaluation.metrics import compute_sample_weights, evaluate_predictions
from scenewords.vision.stages.classifier.base import Classifier

MAX_TUNING_IMAGES = 5000  # More would be slow, and would hardly change the selected value.


class ValidationResult(NamedTuple):
    accuracy: float
    is_correct: Array  # For each validation image.


def tune_hyperparameter(
    classifier: Classifier, features: Floats, labels: Indices, groups: Indices, seed: int
) -> float:
    """Return the value that cross-validation selects on at most `MAX_TUNING_IMAGES` rows."""
    if len(labels) > MAX_TUNING_IMAGES:
        rows = sample_balanced(labels, MAX_TUNING_IMAGES, seed)
        features = features[rows]
        labels = labels[rows]
        groups = groups[rows]
    return InnerCrossValidation(classifier, features, labels, groups, seed).search_hyperparameter()


class InnerCrossValidation:
    """Grouped, stratified cross-validation. A fold that trains on a single class is skipped."""

    def __init__(
        self,
        classifier: Classifier,
        features: Floats,
        labels: Indices,
        groups: Indices,
        seed: int,
        n_folds: int = 3,
    ) -> None:
        self.classifier = classifier
        self.features = features
        self.labels = labels
        fold_ids = assign_folds(labels, groups, n_folds, seed)
        masks = [fold_ids == fold_id for fold_id in np.unique(fold_ids)]
        self.validation_masks = [mask for mask in masks if len(set(labels[~mask])) > 1]
        self.y_true = np.array([label for mask in self.validation_masks for label in labels[mask]])

    def evaluate_values(self, values: Sequence[float]) -> list[ValidationResult]:
        """Cross-validate the classifier at each of the hyperparameter's `values`."""
        tasks = list(product(values, self.validation_masks))
        label = f"choosing {self.classifier.hyperparameter}"
        predictions = map_distributed(self._predict_fold, tasks, label, get_thread_count())
        n_classes = int(self.labels.max()) + 1
        results = []
        for fold_predictions in batched(predictions, len(self.validation_masks), strict=True):
            y_pred = np.concatenate(fold_predictions)
            _, accuracy = evaluate_predictions(self.classifier.impl, self.y_true, y_pred, n_classes)
            results.append(ValidationResult(accuracy, y_pred == self.y_true))
        return results

    def search_hyperparameter(self) -> float:
        """Return the value selected by hill climbing on the classifier's parameter grid.

        Near the optimum, accuracies differ by less than the noise of cross-validation, and
        following the noise is worse than keeping the current value. So a step is accepted only if
        its gain in accuracy exceeds its standard error.
        """
        grid, index = self.classifier.get_param_grid(self.features)
        if not self.validation_masks:  # Too few images to hold any out.
            return grid[index]
        radius = self.classifier.search_radius
        sample_weights = compute_sample_weights(self.y_true)
        results: dict[int, ValidationResult] = {}
        while True:
            neighbours = range(max(index - radius, 0), min(index + radius + 1, len(grid)))
            new_indices = [neighbour for neighbour in neighbours if neighbour not in results]
            new_results = self.evaluate_values([grid[new_index] for new_index in new_indices])
            results.update(zip(new_indices, new_results, strict=True))

            best_index = max(neighbours, key=lambda neighbour: results[neighbour].accuracy)
            best = results[best_index]
            current = results[index]
            standard_error = np.linalg.norm(sample_weights[best.is_correct != current.is_correct])
            if best.accuracy - current.accuracy <= standard_error:
                return grid[index]
            index = best_index

    def _predict_fold(self, task: tuple[float, Array]) -> Indices:
        value, is_validation = task
        # `fit` needs consecutive labels, and a class may be absent from the training rows.
        classes, train_labels = np.unique(self.labels[~is_validation], return_inverse=True)
        arrays = self.classifier.fit(self.features[~is_validation], train_labels, value)
        return classes[self.classifier.apply(arrays, self.features[is_validation])]
