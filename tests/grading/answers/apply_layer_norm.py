import numpy as np


def centre_rows(tokens):
    return tokens - tokens.mean(1, keepdims=True)


def right_float32(tokens, scale, shift, epsilon):
    tokens = tokens.astype(np.float32)
    return scale * centre_rows(tokens) / np.sqrt(tokens.var(1, keepdims=True) + epsilon) + shift


def right_loop(tokens, scale, shift, epsilon):
    return [(x - x.mean()) / (x.std() ** 2 + epsilon) ** 0.5 * scale + shift for x in tokens]


def right_moments(tokens, scale, shift, epsilon):
    columns = tokens.T.astype(float)
    means = columns.mean(0)
    variances = (columns**2).mean(0) - means**2
    return ((columns - means) * (variances + epsilon) ** -0.5).T * scale + shift


def wrong_batch_norm(tokens, scale, shift, epsilon):
    "batch normalisation"
    return (tokens - tokens.mean(0)) / np.sqrt(tokens.var(0) + epsilon) * scale + shift


def wrong_sample_variance(tokens, scale, shift, epsilon):
    "divides by d - 1"
    variances = tokens.var(1, ddof=1, keepdims=True)
    return centre_rows(tokens) / np.sqrt(variances + epsilon) * scale + shift


def wrong_epsilon_outside_root(tokens, scale, shift, epsilon):
    "under the square root"
    return centre_rows(tokens) / (tokens.std(1, keepdims=True) + epsilon) * scale + shift


def wrong_constant_epsilon(tokens, scale, shift, epsilon):
    "ignore the argument `epsilon`"
    return centre_rows(tokens) / np.sqrt(tokens.var(1, keepdims=True) + 1e-5) * scale + shift


def wrong_shift_first(tokens, scale, shift, epsilon):
    "Multiply first"
    return (centre_rows(tokens) / np.sqrt(tokens.var(1, keepdims=True) + epsilon) + shift) * scale


def wrong_in_place(tokens, scale, shift, epsilon):
    "`tokens`"
    tokens -= tokens.mean(1, keepdims=True)
    return tokens / np.sqrt(tokens.var(1, keepdims=True) + epsilon) * scale + shift
