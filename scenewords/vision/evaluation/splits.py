"""Split a data set into training and test images: as given, by hold-out or into folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scenewords.utils.arrays import Array, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import format_truncated_list
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.evaluation.folds import assign_folds

HOLD_OUT_FOLD_COUNT = 4  # One of these folds is the test set.


@dataclass(frozen=True, eq=False)
class SplitPlan:
    """The splits of one run, as rows of its data set."""

    splits: Sequence[tuple[Indices, Indices]]  # (train, test)
    summary: str
    duplicates: Indices  # Test images excluded because they are copies of a training image.
    notes: list[str]

    @property
    def train_rows(self) -> Indices:
        return np.unique(np.concatenate([train for train, _ in self.splits]))

    @property
    def test_rows(self) -> Indices:
        return np.concatenate([test for _, test in self.splits])


def plan_splits(dataset: Dataset, folds: int | None, seed: int) -> SplitPlan:
    """Split into `folds` if given, else as the data set does, else by holding out a quarter."""
    splits = []
    excluded_rows = []
    for is_test in _create_test_masks(dataset, folds, seed):
        train_rows = np.flatnonzero(~is_test)
        is_duplicate = is_test & np.isin(dataset.copy_ids, dataset.copy_ids[train_rows])
        test_rows = np.flatnonzero(is_test & ~is_duplicate)
        _validate_split(dataset, train_rows, test_rows)
        splits.append((train_rows, test_rows))
        excluded_rows.append(np.flatnonzero(is_duplicate))
    duplicates = np.concatenate(excluded_rows)
    first_train_rows, _ = splits[0]
    all_test_rows = np.concatenate([test_rows for _, test_rows in splits])

    notes = []
    if len(duplicates):
        notes.append(_describe_duplicates(dataset, first_train_rows, duplicates))
    copy_count = len(dataset.copy_ids) - len(set(dataset.copy_ids))
    if copy_count and (folds or dataset.is_test is None):
        notes.append(
            f"Files that are copies of another, and never tested against it: {copy_count:,}."
        )
    if untested_classes := dataset.find_missing_classes(all_test_rows):
        names = format_truncated_list(untested_classes)
        notes.append(f"No test images, so not in the accuracy: {names}.")

    test_count = len(all_test_rows)
    if folds:
        summary = f"{folds} folds test {test_count:,} images; the saved model trains on all."
    else:
        sizes = f"{len(first_train_rows):,} training and {test_count:,} test images"
        summary = f"{sizes}, split {_describe_split_method(dataset, seed)}."
    return SplitPlan(splits, summary, duplicates, notes)


def _describe_split_method(dataset: Dataset, seed: int) -> str:
    if dataset.is_test is not None:
        return "as given"
    if len(set(dataset.groups)) < len(set(dataset.copy_ids)):
        return f"by group, with seed {seed}"
    return f"at random, with seed {seed}"


def _describe_duplicates(dataset: Dataset, train_rows: Indices, duplicates: Indices) -> str:
    digests = {source.digest for source in dataset.get_image_sources(train_rows)}
    is_exact = all(source.digest in digests for source in dataset.get_image_sources(duplicates))
    relation = "identical" if is_exact else "identical or nearly identical"
    return f"Left out of the test set as {relation} to a training file: {len(duplicates):,}."


def _create_test_masks(dataset: Dataset, folds: int | None, seed: int) -> list[Array]:
    """Return, for each split, a boolean mask of its test images."""
    if folds is None and dataset.is_test is not None:
        return [dataset.is_test]
    group_count = len(set(dataset.groups))
    if folds is not None and not 2 <= folds <= group_count:
        raise ScenewordsError(
            f"folds must be from 2 to {group_count}, the number of groups or distinct images, "
            f"not {folds}."
        )
    for label, name in enumerate(dataset.classes):
        if len(set(dataset.groups[dataset.labels == label])) < 2:
            raise ScenewordsError(
                f"The class '{name}' has only one image or group, counting copies as one; it "
                "needs one to train on and another to test. `scenewords data check` lists copies."
            )
    if folds:
        fold_indices = assign_folds(dataset.labels, dataset.groups, folds, seed)
        return [fold_indices == index for index in range(folds)]
    # Each class starts in fold 0, so even a class of two has one to train on and one in fold 1.
    fold_indices = assign_folds(
        dataset.labels, dataset.groups, HOLD_OUT_FOLD_COUNT, seed, balance_sizes=False
    )
    return [fold_indices == 1]


def _validate_split(dataset: Dataset, train_rows: Indices, test_rows: Indices) -> None:
    if not len(test_rows):
        raise ScenewordsError(
            "The test set is empty: every test image is a copy of a training image."
        )
    if untrained_classes := dataset.find_missing_classes(train_rows):
        raise ScenewordsError(
            f"The split leaves no training images of: {format_truncated_list(untrained_classes)}."
        )
    groups = dataset.listed_groups
    if groups is None:
        return
    leaked_rows = test_rows[np.isin(groups[test_rows], groups[train_rows])]
    if len(leaked_rows):
        raise ScenewordsError(
            f"{dataset.image_sources[leaked_rows[0]].name} is a test image, but groups.csv puts it "
            "in a group with training images. Move each group to one side, or use --folds."
        )
