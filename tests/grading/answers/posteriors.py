import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax


def compute_mahalanobis(x, means, variances):
    return x**2 @ (1 / variances).T - 2 * x @ (means / variances).T + (means**2 / variances).sum(1)


def compute_scores(x, priors, means, variances):
    return (
        np.log(priors) - (np.log(variances).sum(1) + compute_mahalanobis(x, means, variances)) / 2
    )


def right_loop_over_gaussians(descriptors, priors, means, variances):
    logs = np.empty((len(descriptors), len(priors)))
    for k in range(len(priors)):
        distances = cdist(descriptors, means[[k]], "sqeuclidean", w=1 / variances[k])[:, 0]
        logs[:, k] = np.log(priors[k]) - (np.log(2 * np.pi * variances[k]).sum() + distances) / 2
    return np.exp(logs - logsumexp(logs, axis=1, keepdims=True))


def right_float32(descriptors, priors, means, variances):
    x, priors, means, variances = map(np.float32, (descriptors, priors, means, variances))
    terms = [
        (x - m) ** 2 @ (1 / v) + np.log(v).sum() for m, v in zip(means, variances, strict=True)
    ]
    return softmax(np.log(priors) - np.transpose(terms) / 2, axis=1)


def right_lists_epsilon(descriptors, priors, means, variances):
    rows = []
    for row in compute_scores(descriptors, priors, means, variances):
        densities = np.exp(row - row.max())
        rows.append((densities / (densities.sum() + 1e-10)).tolist())
    return rows


def wrong_underflow(descriptors, priors, means, variances):
    "highest score"
    densities = np.exp(compute_scores(descriptors, priors, means, variances))
    return densities / densities.sum(1, keepdims=True)


def wrong_underflow_epsilon(descriptors, priors, means, variances):
    "highest score"
    densities = np.exp(compute_scores(descriptors, priors, means, variances))
    return densities / (densities.sum(1, keepdims=True) + 1e-300)


def wrong_one_maximum_for_all(descriptors, priors, means, variances):
    "own highest score"
    logs = compute_scores(descriptors, priors, means, variances)
    densities = np.exp(logs - logs.max(initial=-np.inf))
    return densities / densities.sum(1, keepdims=True)


def wrong_no_priors(descriptors, priors, means, variances):
    "priors are missing"
    return softmax(compute_scores(descriptors, np.ones_like(priors), means, variances), axis=1)


def wrong_no_log_variances(descriptors, priors, means, variances):
    "log.variances. is missing"
    return softmax(np.log(priors) - compute_mahalanobis(descriptors, means, variances) / 2, axis=1)


def wrong_not_halved(descriptors, priors, means, variances):
    "half is missing"
    return softmax(
        2 * compute_scores(descriptors, priors, means, variances) - np.log(priors), axis=1
    )


def wrong_variances_as_deviations(descriptors, priors, means, variances):
    "already squared"
    return softmax(compute_scores(descriptors, priors, means, variances**2), axis=1)


def wrong_columns(descriptors, priors, means, variances):
    "posteriors must sum to 1"
    return softmax(compute_scores(descriptors, priors, means, variances), axis=0)


def wrong_broadcast(descriptors, priors, means, variances):
    "n x m x d"
    terms = np.log(variances) + (descriptors[:, None] - means) ** 2 / variances
    return softmax(np.log(priors) - terms.sum(2) / 2, axis=1)


def right_harmless_epsilon(descriptors, priors, means, variances):
    return softmax(compute_scores(descriptors, priors, means, variances + 1e-8), axis=1)


def wrong_epsilon(descriptors, priors, means, variances):
    "small constant to the variances"
    return softmax(compute_scores(descriptors, priors, means, variances + 1e-6), axis=1)


def wrong_product_of_variances(descriptors, priors, means, variances):
    "product of so many small variances"
    logs = np.log(variances.astype(float).prod(axis=1)) + compute_mahalanobis(
        descriptors, means, variances
    )
    return softmax(np.log(priors) - logs / 2, axis=1)


def wrong_float32_expansion(descriptors, priors, means, variances):
    "thousands of standard deviations from 0"
    arguments = map(np.float32, (descriptors, priors, means, variances))
    return softmax(compute_scores(*arguments), axis=1)
