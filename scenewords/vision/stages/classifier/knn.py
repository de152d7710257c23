"""Nearest-neighbour classifiers, whose models store the training features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scenewords.utils.arrays import Array, Arrays, Floats, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.stages.base import Shapes, split_into_blocks
from scenewords.vision.stages.classifier.base import Classifier
from scenewords.vision.stages.distances import SQUARED_DISTANCES, compute_squared_distances

KNN_PREDICT = "baselines.knn_predict"
TF_IDF_SIMILARITIES = "retrieval.tf_idf_similarities"


@dataclass(frozen=True)
class NearestNeighbours(Classifier):
    """A majority vote among the `k` nearest training images."""

    k: int | Literal["auto"]
    hyperparameter = "k"
    calls = (KNN_PREDICT, SQUARED_DISTANCES)

    def get_param_grid(self, features: Floats) -> tuple[list[float], int]:
        grid: list[float] = [k for k in (1, 5, 11, 21, 41) if k == 1 or k <= len(features) / 4]
        return grid, min(1, len(grid) - 1)

    def fit(self, features: Floats, labels: Indices, hyperparameter_value: float) -> Arrays:
        if self.k != "auto" and self.k > len(features):
            raise ScenewordsError(f"k={self.k} is more than the {len(features)} training images.")
        k = min(hyperparameter_value, len(features))
        return {"features": features, "labels": labels, "k": np.array(k)}

    def apply(self, arrays: Arrays, features: Floats) -> Indices:
        n_classes = int(arrays["labels"].max()) + 1

        def predict_block(block: Floats) -> Indices:
            return self.impl.call_for_array(
                KNN_PREDICT,
                arrays["features"],
                arrays["labels"],
                block,
                int(arrays["k"]),
                shape=(len(block),),
                index_limit=n_classes,
            )

        blocks = split_into_blocks(features, len(arrays["features"]))
        return np.concatenate(map_in_threads(predict_block, blocks, "voting"))

    def predict_from_scores(self, scores: Floats, arrays: Arrays, features: Floats) -> Indices:
        """Ignore `scores`, which reflect only one neighbour in each class."""
        return self.apply(arrays, features)

    def decision_function(self, arrays: Arrays, features: Floats) -> Floats:
        """Return the negative squared distance to each class's nearest training image."""

        def compute_similarities(training_features: Floats, queries: Floats) -> Floats:
            return -compute_squared_distances(self.impl, training_features, queries)

        return _compute_max_similarities(arrays, features, compute_similarities)

    def probe(self, arrays: Arrays, features: Floats) -> Array:
        """Classify random points among two classes with an odd k, so that no vote is tied."""
        rng = np.random.RandomState(0)
        points = rng.normal(size=(96, 4)).astype(np.float32)
        training: Arrays = {"features": points[32:], "labels": np.arange(64) % 2, "k": np.array(5)}
        return self.apply(training, points[:32])

    def get_array_shapes(self, n_features: int, n_classes: int) -> Shapes:
        return {"features": ("images", n_features), "labels": ("images",), "k": ()}


@dataclass(frozen=True)
class TfIdfRetrieval(Classifier):
    """The class of the training image with the highest tf-idf similarity.

    It is the baseline that the landmark paper argues against.
    """

    calls = (TF_IDF_SIMILARITIES,)

    def fit(self, features: Floats, labels: Indices, hyperparameter_value: float) -> Arrays:
        min_value = features.min()
        if min_value < 0:
            raise ScenewordsError(
                "classifier=tf-idf needs histograms, but the features go below 0, to "
                f"{min_value:.3g}. Use classifier=knn."
            )
        if min_value > 0:
            raise ScenewordsError(
                "With classifier=tf-idf all inverse document frequencies are 0, since every image "
                "has every word. Raise 'words'."
            )
        return {"features": features, "labels": labels}

    def decision_function(self, arrays: Arrays, features: Floats) -> Floats:
        def compute_similarities(training_features: Floats, queries: Floats) -> Floats:
            shape = (len(queries), len(training_features))
            similarities = self.impl.call_for_array(
                TF_IDF_SIMILARITIES, training_features, queries.clip(min=0), shape=shape
            )
            return similarities.T

        return _compute_max_similarities(arrays, features, compute_similarities)

    def get_array_shapes(self, n_features: int, n_classes: int) -> Shapes:
        return {"features": ("images", n_features), "labels": ("images",)}


def _compute_max_similarities(
    arrays: Arrays, features: Floats, compute_similarities: Callable[[Floats, Floats], Floats]
) -> Floats:
    """Return (n_samples, n_classes): the highest similarity to a training image of each class.

    `compute_similarities` maps training features and queries to shape (n_training, n_queries).
    """
    labels = arrays["labels"]
    class_indices = [np.flatnonzero(labels == label) for label in np.unique(labels)]

    def score_block(block: Floats) -> Floats:
        similarities = compute_similarities(arrays["features"], block)
        return np.column_stack([similarities[indices].max(axis=0) for indices in class_indices])

    blocks = split_into_blocks(features, len(labels))
    return np.vstack(map_in_threads(score_block, blocks, "comparing"))
