import numpy as np
from scipy.special import softmax


def compute_posteriors(x, priors, means, variances):
    squares = x**2 @ (1 / variances).T - 2 * x @ (means / variances).T
    constants = (np.log(variances) + means**2 / variances).sum(1)
    return softmax(np.log(priors) - (squares + constants) / 2, axis=1)


def compute_moments(x, q, means, variances):
    """Return the means of q, of q * z and of q * z**2."""
    s0, s1, s2 = (q.T @ x**power / max(len(x), 1) for power in range(3))
    return s0, (s1 - means * s0) / variances**0.5, (s2 - 2 * means * s1 + means**2 * s0) / variances


def compute_gradients(x, priors, means, variances):
    return compute_moments(x, compute_posteriors(x, priors, means, variances), means, variances)


def concatenate_gradients(move, widen, priors):
    return np.hstack([move, widen / 2**0.5]) / np.sqrt(priors)[:, None]


def right_float32_moments(descriptors, priors, means, variances):
    q, z, z2 = compute_gradients(descriptors, priors, means, variances)
    return concatenate_gradients(z, z2 - q, priors).astype(np.float32)


def right_loop_over_gaussians(descriptors, priors, means, variances):
    if len(descriptors) == 0:
        return [[0] * 2 * means.shape[1] for _ in priors]
    rows = []
    for k, q in enumerate(compute_posteriors(descriptors, priors, means, variances).T):
        near = q > 1e-12
        z = (descriptors[near] - means[k]) / np.sqrt(variances[k])
        move = q[near] @ z / len(q) / np.sqrt(priors[k])
        widen = q[near] @ (z**2 - 1) / len(q) / np.sqrt(2 * priors[k])
        rows.append([*move, *widen])
    return rows


def right_epsilons(descriptors, priors, means, variances):
    q, z, z2 = compute_gradients(descriptors, priors + 1e-10, means, variances + 1e-10)
    return concatenate_gradients(z, z2 - q, priors + 1e-10)


def wrong_sums(descriptors, priors, means, variances):
    "You sum over"
    q, z, z2 = compute_gradients(descriptors, priors, means, variances)
    return concatenate_gradients(z, z2 - q, priors) * len(descriptors)


def wrong_no_minus_one(descriptors, priors, means, variances):
    "- 1 is missing"
    _, z, z2 = compute_gradients(descriptors, priors, means, variances)
    return concatenate_gradients(z, z2, priors)


def wrong_one_outside_the_bracket(descriptors, priors, means, variances):
    "multiplies the - 1 too"
    _, z, z2 = compute_gradients(descriptors, priors, means, variances)
    return concatenate_gradients(z, z2 - 1, priors)


def wrong_no_two(descriptors, priors, means, variances):
    "Divide widen by"
    q, z, z2 = compute_gradients(descriptors, priors, means, variances)
    return np.hstack([z, z2 - q]) / np.sqrt(priors)[:, None]


def wrong_variance_without_root(descriptors, priors, means, variances):
    "root of the variance"
    q = compute_posteriors(descriptors, priors, means, variances)
    q, z, z2 = compute_moments(descriptors, q, means, variances**2)
    return concatenate_gradients(z, z2 - q, priors)


def wrong_priors_without_root(descriptors, priors, means, variances):
    "root of the prior"
    q, z, z2 = compute_gradients(descriptors, priors, means, variances)
    return concatenate_gradients(z, z2 - q, priors**2)


def wrong_weighted_mean(descriptors, priors, means, variances):
    "not by the sum of"
    q, z, z2 = compute_gradients(descriptors, priors, means, variances)
    return concatenate_gradients(z / (q + 1e-30), (z2 - q) / (q + 1e-30), priors)


def wrong_all_moves_first(descriptors, priors, means, variances):
    "its move, then its widen"
    q, z, z2 = compute_gradients(descriptors, priors, means, variances)
    halves = np.hsplit(concatenate_gradients(z, z2 - q, priors), 2)
    return np.concatenate(halves).reshape(len(priors), -1)


def wrong_no_descriptors(descriptors, priors, means, variances):
    "no descriptors, return zeros"
    q, z, z2 = compute_gradients(descriptors, priors, means, variances)
    return concatenate_gradients(z, z2 - q, priors) * len(descriptors) / len(descriptors)


def wrong_epsilon(descriptors, priors, means, variances):
    "small constant to the variances"
    q, z, z2 = compute_gradients(descriptors, priors, means, variances + 1e-6)
    return concatenate_gradients(z, z2 - q, priors)


def wrong_float32_expansion(descriptors, priors, means, variances):
    "thousands of standard deviations from 0"
    x, priors, means, variances = map(np.float32, (descriptors, priors, means, variances))
    q, z, z2 = compute_gradients(x, priors, means, variances)
    return concatenate_gradients(z, z2 - q, priors)


def wrong_widen_is_nan(descriptors, priors, means, variances):
    "Right: move. Wrong: widen"
    _, z, z2 = compute_gradients(descriptors, priors, means, variances)
    return concatenate_gradients(z, np.full_like(z2, np.nan), priors)
