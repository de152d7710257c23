"""The commands that need the solutions. A student's toolkit does not have them."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scenewords.cli.console import SCHEDULER_OPTION, add_command, log_message
from scenewords.utils.errors import ScenewordsError
lazy from scenewords.course.workspace import find_workspace, initialize_workspace
lazy from scenewords.teaching.assignment import read_assignment
lazy from scenewords.teaching.course_builder import build_course, list_outdated_files
lazy from scenewords.teaching.grades.batch import grade_class
lazy from scenewords.teaching.grades.gradebook import Gradebook
lazy from scenewords.teaching.release import write_release

ASSIGNMENT_OPTION = {
    "dest": "assignment_path",
    "type": Path,
    "metavar": "FILE",
    "help": "default: assignment.toml, if there is one",
}
OUTPUT_OPTION = {
    "dest": "output_directory",
    "type": Path,
    "required": True,
    "metavar": "FOLDER",
    "help": "where to write",
}


def is_available() -> bool:
    return find_spec("scenewords.teaching") is not None


def add_commands(commands: Any) -> None:
    add_argument = add_command(commands, "init", create_workspace)
    add_argument(
        "directory", type=Path, metavar="FOLDER", help="where; no file in it is overwritten"
    )

    add_argument = add_command(commands, "build", build_workspace)
    add_argument(
        "--check",
        dest="check_only",
        action="store_true",
        help="write nothing; fail if a file is out of date",
    )

    add_argument = add_command(commands, "release", release_assignment)
    add_argument("--out", **OUTPUT_OPTION)
    add_argument("--assignment", **ASSIGNMENT_OPTION)

    add_argument = add_command(commands, "grade", grade_submissions)
    add_argument(
        "submissions", type=Path, metavar="SUBMISSIONS", help="a directory, or a bulk download"
    )
    add_argument("--out", **OUTPUT_OPTION)
    add_argument("--assignment", **ASSIGNMENT_OPTION)
    add_argument(
        "--gradebook",
        dest="gradebook_path",
        type=Path,
        metavar="FILE",
        help="an exported gradebook to fill in a copy of",
    )
    add_argument("--column", metavar="NAME", help="its column for the totals")
    add_argument("--scheduler", **SCHEDULER_OPTION)
    add_argument(
        "--unconfined",
        dest="is_sandboxed",
        action="store_false",
        help="run students' code with your own permissions, without the bubblewrap sandbox",
    )


def create_workspace(directory: Path) -> None:
    """Create a workspace with the lessons and the stubs."""
    for path in initialize_workspace(directory.expanduser()):
        log_message(f"Kept your {path}")
    log_message(f"The course is in {directory.expanduser().resolve()}")
    log_message("Change to that directory, and run: scenewords lab")


def build_workspace(check_only: bool) -> None:
    """Generate this workspace's stubs and case packs from its solutions and plans."""
    root = find_workspace()
    if not check_only:
        build_course(root, log_message)
        log_message(f"Built the stubs and packs of {root}")
    elif paths := list_outdated_files(root):
        names = ", ".join(path.relative_to(root).as_posix() for path in paths)
        raise ScenewordsError(f"Out of date: {names}. Run: scenewords build")


def release_assignment(output_directory: Path, assignment_path: Path | None) -> None:
    """Write student.zip, gradescope.zip and rubric.md for an assignment."""
    assignment = read_assignment(assignment_path)
    log_message(assignment.format_summary())
    write_release(assignment, output_directory, log_message)


def grade_submissions(
    submissions: Path,
    output_directory: Path,
    assignment_path: Path | None,
    gradebook_path: Path | None,
    column: str | None,
    scheduler: str | None,
    is_sandboxed: bool,
) -> int:
    """Grade a class: grades.csv, feedback, a report, and the written answers to mark."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle threads would take the workers' cores.
    if column and not gradebook_path:
        raise ScenewordsError("--column needs --gradebook.")
    assignment = read_assignment(assignment_path)
    log_message(assignment.format_summary())
    gradebook = Gradebook(gradebook_path, column, assignment) if gradebook_path else None
    grades = grade_class(
        submissions,
        output_directory,
        assignment,
        gradebook,
        is_sandboxed=is_sandboxed,
        scheduler=scheduler,
        log=log_message,
    )
    return 1 if any(grade.status == "error" for grade in grades) else 0
