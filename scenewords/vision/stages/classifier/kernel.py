"""One-vs-all kernel SVMs, trained by the linear `train_one_vs_all` on an explicit feature map."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

import numpy as np

from scenewords.utils.arrays import Array, Arrays, Floats, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.stages.base import Shapes, split_into_blocks
from scenewords.vision.stages.classifier.base import (
    Classifier,
    TrainingProblem,
    compute_total_variance,
)
from scenewords.vision.stages.classifier.kernel_features import (
    compute_kernel_features,
    select_support_vectors,
)
from scenewords.vision.stages.classifier.linear import TRAIN_ONE_VS_ALL, LinearSvm
from scenewords.vision.stages.distances import SQUARED_DISTANCES, compute_squared_distances
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix


@dataclass(frozen=True)
class KernelSvm(Classifier):
    """An SVM whose decision score is a weighted sum of kernel values against support vectors.

    `kernel_function` computes a kernel on histograms. For any other type of kernel, override
    `_fit_kernel` and `_compute_kernel`.
    """

    C: float | Literal["auto"]
    hyperparameter = "C"
    kernel_function: ClassVar[str]

    def prepare_problem(self, features: LazyFeatureMatrix) -> TrainingProblem:
        support_vectors = select_support_vectors(features)
        kernel_arrays = self._fit_kernel(support_vectors)
        mapped, to_dual_coefficients = compute_kernel_features(
            features,
            support_vectors,
            partial(self._compute_kernel, kernel_arrays),
            exercise_name=self.kernel_function.partition(".")[2],
        )

        def to_model_arrays(linear_arrays: Arrays) -> Arrays:
            return kernel_arrays | {
                "coefficients": to_dual_coefficients(linear_arrays["weights"]),
                "biases": linear_arrays["biases"],
                "C": linear_arrays["C"],
            }

        return TrainingProblem(LinearSvm(self.impl, self.C), mapped, to_model_arrays)

    def fit(self, features: Floats, labels: Indices, hyperparameter_value: float) -> Arrays:
        problem = self.prepare_problem(LazyFeatureMatrix.from_array(features))
        linear_arrays = problem.classifier.fit(problem.features, labels, hyperparameter_value)
        return problem.to_model_arrays(linear_arrays)

    def decision_function(self, arrays: Arrays, features: Floats) -> Floats:
        return self._compute_kernel(arrays, features) @ arrays["coefficients"].T + arrays["biases"]

    def probe(self, arrays: Arrays, features: Floats) -> Array:
        """Return kernel values near the training images, where they are not all 0."""
        return self._compute_kernel(arrays, arrays["support"][:4])

    def get_array_shapes(self, n_features: int, n_classes: int) -> Shapes:
        return {
            "support": ("vectors", n_features),
            "coefficients": (n_classes, "vectors"),
            "biases": (n_classes,),
            "C": (),
        }

    def _fit_kernel(self, support_vectors: Floats) -> Arrays:
        """Return the arrays that `_compute_kernel` reads."""
        min_value = support_vectors.min()
        if min_value < 0:
            raise ScenewordsError(
                f"{self.kernel_function.partition('.')[2]} needs histograms, but the features go "
                f"below 0, to {min_value:.3g}. Use classifier=svm or classifier=radial-svm."
            )
        return {"support": support_vectors}

    def _compute_kernel(self, arrays: Arrays, features: Floats) -> Floats:
        """Return the (n_samples, n_support) kernel matrix."""
        histograms = features.clip(min=0)  # With scaling=range, test features may be below 0.

        def compute_columns(support_vectors: Floats) -> Floats:
            shape = (len(histograms), len(support_vectors))
            return self.impl.call_for_array(
                self.kernel_function, histograms, support_vectors, shape=shape
            )

        blocks = split_into_blocks(arrays["support"], 2 * features.shape[1])
        return np.hstack(map_in_threads(compute_columns, blocks, "kernel"))


class IntersectionSvm(KernelSvm):
    kernel_function = "kernels.intersection_kernel"
    calls = (kernel_function, TRAIN_ONE_VS_ALL)


class Chi2Svm(KernelSvm):
    kernel_function = "kernels.chi2_kernel"
    calls = (kernel_function, TRAIN_ONE_VS_ALL)


@dataclass(frozen=True)
class RbfSvm(KernelSvm):
    """The radial basis function kernel, ``exp(-gamma * squared distance)``."""

    gamma: float  # In units of 1 / the features' total variance.
    kernel_function = SQUARED_DISTANCES
    calls = (kernel_function, TRAIN_ONE_VS_ALL)

    def get_array_shapes(self, n_features: int, n_classes: int) -> Shapes:
        return super().get_array_shapes(n_features, n_classes) | {"gamma": ()}

    def _fit_kernel(self, support_vectors: Floats) -> Arrays:
        gamma = self.gamma / compute_total_variance(support_vectors)
        return {"support": support_vectors, "gamma": np.array(gamma)}

    def _compute_kernel(self, arrays: Arrays, features: Floats) -> Floats:
        # The smaller array goes second, since `squared_distances` may copy that argument.
        distances = compute_squared_distances(self.impl, arrays["support"], features)
        return np.exp(-arrays["gamma"] * distances.T)
