"""The landmark paper's scene model: a diagonal Gaussian for each class, with feature selection."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scenewords.utils.arrays import Array, Arrays, Floats, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.stages.base import Shapes, split_into_blocks
from scenewords.vision.stages.classifier.base import Classifier

FIT_SCENE_MODELS = "scene_models.fit_scene_models"
VARIANCE_FILTER = "scene_models.variance_filter"
SCENE_SCORES = "scene_models.scene_scores"


@dataclass(frozen=True)
class GaussianSceneModel(Classifier):
    floor: float
    unbiased: bool
    filter: str
    T: int | Literal["auto"]
    hyperparameter = "T"
    search_radius = 5
    max_training_images = 10_000  # With 20,000 words, their features take 800 MB.
    calls = (FIT_SCENE_MODELS, VARIANCE_FILTER, SCENE_SCORES)

    def get_param_grid(self, features: Floats) -> tuple[list[float], int]:
        """Return the number of features, and its successive halves down to a 32nd."""
        counts = {max(1, features.shape[1] // 2**exponent) for exponent in range(6)}
        return sorted(counts, reverse=True), 0

    def fit(self, features: Floats, labels: Indices, hyperparameter_value: float) -> Arrays:
        n_classes = int(labels.max()) + 1
        n_features = features.shape[1]
        if hyperparameter_value > n_features:
            raise ScenewordsError(
                f"T={hyperparameter_value:,} is more than the {n_features:,} features."
            )
        shape = (n_classes, n_features)
        gaussians = self.impl.call_for_pair(
            FIT_SCENE_MODELS, features, labels, n_classes, self.floor, means=shape, variances=shape
        )
        means = gaussians["means"]
        variances = gaussians["variances"]
        unfloored_variances = variances - variances.mean() * self.floor / (1 + self.floor)
        if not variances.any():  # With one image per class, assume equal variances.
            variances = np.ones(shape)
        is_kept = self._select_features(means, variances, hyperparameter_value)

        biases = np.zeros(n_classes)
        if self.unbiased:
            # The mean of n images has an expected squared error of variance / (n - 1), which
            # would lower a small class's score in every feature.
            squared_errors = unfloored_variances / (np.bincount(labels)[:, None] - 1).clip(min=1)
            biases = np.average(squared_errors / (2 * variances), axis=1, weights=is_kept)
        return {
            "biases": biases,
            "means": means.astype(np.float32),
            "variances": variances.astype(np.float32),
            "is_kept": is_kept.astype(bool),
            "T": np.array(hyperparameter_value),
        }

    def decision_function(self, arrays: Arrays, features: Floats) -> Floats:
        scores = [
            self.impl.call_for_array(
                SCENE_SCORES,
                block,
                arrays["means"],
                arrays["variances"],
                arrays["is_kept"],
                shape=(len(block), len(arrays["means"])),
            )
            for block in split_into_blocks(features, features.shape[1])
        ]
        return arrays["biases"] + np.vstack(scores)

    def get_array_shapes(self, n_features: int, n_classes: int) -> Shapes:
        shape = (n_classes, n_features)
        return {
            "means": shape,
            "variances": shape,
            "is_kept": shape,
            "biases": (n_classes,),
            "T": (),
        }

    def _select_features(self, means: Floats, variances: Floats, count: float) -> Array:
        """Return the (n_classes, n_features) mask of the features that each class is scored on."""
        is_pooled = self.filter == "pooled"
        is_kept = self.impl.call_for_array(
            VARIANCE_FILTER, abs(means), variances, count, is_pooled, shape=means.shape
        )
        if is_pooled:
            # Use the union. Scored only on its own words, a class fits best where they are absent.
            return np.broadcast_to(is_kept.any(axis=0), means.shape)
        return is_kept
