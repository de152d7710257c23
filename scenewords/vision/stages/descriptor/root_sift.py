"""Dense RootSIFT on an image pyramid."""

from dataclasses import dataclass

import numpy as np
lazy import cv2

from scenewords.utils.arrays import Array, Floats
from scenewords.vision.descriptors.dense_sift import compute_grid, dense_sift
from scenewords.vision.stages.descriptor.base import LocalDescriptor
lazy from scenewords.vision.descriptors.mirroring import flip_leftward_descriptors

ROOT_SIFT = "normalising.root_sift"


@dataclass(frozen=True)
class RootSift(LocalDescriptor):
    """RootSIFT at `zooms` pyramid levels. With `mirror` it is invariant to horizontal flips."""

    size: int
    step: int
    zooms: int
    mirror: bool
    fast: bool
    sift: str
    calls = (ROOT_SIFT,)
    length = 128
    norm = 1

    @property
    def min_image_side(self) -> int:
        return 3 * self.size + 1

    def apply(self, image: Array) -> Floats:
        pixels = image.astype(np.float32)
        levels = []
        for height, width in self._get_level_shapes(image):
            interpolation = cv2.INTER_CUBIC if height > len(image) else cv2.INTER_AREA
            resized = cv2.resize(pixels, (width, height), interpolation=interpolation)
            _, descriptors = dense_sift(
                resized, self.size, self.step, self.fast, back_end=self.sift
            )
            if self.mirror:
                flip_leftward_descriptors(descriptors)
            levels.append(self.impl.call_for_array(ROOT_SIFT, descriptors, shape=descriptors.shape))
        return np.vstack(levels, dtype=np.float32)

    def compute_frames(self, image: Array) -> Floats:
        levels = []
        for shape in self._get_level_shapes(image):
            scales = np.divide(shape, image.shape)
            grid = compute_grid(shape, self.size, self.step).reshape(-1, 2)
            centres = (grid + 0.5) / scales - 0.5
            sides = np.full(len(centres), 4 * self.size / scales[0])
            levels.append(np.column_stack([centres, sides]))
        return np.vstack(levels)

    def compute_positions(self, image: Array) -> Floats:
        positions = super().compute_positions(image)
        if self.mirror:  # Measure x from the vertical centre line, in either direction.
            positions[:, 1] = abs(2 * positions[:, 1] - 1)
        return positions

    def _get_level_shapes(self, image: Array) -> list[tuple[int, int]]:
        """Return the shapes of the levels, a factor of sqrt(2) apart, that are large enough.

        If there are several levels, the first enlarges the image by that factor.
        """
        height, width = image.shape
        first_exponent = 1 if self.zooms > 1 else 0
        scales = 2 ** ((first_exponent - np.arange(self.zooms)) / 2)
        shapes = [(round(scale * height), round(scale * width)) for scale in scales]
        return [shape for shape in shapes if min(shape) >= self.min_image_side]
