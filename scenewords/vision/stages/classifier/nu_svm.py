"""The nu-SVM with an RBF kernel. LIBSVM trains it, and prediction needs only its arrays."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
lazy from sklearn.svm import NuSVC

from scenewords.utils.arrays import Array, Arrays, Floats, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.evaluation.metrics import compute_sample_weights
from scenewords.vision.stages.base import Shapes, split_into_blocks
from scenewords.vision.stages.classifier.base import Classifier, compute_total_variance
from scenewords.vision.stages.distances import SQUARED_DISTANCES, compute_squared_distances


@dataclass(frozen=True)
class NuSvm(Classifier):
    """One-vs-one SVMs that vote, trained with balanced class weights."""

    nu: float | Literal["auto"]
    gamma: float  # In units of 1 / the features' total variance.
    hyperparameter = "nu"
    search_radius = 4
    max_training_images = 50_000  # LIBSVM's time is quadratic in them, and the model's size linear.
    calls = (SQUARED_DISTANCES,)

    def get_param_grid(self, features: Floats) -> tuple[list[float], int]:
        return [0.1, 0.2, 0.3, 0.45, 0.6, 0.8], 2

    def fit(self, features: Floats, labels: Indices, hyperparameter_value: float) -> Arrays:
        nu = hyperparameter_value
        gamma = self.gamma / compute_total_variance(features)
        # Balanced class weights make every nu feasible.
        sample_weights = compute_sample_weights(labels) * len(labels)
        try:
            svm = NuSVC(nu=nu, gamma=gamma).fit(features, labels, sample_weights)
        except ValueError:
            raise ScenewordsError(
                f"The nu-SVM has no solution at nu={nu:g}: too many images have the same features "
                "and different classes. Raise 'nu', or use more discriminative features."
            ) from None
        sign = -1 if len(svm.classes_) == 2 else 1  # scikit-learn negates a binary problem.
        return {
            "support": features[svm.support_].astype(np.float32),
            "labels": labels[svm.support_].astype(np.int32),
            "coefficients": (sign * svm.dual_coef_.T).astype(np.float32),
            "biases": (sign * svm.intercept_).astype(np.float32),
            "gamma": np.array(gamma),
            "nu": np.array(nu),
        }

    def decision_function(self, arrays: Arrays, features: Floats) -> Floats:
        """Return each class's votes, plus a tie-breaker in (-0.5, 0.5) from its summed margins."""
        scores = []
        for block in split_into_blocks(features, len(arrays["support"])):
            margins = self._compute_pairwise_margins(arrays, block)
            votes = (margins > 0).sum(axis=2)
            margin_sums = margins.sum(axis=2)
            scores.append(votes + margin_sums / (2 * abs(margin_sums) + 2))
        return np.vstack(scores)

    def probe(self, arrays: Arrays, features: Floats) -> Array:
        """Return margins near the training images, where the kernel values are not all 0."""
        return self._compute_pairwise_margins(arrays, arrays["support"][:4])

    def get_array_shapes(self, n_features: int, n_classes: int) -> Shapes:
        return {
            "support": ("vectors", n_features),
            "labels": ("vectors",),
            "coefficients": ("vectors", n_classes - 1),
            "biases": (n_classes * (n_classes - 1) // 2,),
            "gamma": (),
            "nu": (),
        }

    def _compute_pairwise_margins(self, arrays: Arrays, features: Floats) -> Floats:
        """Return (n_samples, n_classes, n_classes): the margin of class i against class j."""
        coefficients = arrays["coefficients"]
        n_classes = coefficients.shape[1] + 1
        distances = compute_squared_distances(self.impl, features, arrays["support"])
        kernel = np.exp(-arrays["gamma"] * distances)
        # A support vector has one coefficient against each other class, in class order.
        sums = np.zeros((len(features), n_classes, n_classes))
        for label in range(n_classes):
            is_in_class = arrays["labels"] == label
            is_other_class = np.arange(n_classes) != label
            sums[:, label, is_other_class] = kernel[:, is_in_class] @ coefficients[is_in_class]
        is_above_diagonal = np.less.outer(range(n_classes), range(n_classes))
        margins = np.where(is_above_diagonal, sums + sums.mT, 0)
        margins[:, is_above_diagonal] += arrays["biases"]
        return margins - margins.mT
