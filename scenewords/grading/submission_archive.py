"""Write a student's work into one zip. None of it is imported, so broken work is included too."""

import json
import re
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from scenewords.course.loading import find_course, find_submission_workspace, load_course
from scenewords.course.questions import extract_answers
from scenewords.course.registry import Course
from scenewords.grading.api import check, find_submission
from scenewords.grading.results import Scorecard
from scenewords.runtime.worker.loader import read_sources
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import atomic_write, require_replaceable

FORMAT_VERSION = 1
MEMBER_NAME = re.compile(r"starter/.+\.py|notebooks/\w+\.ipynb|submission\.json")


def submit(
    submission: str | PathLike[str] = "starter",
    output_path: Path | None = None,
    *,
    dataset_name: str,
    last_lesson: str | None = None,
    log: Callable[[str], object] = print,
) -> Path:
    """Write the code and the notebooks beside it into a zip, then check the code.

    `dataset_name` is the data set that the notebooks ran on. Lessons after `last_lesson` are
    included in the zip, but not in the log.
    """
    # The notebooks come from the submission's workspace, so its course says which they are.
    root = find_submission_workspace(submission)
    course = load_course(root) if root else find_course()
    directory = find_submission(submission, course)
    output_path = output_path or directory.parent / "submission.zip"
    require_replaceable(output_path, _is_submission, "a zip that `submit` wrote")

    files = _collect_files(directory, course)
    manifest: dict[str, object] = {"format_version": FORMAT_VERSION, "data": dataset_name}
    if course.identity:
        manifest["assignment"] = course.identity._asdict()
    with (
        atomic_write(output_path) as temporary_path,
        ZipFile(temporary_path, "w", ZIP_DEFLATED) as archive,
    ):
        for name, contents in files.items():
            archive.writestr(name, contents)
        archive.writestr("submission.json", json.dumps(manifest))

    last_lesson = last_lesson or max(course.lessons)
    for lesson in course.graded_lessons:
        name = f"notebooks/{lesson}.ipynb"
        if lesson <= last_lesson and (problem := _describe_missing_answers(files.get(name))):
            log(f"{name}: {problem}.")
    if course.scored_exercises:
        results = {
            name: result
            for name, result in check(submission=directory, course=course).results.items()
            if result.exercise.lesson <= last_lesson
        }
        for line in _format_scorecard(Scorecard(results)):
            log(line)
    for task in course.scored_tasks:
        if task.lesson <= last_lesson and course.is_release:
            is_included = f"starter/{task.file}" in files
            state = "is graded after you submit, and not here" if is_included else "is missing"
            log(f"starter/{task.file} {state}.")
    log(f"Wrote {output_path}, with these files as they are saved on disk:")
    for name in files:
        log(f"  {name}")
    return output_path


def _collect_files(directory: Path, course: Course) -> dict[str, bytes]:
    files = {f"starter/{path}": source for path, source in read_sources(directory).items()}
    for lesson in course.lessons:
        name = f"notebooks/{lesson}.ipynb"
        if (directory.parent / name).is_file():
            files[name] = (directory.parent / name).read_bytes()
    return files


def _is_submission(path: Path) -> bool:
    """A submission to which other files were added does not count, as those would be lost."""
    with ZipFile(path) as archive:
        manifest = json.loads(archive.read("submission.json"))
        return "format_version" in manifest and all(map(MEMBER_NAME.fullmatch, archive.namelist()))


def _describe_missing_answers(notebook: bytes | None) -> str:
    if notebook is None:
        return "it is missing"
    try:
        answers = extract_answers(notebook)
    except ScenewordsError as error:
        return str(error)
    numbers = [number.removeprefix("q") for number, answer in answers.items() if not answer.text]
    return f"no answer is saved for {', '.join(numbers)}" if numbers else ""


def _format_scorecard(scorecard: Scorecard) -> Iterator[str]:
    results = scorecard.results.values()
    for file in dict.fromkeys(result.exercise.file for result in results if not result.is_loaded):
        yield f"starter/{file} does not load. `scenewords check` shows the failing line."
    qualifier = "at least " if scorecard.is_provisional else ""
    points = f"{scorecard.points:g} of {scorecard.max_points:g} points"
    yield f"The code earns {qualifier}{points} in your checks."
    if failing := [result.exercise.name for result in results if result.status != "passed"]:
        yield f"Not passed: {', '.join(failing)}."
