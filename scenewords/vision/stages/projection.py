"""The PCA projection that a vocabulary may store, and that encodings then apply."""

import numpy as np

from scenewords.utils.arrays import Arrays, Floats
from scenewords.vision.stages.descriptor.base import ImageDescriptors

PROJECTED_NORM = 1.5  # SIFT descriptors of this norm have about the variance of projected ones.


def project_to_word_space(arrays: Arrays, image: ImageDescriptors) -> tuple[Floats, Floats, float]:
    """Return the image's descriptors and the vocabulary's words in one space, and a typical norm.

    `arrays` is a fitted vocabulary. If it has no projection, that space is the descriptors' own.
    """
    if "axes" not in arrays:
        return image.descriptors, arrays["words"], image.norm
    points = project_descriptors(arrays, image.descriptors, image.positions)
    return points, arrays["means"], PROJECTED_NORM


def project_descriptors(arrays: Arrays, descriptors: Floats, positions: Floats) -> Floats:
    """Project onto "axes", and append the centred (y, x) if its weight, "position", is not 0."""
    padding = (0, 2 if arrays["position"] else 0)  # Columns for (y, x), which saves a copy.
    points = descriptors @ np.pad(arrays["axes"], [(0, 0), padding])
    points -= np.pad(arrays["offsets"], padding)
    if arrays["position"]:
        points[:, -2:] = arrays["position"] * (positions - 0.5)
    return points
