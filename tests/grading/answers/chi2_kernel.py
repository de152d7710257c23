import numpy as np
from sklearn.metrics import pairwise


def compute_harmonic_means(a, b, epsilon=1e-30):
    a, b = a.astype(np.float32), b.astype(np.float32)
    return 2 * np.array([(b / (b + (row + epsilon))) @ row for row in a])


def right_float32_tiny_epsilon(a, b):
    return compute_harmonic_means(a, b, 1e-15)


def right_filled_bins_as_lists(a, b):
    rows, bins = [], b.T.copy()
    for row in a:
        x, y = row[row > 0, None], bins[row > 0]
        rows.append((2 * (x * y / (x + y)).sum(0)).tolist())
    return rows


def right_reciprocals(a, b):
    with np.errstate(divide="ignore"):
        over_a, over_b = 1 / a, 1 / b
    return np.stack([(2 / (over_a + row)).sum(1) for row in over_b], axis=1)


def right_usual_epsilon(a, b):
    return np.array([(b / (b + (row + 1e-10))) @ (2 * row) for row in a])


def wrong_no_two(a, b):
    "factor 2"
    return compute_harmonic_means(a, b) / 2


def wrong_empty_bins(a, b):
    "empty in both"
    return compute_harmonic_means(a, b, 0)


def wrong_large_epsilon(a, b):
    "small constant to the denominator"
    return compute_harmonic_means(a, b, 1e-6)


def wrong_distance(a, b):
    "chi-squared distance"
    return np.array([((row - b) ** 2 / (row + b + 1e-30)).sum(1) for row in a])


def wrong_library(a, b):
    "chi-squared distance"
    return pairwise.chi2_kernel(a.copy(), b.copy())


def wrong_library_additive(a, b):
    "chi-squared distance"
    return pairwise.additive_chi2_kernel(a.copy(), b.copy())


def wrong_sums_first(a, b):
    "bin by bin"
    return 2 * a @ b.T / (a.sum(1)[:, None] + b.sum(1) + 1e-30)


def wrong_normalised_first(a, b):
    "Leave the histograms as they are"
    return compute_harmonic_means(*(x / np.maximum(x.sum(1, keepdims=True), 1e-30) for x in (a, b)))


def wrong_nan_cleared_after_sum(a, b):
    "other bins still count"
    return np.nan_to_num(compute_harmonic_means(a, b, 0))


def wrong_where_without_out(a, b):
    "np.divide a `where=` but no `out=`"
    rows = []
    for row in a:
        products, sums = 2 * row * b, row + b
        is_filled = sums > 0
        np.ones_like(sums)  # Freed at once, so that the memory used next is not 0 by luck.
        rows.append(np.divide(products, sums, where=is_filled).sum(axis=1))
    return rows


def right_where_masked_afterwards(a, b):
    return [np.divide(2 * x * b, x + b, where=x > 0).sum(axis=1, where=x > 0) for x in a]


def wrong_small_epsilon(a, b):
    r"expected (\[\[.*?\]\]) got (?!\1)\[\[0\.00000\d{3}.*small constant"
    return compute_harmonic_means(a, b, 1e-8)
