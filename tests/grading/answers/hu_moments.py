import numpy as np


def compute_invariants(n):
    a, b = n(3, 0) + n(1, 2), n(2, 1) + n(0, 3)
    c, d = n(3, 0) - 3 * n(1, 2), 3 * n(2, 1) - n(0, 3)
    e, u, v = n(2, 0) - n(0, 2), a * (a * a - 3 * b * b), b * (3 * a * a - b * b)
    first = [n(2, 0) + n(0, 2), e * e + 4 * n(1, 1) ** 2, c * c + d * d, a * a + b * b]
    return np.array(
        [*first, c * u + d * v, e * (a * a - b * b) + 4 * n(1, 1) * a * b, d * u - c * v]
    )


def compute_hu_moments(weights, centred=True, power=lambda order: 1 + order / 2):
    w = weights.astype(float)
    if not (m := w.sum()):
        return np.zeros(7)
    x, y = np.arange(w.shape[1]), np.arange(w.shape[0])
    if centred:
        x, y = x - w.sum(axis=0) @ x / m, y - w.sum(axis=1) @ y / m
    return compute_invariants(lambda p, q: y**q @ w @ x**p / m ** power(p + q))


def right_separable(region):
    return compute_hu_moments(region)


def right_complex(region):
    rows, columns = np.nonzero(region)
    if not len(rows):
        return [0.0] * 7
    w, z = region[rows, columns].astype(float), columns + 1j * rows
    z = (z - np.average(z, weights=w)) / np.sqrt(w.sum())
    c11, c20, c30, c21 = (
        np.average(f, weights=w) for f in (abs(z) ** 2, z * z, z * z * z, z * abs(z) ** 2)
    )
    skew, cross_term = c30 * c21.conjugate() ** 3, c20 * c21.conjugate() ** 2
    return [c11, abs(c20) ** 2, abs(c30) ** 2, abs(c21) ** 2, skew.real, cross_term.real, skew.imag]


def right_raw_moments(region):
    w = region.astype(float)
    if not w.any():
        return np.zeros(7)
    raw = np.vander(np.arange(w.shape[1]), 4, True).T @ w.T @ np.vander(np.arange(len(w)), 4, True)
    m = raw[0, 0]
    left, right = (
        np.array([[1, 0, 0, 0], [s, 1, 0, 0], [s * s, 2 * s, 1, 0], [s**3, 3 * s * s, 3 * s, 1]])
        for s in (-raw[1, 0] / m, -raw[0, 1] / m)
    )
    central = left @ raw @ right.T
    return compute_invariants(lambda p, q: central[p, q] / m ** (1 + (p + q) / 2))


def wrong_x_is_the_row(region):
    "x and y are swapped"
    return compute_hu_moments(region.T)


def wrong_not_centred(region):
    "from the centroid"
    return compute_hu_moments(region, centred=False)


def wrong_floor_division(region):
    "wrong power"
    return compute_hu_moments(region, power=lambda order: 1 + order // 2)


def wrong_one_left_out(region):
    "wrong power"
    return compute_hu_moments(region, power=lambda order: order / 2)


def wrong_binary(region):
    "weights as they are"
    return compute_hu_moments(region > 0)


def wrong_divided_by_white(region):
    "weights as they are"
    return compute_hu_moments(region / 255)


def wrong_no_weight(region):
    "has no centroid"
    w, (y, x) = region.astype(float), np.indices(region.shape)
    x, y = x - (w * x).sum() / w.sum(), y - (w * y).sum() / w.sum()
    return compute_invariants(lambda p, q: (w * x**p * y**q).sum() / w.sum() ** (1 + (p + q) / 2))


def wrong_factor_in_h6(region):
    "Right: h1, h2, h3, h4, h5, h7. Wrong: h6"
    weights = region.astype(float)
    if not (mass := weights.sum()):
        return np.zeros(7)
    y, x = (axis - np.sum(axis * weights) / mass for axis in np.indices(weights.shape))
    a, b = (np.sum(weights * axis * (x**2 + y**2)) / mass**2.5 for axis in (x, y))
    moments = compute_hu_moments(region)
    moments[5] -= 2 * np.sum(weights * x * y) / mass**2 * a * b
    return moments
