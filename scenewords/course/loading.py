"""Load a `Course` from the course/ directories of a workspace and of the installation.

course/exercises.toml   lessons, exercises and tasks; a workspace's entries extend the installed
course/packs/           the visible cases, as NAME.pack; a workspace's replace the installed ones
course/release.json     instead of exercises.toml, in a release: the assignment's whole registry
course/snapshot.json    in a student's copy: its files as they were released, for `update`
course/precomputed/     in a student's copy: a directory of precomputed results for each data set
"""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from scenewords.course.contracts import parse_property, parse_signature
from scenewords.course.identity import AssignmentIdentity
from scenewords.course.registry import Course, Exercise, LessonInfo
from scenewords.runtime.discovery import (
    IMPLEMENTATION_NAMES,
    contains_solutions,
    find_installed_solutions,
    find_workspace_root,
    get_installed_root,
)
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error

REGISTRY_FILE = "course/exercises.toml"
RELEASE_FILE = "course/release.json"
# Every zip that `release` writes, or has written in an earlier version, has one of these.
RELEASE_FILES = (RELEASE_FILE, "scenewords/course/released.json")
PACKS_DIRECTORY = "course/packs"
PRECOMPUTED_DIRECTORY = "course/precomputed"
RELEASE_FORMAT_VERSION = 1

FIELD_TYPES: dict[str, tuple[str, tuple[type, ...]]] = {
    "hours": ("a number", (int, float)),
    "builds_on": ("a string", (str,)),
    "module": ("a string", (str,)),
    "lesson": ("a string", (str,)),
    "points": ("a number", (int, float)),
    "hints": ("a list of strings", (list,)),
    "shortcuts": ("a list of strings", (list,)),
    "two_class_only": ("a list of strings", (list,)),
    "needs_loop": ("true or false", (bool,)),
    "axes": ("a string", (str,)),
    "properties": ("a list of strings", (list,)),
}

type Tables = dict[str, dict[str, Any]]


def find_course(submission: str | PathLike[str] | None = None) -> Course:
    """Load the course of the current workspace, else of the one that contains `submission`."""
    root = find_workspace_root(Path.cwd())
    return load_course(root or find_submission_workspace(submission))


def find_submission_workspace(submission: str | PathLike[str] | None) -> Path | None:
    """Return the workspace that contains `submission`, if that is a path and not a name."""
    if submission is None or submission in IMPLEMENTATION_NAMES:
        return None
    return find_workspace_root(Path(submission).expanduser().resolve())


def load_course(root: Path | None) -> Course:
    """Load the course of the workspace `root`, or the installed course if `root` is None."""
    release_root = root or get_installed_root()
    if (release_root / RELEASE_FILE).is_file():
        return _load_release(release_root)
    return load_source_course(root)


def load_source_course(root: Path | None) -> Course:
    """Load the installed registry and packs, extended by those of the workspace `root`.

    A release in either is ignored: it describes one assignment, and is not a default for others.
    """
    installed_root = get_installed_root()
    candidates = dict.fromkeys([root or installed_root, installed_root])
    roots = [path for path in candidates if not (path / RELEASE_FILE).exists()]
    registries = [path / REGISTRY_FILE for path in roots if (path / REGISTRY_FILE).is_file()]
    if not registries:
        raise ScenewordsError(
            f"{root or Path.cwd()} has no {RELEASE_FILE}, and this toolkit has no default course. "
            "Restore course/ from the zip that you were given, or use the toolkit from that zip."
        )
    try:
        lessons, exercises, tasks = _parse_registry(_merge_registries(registries))
    except ScenewordsError as error:
        raise ScenewordsError(f"{registries[0]}: {error}") from None

    # The reference must agree with the packs, so a workspace with neither a registry nor packs of
    # its own gets the installed solutions.
    reference_directory = find_installed_solutions()
    has_own_course = (roots[0] / REGISTRY_FILE).exists() or (roots[0] / PACKS_DIRECTORY).exists()
    if has_own_course and contains_solutions(roots[0] / "solutions"):
        reference_directory = roots[0] / "solutions"
    return Course(
        roots=tuple(roots),
        lessons=lessons,
        exercises=exercises,
        packs=_read_packs(roots),
        reference_directory=reference_directory,
        graded_lessons=list(lessons),
        tasks=tasks,
    )


def serialize_release(course: Course) -> dict[str, bytes]:
    """Return the files from which `load_course` loads `course` as a release, by relative path."""
    contents = {
        "format_version": RELEASE_FORMAT_VERSION,
        "assignment": course.identity and course.identity._asdict(),
        "graded_lessons": course.graded_lessons,
        "provided": course.provided,
        "limits": course.limits,
        "minutes": course.minutes,
        "mirrors": course.mirrors,
        "lessons": {name: _serialize_entry(info) for name, info in course.lessons.items()},
        "exercises": {name: _serialize_entry(entry) for name, entry in course.exercises.items()},
        "tasks": {name: _serialize_entry(entry) for name, entry in course.tasks.items()},
    }
    files = {f"{PACKS_DIRECTORY}/{name}.pack": pack for name, pack in course.packs.items()}
    files[RELEASE_FILE] = (json.dumps(contents, indent=1) + "\n").encode()
    return files


def _serialize_entry(entry: LessonInfo | Exercise) -> dict[str, Any]:
    fields = entry._asdict()
    return {key: fields[key] for key in FIELD_TYPES if fields.get(key) is not None}


