"""Global descriptors: one vector for an image."""

from dataclasses import dataclass

import numpy as np

from scenewords.utils.arrays import Array, Floats
from scenewords.vision.descriptors.edges import DETECTORS, find_edges
from scenewords.vision.stages.descriptor.base import GlobalDescriptor

TINY_IMAGE = "baselines.tiny_image"
EDGE_DIRECTION_HISTOGRAM = "low_level.edge_direction_histogram"
QUADRANT_MOMENTS = "low_level.quadrant_moments"


@dataclass(frozen=True)
class TinyImage(GlobalDescriptor):
    """A normalised thumbnail of `tiny_size` x `tiny_size` pixels."""

    tiny_size: int
    calls = (TINY_IMAGE,)
    probe_tolerance = 0.4  # The exercise allows any resize filter.

    @property
    def min_image_side(self) -> int:
        return self.tiny_size

    @property
    def length(self) -> int:
        return self.tiny_size**2

    def apply(self, image: Array) -> Floats:
        pixels = image.astype(np.float32)
        vector = self.impl.call_for_array(TINY_IMAGE, pixels, self.tiny_size, shape=(self.length,))
        return vector[np.newaxis].astype(np.float32)


@dataclass(frozen=True)
class EdgeDirectionHistogram(GlobalDescriptor):
    """For each edge detector, `directions` orientation bins and one bin for non-edge pixels."""

    edges: str
    directions: int
    calls = (EDGE_DIRECTION_HISTOGRAM,)
    min_image_side = 3

    @property
    def length(self) -> int:
        return len(self._detectors) * (self.directions + 1)

    def apply(self, image: Array) -> Floats:
        gradient_x, gradient_y, edge_masks = find_edges(image)
        histograms = [
            self.impl.call_for_array(
                EDGE_DIRECTION_HISTOGRAM,
                gradient_x,
                gradient_y,
                edge_masks[detector],
                self.directions,
                shape=(self.directions + 1,),
            )
            for detector in self._detectors
        ]
        return np.concatenate(histograms, dtype=np.float32)[np.newaxis]

    @property
    def _detectors(self) -> tuple[str, ...]:
        return DETECTORS if self.edges == "both" else (self.edges,)


@dataclass(frozen=True)
class HuMoments(GlobalDescriptor):
    """Hu's seven invariant moments of each quadrant."""

    calls = (QUADRANT_MOMENTS,)
    min_image_side = 2
    length = 28

    def apply(self, image: Array) -> Floats:
        moments = self.impl.call_for_array(QUADRANT_MOMENTS, image, shape=(self.length,))
        return moments[np.newaxis].astype(np.float32)
