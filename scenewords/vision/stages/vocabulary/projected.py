"""Visual words in a PCA subspace: k-means centres, or the components of a Gaussian mixture."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from scenewords.utils.arrays import Arrays, Floats
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.stages.base import Shapes, split_into_blocks
from scenewords.vision.stages.descriptor.base import ImageDescriptors
from scenewords.vision.stages.projection import project_descriptors
from scenewords.vision.stages.vocabulary.base import TrainingSet, Vocabulary, require_point_count
from scenewords.vision.stages.vocabulary.kmeans import KMEANS, run_kmeans

POSTERIORS = "residuals.posteriors"
MIN_VARIANCE_FRACTION = 0.01  # A component's variance floor, relative to that of all points.


@dataclass(frozen=True)
class PcaKMeans(Vocabulary):
    """k-means on the principal components, to which each descriptor's (y, x) may be appended.

    "means" holds the words in that space. "words" holds their back-projections, for display.
    """

    max_iter: int
    dimensions: int
    position: float
    calls = (*Vocabulary.calls, KMEANS)
    max_sample_count = 90_000

    def fit(self, points: Floats, training_set: TrainingSet) -> Arrays:
        descriptors = points[:, :-2]
        positions = points[:, -2:]
        eigenvalues, axes = np.linalg.eigh(np.cov(descriptors.T, bias=True))
        eigenvalues = eigenvalues[::-1][: self.dimensions]
        eigenvalues = eigenvalues.clip(min=1e-6 * eigenvalues[0] + 1e-12)
        axes = axes[:, ::-1][:, : self.dimensions]
        # Partial whitening: without it the first few components would dominate all distances.
        scales = eigenvalues**-0.25 / np.sqrt(np.sqrt(eigenvalues).sum())
        mean = descriptors.mean(axis=0, dtype=float)
        projection = {
            "axes": np.asarray(axes * scales, np.float32),
            "offsets": np.asarray(mean @ axes * scales, np.float32),
            "position": np.asarray(self.position, np.float32),
        }
        clusters = self._fit_clusters(project_descriptors(projection, descriptors, positions))
        words = mean + clusters["means"][:, : len(scales)] / scales @ axes.T
        return projection | clusters | {"words": words.astype(np.float32)}

    def get_array_shapes(self, descriptor_length: int) -> Shapes:
        component_count = min(self.dimensions, descriptor_length)
        coordinate_count = 2 if self.position else 0
        return super().get_array_shapes(descriptor_length) | {
            "axes": (descriptor_length, component_count),
            "offsets": (component_count,),
            "position": (),
            "means": (self.words, component_count + coordinate_count),
        }

    def _get_points(self, image: ImageDescriptors) -> Floats:
        return np.hstack([image.descriptors, image.positions], dtype=np.float32)

    def _fit_clusters(self, points: Floats) -> Arrays:
        """Return the "means", and any other parameters, of clusters of the projected points."""
        require_point_count(points, self.words, "words")
        rng = np.random.default_rng(self.seed)
        return {"means": run_kmeans(self.impl, points, self.words, rng, self.max_iter)}


@dataclass(frozen=True)
class PcaGaussianMixture(PcaKMeans):
    """A diagonal Gaussian mixture, initialised by k-means and fitted by `max_iter` steps of EM."""

    calls = (*PcaKMeans.calls, POSTERIORS)

    def get_array_shapes(self, descriptor_length: int) -> Shapes:
        shapes = super().get_array_shapes(descriptor_length)
        return shapes | {"priors": (self.words,), "variances": shapes["means"]}

    def _fit_clusters(self, points: Floats) -> Arrays:
        means = super()._fit_clusters(points)["means"]
        data_variances = points.var(axis=0) + 1e-6
        mixture = {
            "priors": np.full(self.words, 1 / self.words, np.float32),
            "means": means,
            "variances": np.tile(data_variances / 2, (self.words, 1)),
        }
        blocks = split_into_blocks(points, self.words)
        for _ in range(self.max_iter):
            compute_statistics = partial(self._compute_sufficient_statistics, mixture)
            statistics = np.sum(map_in_threads(compute_statistics, blocks, "mixture"), axis=0)
            counts = statistics[:, -1:].astype(np.float32) + 1e-3
            sums, square_sums = np.hsplit(statistics[:, :-1].astype(np.float32), 2)
            means = sums / counts
            variances = square_sums / counts - means**2
            mixture = {
                "priors": counts[:, 0] / counts.sum(),
                "means": means,
                "variances": np.maximum(variances, MIN_VARIANCE_FRACTION * data_variances),
            }
        return mixture

    def _compute_sufficient_statistics(self, mixture: Arrays, points: Floats) -> Floats:
        """Return each component's posterior-weighted sums of x, x**2 and 1, side by side."""
        posteriors = self.impl.call_for_array(
            POSTERIORS,
            points,
            mixture["priors"],
            mixture["means"],
            mixture["variances"],
            shape=(len(points), self.words),
        )
        ones = np.ones(len(points), np.float32)
        return posteriors.T @ np.column_stack([points, points**2, ones])
