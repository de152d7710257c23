"""Make SIFT descriptors invariant to horizontal flips, in a Numba kernel."""

import numpy as np

from scenewords.utils.arrays import Floats
from scenewords.utils.jit import jit_kernel

LENGTH = 128
_BIN_INDICES = np.arange(LENGTH).reshape(4, 4, 8)  # By cell row, cell column and orientation.
# A horizontal flip reverses the cell columns, and maps an orientation of theta to pi - theta.
MIRROR_PERMUTATION = _BIN_INDICES[:, ::-1, (4 - np.arange(8)) % 8].ravel().astype(np.uint8)
ORIENTATION_COSINES = np.cos(_BIN_INDICES.ravel() * np.pi / 4).astype(np.float32)


@jit_kernel(fastmath=True)
def flip_leftward_descriptors(descriptors: Floats) -> None:
    """Mirror, in place, each descriptor whose mean gradient points to the left."""
    original = np.empty(LENGTH, np.float32)
    for row in range(len(descriptors)):
        x_gradient = np.float32(0)
        for k in range(LENGTH):
            original[k] = descriptors[row, k]
            x_gradient += descriptors[row, k] * ORIENTATION_COSINES[k]
        if x_gradient < 0:
            for k in range(LENGTH):
                descriptors[row, k] = original[MIRROR_PERMUTATION[k]]
