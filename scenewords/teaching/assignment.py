"""The lessons, points and limits of an assignment: the defaults, overridden by assignment.toml."""

import secrets
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from scenewords.course.identity import AssignmentIdentity
from scenewords.course.loading import load_source_course
from scenewords.course.questions import read_questions
from scenewords.course.registry import Course, Exercise
from scenewords.grading.watchdog import Limits
from scenewords.runtime.discovery import (
    find_implementation_directory,
    find_workspace_root,
    get_installed_root,
    list_modules,
)
from scenewords.runtime.worker.loader import read_sources
from scenewords.teaching.late_policy import LatePolicy, parse_late_policy
from scenewords.teaching.tasks import TASK_TYPES, load_grader_class
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error
from scenewords.utils.storage import atomic_write, read_saved_text
lazy from scenewords.vision.datasets.registry import DATASETS
lazy from scenewords.vision.descriptors.dino import weights

ASSIGNMENT_FILE = "assignment.toml"
SEED_FILE = "secret-seed.txt"
DEFAULT_SETTINGS: dict[str, Any] = {
    "title": "Scene recognition with visual words",
    "id": "",
    "lessons": [0, 1, 2, 3, 4, 5],
    "provided": [],
    "hidden_results": "visible",
    "answers": "bonus",
    "groups": "",
    "late": {},
    "points": {},
    "limits": {},
    "data": {},
    **{task_type.settings_table: {} for task_type in TASK_TYPES.values()},
}
ANSWER_MODES = ("bonus", "total")
VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")  # Gradescope's.
TYPE_DESCRIPTIONS: dict[type, str] = {
    str: "text in quotes",
    list: "a [list]",
    dict: "a [section] of its own",
}
MAX_NUMBER = 100_000  # Of any number in the file.
TOML_HINT = "Text needs straight quotes, single ones if it has a \\, and a number no leading 0."


class Question(NamedTuple):
    lesson: str
    text: str
    points: float


@dataclass(frozen=True)
class Assignment:
    title: str
    course: Course  # All lessons and exercises of the instructor's workspace.
    graded_lessons: list[str]  # Lessons.
    exercises: dict[str, Exercise]  # With tasks. Those of lessons that it builds on are worth 0.
    questions: dict[str, Question]
    limits: Limits
    minutes: float
    mirrors: dict[str, str]  # The URL or path of the instructor's copy of a data set.
    notebooks: Path
    solutions: Path  # The source of the stubs, the cases, the precomputed results and the grades.
    file: Path  # It need not exist.
    answer_mode: str = "bonus"  # One of `ANSWER_MODES`.
    groups_file: Path | None = None
    late_policy: LatePolicy | None = None
    id: str = ""
    provided: Sequence[str] = ()  # The exercises that students are given solved.
    hidden_results: str = "visible"  # One of `VISIBILITIES`.
    task_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # By table name.

    @property
    def identity(self) -> AssignmentIdentity:
        return AssignmentIdentity(self.title, self.graded_lessons, self.id)

    @property
    def lessons(self) -> list[str]:
        return self.course.add_prerequisites(self.graded_lessons)

    @property
    def scored_exercises(self) -> dict[str, Exercise]:
        return {
            name: exercise
            for name, exercise in self.exercises.items()
            if exercise.lesson in self.graded_lessons and name not in self.provided
        }

    @property
    def tasks(self) -> dict[str, Exercise]:
        return {name: entry for name, entry in self.exercises.items() if name in self.course.tasks}

    @property
    def scored_tasks(self) -> dict[str, Exercise]:
        return {name: task for name, task in self.tasks.items() if name in self.scored_exercises}

    @property
    def case_exercises(self) -> dict[str, Exercise]:
        """The exercises that have test cases, which are all but the tasks."""
        tasks = self.course.tasks
        return {name: entry for name, entry in self.exercises.items() if name not in tasks}

    @property
    def scored_case_exercises(self) -> dict[str, Exercise]:
        tasks = self.course.tasks
        return {name: entry for name, entry in self.scored_exercises.items() if name not in tasks}

    @property
    def points(self) -> float:
        return round(sum(exercise.points for exercise in self.exercises.values()), 2)

    @property
    def answer_points(self) -> float:
        return round(sum(question.points for question in self.questions.values()), 2)

    @property
    def are_answers_bonus(self) -> bool:
        """Whether written answers are outside `max_points`. Without exercises they never are."""
        return self.answer_mode == "bonus" and self.points > 0

    @property
    def max_points(self) -> float:
        """What the gradebook's column is out of."""
        return self.points if self.are_answers_bonus else round(self.points + self.answer_points, 2)

    @property
    def late_policy_description(self) -> str:
        """One sentence for students, or "" if there is no deadline."""
        return self.late_policy.format_description() if self.late_policy else ""

    @property
    def hours(self) -> float:
        return sum(self.course.lessons[lesson].hours for lesson in self.graded_lessons)

    def create_course(self, packs: Mapping[str, bytes]) -> Course:
        """Return the course that has only this assignment's lessons, and the cases in `packs`."""
        return replace(
            self.course,
            lessons={name: self.course.lessons[name] for name in self.lessons},
            exercises=self.case_exercises,
            tasks=self.tasks,
            packs=packs,
            reference_directory=self.solutions,
            graded_lessons=self.graded_lessons,
            limits=self.limits._asdict(),
            minutes=self.minutes,
            mirrors=self.mirrors,
            identity=self.identity,
            provided=self.provided,
        )

    def read_or_create_seed(self) -> int:
        """Return the secret seed of the hidden cases. It is created once, beside `file`."""
        path = self.file.with_name(SEED_FILE)
        if not path.exists(follow_symlinks=False):
            with atomic_write(path) as temporary_path:
                temporary_path.touch(0o600)
                temporary_path.write_text(f"{secrets.randbits(128)}\n", encoding="ascii")
        try:
            return abs(int(path.read_text(encoding="utf-8-sig")))
        except ValueError:
            raise ScenewordsError(f"{path} holds no number. Delete it to get a new one.") from None

    def format_summary(self) -> str:
        default = f"the default, as there is no {ASSIGNMENT_FILE} here"
        source = self.file if self.file.exists() else default
        answer_share = f"of which {self.answer_points:g} are"
        if self.are_answers_bonus:
            answer_share = f"and up to {self.answer_points:g} more"
        return (
            f"Assignment ({source}): "
            f"lessons {', '.join(lesson[:2] for lesson in self.graded_lessons)}; "
            f"{self.max_points:g} points, {answer_share} for written answers. "
            f"The solutions are in {self.solutions}"
        )


