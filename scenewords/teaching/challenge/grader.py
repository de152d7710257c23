"""The `TaskGrader` of the challenge."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scenewords.course.loading import load_course
from scenewords.course.registry import Course
from scenewords.grading.challenge.images import ChallengeImages
from scenewords.grading.challenge.results import TASK_NAME, create_exercise_result
from scenewords.grading.challenge.runner import run_entry
from scenewords.grading.challenge.settings import (
    DEFAULT_SETTINGS,
    ENTRY_FILE,
    SETTINGS_FILE,
    ChallengeSettings,
    parse_settings,
    read_released_settings,
)
from scenewords.grading.worker_process import WorkerProcess
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.challenge.nicknames import generate_nickname, read_nickname
from scenewords.teaching.tasks import TaskResult
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.hashing import hash_code, hash_value
from scenewords.vision.descriptors.sift_bundle import create_sift_bundle
lazy from scenewords.notebook.lessons.challenge_data import select_graded_images
lazy from scenewords.vision.datasets.dataset import Dataset
lazy from scenewords.vision.datasets.registry import DATASETS, load_dataset

# Only in gradescope.zip.
IMAGES_FILE = "course/challenge-images.npz"
NICKNAME_KEY_FILE = "course/challenge-nickname-key.json"
MAX_IMAGE_BYTES = 90 * 10**6  # Compressed. They must fit one message to the worker.
ROOT_MODULES = (  # These are hashed with everything that they import.
    "scenewords.grading.challenge.runner",
    "scenewords.runtime.worker.server",
    "scenewords.teaching.challenge.nicknames",
    "scenewords.teaching.sandbox",
    "scenewords.vision.descriptors.sift_bundle",
    "scenewords.vision.evaluation.splits",
)
LEAF_MODULES = (
    __name__,
    "scenewords.notebook.lessons.challenge_data",
    "scenewords.notebook.lessons.classic",
    "scenewords.notebook.lessons.image_set",
)


@dataclass(frozen=True)
class ChallengeGrader:
    course: Course
    settings: ChallengeSettings
    images: ChallengeImages
    nickname_key: str
    launch: type[WorkerProcess]

    @classmethod
    def validate_settings(cls, assignment: Assignment) -> None:
        cls.read_settings(assignment)

    @classmethod
    def read_settings(cls, assignment: Assignment) -> ChallengeSettings:
        return parse_settings(assignment.task_settings.get(TASK_NAME, {}))

    @classmethod
    def get_cache_key(cls, assignment: Assignment) -> str:
        settings = cls.read_settings(assignment)
        dataset = _load_dataset(settings.data, assignment)
        digests = [source.digest for source in dataset.image_sources]
        data = [digests, dataset.labels, dataset.groups, dataset.is_test]
        code = [hash_code(module) for module in ROOT_MODULES]
        code += [hash_code(module, recursive=False) for module in LEAF_MODULES]
        return hash_value([code, data, settings, assignment.read_or_create_seed()])

    @classmethod
    def from_assignment(
        cls, assignment: Assignment, launch: type[WorkerProcess]
    ) -> ChallengeGrader:
        settings = cls.read_settings(assignment)
        seed = assignment.read_or_create_seed()
        rng = np.random.default_rng(int(hash_value([seed, "challenge images"]), 16))
        images = select_graded_images(_load_dataset(settings.data, assignment), settings, rng)
        byte_count = sum(map(len, [*images.train_files, *images.test_files]))
        if byte_count > MAX_IMAGE_BYTES:
            raise ScenewordsError(
                f"The images of [challenge] take {byte_count / 10**6:.0f} MB, and the limit is "
                f"{MAX_IMAGE_BYTES // 10**6} MB. Lower the numbers of images per class."
            )
        nickname_key = hash_value([seed, "challenge nicknames"])
        return cls(assignment.create_course({}), settings, images, nickname_key, launch)

    @classmethod
    def from_release(cls, source_root: Path, launch: type[WorkerProcess]) -> ChallengeGrader:
        course = load_course(source_root)
        settings = read_released_settings(course)
        assert settings
        images = ChallengeImages.from_file(source_root / IMAGES_FILE)
        nickname_key = json.loads((source_root / NICKNAME_KEY_FILE).read_bytes())
        return cls(course, settings, images, nickname_key, launch)

    def collect_student_files(self) -> dict[str, bytes]:
        return {SETTINGS_FILE: self.settings.to_json()}

    def collect_gradescope_files(self) -> dict[str, bytes]:
        return self.collect_student_files() | {
            IMAGES_FILE: self.images.to_bytes(),
            NICKNAME_KEY_FILE: json.dumps(self.nickname_key).encode(),
        }

    def grade_submission(
        self, sources: Mapping[str, bytes], student_ids: Sequence[str]
    ) -> TaskResult:
        """Score the private test images. A failed run has no `details`, so it is not ranked."""
        run = run_entry(
            sources, self.images, self.settings, self.course, create_sift_bundle(), self.launch
        )
        task = self.course.tasks[TASK_NAME]
        result = create_exercise_result(
            task, run, run.private_accuracy, "private test images", self.settings
        )
        if run.error:
            return TaskResult(result, {}, f"{run.error} Run `scenewords check challenge`.")
        nickname = read_nickname(sources[ENTRY_FILE])
        details = {
            "nickname": nickname or generate_nickname(student_ids, self.nickname_key),
            "public_accuracy": run.public_accuracy,
            "private_accuracy": run.private_accuracy,
            "cpu_seconds": round(run.cpu_seconds, 1),
            "megabytes": round(run.megabytes),
        }
        interim_message = (
            f"{run.public_accuracy:.1%} on the public test images, in {run.cpu_seconds:.0f} of "
            f"{self.settings.seconds:g} seconds of processor time. Your points come from the "
            "private test images."
        )
        return TaskResult(result, details, interim_message)


def _load_dataset(data: str, assignment: Assignment) -> Dataset:
    """Never fall back on other data, which could differ between `release` and `grade`."""
    if data in DEFAULT_SETTINGS:
        if not DATASETS[data].is_ready():
            raise ScenewordsError(
                f"The challenge is graded on {data}, which is not here. Run `scenewords data fetch "
                f'{data}`, or put data = "sample" under [challenge] in {assignment.file.name} for '
                "synthetic images."
            )
        return load_dataset(data)
    directory = assignment.file.parent / Path(data).expanduser()
    if not directory.is_dir():
        raise ScenewordsError(
            f'\'data\' of [challenge] must be "scenes15", "sample" or a directory, and there is no '
            f"directory {directory}."
        )
    return load_dataset(directory.absolute())
