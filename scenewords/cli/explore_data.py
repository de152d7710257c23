"""Validate the `--data` of `scenewords explore`, and reduce it to a subset that trains quickly."""

from dataclasses import replace

import numpy as np

from scenewords.cli.console import log_message
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.registry import DATASETS, load_dataset
from scenewords.vision.evaluation.splits import plan_splits
from scenewords.vision.pipeline.dataset_validation import MIN_CLASS_SIZE, DatasetValidation

LESSON_DATASETS = ("scenes15", "sample")
MAX_IMAGE_COUNT = 600
MAX_CLASS_COUNT = 20  # More would not be legible in the figures.


def select_dataset(data: str) -> Dataset | str:
    """Return the name of a data set that the lessons split, or else a subset with its own split.

    The subset's `is_test` marks its validation images, and its `notes` say what was left out.
    """
    if not data:
        raise ScenewordsError("--data is empty. Give a data set's name or a directory.")
    dataset = load_dataset(data)
    if data in LESSON_DATASETS and dataset.directory == DATASETS[data].get_directory():
        return data

    subset, notes = _sample_subset(dataset)
    usable = DatasetValidation.from_dataset(subset).select_usable()
    if excluded_count := len(subset.labels) - len(usable.labels):
        notes.append(
            f"Images left out as unreadable, in several classes, or in a class of fewer than "
            f"{MIN_CLASS_SIZE}: {excluded_count:,}. `scenewords data check` lists them."
        )
    for note in notes:
        log_message(note)
    [(_, validation_rows)] = plan_splits(usable, None, seed=0).splits
    is_validation = np.isin(np.arange(len(usable.labels)), validation_rows)
    return replace(usable, is_test=is_validation, notes=tuple(notes))


def _sample_subset(dataset: Dataset) -> tuple[Dataset, list[str]]:
    """Sample the largest classes equally, without test images. Return the subset, and notes."""
    rows = np.random.default_rng(0).permutation(len(dataset.labels))
    notes = []
    if dataset.is_test is not None:
        rows = rows[~dataset.is_test[rows]]
        notes.append(f"Its {dataset.is_test.sum():,} test images are not used.")
    class_sizes = np.bincount(dataset.labels[rows], minlength=len(dataset.classes))
    labels = np.argsort(-class_sizes, kind="stable")[:MAX_CLASS_COUNT]
    per_class = MAX_IMAGE_COUNT // len(labels)
    selected = np.concatenate([rows[dataset.labels[rows] == label][:per_class] for label in labels])
    if len(labels) < len(dataset.classes):
        notes.append(
            f"Only the {len(labels)} largest of {len(dataset.classes):,} classes are used."
        )
    if len(selected) < len(rows):
        notes.append(
            f"This is a subset of {len(selected):,} of {len(rows):,} images, at most {per_class} a "
            "class. `scenewords run` trains on all."
        )
    return dataset.select_rows(np.sort(selected)), notes
