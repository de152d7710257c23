"""Visualise a vocabulary: find the patches of training images that are nearest to each word."""

from collections.abc import Sequence

import numpy as np

from scenewords.utils.arrays import Array, Arrays, Floats, Indices
from scenewords.utils.hashing import hash_code
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.images.channels import has_colour, to_grey, to_rgb
from scenewords.vision.images.source import ImageSource
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.base import split_into_blocks
from scenewords.vision.stages.distances import compute_squared_distances

MAX_IMAGES = 120
MAX_DESCRIPTORS_PER_IMAGE = 1500
PATCH_SIDE = 16


def find_word_patches(
    pipeline: Pipeline,
    words: Floats,
    sources: Sequence[ImageSource],
    per_word: int,
    colour: bool = False,
) -> Array:
    """Return grey patches of shape (n_words, per_word, 16, 16), at most one an image and word.

    An evenly spaced sample of `sources` is searched. If it has fewer than `per_word` images, there
    are fewer patches. With `colour`, there is a last axis of RGB, unless every patch is grey.
    """
    sources = sources[:: len(sources) // MAX_IMAGES + 1]

    def compute_patches() -> Arrays:
        matches = map_in_threads(
            lambda source: _find_nearest_patches(pipeline, words, source), sources, "patches"
        )
        distances, patches = zip(*matches, strict=True)
        image_indices = np.argsort(distances, axis=0, kind="stable")[:per_word].T
        word_indices = np.arange(len(words))[:, None]
        return {"patches": np.array(patches)[image_indices, word_indices]}

    key = [
        pipeline.get_descriptor_key(sources),
        words,
        per_word,
        hash_code(compute_squared_distances.__module__),
        pipeline.impl.hash_modules(["vocabulary"]),
    ]
    code_hash = hash_code(__name__, recursive=False)  # Its imports include every stage.
    patches = pipeline.cache.get("patches", key, compute_patches, code_hash)["patches"]
    stacked = patches.reshape(-1, PATCH_SIDE, 3)  # All patches as one tall image.
    return (
        patches if colour and has_colour(stacked) else to_grey(stacked).reshape(patches.shape[:4])
    )


def _find_nearest_patches(
    pipeline: Pipeline, words: Floats, source: ImageSource
) -> tuple[Floats, Array]:
    """Return each word's squared distance to the image's nearest descriptor, and its RGB patch."""
    image, displayed = pipeline.descriptor.read_image_for_display(source)
    frames = pipeline.descriptor.compute_frames(image)
    if len(frames) == 0:
        return np.full(len(words), np.inf), np.zeros(
            (len(words), PATCH_SIDE, PATCH_SIDE, 3), np.uint8
        )
    row_stride = len(frames) // MAX_DESCRIPTORS_PER_IMAGE + 1
    frames = frames[::row_stride]
    descriptors = pipeline.describe_image(image).descriptors[::row_stride]
    distances = np.vstack(
        [
            compute_squared_distances(pipeline.impl, block, descriptors)
            for block in split_into_blocks(words, len(descriptors))
        ]
    )
    centre_ys, centre_xs, sides = frames[distances.argmin(axis=1)].T
    height, width = image.shape[:2]
    ys = _compute_pixel_indices(centre_ys, sides, height)
    xs = _compute_pixel_indices(centre_xs, sides, width)
    patches = to_rgb(displayed)[ys[:, :, None], xs[:, None, :]]
    return distances.min(axis=1), patches.astype(np.uint8)


def _compute_pixel_indices(centres: Floats, sides: Floats, axis_length: int) -> Indices:
    """Return (n_patches, PATCH_SIDE) indices that sample each patch evenly along one axis."""
    offsets = (np.arange(PATCH_SIDE) + 0.5) / PATCH_SIDE - 0.5
    coordinates = centres[:, None] + sides[:, None] * offsets
    return np.ceil(coordinates - 0.5).astype(int).clip(0, axis_length - 1)
