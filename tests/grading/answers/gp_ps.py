import numpy as np
from scipy.stats import rankdata

FLAT, WHITE = 0.01, 255


def normalise_and_append(residuals, *coefficients, ddof=0):
    deviation = residuals.std(axis=1, keepdims=True, ddof=ddof)
    pixels = np.where(deviation < FLAT, 0, residuals / np.maximum(deviation, FLAT))
    return np.column_stack([pixels, *(coefficient / WHITE for coefficient in coefficients)])


def fit_line(levels, t):
    mean, squares = levels.mean(axis=1), (t * t).sum(axis=1)
    slope = (t * (levels - mean[:, None])).sum(axis=1) / np.where(squares > 0, squares, 1)
    return levels - mean[:, None] - slope[:, None] * t, mean, slope


def compute_ranks(patches):
    return patches.argsort(axis=1, kind="stable").argsort(axis=1)


def normalise_ranks(rank):
    return (rank + 0.5) / rank.shape[1] - 0.5


def right_rankdata(patches):
    return normalise_and_append(
        *fit_line(patches.astype(float), normalise_ranks(rankdata(patches, "ordinal", axis=1) - 1))
    )


def right_float32(patches):
    return normalise_and_append(
        *fit_line(np.float32(patches), np.float32(normalise_ranks(compute_ranks(patches))))
    )


def right_polyfit(patches):
    order = np.argsort(patches, axis=1, kind="mergesort")
    ordered = np.take_along_axis(patches, order, axis=1).astype(float)
    t = (np.arange(patches.shape[1]) + 0.5) / patches.shape[1] - 0.5
    slope, mean = np.polyfit(t, ordered.T, 1)
    residuals = np.empty(patches.shape)
    np.put_along_axis(residuals, order, ordered - mean[:, None] - np.outer(slope, t), axis=1)
    return normalise_and_append(residuals, mean, slope)


def right_sorted(patches):
    rank = np.empty(patches.shape)
    for row, patch in zip(rank, patches.tolist(), strict=True):
        row[sorted(range(len(patch)), key=patch.__getitem__)] = np.arange(len(patch))
    return normalise_and_append(*fit_line(patches, normalise_ranks(rank)))


def wrong_unstable_sort(patches):
    "equal pixels, which must keep their order"
    return normalise_and_append(
        *fit_line(
            patches, normalise_ranks(patches.argsort(axis=1, kind="heapsort").argsort(axis=1))
        )
    )


def wrong_order_for_rank(patches):
    "a second argsort"
    return normalise_and_append(
        *fit_line(patches, normalise_ranks(patches.argsort(axis=1, kind="stable")))
    )


def wrong_left_sorted(patches):
    "still sorted"
    ordered = np.sort(patches, axis=1)
    return normalise_and_append(*fit_line(ordered, normalise_ranks(compute_ranks(ordered))))


def wrong_average_ranks(patches):
    "Equal pixels have the same rank"
    return normalise_and_append(*fit_line(patches, normalise_ranks(rankdata(patches, axis=1) - 1)))


def wrong_linspace(patches):
    "ranks have another scale"
    return normalise_and_append(
        *fit_line(patches, np.linspace(-0.5, 0.5, patches.shape[1])[compute_ranks(patches)])
    )


def wrong_slope_first(patches):
    "mean goes before the slope"
    residuals, mean, slope = fit_line(patches, normalise_ranks(compute_ranks(patches)))
    return normalise_and_append(residuals, slope, mean)


def wrong_ranks_from_one(patches):
    "not centred on 0"
    return normalise_and_append(
        *fit_line(patches, normalise_ranks(rankdata(patches, "ordinal", axis=1)))
    )
