import numpy as np


def right_loop(confusion):
    accuracies = [row[index] / sum(row) for index, row in enumerate(confusion.tolist()) if sum(row)]
    return sum(accuracies) / len(accuracies)


def right_nanmean(confusion):
    return np.nanmean(np.diag(confusion) / confusion.sum(axis=1))


def right_float32(confusion):
    table = confusion.astype(np.float32)
    sizes = table.sum(axis=1, keepdims=True)
    return np.trace(table / np.maximum(sizes, 1)) / np.count_nonzero(sizes)


def wrong_overall_accuracy(confusion):
    "overall accuracy"
    return np.diag(confusion).sum() / np.sum(confusion)


def wrong_precision(confusion):
    "column sums, which count the images that were given each label"
    return np.nanmean(np.diag(confusion) / confusion.sum(axis=0))


def wrong_broadcast(confusion):
    "0 / 0"
    return np.mean(np.diag(confusion / confusion.sum(axis=1)))


def wrong_absent_as_zero(confusion):
    "without images counts"
    return np.mean(np.diag(confusion) / (confusion.sum(axis=1) + 1e-12))


def wrong_drops_zeros(confusion):
    "no right answers"
    accuracies = np.diag(confusion) / np.maximum(confusion.sum(axis=1), 1)
    return accuracies[accuracies > 0].mean()


def wrong_percent(confusion):
    "percentage"
    return 100 * np.nanmean(np.diag(confusion) / confusion.sum(axis=1))


def wrong_rounded(confusion):
    "expected"
    return round(np.nanmean(np.diag(confusion) / confusion.sum(axis=1)), 3)


def wrong_small_error(confusion):
    r"expected 0\.65 got 0\.65002"
    return np.nanmean(np.diag(confusion) / confusion.sum(axis=1)) + 2e-5
