"""Lesson 14 and `scenewords check challenge`: score an entry on validation images."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from scenewords.course.registry import Course
from scenewords.grading.challenge.images import ChallengeImages, alter_image
from scenewords.grading.challenge.results import TASK_NAME, RunResult, create_exercise_result
from scenewords.grading.challenge.runner import run_entry
from scenewords.grading.challenge.settings import (
    DEFAULT_SETTINGS,
    ChallengeSettings,
    read_released_settings,
)
from scenewords.grading.results import Scorecard
from scenewords.notebook.display.callout import Callout
from scenewords.notebook.lessons.base import HINT_CALL, show_progress
from scenewords.notebook.lessons.challenge_data import select_validation_images
from scenewords.notebook.lessons.classic import Lesson
from scenewords.notebook.lessons.image_set import format_dataset_title
from scenewords.runtime.worker.loader import read_sources
from scenewords.utils.arrays import Array
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.registry import load_dataset, load_default_dataset
from scenewords.vision.descriptors.sift_bundle import create_sift_bundle


@dataclass
class EntryValidator:
    """Runs an entry as grading does, but on the validation images of `dataset`."""

    course: Course
    dataset: Dataset
    _latest_images: dict[int, ChallengeImages] = field(default_factory=dict)  # By seed.

    @classmethod
    def from_course(cls, course: Course) -> EntryValidator:
        """Use the data of the assignment if it is on disk, else the lessons' default."""
        released = read_released_settings(course)
        if released and released.data == "sample":
            return cls(course, load_dataset("sample"))
        return cls(course, load_default_dataset("scenes15"))

    @property
    def settings(self) -> ChallengeSettings:
        """Those of the assignment. On other data, its limits with that data's default tiers."""
        defaults = DEFAULT_SETTINGS[self.dataset.name]
        released = read_released_settings(self.course) or defaults
        if released.data == self.dataset.name:
            return released
        return defaults._replace(
            seconds=released.seconds,
            megabytes=released.megabytes,
            code_kilobytes=released.code_kilobytes,
        )

    def describe_other_data(self) -> str:
        """Return a warning if grading uses another data set, or else ""."""
        released = read_released_settings(self.course)
        if not released or released.data == self.dataset.name:
            return ""
        remedy = " Run `scenewords data fetch scenes15`." if released.data == "scenes15" else ""
        return (
            f"Grading uses other images ({released.data}), so your score and time will differ. "
            f"Its tiers: {released.format_tiers()}.{remedy}"
        )

    def run_entry(self, directory: Path, seed: int = 0) -> RunResult:
        if seed not in self._latest_images:
            rng = np.random.default_rng(seed)
            self._latest_images = {seed: select_validation_images(self.dataset, self.settings, rng)}
        images = self._latest_images[seed]
        sources = read_sources(directory)
        return run_entry(sources, images, self.settings, self.course, create_sift_bundle())

    def create_scorecard(self, run: RunResult) -> Scorecard:
        image_name = f"validation images of {format_dataset_title(self.dataset.name)}"
        task = self.course.tasks[TASK_NAME]
        result = create_exercise_result(task, run, run.accuracy, image_name, self.settings)
        printed_output = run.printed_output and f"It printed:\n{run.printed_output.rstrip()}"
        lines = filter(None, [result.message, printed_output, self.describe_other_data()])
        return Scorecard({TASK_NAME: replace(result, message="\n".join(lines))}, HINT_CALL)


class ChallengeLesson(Lesson):
    """Open lesson 14. See `BaseLesson` for the options."""

    def check(self, choice: str | None = None) -> Scorecard:
        """Score the entry as it is saved now, or check the earlier exercise `choice`."""
        if choice not in (None, TASK_NAME):
            return super().check(choice)
        return self._validator.create_scorecard(self._run_validation(0))

    def run_entry(self, seed: int = 0) -> RunResult:
        """Score the entry, and return its `accuracy`, `cpu_seconds`, `megabytes` and `error`.

        `seed` selects the training images and all alterations.
        """
        run = self._run_validation(seed)
        print(self._validator.create_scorecard(run).results[TASK_NAME])
        return run

    def show_rules(self) -> Callout:
        settings = self._validator.settings
        class_count = len(self.classes)
        test_count = class_count * (settings.public_per_class + settings.private_per_class)
        return Callout(
            "info",
            f"Train on {class_count * settings.train_per_class:,} images and label {test_count:,}.",
            f"Limits: {settings.format_limits()}.",
            f"Tiers: {settings.format_tiers()}.",
            self._validator.describe_other_data(),
        )

    def alter_image(self, image: Array, rng: np.random.Generator) -> Array:
        """Return `image` as an entry might receive it."""
        return alter_image(image, rng)

    @show_progress
    def _run_validation(self, seed: int) -> RunResult:
        return self._validator.run_entry(self._submission.directory, seed)

    def _load_dataset(self, name: str | None) -> Dataset:
        if name:
            self._validator = EntryValidator(self.course, load_dataset(name))
        else:
            self._validator = EntryValidator.from_course(self.course)
        return self._validator.dataset
