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


def compute_normalised_ranks(bins, method="average"):
    return (rankdata(bins, method, axis=1) - 0.5) / bins.shape[1] - 0.5


def right_rankdata(patches):
    return normalise_and_append(
        *fit_line(patches.astype(float), compute_normalised_ranks(np.floor(patches)))
    )


def right_bincount(patches):
    t = []
    for bins in patches.astype(int):
        same = np.bincount(bins)
        t.append((same.cumsum() - same / 2)[bins] / len(bins) - 0.5)
    return normalise_and_append(*fit_line(patches, np.array(t)))


def right_float32_pairs(patches):
    bins = patches.astype(np.uint8)
    darker = (bins[:, None, :] < bins[:, :, None]).sum(axis=2)
    same = (bins[:, None, :] == bins[:, :, None]).sum(axis=2)
    return normalise_and_append(
        *fit_line(np.float32(patches), np.float32((darker + same / 2) / bins.shape[1] - 0.5))
    )


def wrong_rounded_bins(patches):
    "rounded down"
    return normalise_and_append(*fit_line(patches, compute_normalised_ranks(np.round(patches))))


def wrong_no_bins(patches):
    "not the integer grey levels"
    return normalise_and_append(*fit_line(patches, compute_normalised_ranks(patches)))


def wrong_fits_the_bins(patches):
    "Round down for the bins, and only"
    bins = patches.astype(int)
    return normalise_and_append(*fit_line(bins, compute_normalised_ranks(bins)))


def wrong_ordinal_ranks(patches):
    "Equal pixels get different ranks"
    return normalise_and_append(*fit_line(patches, compute_normalised_ranks(patches, "ordinal")))


def wrong_cumulative(patches):
    "counts half of its own bin"
    t = rankdata(patches.astype(int), "max", axis=1) / patches.shape[1] - 0.5
    return normalise_and_append(*fit_line(patches, t))


def wrong_one_bin(patches):
    "the slope is 0"
    t, mean = compute_normalised_ranks(patches.astype(int)), patches.mean(axis=1)
    slope = (t * patches).sum(axis=1) / (t * t).sum(axis=1)
    return normalise_and_append(patches - mean[:, None] - slope[:, None] * t, mean, slope)


def wrong_one_bin_is_flat(patches):
    "The residuals need not be"
    residuals, mean, slope = fit_line(patches, compute_normalised_ranks(patches.astype(int)))
    residuals[slope == 0] = 0
    return normalise_and_append(residuals, mean, slope)


def describe_from_histogram(patches, histogram):
    t = []
    for bins in patches.astype(int):
        same = histogram(bins)
        t.append((same.cumsum() - same / 2)[bins] / len(bins) - 0.5)
    return normalise_and_append(*fit_line(patches.astype(float), np.array(t)))


def right_histogram(patches):
    return describe_from_histogram(patches, lambda bins: np.histogram(bins, np.arange(257))[0])


def wrong_too_few_edges(patches):
    "needs 257 edges"
    return describe_from_histogram(patches, lambda bins: np.histogram(bins, np.arange(256))[0])


def wrong_too_few_edges_clipped(patches):
    "^(?!.*uint8).*256 levels need 257 edges"
    t = []
    for patch in patches:
        same = np.histogram(patch, np.arange(256))[0]
        t.append((same.cumsum() - same / 2)[patch.astype(int).clip(0, 254)] / len(patch) - 0.5)
    return normalise_and_append(*fit_line(patches.astype(float), np.array(t)))


def wrong_too_few_bins(patches):
    "there are 256 of them"

    def histogram(bins):
        same = np.zeros(255)
        np.add.at(same, bins, 1)
        return same

    return describe_from_histogram(patches, histogram)


def wrong_bins_not_looked_up(patches):
    "^(?!.*written into).*ValueError"
    same = np.array([np.bincount(bins, minlength=256) for bins in patches.astype(int)])
    return normalise_and_append(
        *fit_line(patches, (same.cumsum(axis=1) - same / 2) / patches.shape[1] - 0.5)
    )


def wrong_repeats_count_once(patches):
    "repeated bin only once"

    def histogram(bins):
        same = np.zeros(256)
        same[bins] += 1
        return same

    return describe_from_histogram(patches, histogram)
