"""The images that all cases of a pool share. They are rendered from the seed, so none is public."""

from hashlib import sha256
from typing import NamedTuple

import numpy as np
from PIL import Image

from scenewords.course.diagnosis.faults import CLASSES
from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.vision.datasets.synthetic import render_scene
from scenewords.vision.descriptors.dense_sift import dense_sift

IMAGES_PER_CLASS = 40
SIFT_SIZE = 6
SIFT_STEP = 12
THUMBNAIL_SIDE = 64
GREY_LEVEL_STEP = 8  # Quantised thumbnails compress to about half the size.


class SceneSet(NamedTuple):
    labels: Indices  # (images,), in random order.
    descriptors: Floats  # (images, patches, 128)
    thumbnails: Array  # (images, side, side)


def create_rng(*keys: object) -> np.random.Generator:
    """Return a generator whose state does not reveal `keys`, which include the secret seed."""
    return np.random.default_rng(int.from_bytes(sha256(repr(keys).encode()).digest()))


def render_scene_set(seed: int) -> SceneSet:
    rng = create_rng(seed, "scenes")
    labels = rng.permutation(np.arange(len(CLASSES)).repeat(IMAGES_PER_CLASS))
    descriptors = []
    thumbnails = []
    for index, label in enumerate(labels):
        image = render_scene(CLASSES[label], index, int.from_bytes(rng.bytes(16)))
        descriptors.append(dense_sift(np.asarray(image), SIFT_SIZE, SIFT_STEP)[1])
        thumbnail = image.resize((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.BOX)
        thumbnails.append(np.asarray(thumbnail))
    quantised = np.stack(thumbnails) // GREY_LEVEL_STEP * GREY_LEVEL_STEP
    return SceneSet(labels, np.stack(descriptors), quantised)
