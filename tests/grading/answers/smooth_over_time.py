import numpy as np
from scipy.signal import lfilter


def compute_running_sums(values, decay):
    return lfilter([1], [1, -decay], values * 1.0, axis=0) if len(values) else values * 1.0


def compute_weighted_mean(votes, decay):
    return compute_running_sums(votes, decay) / compute_running_sums(
        np.ones((len(votes), 1)), decay
    )


def right_lfilter(votes, half_life):
    return compute_weighted_mean(votes, 0.5 ** (1 / half_life))


def right_loop(votes, half_life):
    decay, total, weight, means = 0.5 ** (1 / half_life), 0.0, 0.0, np.zeros(votes.shape)
    for frame, row in enumerate(votes.astype(float)):
        total, weight = decay * total + row, decay * weight + 1
        means[frame] = total / weight
    return means


def right_float32_doubling(votes, half_life):
    sums, age = np.column_stack([votes, np.ones(len(votes))]).astype(np.float32), 1
    while age < len(votes):
        sums[age:] += 0.5 ** (age / half_life) * sums[:-age]
        age *= 2
    return sums[:, :-1] / sums[:, -1:]


def wrong_starts_from_zero(votes, half_life):
    "sum of the weights too"
    decay = 0.5 ** (1 / half_life)
    return compute_running_sums(votes, decay) * (1 - decay)


def wrong_starts_from_the_first_frame(votes, half_life):
    "sum of the weights too"
    decay, means = 0.5 ** (1 / half_life), votes.astype(float)
    for frame in range(1, len(votes)):
        means[frame] = decay * means[frame - 1] + (1 - decay) * votes[frame]
    return means


def wrong_exp(votes, half_life):
    "wrong rate"
    return compute_weighted_mean(votes, np.exp(-1 / half_life))


def wrong_integer_half_life(votes, half_life):
    "to an integer"
    return compute_weighted_mean(votes, 0.5 ** (1 / max(int(half_life), 1)))


def wrong_future(votes, half_life):
    "cannot see the future"
    return compute_weighted_mean(votes[::-1], 0.5 ** (1 / half_life))[::-1]


def wrong_integer_result(votes, half_life):
    "array of their type"
    means = np.zeros_like(votes)
    means[:] = compute_weighted_mean(votes, 0.5 ** (1 / half_life))
    return means


def wrong_growing_weights(votes, half_life):
    "relative to the first frame does not fit"
    weights = 2.0 ** (np.arange(len(votes)) / half_life)[:, None]
    return np.cumsum(weights * votes, axis=0) / np.cumsum(weights, axis=0)


def wrong_rows_sum_to_one(votes, half_life):
    "each row to sum to 1"
    sums = compute_running_sums(votes, 0.5 ** (1 / half_life))
    return sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-12)
