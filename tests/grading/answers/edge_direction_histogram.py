import math

import numpy as np


def compute_degrees(gx, gy):
    return np.degrees(np.arctan2(gy * 1.0, gx * 1.0))


def compute_histogram(bins, is_edge, n_bins):
    counts = np.bincount(bins[is_edge].astype(int) % n_bins, minlength=n_bins)
    return np.append(counts / max(counts.sum(), 1), 1 - is_edge.mean())


def right_rounding(gx, gy, is_edge, n_bins):
    return compute_histogram(np.round(compute_degrees(gx, gy) * n_bins / 180), is_edge, n_bins)


def right_loop(gx, gy, is_edge, n_bins):
    counts = [0] * n_bins
    for x, y in zip(gx[is_edge].tolist(), gy[is_edge].tolist(), strict=True):
        counts[math.floor(math.atan2(y, x) / math.pi * n_bins + 0.5) % n_bins] += 1
    edges = sum(counts)
    return [count / (edges or 1) for count in counts] + [1 - edges / is_edge.size]


def right_float32_histogram(gx, gy, is_edge, n_bins):
    angles = np.arctan2(np.float32(gy[is_edge]), np.float32(gx[is_edge]))
    counts, _ = np.histogram((np.degrees(angles) + 90 / n_bins) % 180, n_bins, (0, 180))
    return np.float32([*counts / max(len(angles), 1), np.mean(~is_edge)])


def right_projections(gx, gy, is_edge, n_bins):
    centres = np.arange(n_bins) * np.pi / n_bins
    projections = gx[..., None] * np.cos(centres) + gy[..., None] * np.sin(centres)
    return compute_histogram(np.abs(projections).argmax(axis=2), is_edge, n_bins)


def wrong_bins_start_at_centres(gx, gy, is_edge, n_bins):
    "nearest centre, not down"
    return compute_histogram(compute_degrees(gx, gy) % 180 // (180 / n_bins), is_edge, n_bins)


def wrong_whole_circle(gx, gy, is_edge, n_bins):
    "cover 360 degrees"
    return compute_histogram(np.round(compute_degrees(gx, gy) * n_bins / 360), is_edge, n_bins)


def wrong_arguments_swapped(gx, gy, is_edge, n_bins):
    "gx and gy are swapped"
    return compute_histogram(np.round(compute_degrees(gy, gx) * n_bins / 180), is_edge, n_bins)


def wrong_absolute_angle(gx, gy, is_edge, n_bins):
    "not its absolute value"
    return compute_histogram(np.round(abs(compute_degrees(gx, gy)) * n_bins / 180), is_edge, n_bins)


def wrong_no_wrap(gx, gy, is_edge, n_bins):
    "nearest to bin 0"
    bins = np.round(compute_degrees(gx, gy) % 180 * n_bins / 180)
    return compute_histogram(np.minimum(bins, n_bins - 1), is_edge, n_bins)


def wrong_fraction_of_all_pixels(gx, gy, is_edge, n_bins):
    "number of edge pixels"
    histogram = compute_histogram(np.round(compute_degrees(gx, gy) * n_bins / 180), is_edge, n_bins)
    histogram[:-1] *= is_edge.mean()
    return histogram


def wrong_no_edges(gx, gy, is_edge, n_bins):
    "Without edges"
    bins = np.round(compute_degrees(gx, gy)[is_edge] * n_bins / 180).astype(int) % n_bins
    return np.append(np.bincount(bins, minlength=n_bins) / len(bins), 1 - is_edge.mean())


def wrong_repeats_count_once(gx, gy, is_edge, n_bins):
    "counts only once"
    counts = np.zeros(n_bins)
    counts[np.round(np.arctan2(gy, gx)[is_edge] / np.pi * n_bins).astype(int) % n_bins] += 1
    return np.append(counts / max(is_edge.sum(), 1), 1 - is_edge.mean())
