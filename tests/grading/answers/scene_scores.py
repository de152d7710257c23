import numpy as np


def compute_log_fits(features, means, variances):
    return -((features[:, None] - means) ** 2) / (2 * variances)


def average_kept_words(terms, is_kept):
    return (terms * is_kept).sum(2) / is_kept.sum(1)


def right_float32(features, means, variances, is_kept):
    terms = compute_log_fits(*(a.astype(np.float32) for a in (features, means, variances)))
    return terms.mean(2, where=is_kept)


def right_lists(features, means, variances, is_kept):
    models = [(m[k], v[k], k) for m, v, k in zip(means, variances, is_kept, strict=True)]
    return [[-0.5 * np.mean((row[k] - m) ** 2 / v) for m, v, k in models] for row in features]


def right_matrix_products(features, means, variances, is_kept):
    features, means = features.astype(float), means.astype(float)
    weights = is_kept / (2 * variances * is_kept.sum(1, keepdims=True))
    return (
        2 * features @ (weights * means).T - features**2 @ weights.T - (weights * means**2).sum(1)
    )


def wrong_sum(features, means, variances, is_kept):
    "add up over the words"
    return (compute_log_fits(features, means, variances) * is_kept).sum(2)


def wrong_divides_by_all(features, means, variances, is_kept):
    "not by all words"
    return (compute_log_fits(features, means, variances) * is_kept).mean(2)


def wrong_every_word(features, means, variances, is_kept):
    "You use every word"
    return compute_log_fits(features, means, variances).mean(2)


def wrong_underflow(features, means, variances, is_kept):
    "The fit underflows to 0 here"
    return average_kept_words(
        np.log(np.exp(compute_log_fits(features, means, variances)) + 1e-300), is_kept
    )


def wrong_density(features, means, variances, is_kept):
    "factor 1 / sigma"
    return average_kept_words(
        compute_log_fits(features, means, variances) - np.log(2 * np.pi * variances) / 2, is_kept
    )


def wrong_squares_variance(features, means, variances, is_kept):
    "already squared"
    return average_kept_words(compute_log_fits(features, means, variances**2), is_kept)
