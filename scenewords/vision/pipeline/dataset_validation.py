"""Validate a data set before training: unreadable files, copies and small classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scenewords.utils.arrays import Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.directory import group_copies
from scenewords.vision.images.source import ImageSource

READ_MAX_SIDE = 400
MIN_SIDE = 16
MIN_CLASS_SIZE = 4
RECOMMENDED_CLASS_SIZE = 20


@dataclass(frozen=True, repr=False)
class DatasetValidation:
    dataset: Dataset
    read_errors: dict[int, str]  # By row.
    copies: Sequence[Indices]  # The rows of each group of copies that has one label.
    conflicts: Sequence[Indices]  # The rows of each group of copies that has several labels.
    class_sizes: dict[str, int]  # The number of usable images or groups, counting copies as one.
    usable_rows: Indices

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> DatasetValidation:
        errors = map_in_threads(_get_read_error, dataset.image_sources, "reading")
        read_errors = {row: error for row, error in enumerate(errors) if error}
        is_usable = np.array([error is None for error in errors])

        dataset = group_copies(dataset, cache=True)  # A named set has not been searched yet.
        copies = []
        conflicts = []
        for copy_id in np.flatnonzero(np.bincount(dataset.copy_ids) > 1):
            rows = np.flatnonzero(dataset.copy_ids == copy_id)
            if len(set(dataset.labels[rows])) == 1:
                copies.append(rows)
            else:
                conflicts.append(rows)
                is_usable[rows] = False

        class_sizes = {
            name: len(set(dataset.groups[is_usable & (dataset.labels == label)]))
            for label, name in enumerate(dataset.classes)
        }
        return cls(dataset, read_errors, copies, conflicts, class_sizes, np.flatnonzero(is_usable))

    def select_usable(self) -> Dataset:
        """Exclude unreadable files, label conflicts and small classes. Copies share a group."""
        classes = [name for name, size in self.class_sizes.items() if size >= MIN_CLASS_SIZE]
        if len(classes) < 2:
            raise ScenewordsError(
                f"Training needs two classes with {MIN_CLASS_SIZE} distinct images each; "
                f"{self.dataset.name} has {len(classes)}."
            )
        class_names = np.array(self.dataset.classes)[self.dataset.labels]
        rows = self.usable_rows[np.isin(class_names[self.usable_rows], classes)]
        return replace(
            self.dataset.select_rows(rows),
            classes=tuple(classes),
            labels=np.array([classes.index(name) for name in class_names[rows]]),
        )

    def format_lines(self) -> Iterator[str]:
        """Yield one line for each problem."""
        yield from self.dataset.notes
        for row, error in self.read_errors.items():
            full_path = self.dataset.image_sources[row].name
            yield error.replace(full_path, self.dataset.get_relative_path(row))
        for rows in self.conflicts:
            yield f"One image is in several classes: {self._format_paths(rows)}."
        for rows in self.copies:
            yield f"Copies or near-duplicates: {self._format_paths(rows)}."
        for name, size in self.class_sizes.items():
            if size < RECOMMENDED_CLASS_SIZE:
                yield (
                    f"The class {name} has only {size} distinct images; {MIN_CLASS_SIZE} are "
                    f"required, and {RECOMMENDED_CLASS_SIZE} or more are recommended."
                )

    def _format_paths(self, rows: Indices) -> str:
        return ", ".join(map(self.dataset.get_relative_path, rows))


def _get_read_error(source: ImageSource) -> str | None:
    """Return why an image cannot be used, or None if it can."""
    try:
        height, width = source.read(READ_MAX_SIDE).shape
    except ScenewordsError as error:
        return str(error)
    if min(height, width) < MIN_SIDE:
        return f"{source.name} is only {width} x {height} pixels."
    return None
