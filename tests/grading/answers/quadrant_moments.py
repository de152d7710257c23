import math

import numpy as np


def compute_complex_hu(weights):
    rows, columns = np.nonzero(weights)
    if not len(rows):
        return [0.0] * 7
    w, z = weights[rows, columns].astype(float), columns + 1j * rows
    z = (z - np.average(z, weights=w)) / np.sqrt(w.sum())
    c11, c20, c30, c21 = (
        np.average(f, weights=w) for f in (abs(z) ** 2, z * z, z * z * z, z * abs(z) ** 2)
    )
    skew, cross_term = c30 * c21.conjugate() ** 3, c20 * c21.conjugate() ** 2
    return [c11, abs(c20) ** 2, abs(c30) ** 2, abs(c21) ** 2, skew.real, cross_term.real, skew.imag]


def split_quadrants(image, offset=0):
    y, x = (len(image) + offset) // 2, (image.shape[1] + offset) // 2
    return [image[:y, :x], image[:y, x:], image[y:, :x], image[y:, x:]]


def compute_moments(parts):
    return np.concatenate([compute_complex_hu(part) for part in parts])


def compute_logarithms(parts):
    return np.log10(np.abs(compute_moments(parts)) + 1e-20)


def right_slices(image):
    return compute_logarithms(split_quadrants(image.astype(float) / 255))


def right_lists(image):
    return [
        math.log10(abs(h) + 1e-20)
        for q in split_quadrants(image)
        for h in compute_complex_hu(q / 255)
    ]


def right_float32_split(image):
    halves = np.vsplit(np.float32(image) / 255, [len(image) // 2])
    parts = [part for half in halves for part in np.hsplit(half, [image.shape[1] // 2])]
    return np.float32(compute_logarithms(parts))


def wrong_grey_levels(image):
    "grey level / 255"
    return compute_logarithms(split_quadrants(image))


def wrong_down_first(image):
    "order is top left, top right"
    return compute_logarithms(split_quadrants(image.T / 255))


def wrong_array_split(image):
    "second half is the larger"
    return compute_logarithms(split_quadrants(image / 255, offset=1))


def wrong_natural_logarithm(image):
    "base 10"
    return np.log(np.abs(compute_moments(split_quadrants(image / 255))) + 1e-20)


def wrong_no_abs(image):
    "absolute value"
    return np.log10(compute_moments(split_quadrants(image / 255)) + 1e-20)


def wrong_no_floor(image):
    "seven values are -20"
    return np.log10(np.abs(compute_moments(split_quadrants(image / 255))))


def wrong_keeps_the_sign(image):
    "no other sign"
    h = compute_moments(split_quadrants(image / 255))
    return np.sign(h) * np.log10(np.abs(h) + 1e-20)
