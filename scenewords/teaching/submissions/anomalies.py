"""Detect submissions whose automatic score may not reflect the student's work."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from scenewords.course.questions import read_code_cells
from scenewords.course.registry import Course, group_by_module
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.submissions.files import File, PathParts
from scenewords.teaching.submissions.names import find_authors
from scenewords.teaching.submissions.source_selection import (
    MAX_SOURCE_BYTES,
    REFERENCE_DIRECTORIES,
    find_exercises,
    list_functions,
    parse_module_name,
)
from scenewords.teaching.submissions.submission import Submission
from scenewords.teaching.submissions.written_answers import MAX_NOTEBOOK_BYTES
from scenewords.utils.errors import ScenewordsError

COURSE_DIRECTORIES = {
    *REFERENCE_DIRECTORIES,
    "authoring",
    "tests",
}  # In a copy of the whole course.


def find_module_exercises(sources: Mapping[str, bytes], course: Course) -> dict[str, bool]:
    """Map each exercise that its own module defines to whether it is more than a stub."""
    exercises: dict[str, bool] = {}
    for module, names in group_by_module(course.exercises_and_tasks).items():
        exercises |= find_exercises(sources.get(f"{module}.py", b""), names)
    return exercises


def is_other_assignment(
    sources: Mapping[str, bytes], assignment: Assignment, has_only_other_answers: bool
) -> bool:
    """Tell whether no scored exercise is written, and `sources` is not simply the stubs."""
    if not assignment.scored_exercises:
        return has_only_other_answers
    exercises = find_module_exercises(sources, assignment.course)
    scored_states = [exercises[name] for name in assignment.scored_exercises if name in exercises]
    if not sources or any(scored_states):
        return False
    written_names = {name for name, is_written in exercises.items() if is_written}
    has_other_code = bool(written_names.difference(assignment.provided))
    return not scored_states or has_other_code or has_only_other_answers


def find_misplaced_exercises(
    files: list[File], sources: Mapping[str, bytes], assignment: Assignment
) -> dict[str, str]:
    """Map each exercise that is written outside its module, and not in it, to that file's name."""
    exercises = find_module_exercises(sources, assignment.course)
    unwritten = [name for name in assignment.scored_exercises if not exercises.get(name)]
    if not unwritten:
        return {}
    misplaced = {}
    for file in files:
        with suppress(ScenewordsError):  # A damaged notebook is reported with the answers.
            code = _read_ungraded_code(file)
            for name, is_written in find_exercises(code, unwritten).items():
                patterns = [rf"\bdef +{function}\b".encode() for function in list_functions(name)]
                is_defined = any(re.search(pattern, code) for pattern in patterns)
                module = assignment.exercises[name].module
                if is_written and is_defined and not _is_copy_of(file, module):
                    misplaced[name] = file.name
    return misplaced


def find_conflicting_authors(directories: list[PathParts], submission: Submission) -> list[str]:
    """Return sibling names above the attempts' `directories` that suggest different authors."""
    if submission.members:
        return []
    children: dict[PathParts, set[str]] = defaultdict(set)
    for directory in directories:
        # With an id from Canvas or Moodle, everything in one upload has a known author.
        for depth, name in enumerate(directory[:1] if submission.id else directory):
            children[directory[:depth]].add(name)
    for names in children.values():
        if len(find_authors(names, submission.name)) > 1:
            return sorted(names)
    return []


def _read_ungraded_code(file: File) -> bytes:
    name = file.name.lower()
    if name.endswith(".ipynb"):
        return read_code_cells(file.read_bytes(MAX_NOTEBOOK_BYTES)).encode(errors="replace")
    if name.endswith((".py", ".py.txt")) and COURSE_DIRECTORIES.isdisjoint(file.parts):
        return file.read_bytes(MAX_SOURCE_BYTES)
    return b""


def _is_copy_of(file: File, module: str) -> bool:
    """Tell whether `file` is a copy of `module`, which `select_sources` has ranked."""
    stem, _ = parse_module_name(file)
    return stem.lower() == module
