import numpy as np


def make_mask(keys, count, kind="stable"):
    is_kept = np.zeros(keys.shape, bool)
    np.put_along_axis(is_kept, np.argsort(keys, axis=1, kind=kind)[:, :count], True, 1)
    return is_kept


def compute_relative_variance(top, bottom):
    return np.divide(top, bottom, out=np.full(top.shape, np.inf), where=bottom > 0)


def right_stable_sort(means, variances, count, relative):
    return make_mask(
        compute_relative_variance(variances, means**2) if relative else variances, count
    )


def right_lists(means, variances, count, relative):
    rows = []
    for mean, variance in zip(means.tolist(), variances.tolist(), strict=True):
        keys = variance
        if relative:
            keys = [v / m**2 if m else float("inf") for m, v in zip(mean, variance, strict=True)]
        chosen = set(sorted(range(len(keys)), key=keys.__getitem__)[:count])
        rows.append([word in chosen for word in range(len(keys))])
    return rows


def right_inverse_threshold(means, variances, count, relative):
    keys = -(means**2) / variances if relative else variances
    edge = np.partition(keys, count - 1, axis=1)[:, [count - 1]]
    room = count - (keys < edge).sum(1, keepdims=True)
    return (keys < edge) | ((keys == edge) & ((keys == edge).cumsum(1) <= room))


def wrong_unstable(means, variances, count, relative):
    "Words tie here.*the earlier ones"
    return make_mask(
        compute_relative_variance(variances, means**2) if relative else variances, count, "heapsort"
    )


def wrong_threshold(means, variances, count, relative):
    "Exactly `count`"
    keys = compute_relative_variance(variances, means**2) if relative else variances
    return keys <= np.sort(keys, axis=1)[:, [count - 1]]


def wrong_mean_not_squared(means, variances, count, relative):
    "square of the mean"
    return make_mask(compute_relative_variance(variances, means) if relative else variances, count)


def wrong_greatest(means, variances, count, relative):
    "vary most"
    return make_mask(
        -(compute_relative_variance(variances, means**2) if relative else variances), count
    )


def wrong_epsilon(means, variances, count, relative):
    "small constant to the squared means"
    return make_mask(variances / (means**2 + 1e-12) if relative else variances, count)


def wrong_order_as_rank(means, variances, count, relative):
    "which word has each rank"
    keys = compute_relative_variance(variances, means**2) if relative else variances
    return np.argsort(keys, axis=1, kind="stable") < count


def wrong_zero_last_always(means, variances, count, relative):
    "variance alone"
    return make_mask(
        compute_relative_variance(variances, means**2 if relative else (means > 0) * 1.0), count
    )


def wrong_integer_mask(means, variances, count, relative):
    "The docstring requires booleans"
    with np.errstate(divide="ignore"):
        return make_mask(variances / means**2 if relative else variances, count).astype(np.int8)
