import numpy as np


def right_lists(truth, predicted, n_classes):
    table = [[0] * n_classes for _ in range(n_classes)]
    for row, column in zip(truth, predicted, strict=True):
        table[row][column] += 1
    return table


def right_bincount(truth, predicted, n):
    return np.bincount(truth * n + predicted, minlength=n * n).reshape(n, n)


def right_one_hot(truth, predicted, n_classes):
    return np.eye(n_classes, dtype=int)[truth].T @ np.eye(n_classes, dtype=int)[predicted]


def wrong_swapped(truth, predicted, n):
    "Rows and columns are swapped"
    return np.bincount(predicted * n + truth, minlength=n * n).reshape(n, n)


def wrong_fancy_index(truth, predicted, n):
    "counted only once"
    table = np.zeros((n, n), int)
    table[truth, predicted] += 1
    return table


def wrong_fractions(truth, predicted, n):
    "Return counts"
    table = np.eye(n)[truth].T @ np.eye(n)[predicted]
    return table / table.sum(axis=1)[:, None]


def wrong_classes_that_occur(truth, predicted, n):
    "Go by n_classes"
    present = np.unique(truth)
    return [[np.sum((truth == i) & (predicted == j)) for j in present] for i in present]


def wrong_own_range(truth, predicted, n):
    "does not occur still has its row"
    return np.histogram2d(truth, predicted, bins=n)[0]


def wrong_small_type(truth, predicted, n):
    "small integer type"
    table = np.zeros((n, n), np.uint8)
    np.add.at(table, (truth, predicted), 1)
    return table


def wrong_hard_coded_size(truth, predicted, n):
    "number 15 is hard-coded"
    table = np.zeros((15, 15), int)
    np.add.at(table, (truth, predicted), 1)
    return table


def wrong_library(truth, predicted, n):
    "confusion_matrix, which is the whole exercise"
    from sklearn import metrics

    return metrics.confusion_matrix(truth, predicted, labels=range(n))


def wrong_float_counts(truth, predicted, n_classes):
    "dtype is float64. The docstring requires integers"
    return np.eye(n_classes)[truth].T @ np.eye(n_classes)[predicted]
