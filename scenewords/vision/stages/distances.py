"""Validated calls to the implementation's distance functions."""

import numpy as np

from scenewords.runtime import Implementation
from scenewords.utils.arrays import Floats, Indices
from scenewords.vision.stages.base import split_into_blocks

SQUARED_DISTANCES = "vocabulary.squared_distances"
NEAREST_CENTRES = "local_clustering.nearest_centres"


def compute_squared_distances(impl: Implementation, a: Floats, b: Floats) -> Floats:
    """Return the (len(a), len(b)) squared Euclidean distances between the rows of `a` and `b`."""
    return impl.call_for_array(SQUARED_DISTANCES, a, b, shape=(len(a), len(b)))


def find_nearest_centres(
    impl: Implementation, points: Floats, centres: Floats, count: int
) -> tuple[Indices, Floats]:
    """Return the indices of each point's `count` nearest centres, and the squared distances.

    Both have shape (n_points, count). The full distance matrix is never allocated.
    """
    indices = []
    distances = []
    for block in split_into_blocks(points, len(centres)):
        shape = (len(block), count)
        neighbours = impl.call_for_pair(
            NEAREST_CENTRES,
            block,
            centres,
            count,
            index_limit={"indices": len(centres)},
            indices=shape,
            distances=shape,
        )
        indices.append(neighbours["indices"])
        distances.append(neighbours["distances"])
    return np.vstack(indices), np.vstack(distances)
