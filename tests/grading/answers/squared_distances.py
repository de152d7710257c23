import numpy as np


def right_loop_over_b(a, b):
    columns = [((a.astype("f4") - row) ** 2).sum(axis=1) for row in b.astype("f4")]
    return np.column_stack(columns)


def right_in_blocks(a, b, block=250):
    a, b = np.asarray(a, "f4"), np.asarray(b, "f4")
    distances = (a[start : start + block, None] - b for start in range(0, len(a), block))
    return np.concatenate([np.einsum("ijk,ijk->ij", distance, distance) for distance in distances])


def right_in_float64(first, second):
    print("shapes", first.shape, second.shape)
    x, y = first.astype(float), second.astype(float)
    return np.abs((x**2).sum(1)[:, None] + (y**2).sum(1) - 2 * x.dot(y.T))


def wrong_root(a, b):
    "take no root"
    return np.array([np.linalg.norm(a.astype("f4") - row, axis=1) for row in b]).T


def wrong_way_round(a, b):
    "matrix is transposed"
    a, b = a.astype(float), b.astype(float)
    return np.maximum(0, (b**2).sum(1)[:, None] + (a**2).sum(1) - 2 * b @ a.T)


def wrong_overflow(a, b):
    "fails on uint8"
    return np.maximum(0, (a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T)


def wrong_int16(a, b):
    "overflow 16 bits"
    a, b = (x.astype("i2") if x.dtype.kind == "u" else x for x in (a, b))
    if a.shape[1] < 99:
        a, b = a.astype(float), b.astype(float)
    return np.maximum(0, (a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T)


def wrong_negative(a, b):
    "never be negative.*just below 0"
    a, b = a.astype(float), b.astype(float)
    return (a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T


def wrong_root_of_negative(a, b):
    "NaN.*negative square"
    a, b = a.astype(float), b.astype(float)
    return np.sqrt((a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T) ** 2


def wrong_three_axes(a, b):
    "limit of 512 MB.*n x m x d"
    return ((a.astype(float)[:, None] - b) ** 2).sum(axis=2)


def wrong_removed_alias(a, b):
    "removed np.float. Use float"
    return a.astype(np.float) @ b.T


def wrong_library(a, b):
    "cdist, which is the whole exercise"
    import scipy

    return scipy.spatial.distance.cdist(a, b, "sqeuclidean")


def wrong_in_place(a, b):
    "changed its argument `b`"
    a, b = np.asarray(a, float), np.asarray(b, float)
    lengths = (a**2).sum(1)[:, None] + (b**2).sum(1)
    b *= -2
    return np.maximum(0, lengths + a @ b.T)


def wrong_last_block(a, b):
    "Wrong in"
    a, b, out = a.astype(float), b.astype(float), np.zeros((len(a), len(b)))
    for block in range(max(1, len(a) // 1000)):
        x = a[block * 1000 :][:1000]
        out[block * 1000 :][:1000] = abs((x**2).sum(1)[:, None] + (b**2).sum(1) - 2 * x @ b.T)
    return out


def slow_double_loop(a, b):
    return [[np.sum((x - y) ** 2) for y in b.astype(float)] for x in a.astype(float)]


def wrong_for_floats_too(a, b):
    "^(?!.*fails on uint8).*expected"
    a, b = a.astype(float).clip(None, 240), b.astype(float).clip(None, 240)
    return ((a**2).sum(1)[:, None] - 2 * a @ b.T + (b**2).sum(1)).clip(0)
