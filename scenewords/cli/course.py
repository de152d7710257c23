"""The commands for working through the course."""

import os
import sys
from pathlib import Path
from typing import Any

from scenewords.cli.console import add_command, log_message
from scenewords.cli.lab import open_lab
from scenewords.utils.errors import ScenewordsError
lazy from scenewords.cli.doctor import run_diagnostics
lazy from scenewords.course.hints import hint
lazy from scenewords.course.loading import find_course
lazy from scenewords.course.registry import Course
lazy from scenewords.course.update.apply import update_copy
lazy from scenewords.course.workspace import find_workspace
lazy from scenewords.grading.api import check, find_submission, watch_submission
lazy from scenewords.grading.debugging.failing_case import find_failing_case
lazy from scenewords.grading.results import ASCII_SYMBOLS, require_scorecard_path
lazy from scenewords.grading.submission_archive import submit
lazy from scenewords.notebook.lessons.challenge import EntryValidator
lazy from scenewords.vision.datasets.registry import DATASETS

SUBMISSION_OPTION = {
    "default": "starter",
    "metavar": "FOLDER",
    "help": "whose work (default: starter)",
}


def add_commands(commands: Any) -> None:
    add_command(commands, "lab", open_lab, unknown_options=[])

    add_argument = add_command(commands, "check", check_exercises)
    add_argument(
        "choice",
        nargs="?",
        metavar="EXERCISE|LESSON",
        help="or `challenge`; default: every exercise",
    )
    add_argument("--submission", **SUBMISSION_OPTION)
    add_argument(
        "--json", dest="json_path", type=Path, metavar="FILE", help="write the results here too"
    )
    add_argument("--watch", action="store_true", help="check again at every save")
    add_argument("--debug", action="store_true", help="run the first failing case under pdb")

    add_argument = add_command(commands, "hint", print_hint)
    add_argument("exercise", metavar="EXERCISE", help="the name of its function")
    add_argument(
        "number", nargs="?", type=int, default=1, metavar="N", help="1 is general, 3 an outline"
    )
    add_argument("--solution", action="store_true", help="show our code after the hints")

    add_argument = add_command(commands, "submit", create_submission)
    add_argument("--submission", **SUBMISSION_OPTION)
    add_argument(
        "--out",
        dest="output_path",
        type=Path,
        metavar="FILE",
        help="default: submission.zip, beside that directory",
    )

    add_argument = add_command(commands, "update", update_assignment)
    add_argument("release_path", type=Path, metavar="ZIP", help="the corrected student.zip")
    add_argument(
        "--original",
        dest="original_path",
        type=Path,
        metavar="ZIP",
        help="the zip that your copy came from, if that had no `update` command",
    )

    add_command(commands, "doctor", print_diagnostics)


def check_exercises(
    choice: str | None, submission: str, json_path: Path | None, watch: bool, debug: bool
) -> int:
    """Check your exercises: what passes, what is wrong and why, and what to do next."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle threads would take the worker's core.
    if debug and (watch or json_path):
        raise ScenewordsError("--debug cannot be combined with --watch or --json.")
    if json_path:
        require_scorecard_path(json_path)
    course = find_course(submission) if choice else None  # Else the worker starts first.
    validator = None
    if choice and course and _is_challenge(choice, course):
        validator = EntryValidator.from_course(course)
    if debug and validator:
        raise ScenewordsError(
            "The challenge has no cases to --debug. Call its functions in a cell."
        )
    if debug:
        course = find_course(submission)
        directory = find_submission(submission, course)
        if failing_case := find_failing_case(course.select_exercises(choice), directory, course):
            failing_case.debug()
            return 1
    debug_call = "scenewords check {} --debug"
    if submission != "starter":
        debug_call += ", with the same --submission"

    def check_once() -> int:
        if validator:
            run = validator.run_entry(find_submission(submission, validator.course))
            scorecard = validator.create_scorecard(run)
            _print_result(scorecard.results["challenge"])
        else:
            scorecard = check(
                choice,
                submission,
                on_result=lambda result: _print_result(result.format_report(debug_call)),
                course=course,
            )
        _print_result(f"\n{scorecard.format_summary()}")
        if json_path:
            scorecard.save(json_path)
        return 0 if scorecard.passed else 1

    if not watch:
        return check_once()
    for _ in watch_submission(submission):
        exit_status = check_once()
        log_message("Waiting for the next save. Ctrl-C stops. ".ljust(88, "="))
    return exit_status


def print_hint(exercise: str, number: int, solution: bool) -> None:
    """Get a hint for an exercise."""
    course = find_course()
    print(hint(exercise, number, solution=solution, course=course))
    if number < len(course.exercises_and_tasks[exercise].hints) and not solution:
        print(f"\nFor more: scenewords hint {exercise} {number + 1}")


def create_submission(submission: str, output_path: Path | None) -> None:
    """Write your code and notebooks into a zip to submit, even if they are unfinished."""
    dataset_name = "scenes15" if DATASETS["scenes15"].is_ready() else "sample"  # As in a lesson.
    submit(submission, output_path, dataset_name=dataset_name, log=log_message)


def update_assignment(release_path: Path, original_path: Path | None) -> None:
    """Apply a corrected student.zip to your copy of the assignment, and keep all your work."""
    update_copy(find_workspace(), release_path, original_path, log=log_message)


def print_diagnostics() -> int:
    """List what is missing from this installation, and how to fix it."""
    exit_status = 0
    for status, message in run_diagnostics():
        log_message(f"{status:10}{message}")
        if status == "problem":
            exit_status = 1
    return exit_status


def _is_challenge(choice: str, course: Course) -> bool:
    """Return whether `choice` is the challenge's name, file or lesson."""
    if "challenge" not in course.tasks:
        return False
    name = Path(choice.strip().lower()).stem
    return name == "challenge" or course.find_lesson(name) == course.tasks["challenge"].lesson


def _print_result(result: object) -> None:
    is_unicode = sys.stdout.encoding.lower().startswith("utf")
    print(result if is_unicode else str(result).translate(ASCII_SYMBOLS), flush=True)
