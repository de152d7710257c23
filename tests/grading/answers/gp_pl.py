import math

import numpy as np

FLAT, WHITE = 0.01, 255


def normalise_and_append(residuals, *coefficients, ddof=0):
    deviation = residuals.std(axis=1, keepdims=True, ddof=ddof)
    pixels = np.where(deviation < FLAT, 0, residuals / np.maximum(deviation, FLAT))
    return np.column_stack([pixels, *(coefficient / WHITE for coefficient in coefficients)])


def make_grid(patches):
    side = math.isqrt(patches.shape[1])
    y, x = np.indices((side, side)).reshape(2, -1) - (side - 1) / 2
    return x, y


def fit_plane(patches, x, y):
    design = np.column_stack([x, y, np.ones_like(x)])
    plane = np.linalg.lstsq(design, patches.T, rcond=None)[0]
    return patches - (design @ plane).T, *plane


def right_lstsq(patches):
    return normalise_and_append(*fit_plane(patches, *make_grid(patches)))


def right_float32_sums(patches):
    levels, (x, y) = patches.astype(np.float32), np.float32(make_grid(patches))
    a, b, c = levels @ x / (x @ x), levels @ y / (y @ y), levels.mean(axis=1)
    return normalise_and_append(levels - np.outer(a, x) - np.outer(b, y) - c[:, None], a, b, c)


def right_loop(patches):
    design = np.column_stack([*make_grid(patches), np.ones(patches.shape[1])])
    inverse, rows = np.linalg.pinv(design), []
    for patch in patches:
        plane = inverse @ patch
        residuals = patch - design @ plane
        deviation = math.sqrt(residuals @ residuals / len(residuals))
        rows.append(
            np.concatenate(
                [residuals / deviation if deviation >= FLAT else 0 * residuals, plane / WHITE]
            )
        )
    return rows


def wrong_axes_swapped(patches):
    "a and b are swapped"
    return normalise_and_append(*fit_plane(patches, *make_grid(patches)[::-1]))


def wrong_from_the_corner(patches):
    "from the exact centre"
    x, y = make_grid(patches)
    return normalise_and_append(*fit_plane(patches, x - x.min(), y - y.min()))


def wrong_integer_centre(patches):
    "from the exact centre"
    x, y = make_grid(patches)
    return normalise_and_append(*fit_plane(patches, np.floor(x), np.floor(y)))


def wrong_y_upwards(patches):
    "count downwards"
    x, y = make_grid(patches)
    return normalise_and_append(*fit_plane(patches, x, -y))


def wrong_linspace(patches):
    "must count pixels"
    x, y = make_grid(patches)
    return normalise_and_append(*fit_plane(patches, x / x.max(), y / y.max()))


def wrong_deviation_of_the_patch(patches):
    "that of the residuals"
    residuals, *plane = fit_plane(patches, *make_grid(patches))
    deviation = patches.std(axis=1, keepdims=True)
    pixels = np.where(deviation < FLAT, 0, residuals / np.maximum(deviation, FLAT))
    return np.column_stack([pixels, np.transpose(plane) / WHITE])


def wrong_exactly_zero(patches):
    "below FLAT here, so they must become zeros"
    residuals, *plane = fit_plane(patches, *make_grid(patches))
    deviation = residuals.std(axis=1, keepdims=True)
    return np.column_stack(
        [residuals / np.where(deviation == 0, 1, deviation), np.transpose(plane) / WHITE]
    )
