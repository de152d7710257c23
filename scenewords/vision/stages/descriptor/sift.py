"""SIFT descriptors: dense, on a grid, or sparse, at detected keypoints."""

from dataclasses import dataclass

import numpy as np

from scenewords.utils.arrays import Array, Floats
from scenewords.vision.descriptors.dense_sift import compute_grid, dense_sift
from scenewords.vision.descriptors.sparse_sift import describe_keypoints
from scenewords.vision.stages.descriptor.base import LocalDescriptor


@dataclass(frozen=True)
class DenseSift(LocalDescriptor):
    """A descriptor at each grid point for each cell size: `size` times 1, 2, ... `scales`."""

    size: int
    scales: int
    step: int
    fast: bool
    sift: str
    length = 128

    @property
    def min_image_side(self) -> int:
        return 3 * self.size * self.scales + 1

    def apply(self, image: Array) -> Floats:
        height, width = image.shape
        blocks = []
        for cell_size in self._cell_sizes:
            # Crop, so that every cell size has the grid centres of the largest.
            margin = self.min_image_side - (3 * cell_size + 1)
            start = margin // 2
            end_margin = margin - start
            cropped = image[start : height - end_margin, start : width - end_margin]
            _, descriptors = dense_sift(
                cropped, cell_size, self.step, self.fast, back_end=self.sift
            )
            blocks.append(descriptors)
        return np.vstack(blocks) if self.scales > 1 else blocks[0]

    def compute_frames(self, image: Array) -> Floats:
        centres = compute_grid(image.shape[:2], self._cell_sizes[-1], self.step).reshape(-1, 2)
        sides = 4 * np.repeat(self._cell_sizes, len(centres))
        return np.column_stack([np.tile(centres, (self.scales, 1)), sides])

    @property
    def _cell_sizes(self) -> range:
        return range(self.size, self.size * self.scales + 1, self.size)


@dataclass(frozen=True)
class SparseSift(LocalDescriptor):
    """Lowe's detector and descriptor, from OpenCV. A smooth image may have no keypoints."""

    max_scale = 1  # The detector selects each keypoint's scale, and enlarging adds no detail.
    min_image_side = 16
    length = 128

    def apply(self, image: Array) -> Floats:
        _, descriptors = describe_keypoints(image)
        return descriptors

    def compute_frames(self, image: Array) -> Floats:
        frames, _ = describe_keypoints(image)
        return frames
