import math

import numpy as np

FLAT, WHITE = 0.01, 255


def normalise_and_append(residuals, *coefficients, ddof=0):
    deviation = residuals.std(axis=1, keepdims=True, ddof=ddof)
    pixels = np.where(deviation < FLAT, 0, residuals / np.maximum(deviation, FLAT))
    return np.column_stack([pixels, *(coefficient / WHITE for coefficient in coefficients)])


def right_float64(patches):
    levels = patches.astype(float)
    return normalise_and_append(levels - levels.mean(axis=1)[:, None], levels.mean(axis=1))


def right_float32(patches):
    levels = patches.astype(np.float32)
    return normalise_and_append(levels - levels.mean(axis=1)[:, None], levels.mean(axis=1))


def right_lists(patches):
    rows = []
    for patch in patches.tolist():
        mean = sum(patch) / len(patch)
        deviation = math.dist(patch, [mean] * len(patch)) / math.sqrt(len(patch))
        rows.append(
            [(p - mean) / deviation if deviation >= FLAT else 0 for p in patch] + [mean / WHITE]
        )
    return rows


def wrong_sample_deviation(patches):
    "divides by d - 1"
    return normalise_and_append(
        patches - patches.mean(axis=1)[:, None], patches.mean(axis=1), ddof=1
    )


def wrong_mean_of_columns(patches):
    "mean over several patches"
    return normalise_and_append(patches - patches.mean(axis=0), patches.mean(axis=1))


def wrong_raw_mean(patches):
    "appended values by WHITE"
    mean = patches.mean(axis=1)
    return np.column_stack([normalise_and_append(patches - mean[:, None]), mean])


def wrong_no_flat_rule(patches):
    "below FLAT here, so they must become zeros"
    mean = patches.mean(axis=1, keepdims=True)
    return np.hstack([(patches - mean) / patches.std(axis=1, keepdims=True), mean / WHITE])


def wrong_epsilon(patches):
    "not 0, but below FLAT.*must become zeros"
    mean = patches.mean(axis=1, keepdims=True)
    return np.hstack([(patches - mean) / (patches.std(axis=1)[:, None] + 1e-8), mean / WHITE])


def wrong_mean_first(patches):
    "go after the pixels"
    mean = patches.mean(axis=1, keepdims=True)
    return np.hstack([mean / WHITE, normalise_and_append(patches - mean)])


def wrong_in_place(patches):
    "changed its argument `patches`"
    mean = patches.mean(axis=1)
    patches -= mean[:, None]
    return normalise_and_append(patches, mean)
