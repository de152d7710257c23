"""An inverted file over a large vocabulary, for an approximate nearest-word search.

k-means partitions the words into cells. A descriptor is compared only with the words of its
`probes` nearest cells.
"""

from math import isqrt

import numpy as np

from scenewords.runtime import Implementation
from scenewords.utils.arrays import Arrays, Floats, Indices
from scenewords.vision.stages.base import Shapes
from scenewords.vision.stages.distances import find_nearest_centres

MAX_PROBED_FRACTION = 1 / 3  # Of the cells. Beyond it, the exact search is as fast.


def get_cell_count(word_count: int) -> int:
    """Return a count at which cells are large enough for an efficient matrix product."""
    return max(1, isqrt(word_count) // 3)


def get_index_shapes(word_count: int, descriptor_length: int) -> Shapes:
    """Return the shapes of the arrays that `build_word_index` adds to the words."""
    cell_count = get_cell_count(word_count)
    return {
        "cell_centres": (cell_count, descriptor_length),
        "cell_ends": (cell_count,),
        "probes": (),
    }


def build_word_index(
    impl: Implementation, words: Floats, cell_centres: Floats, probes: int
) -> Arrays:
    """Return "words", sorted by their nearest cell, and the arrays of `get_index_shapes`."""
    cells, _ = find_nearest_centres(impl, words, cell_centres, 1)
    return {
        "words": words[cells[:, 0].argsort(kind="stable")],
        "cell_centres": cell_centres,
        "cell_ends": np.bincount(cells[:, 0], minlength=len(cell_centres)).cumsum(),
        "probes": np.array(probes),
    }


def find_nearest_words(
    impl: Implementation, arrays: Arrays, points: Floats, words: Floats, count: int
) -> tuple[Indices, Floats]:
    """Return what `find_nearest_centres` does, through the index in `arrays` if there is one."""
    if "probes" not in arrays or arrays["probes"] > MAX_PROBED_FRACTION * len(arrays["cell_ends"]):
        return find_nearest_centres(impl, points, words, count)

    indices, distances = _search_nearest_cells(impl, arrays, points, count)
    columns = distances.argsort(axis=1)[:, :count]
    indices = np.take_along_axis(indices, columns, axis=1)
    distances = np.take_along_axis(distances, columns, axis=1)
    is_incomplete = np.isinf(distances[:, -1])  # Its cells have fewer than `count` words.
    if is_incomplete.any():
        exact = find_nearest_centres(impl, points[is_incomplete], words, count)
        indices[is_incomplete], distances[is_incomplete] = exact
    return indices, distances


def _search_nearest_cells(
    impl: Implementation, arrays: Arrays, points: Floats, count: int
) -> tuple[Indices, Floats]:
    """Return the `count` nearest words in each probed cell, as two (n, probes * count) arrays.

    Where a cell has too few words, the distances are infinite.
    """
    probes = int(arrays["probes"])
    cells, _ = find_nearest_centres(impl, points, arrays["cell_centres"], probes)
    # These have a row for each pair of a point and one of its cells.
    indices = np.zeros((cells.size, count), np.intp)
    distances = np.full((cells.size, count), np.inf, np.float32)
    start = 0
    for cell, end in enumerate(arrays["cell_ends"].tolist()):
        rows = np.flatnonzero(cells == cell)
        if len(rows) > 0 and end > start:
            column_count = min(count, end - start)
            nearest, cell_distances = find_nearest_centres(
                impl, points[rows // probes], arrays["words"][start:end], column_count
            )
            indices[rows, :column_count] = start + nearest
            distances[rows, :column_count] = cell_distances
        start = end
    shape = len(points), probes * count
    return indices.reshape(shape), distances.reshape(shape)
