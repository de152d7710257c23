"""Descriptors of the training images -> visual words. `base.Vocabulary` says how to add one."""

from scenewords.vision.stages.vocabulary import floating, kmeans, kmedoids, projected
from scenewords.vision.stages.vocabulary.base import Vocabulary

__all__ = ["VOCABULARIES", "Vocabulary"]

# By the value of the setting `vocabulary`.
VOCABULARIES: dict[str, type[Vocabulary]] = {
    "kmeans": kmeans.KMeans,
    "floating": floating.FloatingSearch,
    "kmedoids": kmedoids.LocalKMedoids,
    "projected": projected.PcaKMeans,
    "mixture": projected.PcaGaussianMixture,
}