def read_assignment(file: Path | None = None) -> Assignment:
    """Read `file`, or else the assignment.toml of this directory or its workspace, if any."""
    root = _find_course_root(file)
    course = load_source_course(find_workspace_root(root))
    notebooks = root / "notebooks"
    if not any((notebooks / f"{lesson}.ipynb").is_file() for lesson in course.lessons):
        notebooks = get_installed_root() / "notebooks"
    solutions = _find_solutions(root)
    directory = Path.cwd() if Path(ASSIGNMENT_FILE).exists() else root
    path = file or directory / ASSIGNMENT_FILE
    try:
        text = read_saved_text(path) if file or path.exists() else ""
        settings = _apply_overrides(DEFAULT_SETTINGS, tomllib.loads(text), "setting")
        assignment = _create_assignment(settings, course, notebooks, solutions, path)
        for name, task_type in TASK_TYPES.items():
            if assignment.task_settings[task_type.settings_table]:
                load_grader_class(name).validate_settings(assignment)
        return assignment
    except tomllib.TOMLDecodeError as error:
        raise ScenewordsError(f"{path}: {error}. {TOML_HINT}") from None
    except ScenewordsError as error:
        raise ScenewordsError(f"{path}: {error}") from None


def _find_course_root(file: Path | None) -> Path:
    """Return the current workspace, else that of `file`, else the current directory."""
    current_root = find_workspace_root(Path.cwd())
    file_root = find_workspace_root(file.parent.resolve()) if file else None
    if current_root and file_root and current_root != file_root:
        current_inputs = _read_course_inputs(current_root)
        for name, file_inputs in _read_course_inputs(file_root).items():
            if file_inputs != current_inputs[name]:
                raise ScenewordsError(
                    f"{file} is in the workspace {file_root}, whose {name} differ from those of "
                    f"the current one, {current_root}. Run the command in the workspace of the "
                    "file."
                )
    return current_root or file_root or Path.cwd()


def _read_course_inputs(root: Path) -> dict[str, object]:
    return {
        "solutions": read_sources(_find_solutions(root)),
        "exercises": load_source_course(root).exercises_and_tasks,
    }


def _find_solutions(root: Path) -> Path:
    """A workspace's own solutions count even if incomplete, so that no edit is ignored."""
    if find_workspace_root(root) and list_modules(root / "solutions"):
        return root / "solutions"
    return find_implementation_directory("solutions", root)


