"""A data set: images with their labels, groups and split."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scenewords.utils.arrays import Indices
from scenewords.utils.text import format_truncated_list, normalize_name
from scenewords.vision.datasets.partitions import merge_partitions
from scenewords.vision.images.source import ImageSource

MAX_LISTED_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Dataset:
    """Images with their classes. The arrays have an entry for each image."""

    name: str
    directory: Path
    classes: tuple[str, ...]
    image_sources: list[ImageSource] = field(repr=False)
    labels: Indices = field(repr=False)
    copy_ids: Indices = field(repr=False)  # Copies of one image share an id.
    listed_groups: Indices | None = field(repr=False)  # From groups.csv, if there is one.
    is_test: NDArray[np.bool] | None = field(repr=False)  # None if there is no given split.
    notes: tuple[str, ...] = ()
    description: str = ""
    credit: str = ""

    @cached_property
    def groups(self) -> Indices:
        """The group id of each image, from copies and groups.csv. No split divides a group."""
        if self.listed_groups is None:
            return self.copy_ids
        return merge_partitions(self.copy_ids, self.listed_groups)

    @property
    def paths(self) -> list[Path]:
        return [Path(source.name) for source in self.image_sources]

    @property
    def title(self) -> str:
        return f"{len(self.image_sources):,} images of {self._full_name}"

    @property
    def _full_name(self) -> str:
        return f"{self.name} ({self.description})" if self.description else self.name

    def get_image_sources(self, rows: Indices) -> list[ImageSource]:
        return [self.image_sources[row] for row in rows]

    def select_rows(self, rows: Indices) -> Dataset:
        """Return the subset at `rows`, without a split."""
        return replace(
            self,
            image_sources=self.get_image_sources(rows),
            labels=self.labels[rows],
            copy_ids=self.copy_ids[rows],
            listed_groups=None if self.listed_groups is None else self.groups[rows],
            is_test=None,
        )

    def get_relative_path(self, row: int) -> str:
        """Return an image's path relative to the data set, which is the same on any machine."""
        path = Path(self.image_sources[row].name)
        return normalize_name(path.relative_to(self.directory).as_posix())

    def find_missing_classes(self, rows: Indices) -> list[str]:
        """Return the classes that have no image among `rows`."""
        present_labels = set(self.labels[rows])
        return [name for label, name in enumerate(self.classes) if label not in present_labels]

    def format_summary(self) -> str:
        size = f"{len(self.image_sources):,} images of {len(self.classes)} classes"
        names = format_truncated_list(self.classes, MAX_LISTED_CLASSES)
        return f"Data: {self._full_name}, {size}, in {self.directory}. Classes: {names}."
