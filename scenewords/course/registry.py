"""The `Course` value, which feeds stubs, checks, hints, pytest and the rubric."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from scenewords.course.identity import AssignmentIdentity
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error


class LessonInfo(NamedTuple):
    hours: float
    builds_on: str | None = None  # It calls the exercises of that lesson and its prerequisites.


class Exercise(NamedTuple):
    name: str
    module: str
    lesson: str
    points: float
    hints: Sequence[str]  # From the most general to an outline.
    shortcuts: Sequence[str] = ()  # Forbidden library calls, which solve the whole exercise.
    two_class_only: Sequence[str] = ()  # Calls that are forbidden with more than two classes.
    needs_loop: bool = False  # Even the solution loops, so the progress bar suggests no rewrite.
    axes: str = ""  # The axis names of its arrays, for feedback: "words[descriptor] -> [word]".
    properties: Sequence[str] = ()  # What its docstring promises; tested after a failure.

    @property
    def file(self) -> str:
        return f"{self.module}.py"


@dataclass(frozen=True, eq=False)
class Course:
    """Everything that differs between workspaces. `loading.load_course` reads it.

    Attributes
    ----------
    roots : tuple of Path
        The directories that it was loaded from: the workspace first, then the installation.
    lessons, exercises : dict
        By name, in the order in which they are taught.
    packs : dict
        The serialized cases of each exercise, by name.
    reference_directory : Path or None
        The solutions that substitute for a failed exercise. A student's copy has none.
    graded_lessons : list of str
    limits : dict
        The `seconds` and `megabytes` of one call, where they differ from the defaults.
    minutes : float
        The time limit of a whole submission in hidden grading.
    mirrors : dict
        The URL or path of the instructor's copy of a data set, by name.
    precomputed : dict
        The directory of the precomputed results on each data set, by data set name.
    is_release : bool
        Whether `release` wrote it for one assignment.
    identity : AssignmentIdentity or None
        That assignment, if the release records it.
    provided : list of str
        The exercises that students are given solved. They earn nothing.
    tasks : dict
        Scored work that test cases do not grade, by name. A task has no pack, and is in neither
        `exercises` nor `modules`.
    """

    roots: tuple[Path, ...]
    lessons: Mapping[str, LessonInfo] = field(repr=False)
    exercises: Mapping[str, Exercise] = field(repr=False)
    packs: Mapping[str, bytes] = field(repr=False)
    reference_directory: Path | None
    graded_lessons: Sequence[str]
    limits: Mapping[str, Any] = field(default_factory=dict)
    minutes: float = 5
    mirrors: Mapping[str, str] = field(default_factory=dict)
    precomputed: Mapping[str, Path] = field(default_factory=dict)
    is_release: bool = False
    identity: AssignmentIdentity | None = None
    provided: Sequence[str] = ()
    tasks: Mapping[str, Exercise] = field(default_factory=dict, repr=False)

    @property
    def exercises_and_tasks(self) -> dict[str, Exercise]:
        return {**self.exercises, **self.tasks}

    @property
    def modules(self) -> dict[str, list[str]]:
        """The names of each module's exercises."""
        return group_by_module(self.exercises)

    @property
    def scored_exercises(self) -> list[Exercise]:
        """The exercises of the graded lessons that are not provided."""
        return [
            exercise
            for name, exercise in self.exercises.items()
            if exercise.lesson in self.graded_lessons and name not in self.provided
        ]

    @property
    def scored_tasks(self) -> list[Exercise]:
        return [task for task in self.tasks.values() if task.lesson in self.graded_lessons]

    @property
    def pack_remedy(self) -> str:
        """What to do about a pack that is missing or unreadable."""
        if self.is_release:
            return "Copy it from the zip that you were given."
        return "Run: scenewords build"

    def get_exercise(self, name: str) -> Exercise:
        if name in self.tasks:
            raise ScenewordsError(f"{name} has no test cases. See {self.tasks[name].lesson}.")
        if name not in self.exercises:
            raise create_unknown_name_error("exercise", name, self.exercises)
        return self.exercises[name]

    def get_pack(self, name: str) -> bytes:
        if name not in self.packs:
            raise ScenewordsError(f"course/packs/{name}.pack is missing. {self.pack_remedy}")
        return self.packs[name]

    def find_lesson(self, name: str) -> str | None:
        """Return the lesson that has `name` as its number, title or full name."""
        for lesson in self.lessons:
            if name.zfill(2) in (lesson, *lesson.split("_", 1)):
                return lesson
        return None

    def add_prerequisites(self, lessons: Iterable[str]) -> list[str]:
        """Return `lessons` and all that they build on, in order."""
        required: set[str | None] = set(lessons)
        for lesson in reversed(list(self.lessons)):
            if lesson in required:
                required.add(self.lessons[lesson].builds_on)
        return [lesson for lesson in self.lessons if lesson in required]

    def select_exercises(self, choice: str | int | None) -> list[Exercise]:
        """Return the exercises of the exercise, module or lesson `choice`; all for None."""
        exercises = list(self.exercises.values())
        if choice is None:
            return exercises
        name = Path(str(choice).strip().lower()).stem  # Tab completion gives starter/histograms.py.
        if name in self.modules:
            return [exercise for exercise in exercises if exercise.module == name]
        if name in self.exercises:
            return [self.exercises[name]]
        lesson = self.find_lesson(name)
        if lesson is None:
            choices = [*self.exercises, *self.lessons]
            raise create_unknown_name_error("exercise or lesson", str(choice), choices)
        selected = [exercise for exercise in exercises if exercise.lesson == lesson]
        if not selected:
            raise ScenewordsError(f"The lesson {lesson} has no exercises.")
        return selected


def group_by_module(exercises: Mapping[str, Exercise]) -> dict[str, list[str]]:
    """Group the names of `exercises` by module."""
    groups: dict[str, list[str]] = {}
    for name, exercise in exercises.items():
        groups.setdefault(exercise.module, []).append(name)
    return groups
