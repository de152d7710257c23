"""The lesson objects behind the page's explorers."""

from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from scenewords.course.registry import Course
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.notebook.lessons.classic import split_lesson_images
from scenewords.notebook.lessons.dino import DinoLesson
from scenewords.notebook.lessons.image_set import Images, format_dataset_title
from scenewords.notebook.lessons.infrared import InfraredLesson
from scenewords.notebook.lessons.landmarks import LandmarkLesson
from scenewords.runtime import Implementation
from scenewords.runtime.discovery import find_implementation_directory, find_workspace_root
from scenewords.utils.arrays import Floats
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.images.reading import MAX_SIDE
from scenewords.vision.pipeline.pipeline import Pipeline

CUSTOM_MAX_SIDE = 320  # For data other than the lessons', whose images are about this size.
DEFAULT_PER_IMAGE = 10
MIN_SAMPLE_COUNT = 4000


class PageLesson(BaseLesson):
    """A lesson that checks an exercise only when it is first required, so it opens quickly.

    Outside a workspace, it runs the code that came with the toolkit.
    """

    def __init__(self, course: Course, **options: Any) -> None:
        has_workspace = find_workspace_root(Path.cwd()) is not None
        super().__init__(
            min(course.lessons),
            work=None if has_workspace else find_implementation_directory(None),
            course=replace(course, precomputed={}),  # They cover no image that the user selects.
            notebook_progress=False,
            **options,
        )

    def require_exercises(self, *names: str) -> None:
        """Raise `UnfinishedExerciseError` if one of `names` fails, and there is no reference."""
        self._dispatcher.resolve_exercises(*names)

    def format_caption(self, data: str | None = None, uses_code: bool = True) -> str:
        """Name no exercise: outside a cell, those behind one figure are not tracked."""
        caption = super().format_caption(data, uses_code=False)
        if uses_code and self._provenance.substituted_exercises:
            caption += " The reference stands in for unfinished exercises."
        return caption

    @property
    def _taught_exercises(self) -> list[str]:
        return []


class SceneLesson(PageLesson, DinoLesson):
    """The five steps and the learned descriptors. `data` is a result of `select_dataset`."""

    def __init__(self, course: Course, data: Dataset | str | None) -> None:
        self._custom_dataset = data if isinstance(data, Dataset) else None
        self._max_side = CUSTOM_MAX_SIDE if self._custom_dataset else MAX_SIDE
        super().__init__(course, data=data if isinstance(data, str) else None)

    def vocabulary(self, images: Images, **settings: object) -> Floats:
        """Sample more descriptors from each of a few `images`, so that k-means has enough."""
        per_image = max(DEFAULT_PER_IMAGE, ceil(MIN_SAMPLE_COUNT / len(images)))
        return super().vocabulary(images, per_image=per_image, **settings)

    def format_caption(self, data: str | None = None, uses_code: bool = True) -> str:
        return super().format_caption(data or format_dataset_title(self.data), uses_code)

    def _load_dataset(self, name: str | None) -> Dataset:
        return self._custom_dataset or super()._load_dataset(name)

    def _prepare_images(self, dataset: Dataset) -> list[str]:
        if self._custom_dataset:
            assert dataset.is_test is not None
            self.train = Images(dataset, np.flatnonzero(~dataset.is_test), self._max_side)
            self.validation = Images(dataset, np.flatnonzero(dataset.is_test), self._max_side)
        else:
            self.train, self.validation, _ = split_lesson_images(dataset)
        return [f"{len(self.train):,} training and {len(self.validation):,} validation images"]

    def _create_pipeline(self, settings: dict[str, object], impl: Implementation) -> Pipeline:
        return super()._create_pipeline({"max_side": self._max_side, **settings}, impl)


class RoadLesson(PageLesson, InfraredLesson):
    """The infrared paper."""


class BuildingLesson(PageLesson, LandmarkLesson):
    """The landmark paper."""
