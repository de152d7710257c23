import numpy as np


def compute_moments(features, labels, classes, compute_variance=np.var):
    groups = [features[labels == label] for label in classes]
    return np.array([g.mean(0) for g in groups]), np.array(
        [compute_variance(g, axis=0) for g in groups]
    )


def right_float32(features, labels, n_classes, floor):
    means, variances = compute_moments(features.astype(np.float32), labels, range(n_classes))
    return means, variances + floor * variances.mean()


def right_mean_of_squares(features, labels, n_classes, floor):
    weights = np.eye(n_classes)[labels].T / np.bincount(labels)[:, None]
    means = weights @ features
    variances = (weights @ features.astype(float) ** 2 - means**2).clip(0)
    return means, variances + floor * variances.mean()


def right_running_lists(features, labels, n_classes, floor):
    means, squares = np.zeros((2, n_classes, features.shape[1]))
    seen = np.zeros(n_classes)
    for row, label in zip(features, labels, strict=True):
        seen[label] += 1
        step = row - means[label]
        means[label] += step / seen[label]
        squares[label] += step * (row - means[label])
    variances = squares / seen[:, None]
    return means.tolist(), (variances + floor * variances.mean()).tolist()


def wrong_deviation(features, labels, n_classes, floor):
    "standard deviations"
    means, variances = compute_moments(features, labels, range(n_classes), np.std)
    return means, variances + floor * variances.mean()


def wrong_sample_variance(features, labels, n_classes, floor):
    "divides by n - 1"
    means, variances = compute_moments(features, labels, range(n_classes))
    sizes = np.bincount(labels)[:, None]
    variances = variances * sizes / np.maximum(sizes - 1, 1)
    return means, variances + floor * variances.mean()


def wrong_floor_by_class(features, labels, n_classes, floor):
    "one number for all"
    means, variances = compute_moments(features, labels, range(n_classes))
    return means, variances + floor * variances.mean(1, keepdims=True)


def wrong_floor_as_minimum(features, labels, n_classes, floor):
    "not only to the small ones"
    means, variances = compute_moments(features, labels, range(n_classes))
    return means, np.maximum(variances, floor * variances.mean())


def wrong_bare_floor(features, labels, n_classes, floor):
    "is a factor"
    means, variances = compute_moments(features, labels, range(n_classes))
    return means, variances + floor


def wrong_order_of_appearance(features, labels, n_classes, floor):
    "Row c must be class c"
    means, variances = compute_moments(features, labels, dict.fromkeys(labels.tolist()))
    return means, variances + floor * variances.mean()


def wrong_epsilon(features, labels, n_classes, floor):
    "small constant to the variances"
    m, v = compute_moments(features, labels, range(n_classes))
    return m, v + floor * v.mean() + 1e-6


def wrong_last_image_only(features, labels, n_classes, floor):
    "keeps only its last image"
    means, variances = np.zeros((2, n_classes, features.shape[1]))
    weights = 1 / np.bincount(labels)[labels, None]
    means[labels] += weights * features
    variances[labels] += weights * (features - means[labels]) ** 2
    return means, variances + floor * variances.mean()


def wrong_one_pass_variance(features, labels, n_classes, floor):
    "differ by little, compared with their size"
    groups = [features[labels == label] for label in range(n_classes)]
    means = np.array([group.mean(axis=0) for group in groups])
    variances = np.array([(group**2).mean(axis=0) for group in groups]) - means**2
    return means, variances + floor * variances.mean()
