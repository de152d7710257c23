"""Labelled images, as a lesson's cells see them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, overload

import numpy as np

from scenewords.utils.arrays import Array, Indices
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.registry import DATASETS
from scenewords.vision.images.reading import MAX_SIDE
from scenewords.vision.images.source import ImageSource

DATASET_QUALIFIERS = ("synthetic", "model-labelled", "visible light")
NO_LABEL = -1  # Of an image whose class is unknown.


@dataclass(frozen=True, eq=False)
class Images:
    """A sequence of greyscale images, each read on access."""

    dataset: Dataset = field(repr=False)
    rows: Indices
    max_side: int = MAX_SIDE

    @classmethod
    def from_dataset(cls, dataset: Dataset, max_side: int = MAX_SIDE) -> Images:
        return cls(dataset, np.arange(len(dataset.image_sources)), max_side)

    @property
    def labels(self) -> Indices:
        return self.dataset.labels[self.rows]

    @property
    def groups(self) -> Indices:
        return self.dataset.groups[self.rows]

    @property
    def title(self) -> str:
        """What a figure's caption calls these images."""
        return f"{format_dataset_title(self.dataset.name)}, {len(self):,} images"

    @property
    def image_sources(self) -> list[ImageSource]:
        return self.dataset.get_image_sources(self.rows)

    def get_class_name(self, index: int) -> str:
        """Return the true class of ``self[index]``."""
        label = self.labels[index]
        return "unknown" if label == NO_LABEL else self.dataset.classes[label]

    def of(self, name: str) -> Images:
        """Return the images of one class."""
        return self[self.where(name)]

    def where(self, name: str) -> Indices:
        """Return the indices of one class's images."""
        return np.flatnonzero(self.labels == get_class_label(name, self.dataset.classes))

    def split(
        self, per_class: int, rng: np.random.Generator | None = None
    ) -> tuple[Images, Images]:
        """Return `per_class` images of each class, the first or sampled by `rng`, and the rest."""
        if per_class < 1:
            raise ScenewordsError(f"per_class must be 1 or more, not {per_class}.")
        order = rng.permutation(len(self)) if rng else np.arange(len(self))
        labels = self.labels[order]
        is_selected = np.zeros(len(self), bool)
        for label in np.unique(labels):
            is_selected[order[labels == label][:per_class]] = True
        return self[is_selected], self[~is_selected]

    def as_dataset(self) -> Dataset:
        """Return a data set of only these images."""
        return self.dataset.select_rows(self.rows)

    def create_split_dataset(self, test: Images) -> Dataset:
        """Return a data set that trains on these images, and tests on `test`."""
        rows = np.concatenate([self.rows, test.rows])
        return replace(self.dataset.select_rows(rows), is_test=np.arange(len(rows)) >= len(self))

    def first(self, per_class: int) -> Images:
        return self.split(per_class)[0]

    def read_colour(self, index: int | np.integer) -> Array:
        """Return ``self[index]`` for display: as (height, width, 3) RGB, if it has colour."""
        return self.dataset.image_sources[self.rows[index]].read(self.max_side, colour=True)

    @overload
    def __getitem__(self, index: int | np.integer) -> Array: ...
    @overload
    def __getitem__(self, index: slice | Array | list[int]) -> Images: ...
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int | np.integer):
            return (
                self.dataset.image_sources[self.rows[index]].read(self.max_side).astype(np.float32)
            )
        return replace(self, rows=self.rows[index])

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def __len__(self) -> int:
        return len(self.rows)

    def __add__(self, other: Images) -> Images:
        return replace(self, rows=np.union1d(self.rows, other.rows))

    def __repr__(self) -> str:
        return f"<{len(self):,} images of {self.dataset.name}>"


def read_for_display(images: Iterable[Array]) -> list[Array]:
    """Return `Images` with their colour, or any other arrays unchanged."""
    if isinstance(images, Images):
        return [images.read_colour(index) for index in range(len(images))]
    return list(images)


def format_dataset_title(name: str) -> str:
    """Return a data set's name, with the qualifiers that every figure of it must show."""
    description = DATASETS[name].description if name in DATASETS else ""
    qualifiers = [qualifier for qualifier in DATASET_QUALIFIERS if qualifier in description]
    return f"{name} ({', '.join(qualifiers)})" if qualifiers else name


def get_class_label(name: str, classes: tuple[str, ...]) -> int:
    """Return a class's index. Case is ignored, since it differs between the data sets."""
    lower_case_classes = [class_name.lower() for class_name in classes]
    if name.lower() not in lower_case_classes:
        raise create_unknown_name_error("class", name, classes)
    return lower_case_classes.index(name.lower())
