"""Select the challenge's images from a data set: for grading, or for a student's validation."""

import numpy as np

from scenewords.grading.challenge.images import ChallengeImages
from scenewords.grading.challenge.settings import ChallengeSettings
from scenewords.notebook.lessons.classic import split_lesson_images
from scenewords.notebook.lessons.image_set import Images
from scenewords.utils.arrays import Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.datasets.dataset import Dataset

MAX_SIDE = 320  # Larger photographs are reduced, so that the default budget suits any data.


def select_graded_images(
    dataset: Dataset, settings: ChallengeSettings, rng: np.random.Generator
) -> ChallengeImages:
    """Sample the training images, and disjoint public and private parts of the test images."""
    train, validation, test = split_lesson_images(dataset)
    _require_images(train + validation, settings.train_per_class, "training", "train_per_class")
    test_per_class = settings.public_per_class + settings.private_per_class
    _require_images(test, test_per_class, "test", "public_per_class and private_per_class")
    train, _ = (train + validation).split(settings.train_per_class, rng)
    public, remaining = test.split(settings.public_per_class, rng)
    private, _ = remaining.split(settings.private_per_class, rng)
    return _alter_images(dataset, train.rows, public.rows, private.rows, rng)


def select_validation_images(
    dataset: Dataset, settings: ChallengeSettings, rng: np.random.Generator
) -> ChallengeImages:
    """Use only the lessons' training and validation images.

    Validation images repeat, each time altered differently, until they are as many as the test
    images of grading. So a run costs what it will cost there.
    """
    train, validation, _ = split_lesson_images(dataset)
    train, _ = train.split(settings.train_per_class, rng)
    test_per_class = settings.public_per_class + settings.private_per_class
    rows = np.stack(
        [
            np.resize(rng.permutation(validation.rows[validation.labels == label]), test_per_class)
            for label in np.unique(validation.labels)
        ]
    )
    public_rows, private_rows = np.hsplit(rows, [settings.public_per_class])
    return _alter_images(dataset, train.rows, public_rows.ravel(), private_rows.ravel(), rng)


def _alter_images(
    dataset: Dataset,
    train_rows: Indices,
    public_rows: Indices,
    private_rows: Indices,
    rng: np.random.Generator,
) -> ChallengeImages:
    return ChallengeImages.from_rows(
        lambda row: dataset.image_sources[row].read(MAX_SIDE),
        dataset.labels,
        train_rows,
        public_rows,
        private_rows,
        rng,
    )


def _require_images(images: Images, per_class: int, split_name: str, setting_names: str) -> None:
    classes = images.dataset.classes
    counts = np.bincount(images.labels, minlength=len(classes))
    if counts.min() < per_class:
        raise ScenewordsError(
            f"[challenge] needs {per_class} {split_name} images of each class, and "
            f"'{classes[counts.argmin()]}' of {images.dataset.name} has {counts.min()}. "
            f"Lower {setting_names}."
        )
