"""Grade each exercise, so that a bug costs the points of only the exercise that contains it."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self

from scenewords.course.registry import Course, Exercise
from scenewords.grading.call_result import CallResult
from scenewords.grading.case_runner import CaseResult, CaseResults, run_cases
from scenewords.grading.cases import read_pack
from scenewords.grading.fallback import adapt_arguments, add_array_types, list_array_parameters
from scenewords.grading.feedback import Feedback
from scenewords.grading.results import ExerciseResult, Status
from scenewords.grading.scoring import compute_score_fraction
from scenewords.grading.watchdog import Limits
from scenewords.grading.worker_client import WorkerClient
from scenewords.grading.worker_process import WorkerProcess
from scenewords.runtime.worker.loader import read_sources


class Grader:
    """Grades a directory as it is now. Use it in a `with` block, which stops its workers.

    Parameters
    ----------
    directory : Path
        The submission.
    course : Course
        Its exercises, cases and limits apply. Its reference, if it has one, substitutes for a
        failed exercise while another that calls it is graded.
    launch : callable
        Starts a worker for the submission.
    sources : dict, optional
        The submission's files, if they are not to be read from `directory`.
    reference_sources : dict, optional
        The solutions' files, if they are not to be read from the course's reference directory.
    """

    def __init__(
        self,
        directory: Path,
        course: Course,
        launch: Callable[[], WorkerProcess] = WorkerProcess,
        sources: Mapping[str, bytes] | None = None,
        reference_sources: Mapping[str, bytes] | None = None,
    ) -> None:
        self._course = course
        sources = add_array_types(read_sources(directory) if sources is None else sources)
        self._client = WorkerClient(directory, sources, Limits(**course.limits), course, launch)
        self._reference_client: WorkerClient | None = None
        if reference := course.reference_directory:
            reference_sources = reference_sources or read_sources(reference)
            self._reference_client = WorkerClient(reference, reference_sources, Limits(), course)
        self._feedback = Feedback(self._client)
        self._results: dict[str, ExerciseResult] = {}
        self._in_progress: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()
        if self._reference_client:
            self._reference_client.close()

    def set_deadline(self, deadline: float) -> None:
        """Stop any call that is running at the time `deadline` of the monotonic clock, or later."""
        self._client.deadline = deadline

    def grade_exercise(self, exercise: Exercise) -> ExerciseResult:
        if exercise.name not in self._results:
            self._in_progress.add(exercise.name)
            self._results[exercise.name] = self._compute_result(exercise)
            self._in_progress.remove(exercise.name)
        return self._results[exercise.name]

    def _compute_result(self, exercise: Exercise) -> ExerciseResult:
        location = self._feedback.get_source_location(exercise)
        load_result = self._client.load(exercise)
        if status := _get_error_status(load_result):
            message, mistake = self._feedback.describe_load_failure(exercise, load_result)
            return ExerciseResult(
                exercise, status, 0, location, message, is_loaded=False, mistake=mistake
            )

        # Do not wait a second time for a function that is known to hang.
        timed_out = [name for name, result in self._results.items() if result.status == "timeout"]
        substituted = timed_out if self._reference_client else []
        while True:
            case_results = self._run_cases(exercise, substituted)
            called = _list_called_exercises(case_results.failures)
            failed_dependencies = self._select_failing(called - set(substituted))
            if not failed_dependencies:
                return self._summarize_cases(exercise, case_results, location, substituted)
            if not self._reference_client:
                return ExerciseResult(
                    exercise,
                    "todo",
                    compute_score_fraction(case_results),
                    location,
                    f"Waiting for {' and '.join(failed_dependencies)}, which it calls.",
                    waiting_for=failed_dependencies,
                )
            substituted += failed_dependencies

    def _summarize_cases(
        self, exercise: Exercise, case_results: CaseResults, location: str, substituted: list[str]
    ) -> ExerciseResult:
        score_fraction = compute_score_fraction(case_results)
        called = _list_called_exercises(case_results.case_results)
        used = tuple(name for name in substituted if name in called)
        notes = [f"Judged with a correct {' and '.join(used)} in place of yours."] if used else []
        if not case_results.failures:
            message = "".join(notes)
            return ExerciseResult(
                exercise, "passed", score_fraction, location, message, substituted_exercises=used
            )
        errors = [case_result.call_result.error for case_result in case_results.case_results]
        if all(error and error.type_name == "NotImplementedError" for error in errors):
            return ExerciseResult(exercise, "todo", 0, location, f"{exercise.name} is still to do.")

        status: Status = "failed"
        if not case_results.forbidden_call:
            status = _get_error_status(case_results.failures[0].call_result) or "failed"
        if case_results.passed_categories:
            notes.append(f"Passed: {', '.join(case_results.passed_categories)}.")
        message, mistake = self._feedback.describe_first_failure(exercise, case_results)
        message = "\n".join([message, *notes])
        return ExerciseResult(
            exercise,
            status,
            score_fraction,
            location,
            message,
            mistake=mistake,
            visible_failure=next((f for f in case_results.failures if not f.case.is_hidden), None),
        )

    def _run_cases(self, exercise: Exercise, substituted: Iterable[str]) -> CaseResults:
        substitutes = {name: partial(self._call_reference, name) for name in substituted}
        cases = read_pack(self._course, exercise.name)
        return run_cases(self._client, exercise, cases, substitutes)

    def _select_failing(self, names: set[str]) -> tuple[str, ...]:
        """Return those of `names` that do not pass, except any that is being graded."""
        return tuple(
            name
            for name, exercise in self._course.exercises.items()
            if name in names
            and name not in self._in_progress
            and self.grade_exercise(exercise).status != "passed"
        )

    def _call_reference(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> CallResult:
        """Call the reference, which runs in a worker of its own, under the default limits."""
        assert self._reference_client
        arguments = adapt_arguments(list_array_parameters(self._course, name), args, kwargs)
        return self._reference_client.call(self._course.exercises[name], arguments)


def _list_called_exercises(case_results: Iterable[CaseResult]) -> set[str]:
    return {
        name for case_result in case_results for name in case_result.call_result.called_exercises
    }


def _get_error_status(call_result: CallResult) -> Status | None:
    if call_result.termination_reason == "timeout":
        return "timeout"
    return "error" if call_result.error or call_result.termination_reason else None
