"""Dense SIFT, with each patch's mean colour appended."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
lazy import cv2

from scenewords.utils.arrays import Array, Floats
from scenewords.vision.images.channels import to_grey, to_rgb
from scenewords.vision.stages.descriptor.sift import DenseSift

DEFAULT_COLOUR_WEIGHT = 1.0
# For OpenCV's 8-bit CIELAB. Lightness counts for less, since it varies with the exposure.
CHANNEL_WEIGHTS = np.array([2.5, 10, 10])
MID_GREY = 128


@dataclass(frozen=True)
class ColourSift(DenseSift):
    """SIFT's 128 values, then the patch's mean CIELAB. With `colour_weight` 0 it equals SIFT."""

    colour_weight: float | Literal["auto"]  # "auto" until training tunes it.

    @property
    def reads_colour(self) -> bool:
        return self.colour_weight != 0

    @property
    def length(self) -> int:  # type: ignore[override]
        return DenseSift.length + (len(CHANNEL_WEIGHTS) if self.reads_colour else 0)

    def apply(self, image: Array) -> Floats:
        descriptors = super().apply(to_grey(image))
        if not self.reads_colour:
            return descriptors
        weight = DEFAULT_COLOUR_WEIGHT if self.colour_weight == "auto" else self.colour_weight
        lab = cv2.cvtColor(to_rgb(image).round().astype(np.uint8), cv2.COLOR_RGB2Lab)
        colours = _compute_patch_means(lab, self.compute_frames(image)) - MID_GREY
        return np.hstack([descriptors, weight * CHANNEL_WEIGHTS * colours], dtype=np.float32)


def _compute_patch_means(image: Array, frames: Floats) -> Floats:
    """Return the channels' means in each frame's square, clipped to the image."""
    centres = frames[:, :2]
    half_sides = frames[:, 2:] / 2
    top, left = np.ceil(centres - half_sides).astype(int).clip(0).T
    bottom, right = np.ceil(centres + half_sides).astype(int).clip(0, image.shape[:2]).T
    integral = cv2.integral(image, sdepth=cv2.CV_64F)
    sums = integral[bottom, right] - integral[top, right] - integral[bottom, left]
    sums += integral[top, left]
    return sums / ((bottom - top) * (right - left))[:, None]
