import numpy as np
from scipy.special import logsumexp, softmax


def compute_scores(queries, keys):
    return queries @ keys.T / np.sqrt(queries.shape[1])


def right_softmax(queries, keys, values):
    return softmax(compute_scores(queries, keys), axis=1) @ values


def right_loop(queries, keys, values):
    rows = []
    for query in queries:
        scores = keys.dot(query) / len(query) ** 0.5
        rows.append(np.average(values, axis=0, weights=np.exp(scores - scores.max())))
    return rows


def right_float32_logsumexp(queries, keys, values):
    scores = compute_scores(queries, keys).astype(np.float32)
    return np.exp(scores - logsumexp(scores, axis=1, keepdims=True)) @ values.astype(np.float32)


def wrong_unscaled(queries, keys, values):
    r"Divide the dot products by sqrt\(d\)"
    return softmax(queries @ keys.T, axis=1) @ values


def wrong_key_count(queries, keys, values):
    "square root of another size"
    return softmax(queries @ keys.T / np.sqrt(len(keys)), axis=1) @ values


def wrong_no_axis(queries, keys, values):
    "whole table of weights sums to 1"
    return softmax(compute_scores(queries, keys)) @ values


def wrong_overflow(queries, keys, values):
    "exp overflows"
    weights = np.exp(compute_scores(queries, keys))
    return weights / weights.sum(1, keepdims=True) @ values


def wrong_global_max(queries, keys, values):
    "highest score of the whole table"
    scores = compute_scores(queries, keys)
    weights = np.exp(scores - scores.max())
    return weights / weights.sum(1, keepdims=True) @ values


def wrong_clipped(queries, keys, values):
    "You clip the scores"
    return softmax(compute_scores(queries, keys).clip(-80, 80), axis=1) @ values
