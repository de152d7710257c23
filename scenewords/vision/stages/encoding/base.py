"""The interface of an encoding stage."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scenewords.utils.arrays import Array, Arrays, Floats
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.stages.base import GLOBAL_DESCRIPTOR, LOCAL_DESCRIPTORS, Stage
from scenewords.vision.stages.descriptor.base import ImageDescriptors


@dataclass(frozen=True)
class Encoding(Stage, ABC):
    """Aggregates an image's descriptors into a feature vector of fixed length.

    To add an encoding, subclass this, implement `get_feature_count` and `apply`, and register the
    class in `ENCODINGS`, in this package's `__init__.py`. In both methods `arrays` is the fitted
    vocabulary; read it with `projection.project_to_word_space`, which suits every type of
    vocabulary. `Stage` explains settings and `calls`.
    """

    input_type: ClassVar[str] = LOCAL_DESCRIPTORS
    vocabulary: ClassVar[str] = ""  # The value of that setting that it requires, if any.
    uses_word_index: ClassVar[bool] = False  # Whether the `probes` setting affects it.

    @abstractmethod
    def get_feature_count(self, arrays: Arrays, descriptor_length: int) -> int:
        """Return the length of a feature vector."""

    @abstractmethod
    def apply(self, arrays: Arrays, image: ImageDescriptors) -> Floats:
        """Return the (n_features,) float32 vector of an image, which may have no descriptors."""

    def encode_without_each(
        self, arrays: Arrays, image: ImageDescriptors, masks: list[Array]
    ) -> list[Floats]:
        """Return a feature vector for each mask, computed without the descriptors that it selects.

        The boolean `masks` must partition the descriptors.
        """
        return map_in_threads(lambda mask: self.apply(arrays, image.select(~mask)), masks, "parts")


@dataclass(frozen=True)
class IdentityEncoding(Encoding):
    """Uses a global descriptor as the feature vector."""

    input_type = GLOBAL_DESCRIPTOR

    def get_feature_count(self, arrays: Arrays, descriptor_length: int) -> int:
        return descriptor_length

    def apply(self, arrays: Arrays, image: ImageDescriptors) -> Floats:
        return image.descriptors[0]


def split_into_bands(points: Floats, image: ImageDescriptors, band_count: int) -> list[Floats]:
    """Split `points`, a row for each descriptor, among equal horizontal bands, top to bottom."""
    if band_count == 1:
        return [points]
    band_indices = (image.positions[:, 0] * band_count).astype(int)
    if (band_indices[:-1] <= band_indices[1:]).all():  # As on a dense grid. Slices need no copy.
        return np.split(points, band_indices.searchsorted(range(1, band_count)))
    return [points[band_indices == band] for band in range(band_count)]
