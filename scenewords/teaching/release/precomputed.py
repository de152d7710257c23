"""Precompute the results from which a lesson continues while an earlier exercise fails."""

from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO

from scenewords.course.loading import PRECOMPUTED_DIRECTORY
from scenewords.notebook import LandmarkLesson, Lesson
from scenewords.teaching.assignment import Assignment
from scenewords.vision.datasets.download import fetch_dataset
from scenewords.vision.datasets.registry import DATASETS

# The lessons on whose results later ones build.
LESSON_CLASSES = {"01_vocabulary": Lesson, "08_soft_assignment": LandmarkLesson}


def precompute_results(
    assignment: Assignment, visible_packs: Mapping[str, bytes], log: Callable[[str], object]
) -> dict[str, bytes]:
    """Return the files of the results on each data set that is synthetic or on disk, by path."""
    for name in assignment.mirrors:
        if name in DATASETS and not DATASETS[name].is_ready():  # The weights are not needed here.
            fetch_dataset(name, log=log, mirrors=assignment.mirrors)
    course = replace(
        assignment.course,
        packs={**assignment.course.packs, **visible_packs},
        reference_directory=assignment.solutions,  # The installed packs may reject an edit.
    )
    files = {}
    for lesson_name, lesson_class in LESSON_CLASSES.items():
        if lesson_name not in assignment.lessons:
            continue
        for dataset_name in lesson_class.dataset_names:
            if not DATASETS[dataset_name].is_ready():
                log(
                    f"{dataset_name} is not here, so students who use it get no stored results. "
                    f"To give them some, first run: scenewords data fetch {dataset_name}"
                )
                continue
            log(f"Storing results on {dataset_name}, for students who are stuck.")
            with redirect_stdout(StringIO()):  # A lesson prints callouts for its notebook.
                lesson = lesson_class(
                    lesson_name,
                    data=dataset_name,
                    work=assignment.solutions,
                    course=course,
                    notebook_progress=False,
                )
                for name, contents in lesson.precompute_results().items():
                    files[f"{PRECOMPUTED_DIRECTORY}/{dataset_name}/{name}"] = contents
    return files
