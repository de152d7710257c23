"""Tasks: scored work that test cases do not grade. Each has a grader, which is registered here."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol, Self

from scenewords.grading.results import ExerciseResult
from scenewords.grading.worker_process import WorkerProcess
from scenewords.utils.errors import create_unknown_name_error
lazy from scenewords.teaching.assignment import Assignment


class TaskType(NamedTuple):
    grader_class: str  # As "module:class". It is imported only if the assignment uses it.
    settings_table: str  # In assignment.toml, and the key in `Assignment.task_settings`.
    is_personal: bool = False  # Its result depends on `student_ids`.


TASK_TYPES = {
    "diagnoses": TaskType(
        "scenewords.teaching.diagnosis.grader:DiagnosisGrader",
        settings_table="diagnosis",
        is_personal=True,
    ),
    "challenge": TaskType(
        "scenewords.teaching.challenge.grader:ChallengeGrader",
        settings_table="challenge",
    ),
}


class TaskResult(NamedTuple):
    result: ExerciseResult  # The student sees it only once the grades are published.
    details: dict[str, Any]  # JSON-serializable. The record stores it, for the instructor.
    interim_message: str  # The only text that Gradescope shows before then.


class TaskGrader(Protocol):
    """Grades one task. It must be picklable, since `grade` may run it on another machine."""

    @classmethod
    def validate_settings(cls, assignment: Assignment) -> None:
        """Raise `ScenewordsError` if its table in `assignment.task_settings` is invalid.

        It is called when assignment.toml is read, unless the table is empty or absent.
        """

    @classmethod
    def get_cache_key(cls, assignment: Assignment) -> str:
        """Hash the code, settings, seed and data that results depend on, but not the points."""

    @classmethod
    def from_assignment(cls, assignment: Assignment, launch: type[WorkerProcess]) -> Self:
        """Build the grader for `release` or `grade`. Its task is in `assignment.tasks`."""

    @classmethod
    def from_release(cls, source_root: Path, launch: type[WorkerProcess]) -> Self:
        """Load it from the unpacked gradescope.zip. Its task is in that course's `tasks`."""

    def collect_student_files(self) -> dict[str, bytes]:
        """Return the files to add to student.zip, by relative path."""

    def collect_gradescope_files(self) -> dict[str, bytes]:
        """Return the files to add to gradescope.zip, by relative path."""

    def grade_submission(
        self, sources: Mapping[str, bytes], student_ids: Sequence[str]
    ) -> TaskResult:
        """Grade the files of a starter/ directory, which may lack the task's module.

        `student_ids` are the labels, ids, logins and e-mail addresses of all its authors, as the
        site or the gradebook spells them.
        """


def load_grader_class(name: str) -> type[TaskGrader]:
    if name not in TASK_TYPES:
        raise create_unknown_name_error("task", name, TASK_TYPES)
    return resolve_name(TASK_TYPES[name].grader_class)


def build_task_graders(
    assignment: Assignment, launch: type[WorkerProcess]
) -> dict[str, TaskGrader]:
    return {
        name: load_grader_class(name).from_assignment(assignment, launch)
        for name in assignment.scored_tasks
    }