def _load_release(root: Path) -> Course:
    path = root / RELEASE_FILE
    solutions = root / "solutions"  # Only gradescope.zip has them.
    try:
        contents = json.loads(path.read_bytes())
        if contents["format_version"] != RELEASE_FORMAT_VERSION:
            raise ValueError(f"format_version is {contents['format_version']}")
        lessons, exercises, tasks = _parse_registry(contents)
        identity = contents.get("assignment")
        return Course(
            roots=(root,),
            lessons=lessons,
            exercises=exercises,
            packs=_read_packs([root]),
            reference_directory=solutions if contains_solutions(solutions) else None,
            graded_lessons=contents["graded_lessons"],
            limits=contents["limits"],
            minutes=contents["minutes"],
            mirrors=contents["mirrors"],
            precomputed={entry.name: entry for entry in (root / PRECOMPUTED_DIRECTORY).glob("*/")},
            is_release=True,
            identity=AssignmentIdentity.from_json(identity) if identity else None,
            provided=contents.get("provided", ()),
            tasks=tasks,
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ScenewordsError(
            f"Cannot read {path} ({error}). Restore it from the zip that you were given, and use "
            "the toolkit from that zip."
        ) from None


def _read_packs(roots: Sequence[Path]) -> dict[str, bytes]:
    paths: dict[str, Path] = {}
    for root in reversed(roots):
        paths |= {path.stem: path for path in (root / PACKS_DIRECTORY).glob("[!.]*.pack")}
    return {name: path.read_bytes() for name, path in paths.items()}


def _merge_registries(paths: Sequence[Path]) -> dict[str, Tables]:
    """Merge the entries of `paths` field by field. The first path has precedence."""
    merged: dict[str, Tables] = {"lessons": {}, "exercises": {}, "tasks": {}}
    for path in reversed(paths):
        try:
            registry = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise ScenewordsError(f"Invalid TOML: {error}.") from None
        for section, entries in registry.items():
            if section not in merged:
                raise create_unknown_name_error("section", section, merged)
            tables = entries.values() if isinstance(entries, dict) else [entries]
            if not all(isinstance(table, dict) for table in tables):
                raise ScenewordsError(f"Each entry of '{section}' must be a [{section}.NAME].")
            for name, fields in entries.items():
                merged[section].setdefault(name, {}).update(fields)
    return merged


def _parse_registry(
    registry: Mapping[str, Tables],
) -> tuple[dict[str, LessonInfo], dict[str, Exercise], dict[str, Exercise]]:
    """Return the lessons, the exercises and the tasks."""
    lessons: dict[str, LessonInfo] = {}
    for name, fields in sorted(registry["lessons"].items()):
        _validate_fields(name, fields, LessonInfo)
        lesson = LessonInfo(**fields)
        if lesson.builds_on is not None and lesson.builds_on not in lessons:
            raise create_unknown_name_error(f"lesson before {name}", lesson.builds_on, lessons)
        lessons[name] = lesson

    exercises = _parse_exercises(registry["exercises"], lessons)
    tasks = _parse_exercises(registry.get("tasks", {}), lessons)
    for name, exercise in exercises.items():
        for task in tasks.values():
            if name == task.name or exercise.module == task.module:
                raise ScenewordsError(
                    f"The exercise {name} has the name or the module of the task {task.name}. "
                    "Rename it."
                )
    return lessons, exercises, tasks


def _parse_exercises(entries: Tables, lessons: Mapping[str, LessonInfo]) -> dict[str, Exercise]:
    """Validate the entries, and sort them by lesson."""
    exercises = []
    for name, fields in entries.items():
        _validate_fields(name, fields, Exercise)
        exercise = Exercise(name, **fields)
        for identifier in (name, exercise.module):
            if not re.fullmatch(r"[a-z_][a-z0-9_]*", identifier):
                raise ScenewordsError(f"'{identifier}' must be a lower-case Python identifier.")
        if exercise.lesson not in lessons:
            raise create_unknown_name_error("lesson", exercise.lesson, lessons)
        if not exercise.hints or not exercise.points >= 0:
            raise ScenewordsError(f"{name} needs at least one of 'hints', and 'points' >= 0.")
        _validate_contract(exercise)
        exercises.append(exercise)
    exercises.sort(key=lambda exercise: exercise.lesson)
    return {exercise.name: exercise for exercise in exercises}


def _validate_contract(exercise: Exercise) -> None:
    try:
        signature = parse_signature(exercise.axes)
        for text in exercise.properties:
            parse_property(text, signature)
    except ScenewordsError as error:
        raise ScenewordsError(f"{exercise.name}: {error}") from None


def _validate_fields(
    name: str, fields: Mapping[str, Any], entry_type: type[LessonInfo | Exercise]
) -> None:
    keys = [key for key in entry_type._fields if key != "name"]
    for key, value in fields.items():
        if key not in keys:
            raise create_unknown_name_error(f"field of {name}", key, keys)
        description, types = FIELD_TYPES[key]
        items = value if isinstance(value, list) else []
        if type(value) not in types or not all(isinstance(item, str) for item in items):
            raise ScenewordsError(f"'{key}' of {name} must be {description}, not {value!r}.")
    for key in keys:
        if key not in fields and key not in entry_type._field_defaults:
            raise ScenewordsError(f"{name} lacks the field '{key}'.")
