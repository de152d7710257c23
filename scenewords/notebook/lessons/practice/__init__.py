"""A course of one exercise, whose code is in this directory and fails on purpose."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from scenewords.course.registry import Course, Exercise
from scenewords.grading.cases import ORDINARY, Case, serialize_pack

PRACTICE_DIRECTORY = Path(__file__).parent
PRACTICE_EXERCISE = Exercise(
    "subtract_row_means",
    module="centring",
    lesson="00_start",
    points=0,
    hints=(
        "What is the shape of `means`?",
        "NumPy subtracts a 1-D array from every row, so each column loses a different mean.",
        "Make `means` a column, with keepdims=True.",
    ),
)


def create_practice_course(course: Course) -> Course:
    """Return `course` with `PRACTICE_EXERCISE` in place of its exercises."""
    table = np.array([[1.0, 2, 3], [10, 20, 30], [5, 5, 5]])
    expected = np.array([[-1.0, 0, 1], [-10, 0, 10], [0, 0, 0]])
    pack = serialize_pack([Case(ORDINARY, {"table": table}, expected=expected)])
    name = PRACTICE_EXERCISE.name
    return replace(
        course, exercises={name: PRACTICE_EXERCISE}, packs={name: pack}, reference_directory=None
    )
