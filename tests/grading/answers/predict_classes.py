import numpy as np


def right_loop(features, weights, biases):
    return [max(range(len(biases)), key=lambda c: weights[c] @ x + biases[c]) for x in features]


def right_last_tie(features, weights, biases):
    return np.argsort(np.einsum("nd,cd->nc", features, weights) + biases, axis=1)[:, -1:]


def right_float32(features, weights, biases):
    x = np.column_stack([features, np.ones(len(features))]).astype("f4")
    return (np.column_stack([weights, biases]).astype("f4") @ x.T).argmax(axis=0)


def wrong_no_bias(features, weights, biases):
    "leave out the biases"
    return np.argmax(features @ weights.T, axis=1)


def wrong_first_positive_score(features, weights, biases):
    "first or last SVM with a positive score"
    return np.argmax(np.sign(features @ weights.T + biases), axis=1)


def wrong_absolute(features, weights, biases):
    "Keep its sign"
    return np.abs(features @ weights.T + biases).argmax(axis=1)


def wrong_axis(features, weights, biases):
    "other axis"
    return (weights @ features.T + biases[:, None]).argmax(axis=1)


def wrong_ties(features, weights, biases):
    "just one of them"
    scores = features @ weights.T + biases
    return np.nonzero(scores == scores.max(axis=1)[:, None])[1]


def wrong_starts_from_zero(features, weights, biases):
    "least negative score"
    return np.maximum(features @ weights.T + biases, 0).argmax(axis=1)


def wrong_saturates(features, weights, biases):
    "Very large decision scores"
    return (1 / (1 + np.exp(-(features @ weights.T + biases) / 2))).argmax(axis=1)


def wrong_float_labels(features, weights, biases):
    "dtype is float64. The docstring requires integers"
    return (features @ weights.T + biases).argmax(axis=1).astype(float)


def wrong_finite_initial_maximum(features, weights, biases):
    "least negative score"
    return (features @ weights.T + biases).clip(-1e18).argmax(axis=1)
