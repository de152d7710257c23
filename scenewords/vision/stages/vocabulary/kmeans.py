"""Visual words as k-means cluster centres."""

from dataclasses import dataclass

import numpy as np

from scenewords.runtime import Implementation
from scenewords.utils.arrays import Arrays, Floats
from scenewords.vision.stages.vocabulary.base import TrainingSet, Vocabulary, require_point_count

KMEANS = "vocabulary.kmeans"


@dataclass(frozen=True)
class KMeans(Vocabulary):
    max_iter: int
    calls = (*Vocabulary.calls, KMEANS)

    def fit(self, points: Floats, training_set: TrainingSet) -> Arrays:
        require_point_count(points, self.words, "words")
        rng = np.random.default_rng(self.seed)
        return {"words": run_kmeans(self.impl, points, self.words, rng, self.max_iter)}


def run_kmeans(
    impl: Implementation,
    points: Floats,
    cluster_count: int,
    rng: np.random.Generator,
    max_iter: int,
) -> Floats:
    """Return the (cluster_count, n_dimensions) centres from the implementation's k-means."""
    shape = (cluster_count, points.shape[1])
    centres = impl.call_for_array(KMEANS, points, cluster_count, rng, max_iter, shape=shape)
    return centres.astype(np.float32)
