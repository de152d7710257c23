import numpy as np


def compute_distances(x, words):
    x, words = x.astype(float), words.astype(float)
    return (x**2).sum(1)[:, None] - 2 * x @ words.T + (words**2).sum(1)


def right_loop(descriptors, vocabulary):
    words = vocabulary.astype("f4")
    return [int(np.argmin(((words - row) ** 2).sum(axis=1))) for row in descriptors]


def right_column_last_tie(descriptors, vocabulary):
    backwards = compute_distances(descriptors, vocabulary)[:, ::-1].argmin(axis=1, keepdims=True)
    return len(vocabulary) - 1 - backwards


def right_cdist(descriptors, vocabulary):
    from scipy.spatial.distance import cdist

    return cdist(descriptors, vocabulary).argmin(axis=1).astype(np.int32)


def wrong_axis(descriptors, vocabulary):
    "other axis"
    return compute_distances(descriptors, vocabulary).argmin(axis=0)


def wrong_furthest(descriptors, vocabulary):
    "furthest"
    return compute_distances(descriptors, vocabulary).argmax(axis=1)


def wrong_dot_product(descriptors, vocabulary):
    "largest dot product"
    return np.argmax(descriptors.astype(float) @ vocabulary.T, axis=1)


def wrong_manhattan(descriptors, vocabulary):
    "absolute differences"
    return [abs(vocabulary.astype("f4") - row).sum(axis=1).argmin() for row in descriptors]


def wrong_overflow(descriptors, vocabulary):
    "fails on uint8"
    return ((vocabulary**2).sum(1) - 2 * descriptors @ vocabulary.T).argmin(axis=1)


def wrong_ties(descriptors, vocabulary):
    "just one of them"
    distances = compute_distances(descriptors, vocabulary)
    return np.where(distances == distances.min(axis=1, keepdims=True))[1]


def wrong_empty(descriptors, vocabulary):
    "may have no descriptors"
    blocks = [descriptors[start : start + 999] for start in range(0, len(descriptors), 999)]
    return np.concatenate([compute_distances(block, vocabulary).argmin(axis=1) for block in blocks])


def wrong_small_type(descriptors, vocabulary):
    "Wrong in"
    return compute_distances(descriptors, vocabulary).argmin(axis=1).astype(np.uint8)


def wrong_three_axes(descriptors, vocabulary):
    "n x m x d"
    return np.linalg.norm(descriptors[:, None] - vocabulary.astype("f4"), axis=2).argmin(axis=1)


def wrong_library(descriptors, vocabulary):
    "vq, which is the whole exercise"
    from scipy.cluster.vq import vq as quantise

    return quantise(descriptors.astype(float), vocabulary.astype(float))[0]


def slow_double_loop(descriptors, vocabulary):
    words = vocabulary.astype(float)
    return [np.argmin([np.linalg.norm(row - word) for word in words]) for row in descriptors]


def wrong_finite_initial_minimum(descriptors, vocabulary):
    "running minimum must start at np.inf"
    distances = compute_distances(descriptors, vocabulary)
    return np.where(distances.min(axis=1) < 1e18, distances.argmin(axis=1), -1)


def wrong_rounded_distances(descriptors, vocabulary):
    "values are tiny"
    return compute_distances(descriptors, vocabulary).round(9).argmin(axis=1)
