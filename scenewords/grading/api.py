"""The calls behind `scenewords check`."""

from collections.abc import Callable, Iterator
from contextlib import closing
from os import PathLike, fspath
from pathlib import Path
from time import sleep

from scenewords.grading.worker_process import WorkerProcess
from scenewords.utils.errors import ScenewordsError
lazy from scenewords.course.loading import find_course
lazy from scenewords.course.registry import Course
lazy from scenewords.grading.debugging.failing_case import FailingCase, find_failing_case
lazy from scenewords.grading.grader import Grader
lazy from scenewords.grading.results import ExerciseResult, Scorecard
lazy from scenewords.runtime.discovery import find_implementation_directory
lazy from scenewords.runtime.worker.loader import read_sources

POLL_SECONDS = 0.2


def check(
    choice: str | int | None = None,
    submission: str | PathLike[str] = "starter",
    *,
    on_result: Callable[[ExerciseResult], object] = lambda result: None,
    course: Course | None = None,
) -> Scorecard:
    """Check the files on disk, as they are now.

    Parameters
    ----------
    choice : str, optional
        An exercise, a module, or a lesson's name or number. The default is every exercise.
    submission : str or path
        A directory with the modules of ``starter/``.
    on_result : callable
        Given each exercise's result as soon as it is known.
    course : Course, optional
        The default is that of the current workspace.

    Returns
    -------
    Scorecard
        Displays itself in a notebook, and is true if everything passed.
    """
    with closing(WorkerProcess()) as first_worker:  # It starts while this process imports the rest.
        idle_workers = [first_worker]

        def launch_worker() -> WorkerProcess:
            return idle_workers.pop() if idle_workers else WorkerProcess()

        course = course or find_course(submission)
        exercises = course.select_exercises(choice)
        results = {}
        with Grader(find_submission(submission, course), course, launch_worker) as grader:
            for exercise in exercises:
                results[exercise.name] = grader.grade_exercise(exercise)
                on_result(results[exercise.name])
    if submission == "starter":
        return Scorecard(results)
    path_literal = repr(fspath(submission)).replace("{", "{{").replace("}", "}}")
    debug_call = f'scenewords.get_failing_case("{{}}", {path_literal}).debug()'
    return Scorecard(results, debug_call=debug_call)


def get_failing_case(
    exercise: str, submission: str | PathLike[str] = "starter", *, course: Course | None = None
) -> FailingCase:
    """Check `exercise` as it is on disk now, and return the first visible case that it fails.

    `submission` and `course` are as for `check`. Raise `ScenewordsError` if the exercise passes,
    does not load, or is waiting for a dependency.
    """
    course = course or find_course(submission)
    directory = find_submission(submission, course)
    failing_case = find_failing_case([course.get_exercise(exercise)], directory, course)
    if failing_case is None:
        raise ScenewordsError(f"{exercise} passes its check, so it has no failing case.")
    return failing_case


def find_submission(submission: str | PathLike[str], course: Course) -> Path:
    return find_implementation_directory(submission, module_names=course.modules)


def watch_submission(submission: str | PathLike[str]) -> Iterator[None]:
    """Yield now, and again whenever the submission's source has changed."""
    directory = find_submission(submission, find_course(submission))
    previous_sources: dict[str, bytes] = {}
    while True:
        try:
            sources = read_sources(directory)
        except OSError:  # An editor is replacing the file.
            sources = previous_sources
        if sources != previous_sources:
            previous_sources = sources
            yield
        sleep(POLL_SECONDS)
