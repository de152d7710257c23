"""Bind an output directory to one assignment, so that another cannot replace its grades."""

import json

from scenewords.course.identity import AssignmentIdentity
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.output import ASSIGNMENT_PATH_FILE
from scenewords.teaching.grades.records import RecordStore
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import write_text

IDENTITY_FILE = "assignment.identity"  # JSON. In .records/, a name with .json is a student's.


def bind_assignment(records: RecordStore, assignment: Assignment) -> None:
    """Raise if `records` are another assignment's. Otherwise store its identity and its path."""
    if stored_name := _find_other_assignment(records, assignment):
        raise ScenewordsError(
            f"{records.directory.parent} contains the grades of another assignment, "
            f"{stored_name}. Name it with --assignment, or give this one a separate --out."
        )
    path_file = records.directory / ASSIGNMENT_PATH_FILE
    if assignment.file.exists():
        write_text(path_file, str(assignment.file.absolute()))
    elif path_file.exists():
        # A run from another directory would silently regrade with the default assignment.
        raise ScenewordsError(
            f"These grades were made with {path_file.read_text(encoding='utf-8')}. Name it with "
            "--assignment. An empty file selects the default assignment."
        )
    write_text(records.directory / IDENTITY_FILE, json.dumps(assignment.identity._asdict()))


def _find_other_assignment(records: RecordStore, assignment: Assignment) -> str:
    """Describe the assignment that `records` were graded for, or return "" if it is this one."""
    expected_lessons = _select_identifying_lessons(assignment.graded_lessons, assignment)
    identity_file = records.directory / IDENTITY_FILE
    if identity_file.exists():
        stored = AssignmentIdentity.from_json(json.loads(identity_file.read_bytes()))
        stored_lessons = _select_identifying_lessons(stored.lessons, assignment)
        if stored.id == assignment.id and stored_lessons == expected_lessons:
            return ""
        # A run with the wrong assignment file may have refused every submission.
        has_work = any(record.results or record.answers for record in records.read_intact())
        return stored.format_name() if has_work else ""

    # Earlier versions stored no identity, so infer the lessons from the results.
    exercises = assignment.course.exercises  # One may have been removed since the last run.
    lesson_sets = {
        frozenset(exercises[name].lesson for name in record.results if name in exercises)
        for record in records.read_intact()
        if not exercises.keys().isdisjoint(record.results)
    }
    if not lesson_sets or expected_lessons in lesson_sets:
        return ""
    return f"with the exercises of {', '.join(sorted(min(lesson_sets)))}"


def _select_identifying_lessons(lessons: list[str], assignment: Assignment) -> frozenset[str]:
    """Return those of `lessons` that have exercises, provided or not, or all if none has any."""
    exercise_lessons = {entry.lesson for entry in assignment.course.exercises_and_tasks.values()}
    return frozenset(exercise_lessons.intersection(lessons) or lessons)
