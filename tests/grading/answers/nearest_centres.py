import numpy as np
from scipy.spatial.distance import cdist


def compute_squared_distances(a, b):
    return (a * a).sum(1)[:, None] - 2 * a @ b.T + (b * b).sum(1)


def select_smallest(distance_matrix, count):
    order = np.argsort(distance_matrix, axis=1)[:, :count]
    return order, np.take_along_axis(distance_matrix, order, 1)


def right_cdist(points, centres, count):
    return select_smallest(cdist(points, centres, "sqeuclidean"), count)


def right_float32_partition(points, centres, count):
    distance_matrix = compute_squared_distances(
        points.astype(np.float32), centres.astype(np.float32)
    ).clip(0)
    candidates = np.argpartition(distance_matrix, count - 1, axis=1)[:, :count]
    order, distances = select_smallest(np.take_along_axis(distance_matrix, candidates, 1), count)
    return np.take_along_axis(candidates, order, 1), distances


def right_loop_later_ties(points, centres, count):
    indices, distances = np.zeros((len(points), count), int), np.zeros((len(points), count))
    for i, row in enumerate(compute_squared_distances(points.astype(float), centres.astype(float))):
        indices[i] = np.argsort(-row)[::-1][:count]
        distances[i] = row[indices[i]]
    return indices, distances


def wrong_not_squared(points, centres, count):
    "must be squared"
    return select_smallest(cdist(points, centres), count)


def wrong_unsorted(points, centres, count):
    "right centres, but the nearest must come first"
    distance_matrix = cdist(points, centres, "sqeuclidean")
    candidates = np.argpartition(distance_matrix, count - 1, axis=1)[:, :count]
    return candidates, np.take_along_axis(distance_matrix, candidates, 1)


def wrong_partition_at_count(points, centres, count):
    "Every centre is requested.* give them k - 1"
    distance_matrix = cdist(points, centres, "sqeuclidean")
    candidates = np.argpartition(distance_matrix, count, axis=1)[:, :count]
    order, distances = select_smallest(np.take_along_axis(distance_matrix, candidates, 1), count)
    return np.take_along_axis(candidates, order, 1), distances


def wrong_integer_overflow(points, centres, count):
    "fails on uint8"
    return select_smallest(compute_squared_distances(points, centres).astype(float), count)


def wrong_farthest(points, centres, count):
    "furthest centres"
    order, distances = select_smallest(-cdist(points, centres, "sqeuclidean"), count)
    return order, -distances


def wrong_first_columns(points, centres, count):
    "distances to the first centres"
    distance_matrix = cdist(points, centres, "sqeuclidean")
    return np.argsort(distance_matrix, axis=1)[:, :count], distance_matrix[:, :count]


def wrong_local_positions(points, centres, count):
    "Look up which centres"
    distance_matrix = cdist(points, centres, "sqeuclidean")
    candidates = np.argpartition(distance_matrix, count - 1, axis=1)[:, :count]
    return select_smallest(np.take_along_axis(distance_matrix, candidates, 1), count)


def wrong_only_the_last_in_place(points, centres, count):
    "right centres, but the nearest must come first"
    distance_matrix = cdist(points, centres, "sqeuclidean")
    candidates = select_smallest(distance_matrix, count)[0]
    candidates[:, :-1] = np.roll(
        candidates[:, :-1], 1, axis=1
    )  # As argpartition may, on any processor.
    return candidates, np.take_along_axis(distance_matrix, candidates, 1)


def wrong_tied_centre_repeated(points, centres, count):
    "Two centres tie"
    distances = np.sum((points[:, None] * 1.0 - centres) ** 2, axis=2)
    nearest = np.sort(distances, axis=1)[:, :count]
    return (distances[:, None] == nearest[..., None]).argmax(axis=2), nearest
