import numpy as np
from scipy.spatial.distance import cdist


def compute_intersections(a, b):
    return np.array([np.minimum(row, b).sum(1) for row in a])


def right_cityblock(a, b):
    return (a.sum(1)[:, None] + b.sum(1) - cdist(a, b, "cityblock")) / 2


def right_float32_bin_by_bin(a, b):
    total = np.zeros((len(a), len(b)), np.float32)
    for x, y in zip(a.T.astype(np.float32), b.T.astype(np.float32), strict=True):
        total += np.minimum.outer(x, y)
    return total


def right_lists(a, b):
    return [np.minimum(row, b).sum(axis=1).tolist() for row in a]


def wrong_transposed(a, b):
    "matrix is transposed"
    return compute_intersections(b, a)


def wrong_maximum(a, b):
    "larger value"
    return np.array([np.maximum(row, b).sum(1) for row in a])


def wrong_mean(a, b):
    "mean over the bins"
    return compute_intersections(a, b) / a.shape[1]


def wrong_normalised_first(a, b):
    "Leave the histograms as they are"
    return compute_intersections(*(x / np.maximum(x.sum(1, keepdims=True), 1e-12) for x in (a, b)))


def wrong_assumes_sums_of_one(a, b):
    "only for histograms that sum to 1"
    return 1 - cdist(a, b, "cityblock") / 2


def wrong_minimum_of_sums(a, b):
    "bin by bin"
    return np.minimum.outer(a.sum(1), b.sum(1))


def wrong_mirrored(a, b):
    "not symmetric"
    kernel = compute_intersections(a, b)
    return np.triu(kernel) + np.triu(kernel, 1).T if len(a) == len(b) else kernel


def wrong_broadcast(a, b):
    "n x m x d"
    return np.minimum(a[:, None], b[None]).sum(2)


def wrong_block_remainder(a, b):
    "many rows.*Wrong in 34 of 802"
    kernel = np.zeros((len(a), len(b)))
    for block in range(max(1, len(a) // 32)):
        rows = slice(32 * block, 32 * block + 32)
        kernel[rows] = np.minimum(a[rows, None], b).sum(axis=2)
    return kernel
