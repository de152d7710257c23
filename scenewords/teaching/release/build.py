"""Build the four output files, and write them only if every check passes."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from time import localtime, time
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from scenewords.course.checksums import read_checksums, write_checksums
from scenewords.course.loading import RELEASE_FILES
from scenewords.course.update.snapshot import SNAPSHOT_FILE, Snapshot
from scenewords.grading.cases import CATEGORY_WEIGHTS
from scenewords.grading.worker_process import WorkerProcess
from scenewords.teaching.assignment import SEED_FILE, Assignment
from scenewords.teaching.challenge.grader import ChallengeGrader
from scenewords.teaching.hidden_grader import HiddenCaseGrader
from scenewords.teaching.release.contents import (
    GRADESCOPE_SCRIPTS,
    build_visible_packs,
    collect_gradescope_files,
    collect_student_files,
)
from scenewords.teaching.release.leak_check import find_leaks
from scenewords.teaching.release.notebooks import read_model_answers
from scenewords.teaching.release.stubs import generate_stubs, reject_starter_docstring_edits
from scenewords.teaching.tasks import build_task_graders
from scenewords.teaching.templating import render_template
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import atomic_write, require_replaceable, require_writable
from scenewords.utils.text import format_truncated_list
lazy from scenewords.teaching.release.precomputed import precompute_results

OUTPUT_NAMES = ("student.zip", "gradescope.zip", "rubric.md", "model-answers.md")


def write_release(
    assignment: Assignment, output_directory: Path, log: Callable[[str], object] = print
) -> None:
    if output_directory.is_file():
        raise ScenewordsError(f"--out needs a directory, and {output_directory} is a file.")
    require_writable(output_directory)
    reject_starter_docstring_edits(assignment)
    answers = read_model_answers(assignment)
    files = {
        "rubric.md": render_template(
            "rubric.md",
            assignment=assignment,
            weights=CATEGORY_WEIGHTS,
            challenge=ChallengeGrader.read_settings(assignment),
        ),
        "model-answers.md": render_template(
            "model-answers.md", assignment=assignment, answers=answers
        ),
    }
    _require_release_directory(output_directory, files)

    grader = HiddenCaseGrader.from_assignment(assignment, WorkerProcess)
    _require_loadable_stubs(grader, assignment)
    visible_packs = build_visible_packs(assignment)
    student_files = collect_student_files(assignment, visible_packs)
    student_files |= precompute_results(assignment, visible_packs, log)
    task_graders = build_task_graders(assignment, WorkerProcess).values()
    for task_grader in task_graders:
        student_files |= task_grader.collect_student_files()
    if leaks := list(find_leaks(student_files, assignment)):
        raise ScenewordsError(
            f"Nothing was written, as students would get {format_truncated_list(leaks)}."
        )
    student_files[SNAPSHOT_FILE] = Snapshot.from_files(student_files, time()).to_json()
    files["student.zip"] = _create_zip(student_files)
    gradescope_files = collect_gradescope_files(assignment, grader.course, visible_packs)
    for task_grader in task_graders:
        gradescope_files |= task_grader.collect_gradescope_files()
    files["gradescope.zip"] = _create_zip(gradescope_files)

    _require_release_directory(output_directory, files)  # Again, as the build may take a minute.
    with ExitStack() as stack:  # All or none, or the zips might be of different assignments.
        for name, contents in files.items():
            stack.enter_context(atomic_write(output_directory / name)).write_bytes(contents)
    checksums = {name: sha256(contents).hexdigest() for name, contents in files.items()}
    write_checksums(output_directory, read_checksums(output_directory) | checksums)
    paths = {name: output_directory / name for name in files}
    log(f"For students: {paths['student.zip']} and {paths['rubric.md']}")
    log(f"Not for students: {paths['gradescope.zip']} and {paths['model-answers.md']}")
    log(f"Keep secret the seed of the hidden cases: {assignment.file.with_name(SEED_FILE)}")


def _require_release_directory(directory: Path, new_files: Mapping[str, bytes]) -> None:
    """Raise if a release would replace a file in `directory` that is not as `release` wrote it."""
    checksums = read_checksums(directory.resolve())

    def is_unedited(path: Path) -> bool:
        contents = path.read_bytes()
        if contents == new_files.get(path.name):
            return True
        if path.name in checksums:
            return sha256(contents).hexdigest() == checksums[path.name]
        with ZipFile(path) as archive:  # A directory without checksums.
            return any(name in RELEASE_FILES for name in archive.namelist())

    for name in OUTPUT_NAMES:
        require_replaceable(directory / name, is_unedited, "an unedited output of `release`")


def _require_loadable_stubs(grader: HiddenCaseGrader, assignment: Assignment) -> None:
    """An edited solution may import a module that students do not get."""
    provided = [assignment.exercises[name] for name in assignment.provided]
    exercises = [*assignment.scored_case_exercises.values(), *provided]
    for result in grader.grade_exercises(exercises, generate_stubs(assignment)):
        if not result.is_loaded:
            raise ScenewordsError(
                f"Nothing was written, as the stub of {result.exercise.file} does not load. End "
                "an import that only a solution needs with # SOLUTION ONLY. "
                + " ".join(result.message.split())
            )
        if result.exercise in provided and result.status != "passed":
            raise ScenewordsError(
                f"Nothing was written, as the provided {result.exercise.name} fails in its stub. "
                + " ".join(result.message.split())
            )


def _create_zip(files: Mapping[str, bytes]) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, contents in sorted(files.items()):
            entry = ZipInfo(name, localtime()[:6])
            entry.create_system = 3  # Unix, or the mode would be ignored.
            mode = 0o100755 if name in GRADESCOPE_SCRIPTS else 0o100644
            entry.external_attr = mode << 16
            archive.writestr(entry, contents, ZIP_DEFLATED)
    return buffer.getvalue()
