"""Grey-patch descriptors: raw pixels, or the normalised residuals of a fitted trend."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scenewords.utils.arrays import Array, Floats
from scenewords.vision.stages.base import split_into_blocks
from scenewords.vision.stages.descriptor.base import LocalDescriptor

EXTRACT_PATCHES = "patches.extract_patches"


@dataclass(frozen=True)
class RawPatches(LocalDescriptor):
    """The pixels of a `patch` x `patch` square, every `step` pixels."""

    patch: int
    step: int
    calls: ClassVar[tuple[str, ...]] = (EXTRACT_PATCHES,)

    @property
    def min_image_side(self) -> int:
        return self.patch

    @property
    def length(self) -> int:
        return self.patch**2

    @property
    def norm(self) -> float:
        # Measured from the mean patch: grey levels have a standard deviation of about 255 / 4.
        return 64 * self.patch

    def apply(self, image: Array) -> Floats:
        tops, lefts = self._get_corner_ranges(image)
        shape = (len(tops) * len(lefts), self.patch**2)
        patches = self.impl.call_for_array(
            EXTRACT_PATCHES, image, self.patch, self.step, shape=shape
        )
        return patches.astype(np.float32, copy=False)

    def compute_frames(self, image: Array) -> Floats:
        tops, lefts = self._get_corner_ranges(image)
        frames = np.empty((3, len(tops), len(lefts)))  # Filled by column, which is far faster.
        frames[0] = np.add(tops, (self.patch - 1) / 2)[:, None]
        frames[1] = np.add(lefts, (self.patch - 1) / 2)
        frames[2] = self.patch
        return frames.reshape(3, -1).T

    def _get_corner_ranges(self, image: Array) -> list[range]:
        """Return the y and the x coordinates of the patches' top left corners."""
        return [range(0, side - self.patch + 1, self.step) for side in image.shape]


@dataclass(frozen=True)
class DetrendedPatches(RawPatches):
    """Each patch minus a fitted trend, at unit variance, with the trend's coefficients appended."""

    appended: float  # The weight of the coefficients, relative to the pixels.
    detrend_function: ClassVar[str]
    coefficient_count: ClassVar[int]

    @property
    def length(self) -> int:
        return self.patch**2 + self.coefficient_count

    @property
    def norm(self) -> float:
        return self.patch

    @property
    def temporary_count(self) -> int:
        """About how many intermediate values `detrend_function` holds for each patch."""
        return 5 * self.length

    def apply(self, image: Array) -> Floats:
        blocks = [
            self.impl.call_for_array(self.detrend_function, block, shape=(len(block), self.length))
            for block in split_into_blocks(super().apply(image), self.temporary_count)
        ]
        if len(blocks) == 1 and self.appended == 1:  # No copy is needed.
            return blocks[0].astype(np.float32, copy=False)
        descriptors = np.vstack(blocks, dtype=np.float32)
        descriptors[:, self.patch**2 :] *= self.appended
        return descriptors


class MeanSubtractedPatches(DetrendedPatches):
    """GP-DC: the trend is the mean."""

    detrend_function = "patches.gp_dc"
    coefficient_count = 1
    calls = (EXTRACT_PATCHES, detrend_function)


class PlaneSubtractedPatches(DetrendedPatches):
    """GP-PL: the trend is the least-squares plane."""

    detrend_function = "patches.gp_pl"
    coefficient_count = 3
    calls = (EXTRACT_PATCHES, detrend_function)


class HistogramDetrendedPatches(DetrendedPatches):
    """GP-HGM: the trend is linear in rank, and the pixels of one histogram bin share a rank."""

    detrend_function = "patches.gp_hgm"
    coefficient_count = 2
    temporary_count = 256  # A histogram of grey levels.
    calls = (EXTRACT_PATCHES, detrend_function)


class RankDetrendedPatches(DetrendedPatches):
    """GP-PS: the trend is linear in each pixel's rank."""

    detrend_function = "patches.gp_ps"
    coefficient_count = 2
    calls = (EXTRACT_PATCHES, detrend_function)
