"""Encodings that aggregate the residuals between descriptors and visual words."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from scenewords.utils.arrays import Array, Arrays, Floats
from scenewords.vision.stages.base import split_into_blocks
from scenewords.vision.stages.descriptor.base import ImageDescriptors
from scenewords.vision.stages.encoding.base import Encoding, split_into_bands
from scenewords.vision.stages.normalisation import POWER_NORMALISE, apply_power_normalisation
from scenewords.vision.stages.projection import project_to_word_space

VLAD = "residuals.vlad"
FISHER_VECTOR = "residuals.fisher_vector"


@dataclass(frozen=True)
class ResidualEncoding(Encoding):
    """A power-normalised vector for the image, followed by one for each band if `bands` > 1.

    The bands together have the same weight as the image's vector.
    """

    bands: int
    intra: float  # Each word's part of a vector is divided by this power of its L2 norm.

    def get_feature_count(self, arrays: Arrays, descriptor_length: int) -> int:
        vector_count = 1 + self.bands if self.bands > 1 else 1
        return vector_count * self._get_vector_length(arrays)

    def apply(self, arrays: Arrays, image: ImageDescriptors) -> Floats:
        return self._normalise_sums(self._compute_band_sums(arrays, image), arrays)

    def encode_without_each(
        self, arrays: Arrays, image: ImageDescriptors, masks: list[Array]
    ) -> list[Floats]:
        """Subtract each mask's sums from the total, so that no descriptor is encoded twice."""
        partial_sums = [self._compute_band_sums(arrays, image.select(mask)) for mask in masks]
        total = sum(partial_sums)
        return [self._normalise_sums(total - sums, arrays) for sums in partial_sums]

    @abstractmethod
    def _sum_residuals(self, points: Floats, words: Floats, arrays: Arrays) -> Floats:
        """Return an unnormalised encoding, which is additive over disjoint sets of `points`."""

    def _get_vector_length(self, arrays: Arrays) -> int:
        return arrays.get("means", arrays["words"]).size

    def _compute_band_sums(self, arrays: Arrays, image: ImageDescriptors) -> Floats:
        """Return the (bands, vector_length) sums of residuals."""
        points, words, _ = project_to_word_space(arrays, image)
        sums = np.zeros((self.bands, self._get_vector_length(arrays)), np.float32)
        for band, band_points in enumerate(split_into_bands(points, image, self.bands)):
            if len(band_points) == 0:
                continue
            for block in split_into_blocks(band_points, 4 * len(words)):
                sums[band] += self._sum_residuals(block, words, arrays).ravel()
        return sums

    def _normalise_sums(self, sums: Floats, arrays: Arrays) -> Floats:
        """Return the feature vector for the result of `_compute_band_sums`."""
        weights = [1.0]
        if self.bands > 1:
            sums = np.vstack([sums.sum(axis=0), sums])
            weights = [0.5] + [0.5 / self.bands] * self.bands
        vectors = apply_power_normalisation(self.impl, sums)
        if self.intra:
            vectors = _apply_intra_normalisation(vectors, len(arrays["words"]), self.intra)
        return np.multiply(vectors, np.sqrt(weights)[:, None], dtype=np.float32).ravel()


@dataclass(frozen=True)
class Vlad(ResidualEncoding):
    """For each word, the sum of the residuals of the descriptors that are assigned to it."""

    calls = (VLAD, POWER_NORMALISE)

    def _sum_residuals(self, points: Floats, words: Floats, arrays: Arrays) -> Floats:
        return self.impl.call_for_array(VLAD, points, words, shape=words.shape)


@dataclass(frozen=True)
class FisherVector(ResidualEncoding):
    """The first- and second-order residuals for each component of a Gaussian mixture."""

    calls = (FISHER_VECTOR, POWER_NORMALISE)
    vocabulary = "mixture"

    def _get_vector_length(self, arrays: Arrays) -> int:
        return 2 * super()._get_vector_length(arrays)

    def _sum_residuals(self, points: Floats, words: Floats, arrays: Arrays) -> Floats:
        shape = (len(words), 2 * words.shape[1])
        mean_residuals = self.impl.call_for_array(
            FISHER_VECTOR, points, arrays["priors"], words, arrays["variances"], shape=shape
        )
        return len(points) * mean_residuals


def _apply_intra_normalisation(vectors: Floats, word_count: int, exponent: float) -> Floats:
    """Divide each word's part of a row by its norm to the power `exponent`. Rows keep norm 1."""
    parts = vectors.reshape(len(vectors), word_count, -1)
    part_norms = np.sqrt(np.vecdot(parts, parts))
    scales = np.where(part_norms > 0, part_norms, 1) ** -exponent
    row_norms = np.linalg.norm(part_norms * scales, axis=1, keepdims=True)
    scales /= np.where(row_norms > 0, row_norms, 1)
    return (parts * scales[..., None]).reshape(vectors.shape)
