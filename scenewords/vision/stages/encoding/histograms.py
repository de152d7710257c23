"""Encodings that count visual words."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from scenewords.runtime import Implementation
from scenewords.utils.arrays import Arrays, Floats, Indices
from scenewords.vision.stages.base import split_into_blocks
from scenewords.vision.stages.descriptor.base import SIFT_NORM, ImageDescriptors
from scenewords.vision.stages.distances import NEAREST_CENTRES
from scenewords.vision.stages.encoding.base import Encoding, split_into_bands
from scenewords.vision.stages.projection import project_to_word_space
from scenewords.vision.stages.word_index import find_nearest_words

NEAREST_WORDS = "histograms.nearest_words"
WORD_HISTOGRAM = "histograms.word_histogram"
SOFT_HISTOGRAM = "soft_assignment.soft_histogram"
SPATIAL_PYRAMID = "layout.spatial_pyramid"


@dataclass(frozen=True)
class HistogramEncoding(Encoding):
    """The concatenated histograms of `bands` equal horizontal bands, top to bottom."""

    bands: int

    def get_feature_count(self, arrays: Arrays, descriptor_length: int) -> int:
        return self.bands * len(arrays["words"])

    def apply(self, arrays: Arrays, image: ImageDescriptors) -> Floats:
        points, words, norm = project_to_word_space(arrays, image)
        histograms = [
            self._compute_histogram(band_points, words, norm, arrays)
            for band_points in split_into_bands(points, image, self.bands)
        ]
        return np.concatenate(histograms, dtype=np.float32)

    @abstractmethod
    def _compute_histogram(
        self, points: Floats, words: Floats, norm: float, arrays: Arrays
    ) -> Floats:
        """Return an (n_words,) histogram. `norm` is the L2 norm of a typical point."""


@dataclass(frozen=True)
class HardHistogram(HistogramEncoding):
    """Assigns each descriptor to its nearest word."""

    calls = (NEAREST_WORDS, WORD_HISTOGRAM)

    def _compute_histogram(
        self, points: Floats, words: Floats, norm: float, arrays: Arrays
    ) -> Floats:
        assignments = _assign_words(self.impl, points, words)
        word_count = len(words)
        return self.impl.call_for_array(
            WORD_HISTOGRAM, assignments, word_count, shape=(word_count,)
        )


@dataclass(frozen=True)
class SoftHistogram(HistogramEncoding):
    """Divides each descriptor among its `J` nearest words, with Gaussian weights."""

    J: int
    sigma2: float  # For descriptors with SIFT's norm. It is rescaled for others.
    calls = (NEAREST_CENTRES, SOFT_HISTOGRAM)
    uses_word_index = True

    def _compute_histogram(
        self, points: Floats, words: Floats, norm: float, arrays: Arrays
    ) -> Floats:
        word_count = len(words)
        indices, distances = find_nearest_words(
            self.impl, arrays, points, words, min(self.J, word_count)
        )
        sigma2 = self.sigma2 * (norm / SIFT_NORM) ** 2
        return self.impl.call_for_array(
            SOFT_HISTOGRAM, indices, distances, word_count, sigma2, shape=(word_count,)
        )


@dataclass(frozen=True)
class SpatialPyramid(Encoding):
    """The weighted histograms of the cells of `levels` grids: 1 x 1, 2 x 2, 4 x 4 and so on."""

    levels: int
    calls = (NEAREST_WORDS, SPATIAL_PYRAMID)

    def get_feature_count(self, arrays: Arrays, descriptor_length: int) -> int:
        cell_count = (4**self.levels - 1) // 3
        return cell_count * len(arrays["words"])

    def apply(self, arrays: Arrays, image: ImageDescriptors) -> Floats:
        points, words, _ = project_to_word_space(arrays, image)
        assignments = _assign_words(self.impl, points, words)
        shape = (self.get_feature_count(arrays, image.descriptors.shape[1]),)
        features = self.impl.call_for_array(
            SPATIAL_PYRAMID, assignments, image.positions, len(words), self.levels, shape=shape
        )
        return features.astype(np.float32)


def _assign_words(impl: Implementation, points: Floats, words: Floats) -> Indices:
    """Return the index of each point's nearest word."""
    assignments = [
        impl.call_for_array(
            NEAREST_WORDS, block, words, shape=(len(block),), index_limit=len(words)
        )
        for block in split_into_blocks(points, len(words))
    ]
    return np.concatenate(assignments)
