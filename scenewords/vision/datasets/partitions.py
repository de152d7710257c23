"""Partitions of images into groups, each held as an array with a group id for every image."""

from collections.abc import Hashable, Iterable

import numpy as np

from scenewords.utils.arrays import Indices


class DisjointSet:
    """Union-find on the integers below `size`. Importing SciPy's would slow every run."""

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def merge(self, first: int, second: int) -> None:
        low, high = sorted([self._find_root(first), self._find_root(second)])
        self._parents[high] = low

    def is_merged(self, first: int, second: int) -> bool:
        return self._find_root(first) == self._find_root(second)

    def get_ids(self) -> Indices:
        """Return the set of each element. Sets are numbered by first appearance."""
        return number_keys(map(self._find_root, range(len(self._parents))))

    def _find_root(self, element: int) -> int:
        parents = self._parents
        while parents[element] != element:
            parents[element] = parents[parents[element]]
            element = parents[element]
        return element


def number_keys(keys: Iterable[Hashable]) -> Indices:
    """Give equal keys the same id, in order of first appearance.

    >>> number_keys("baab").tolist()
    [0, 1, 1, 0]
    """
    ids: dict[Hashable, int] = {}
    return np.array([ids.setdefault(key, len(ids)) for key in keys], int)


def merge_partitions(*partitions: Indices) -> Indices:
    """Return the finest partition that splits no group of any of `partitions`.

    >>> merge_partitions(np.array([0, 0, 1, 2]), np.array([5, 6, 6, 7])).tolist()
    [0, 0, 0, 1]
    """
    groups = DisjointSet(len(partitions[0]))
    for partition in partitions:
        first_rows: dict[int, int] = {}
        for row, group_id in enumerate(partition.tolist()):
            groups.merge(first_rows.setdefault(group_id, row), row)
    return groups.get_ids()
