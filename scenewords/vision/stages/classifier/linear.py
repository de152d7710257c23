"""One-vs-all linear SVMs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scenewords.utils.arrays import Array, Arrays, Floats, Indices
from scenewords.vision.stages.base import Shapes
from scenewords.vision.stages.classifier.base import (
    Classifier,
    TrainingProblem,
    compute_total_variance,
)
from scenewords.vision.stages.classifier.kernel_features import (
    MAX_SUPPORT_VECTORS,
    compute_kernel_features,
    select_support_vectors,
)
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix

TRAIN_ONE_VS_ALL = "classifiers.train_one_vs_all"
PREDICT_CLASSES = "classifiers.predict_classes"
MAX_DIRECT_FEATURES = 1000  # Up to this many features, training never uses the Gram matrix.


@dataclass(frozen=True)
class LinearSvm(Classifier):
    C: float | Literal["auto"]
    hyperparameter = "C"
    calls = (TRAIN_ONE_VS_ALL, PREDICT_CLASSES)

    def prepare_problem(self, features: LazyFeatureMatrix) -> TrainingProblem:
        """Train on a factor of the Gram matrix if that is smaller than the feature matrix."""
        n_support = min(len(features), MAX_SUPPORT_VECTORS)
        if features.width <= max(MAX_DIRECT_FEATURES, n_support):
            return super().prepare_problem(features)
        support_vectors = select_support_vectors(features)
        mapped, to_dual_coefficients = compute_kernel_features(
            features, support_vectors, lambda rows: rows @ support_vectors.T
        )

        def to_model_arrays(arrays: Arrays) -> Arrays:
            return arrays | {"weights": to_dual_coefficients(arrays["weights"]) @ support_vectors}

        return TrainingProblem(self, mapped, to_model_arrays)

    def get_param_grid(self, features: Floats) -> tuple[list[float], int]:
        """Return five values of the series 0.1, 0.3, 1, 3, 10, ... around 1 / total variance.

        Doubling the features is equivalent to quadrupling C, so the grid follows their variance.
        It is short because near-duplicate images make any larger C score better.
        """
        centre = round(-2 * np.log10(compute_total_variance(features)))
        grid = []
        for half_decades in range(centre - 2, centre + 3):
            mantissa = 3 if half_decades % 2 else 1
            grid.append(float(f"{mantissa}e{half_decades // 2}"))  # Exactly 0.3, unlike 3 * 0.1.
        return grid, 2

    def fit(self, features: Floats, labels: Indices, hyperparameter_value: float) -> Arrays:
        n_classes = int(labels.max()) + 1
        hyperplanes = self.impl.call_for_pair(
            TRAIN_ONE_VS_ALL,
            features,
            labels,
            n_classes,
            hyperparameter_value,
            weights=(n_classes, features.shape[1]),
            biases=(n_classes,),
        )
        return hyperplanes | {"C": np.array(hyperparameter_value)}

    def predict_from_scores(self, scores: Floats, arrays: Arrays, features: Floats) -> Indices:
        """Ignore `scores`, since prediction is an exercise."""
        return self.impl.call_for_array(
            PREDICT_CLASSES,
            features,
            arrays["weights"],
            arrays["biases"],
            shape=(len(features),),
            index_limit=len(arrays["biases"]),
        )

    def decision_function(self, arrays: Arrays, features: Floats) -> Floats:
        return np.einsum("nd,cd->nc", features, arrays["weights"]) + arrays["biases"]

    def probe(self, arrays: Arrays, features: Floats) -> Array:
        """Classify random points with random hyperplanes, so that every class is predicted."""
        rng = np.random.RandomState(0)
        hyperplanes = {"weights": rng.normal(size=(5, 4)), "biases": rng.normal(size=5)}
        points = rng.normal(size=(32, 4)).astype(np.float32)
        return self.apply(hyperplanes, points)

    def get_array_shapes(self, n_features: int, n_classes: int) -> Shapes:
        return {"weights": (n_classes, n_features), "biases": (n_classes,), "C": ()}