def _create_assignment(
    settings: dict[str, Any], course: Course, notebooks: Path, solutions: Path, file: Path
) -> Assignment:
    graded_lessons = sorted({_resolve_lesson(name, course) for name in settings["lessons"]})
    default_points = {
        name: exercise.points
        for name, exercise in course.exercises_and_tasks.items()
        if exercise.lesson in graded_lessons
    }
    lessons = course.add_prerequisites(graded_lessons)
    provided = _resolve_provided(settings["provided"], course, lessons)
    questions = _read_questions(notebooks, graded_lessons)
    if not questions and default_points.keys() <= set(provided):
        raise ScenewordsError("These lessons have neither exercises to solve nor questions.")
    if not any(exercise.lesson in lessons for exercise in course.exercises.values()):
        raise ScenewordsError("These lessons have no exercises, and build on no lesson that has.")
    default_points |= dict.fromkeys(["questions", *questions], 1)
    overrides = _flatten_table(settings["points"])  # Without quotes, q2.1 is a nested table.
    points = _apply_overrides(default_points, overrides, "exercise or question")
    for name in provided:
        if overrides.get(name):
            raise ScenewordsError(f"'{name}' is provided, so it cannot have points.")
        points[name] = 0
    for number, question in questions.items():
        key = number if number in overrides else "questions"
        questions[number] = question._replace(points=points[key])

    if settings["answers"] not in ANSWER_MODES:
        raise create_unknown_name_error("value of 'answers'", settings["answers"], ANSWER_MODES)
    groups_path = Path(settings["groups"]).expanduser()

    hidden_results = settings["hidden_results"]
    if hidden_results not in VISIBILITIES:
        raise create_unknown_name_error("value of 'hidden_results'", hidden_results, VISIBILITIES)

    default_limits = Limits()._asdict() | {"minutes": course.minutes}
    limits = _apply_overrides(default_limits, settings["limits"], "limit")
    return Assignment(
        title=" ".join(settings["title"].split()),
        course=course,
        graded_lessons=graded_lessons,
        exercises={
            name: exercise._replace(points=points.get(name, 0))
            for name, exercise in course.exercises_and_tasks.items()
            if exercise.lesson in lessons
        },
        questions=questions,
        limits=Limits(limits["seconds"], int(limits["megabytes"])),
        minutes=limits["minutes"],
        mirrors=_resolve_mirrors(settings["data"], file.parent),
        notebooks=notebooks,
        solutions=solutions,
        file=file,
        id=settings["id"].strip(),
        provided=provided,
        hidden_results=hidden_results,
        answer_mode=settings["answers"],
        groups_file=file.parent / groups_path if settings["groups"] else None,
        late_policy=parse_late_policy(settings["late"]),
        task_settings={table: settings[table] for _, table, _ in TASK_TYPES.values()},
    )


def _read_questions(notebooks: Path, lessons: list[str]) -> dict[str, Question]:
    return {
        number: Question(lesson, text, points=1)
        for lesson in lessons
        for number, text in read_questions((notebooks / f"{lesson}.ipynb").read_bytes()).items()
    }


def _apply_overrides(
    defaults: Mapping[str, Any], overrides: Mapping[str, Any], category: str
) -> dict[str, Any]:
    """Return `defaults` with `overrides`, which must have known names and the same types."""
    merged = dict(defaults)
    for key, value in overrides.items():
        name = key.lower()
        if name not in defaults:
            raise create_unknown_name_error(category, name, defaults)
        expected_type = type(defaults[name])
        if expected_type in TYPE_DESCRIPTIONS:
            if type(value) is not expected_type:
                raise ScenewordsError(f"'{name}' must be {TYPE_DESCRIPTIONS[expected_type]}.")
        elif type(value) not in (int, float) or not 0 <= value <= MAX_NUMBER:
            raise ScenewordsError(
                f"'{name}' must be a number from 0 to {MAX_NUMBER:,}, not {value!r}."
            )
        merged[name] = value
    return merged


def _flatten_table(table: Mapping[str, Any]) -> dict[str, Any]:
    flattened = {}
    for name, value in table.items():
        if isinstance(value, dict):
            for inner_name, inner_value in value.items():
                flattened[f"{name}.{inner_name}".lower()] = inner_value
        else:
            flattened[name.lower()] = value
    return flattened


def _resolve_lesson(name: object, course: Course) -> str:
    if lesson := course.find_lesson(str(name).strip().lower()):
        return lesson
    raise create_unknown_name_error("lesson", str(name), course.lessons)


def _resolve_provided(choices: list[object], course: Course, lessons: list[str]) -> list[str]:
    """Return the exercises that `choices` name, each of which is an exercise or a lesson."""
    exercises = [exercise for exercise in course.exercises.values() if exercise.lesson in lessons]
    names = [exercise.name for exercise in exercises]
    provided = set()
    for choice in choices:
        name = str(choice).strip().lower()
        lesson = course.find_lesson(name)
        if any(name == task.name or lesson == task.lesson for task in course.tasks.values()):
            raise ScenewordsError(
                f"'{name}' cannot be provided, since a task has no solution to give. Remove it "
                "from 'provided'."
            )
        if name in names:
            provided.add(name)
        elif lesson in lessons:
            provided.update(exercise.name for exercise in exercises if exercise.lesson == lesson)
        else:
            category = "exercise or lesson of this assignment called"
            raise create_unknown_name_error(category, name, [*names, *lessons])
    return [name for name in names if name in provided]


def _resolve_mirrors(locations: Mapping[str, Any], base_directory: Path) -> dict[str, str]:
    if not locations:  # The registry of data sets is slow to import.
        return {}
    defaults = {entry.download.directory_name: "" for entry in DATASETS.values() if entry.download}
    defaults[weights.NAME] = ""
    mirrors = {}
    for name, location in _apply_overrides(defaults, locations, "data set").items():
        if urlsplit(location).scheme in ("http", "https"):
            mirrors[name] = location
        elif location:
            mirrors[name] = str((base_directory / Path(location).expanduser()).absolute())
    return mirrors
