from collections import Counter

import numpy as np


def rank_neighbours(train, test):
    train = train.astype("f4")
    return ((train**2).sum(axis=1) - 2 * test.astype("f4") @ train.T).argsort(axis=1)


def take_majority_vote(neighbours):
    return np.array([np.bincount(row).argmax() for row in neighbours])


def right_loop(train, labels, test, k):
    distances = (np.linalg.norm(train.astype("f4") - row, axis=1) for row in test)
    return [
        Counter(labels[distance.argsort()[:k]].tolist()).most_common(1)[0][0]
        for distance in distances
    ]


def right_highest_tie(train, labels, test, k):
    rows = labels[rank_neighbours(train, test)[:, :k]].tolist()
    return np.array([[max(row, key=lambda label: (row.count(label), label))] for row in rows])


def right_tree(train, labels, test, k):
    from scipy.spatial import KDTree

    return take_majority_vote(labels[KDTree(train).query(test, range(1, k + 1))[1]])


def wrong_only_nearest(train, labels, test, k):
    "Only the nearest"
    return labels[rank_neighbours(train, test)[:, 0]]


def wrong_furthest(train, labels, test, k):
    "furthest"
    return take_majority_vote(labels[rank_neighbours(train, test)[:, -k:]])


def wrong_way_round(train, labels, test, k):
    "wrong way round"
    return take_majority_vote(labels[rank_neighbours(test, train)[:, :k]])


def wrong_best_count(train, labels, test, k):
    "update its best count"
    predictions = []
    for row in labels[rank_neighbours(train, test)[:, :k]]:
        best = 0
        for label, count in zip(*np.unique(row, return_counts=True), strict=True):
            if count > best:
                winner = label
        predictions.append(winner)
    return predictions


def wrong_median(train, labels, test, k):
    "average the labels"
    return np.median(labels[rank_neighbours(train, test)[:, :k]], axis=1).astype(int)


def wrong_all_rows(train, labels, test, k):
    "Every training row votes.*out of bounds"
    distances = (np.linalg.norm(train.astype("f4") - row, axis=1) for row in test)
    return take_majority_vote([labels[distance.argpartition(k)[:k]] for distance in distances])


def wrong_overflow(train, labels, test, k):
    "fails on uint8"
    return take_majority_vote(
        [labels[((train - row) ** 2).sum(axis=1).argsort()[:k]] for row in test]
    )


def wrong_old_mode(train, labels, test, k):
    r"one \[0\] is too many"
    from scipy.stats import mode

    return [mode(row)[0][0] for row in labels[rank_neighbours(train, test)[:, :k]]]


def wrong_mode_of_strings(train, labels, test, k):
    "takes only numbers"
    from scipy.stats import mode

    return [int(mode(row.astype(str)).mode) for row in labels[rank_neighbours(train, test)[:, :k]]]


def wrong_three_axes(train, labels, test, k):
    "n x m x d"
    return take_majority_vote(
        labels[((test[:, None] - train.astype(float)) ** 2).sum(axis=2).argsort()[:, :k]]
    )


def wrong_library(train, labels, test, k):
    "KNeighborsClassifier, which is the whole exercise"
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(k).fit(train, labels).predict(test)


def slow_double_loop(train, labels, test, k):
    distances = [[np.sum((x - y) ** 2) for y in train.astype(float)] for x in test]
    return take_majority_vote(labels[np.argsort(distances, axis=1)[:, :k]])


def wrong_rank(train, labels, test, k):
    "index in a list"
    rows = labels[rank_neighbours(train, test)[:, :k]]
    return [np.unique(row, return_counts=True)[1].argmax() for row in rows]


def wrong_manhattan(train, labels, test, k):
    "not Euclidean"
    rows = [labels[abs(train - row * 1.0).sum(axis=1).argsort()[:k]].tolist() for row in test]
    return [Counter(row).most_common(1)[0][0] for row in rows]


def wrong_different_rows_only(train, labels, test, k):
    "Equal training rows are separate"
    train, firsts = np.unique(train, axis=0, return_index=True)
    return take_majority_vote(labels[firsts][rank_neighbours(train, test)[:, :k]])


def wrong_partition_at_k(train, labels, test, k):
    "give them k - 1"
    distances = np.array([np.linalg.norm(train.astype("f4") - row, axis=1) for row in test])
    return take_majority_vote(labels[np.argpartition(distances, k, axis=1)[:, :k]])
