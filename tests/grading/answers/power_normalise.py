import numpy as np


def compute_signed_root(values):
    return np.sign(values) * np.sqrt(np.abs(values.astype(float)))


def normalise_rows(rows):
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def right_float32(features):
    values = features.astype(np.float32)
    return normalise_rows(np.copysign(np.abs(values) ** 0.5, values))


def right_tiny_epsilon(features):
    roots = compute_signed_root(features)
    return roots / (np.linalg.norm(roots, axis=1, keepdims=True) + 1e-12)


def right_lists(features):
    rows = []
    for row in features:
        total = np.abs(row).sum()
        rows.append(compute_signed_root(row / total).tolist() if total else [0.0] * len(row))
    return rows


def right_usual_epsilon(features):
    roots = np.sign(features) * np.sqrt(np.abs(features))
    return roots / (np.sqrt((roots**2).sum(1))[:, None] + 1e-10)


def wrong_sign_lost(features):
    "signs are lost"
    return normalise_rows(np.sqrt(np.abs(features)))


def wrong_root_of_negatives(features):
    "negative number has no root"
    return normalise_rows(np.sign(features) * np.sqrt(features))


def wrong_length_first(features):
    "after the root"
    return compute_signed_root(normalise_rows(features))


def wrong_not_scaled(features):
    "Euclidean norm of 1"
    return compute_signed_root(features)


def wrong_sum_of_sizes(features):
    "Euclidean norm of 1"
    roots = compute_signed_root(features)
    return roots / np.maximum(np.abs(roots).sum(1, keepdims=True), 1e-30)


def wrong_columns(features):
    "its own values"
    return normalise_rows(compute_signed_root(features).T).T


def wrong_one_length_for_all(features):
    "its own values"
    roots = compute_signed_root(features)
    return roots / (np.linalg.norm(roots) or 1)


def wrong_zero_row(features):
    "row of zeros"
    roots = compute_signed_root(features)
    return roots / np.linalg.norm(roots, axis=1, keepdims=True)


def wrong_epsilon_under_root(features):
    "small constant to each squared norm"
    roots = compute_signed_root(features)
    return roots / np.sqrt((roots**2).sum(1, keepdims=True) + 1e-8)
