import numpy as np
from sklearn.preprocessing import normalize


def normalise_rows(rows):
    sums = rows.sum(1, keepdims=True)
    return rows / np.where(sums > 0, sums, 1)


def right_float32_epsilon(descriptors):
    rows = descriptors.astype(np.float32)
    rows /= rows.sum(axis=1, keepdims=True) + 1e-6
    return np.sqrt(rows)


def right_loop(descriptors):
    result = np.zeros(descriptors.shape)
    for i, row in enumerate(descriptors):
        if row.any():
            result[i] = (row / row.sum()) ** 0.5
    return result


def right_lists(descriptors):
    return np.sqrt(normalise_rows(descriptors)).tolist()


def right_root_then_length(descriptors):
    roots = np.sqrt(descriptors.astype(float))
    return roots / np.maximum(np.linalg.norm(roots, axis=1, keepdims=True), 1e-12)


def wrong_euclidean_first(descriptors):
    "not by the Euclidean norm"
    return np.sqrt(normalize(descriptors))


def wrong_root_first(descriptors):
    "root last"
    return normalise_rows(np.sqrt(descriptors.astype(float)))


def wrong_no_root(descriptors):
    "root is missing"
    return normalise_rows(descriptors)


def wrong_columns(descriptors):
    "its own values"
    return np.sqrt(normalise_rows(descriptors.T).T)


def wrong_one_sum_for_all(descriptors):
    "its own values"
    return np.sqrt(descriptors / (descriptors.sum() or 1))


def wrong_flat_patch(descriptors):
    "row of zeros"
    return np.sqrt(descriptors / descriptors.sum(1, keepdims=True))


def wrong_keeps_uint8(descriptors):
    "array of their type"
    result = np.zeros_like(descriptors)
    result[:] = np.sqrt(normalise_rows(descriptors))
    return result


def wrong_sum_overflows(descriptors):
    "works on floats and fails on these integers"
    result = np.zeros(descriptors.shape)
    for i, row in enumerate(descriptors):
        if row.any():
            result[i] = np.sqrt(row / sum(row))
    return result


def wrong_in_place(descriptors):
    "changed its argument"
    rows = np.asarray(descriptors, float)
    rows /= rows.sum(1, keepdims=True) + 1e-12
    return np.sqrt(rows)


def wrong_last_row_of_each_block(descriptors):
    "many rows.*Wrong in 18 of"
    rows = descriptors.astype(float)
    result = np.sqrt(rows / rows.sum(axis=1, keepdims=True).clip(1e-30))
    result[1023::1024] = 0
    return result
