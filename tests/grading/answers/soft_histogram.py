import math

import numpy as np
from scipy.special import softmax


def pool_weights(indices, weights, n_words):
    total = np.bincount(indices.ravel(), weights.ravel(), n_words)
    return total / (total.sum() or 1)


def compute_weights(distances, width):
    weights = np.exp(-(distances - distances.min(1, keepdims=True)).astype(float) / width)
    return weights / weights.sum(1, keepdims=True)


def right_softmax(indices, distances, n_words, sigma2):
    if not len(indices):
        return np.zeros(n_words)
    return pool_weights(indices, softmax(distances / (-2 * sigma2), axis=1), n_words)


def right_lists(indices, distances, n_words, sigma2):
    total = [0.0] * n_words
    for words, row in zip(indices.tolist(), distances.tolist(), strict=True):
        weights = [math.exp((row[0] - d2) / (2 * sigma2)) for d2 in row]
        for word, weight in zip(words, weights, strict=True):
            total[word] += weight / sum(weights) / len(indices)
    return total


def right_float32(indices, distances, n_words, sigma2):
    total = np.zeros(n_words, np.float32)
    np.add.at(
        total, indices, compute_weights(distances.astype(np.float32), 2 * sigma2).astype(np.float32)
    )
    return total / (total.sum() + 1e-10)


def wrong_underflow(indices, distances, n_words, sigma2):
    "every weight underflows to 0"
    weights = np.exp(distances / (-2 * sigma2))
    return pool_weights(indices, weights / (weights.sum(1, keepdims=True) + 1e-300), n_words)


def wrong_no_two(indices, distances, n_words, sigma2):
    "Mind the 2"
    return pool_weights(indices, compute_weights(distances, sigma2), n_words)


def wrong_squares_sigma(indices, distances, n_words, sigma2):
    "sigma2 is already squared"
    return pool_weights(indices, compute_weights(distances, 2 * sigma2**2), n_words)


def wrong_rows_unscaled(indices, distances, n_words, sigma2):
    "sum to 1 before you add"
    return pool_weights(indices, np.exp(distances / (-2 * sigma2)), n_words)


def wrong_fancy_index(indices, distances, n_words, sigma2):
    "only its last weight"
    total = np.zeros(n_words)
    total[indices] += compute_weights(distances, 2 * sigma2)
    return total / (total.sum() or 1)


def wrong_one_shift(indices, distances, n_words, sigma2):
    "the row's own smallest"
    if not len(indices):
        return np.zeros(n_words)
    weights = np.exp((distances - distances.min()) / (-2 * sigma2))
    return pool_weights(indices, weights / weights.sum(1, keepdims=True), n_words)


def wrong_shift_by_max(indices, distances, n_words, sigma2):
    "own smallest distance"
    d = distances.astype(float)
    w = np.exp((d.max(1, keepdims=True) - d) / (2 * sigma2))
    return pool_weights(indices, w / w.sum(1, keepdims=True), n_words)
