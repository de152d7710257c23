"""The interface of a classifier stage."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from scenewords.utils.arrays import Array, Arrays, Floats, Indices
from scenewords.vision.stages.base import Shapes, Stage
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix


class TrainingProblem(NamedTuple):
    """The classifier and features that are tuned and fitted in place of the original ones."""

    classifier: Classifier
    features: Floats
    to_model_arrays: Callable[[Arrays], Arrays]  # Converts the result of `classifier.fit`.


@dataclass(frozen=True)
class Classifier(Stage, ABC):
    """Predicts a class from a feature vector.

    To add a classifier, subclass this, implement `fit`, `decision_function` and
    `get_array_shapes`, and register the class in `CLASSIFIERS`, in this package's `__init__.py`.
    To have a setting tuned when it is "auto", name it in `hyperparameter`, override
    `get_param_grid`, and return its value from `fit` under that name. `Stage` explains settings
    and `calls`.
    """

    hyperparameter: ClassVar[str] = ""
    search_radius: ClassVar[int] = 1  # The grid values that tuning tries on each side, per step.
    max_training_images: ClassVar[int | None] = None  # A larger training set is subsampled.

    @abstractmethod
    def fit(self, features: Floats, labels: Indices, hyperparameter_value: float) -> Arrays:
        """Return the arrays that a model stores. Every class from 0 up occurs in `labels`."""

    @abstractmethod
    def decision_function(self, arrays: Arrays, features: Floats) -> Floats:
        """Return (n_samples, n_classes) decision scores, which are higher for likelier classes."""

    @abstractmethod
    def get_array_shapes(self, n_features: int, n_classes: int) -> Shapes:
        """Return the shapes of the arrays that `fit` returns."""

    def get_param_grid(self, features: Floats) -> tuple[list[float], int]:
        """Return the hyperparameter's grid of values, and the index at which tuning starts."""
        return [0], 0

    def prepare_problem(self, features: LazyFeatureMatrix) -> TrainingProblem:
        """Precompute what all fits to subsets of `features` share, such as a kernel matrix."""
        return TrainingProblem(self, features.to_array(), lambda arrays: arrays)

    def apply(self, arrays: Arrays, features: Floats) -> Indices:
        """Return the predicted class of each row of `features`."""
        return self.predict_from_scores(self.decision_function(arrays, features), arrays, features)

    def predict_from_scores(self, scores: Floats, arrays: Arrays, features: Floats) -> Indices:
        """Return what `apply` does, given the decision `scores` of `features`."""
        return scores.argmax(axis=1)

    def probe(self, arrays: Arrays, features: Floats) -> Array:
        """Return an output that differs between implementations that classify differently.

        model.npz stores a sketch of it, so changing it invalidates saved models.
        """
        return self.decision_function(arrays, features)


def compute_total_variance(features: Floats) -> float:
    """Return the sum of the columns' variances, with a floor that makes it safe to divide by."""
    return max(float(features.var(axis=0).sum()), 1e-9)
