"""Stratified, grouped cross-validation folds, and class-balanced subsampling."""

import numpy as np

from scenewords.utils.arrays import Indices


def assign_folds(
    labels: Indices, groups: Indices, n_folds: int, seed: int, *, balance_sizes: bool = True
) -> Indices:
    """Return the fold of each image. All images of a group are in one fold.

    In order of decreasing size, each group is assigned to the fold with the fewest images of the
    group's classes. A tie goes to the smallest fold if `balance_sizes`, else to the first. This is
    the method of scikit-learn's StratifiedGroupKFold, whose import alone would slow a run by 20%.

    >>> assign_folds(np.array([0, 0, 1, 1]), np.array([5, 6, 5, 6]), 2, seed=0).tolist()
    [0, 1, 0, 1]
    """
    _, first_rows, groups = np.unique(groups, return_index=True, return_inverse=True)
    group_count = len(first_rows)
    class_count = labels.max() + 1
    counts = np.zeros((group_count, class_count))
    np.add.at(counts, (groups, labels), 1)
    class_fractions = counts / counts.sum(axis=0).clip(1)
    group_sizes = counts.sum(axis=1)

    # Ordering groups by first appearance makes the folds independent of the groups' ids.
    shuffled_groups = np.random.default_rng(seed).permutation(first_rows.argsort())
    size_order = np.argsort(-group_sizes[shuffled_groups], kind="stable")
    fold_fractions = np.zeros((n_folds, class_count))
    fold_sizes = np.zeros(n_folds)
    fold_by_group = np.empty(group_count, int)
    for group in shuffled_groups[size_order]:
        overlaps = fold_fractions @ class_fractions[group]
        fold = np.lexsort([fold_sizes, overlaps])[0] if balance_sizes else overlaps.argmin()
        fold_by_group[group] = fold
        fold_fractions[fold] += class_fractions[group]
        fold_sizes[fold] += group_sizes[group]
    return fold_by_group[groups]


def sample_balanced(labels: Indices, count: int, seed: int) -> Indices:
    """Return up to `count` sorted random indices, sampled round-robin from the classes."""
    order = np.random.default_rng([seed, 2]).permutation(len(labels))
    shuffled_labels = labels[order]
    ranks_in_class = np.empty(len(labels), int)
    for label in np.unique(labels):
        is_in_class = shuffled_labels == label
        ranks_in_class[is_in_class] = np.arange(is_in_class.sum())
    return np.sort(order[ranks_in_class.argsort(kind="stable")[:count]])
