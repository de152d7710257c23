"""Learned descriptors: the patch tokens of the vision transformer DINOv2."""

from dataclasses import dataclass

import numpy as np

from scenewords.utils.arrays import Array, Floats
from scenewords.vision.descriptors.dino.forward import (
    APPLY_LAYER_NORM,
    COMPUTE_ATTENTION,
    EXTRACT_TOKENS,
    run_network,
)
from scenewords.vision.descriptors.dino.network import (
    PATCH_SIZE,
    TOKEN_LENGTH,
    compute_grid_shape,
    load_network,
    prepare_image,
)
from scenewords.vision.stages.descriptor.base import LocalDescriptor


@dataclass(frozen=True)
class Dino(LocalDescriptor):
    """The patch tokens, for the image resized to about the area ``dino_size**2``."""

    dino_size: int
    earlier_block: int
    weights: str  # Names the one supported file, in models and cache keys.
    calls = (EXTRACT_TOKENS, APPLY_LAYER_NORM, COMPUTE_ATTENTION)
    reads_colour = True
    is_costly = True
    min_image_side = PATCH_SIZE
    length = TOKEN_LENGTH
    norm = 47

    def apply(self, image: Array) -> Floats:
        pixels = prepare_image(image, self.dino_size)
        tokens = run_network(self.impl, load_network(), pixels, self.earlier_block)
        # Rounded as the cache stores them, so that a result does not depend on the cache.
        return tokens[1:].astype(np.float16).astype(np.float32)

    def compute_frames(self, image: Array) -> Floats:
        grid_shape = compute_grid_shape(image.shape, self.dino_size)
        patch_shape = np.divide(image.shape[:2], grid_shape)
        centres = (np.indices(grid_shape).reshape(2, -1).T + 0.5) * patch_shape - 0.5
        return np.column_stack([centres, np.full(len(centres), patch_shape.mean())])
