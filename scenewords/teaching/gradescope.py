"""What run_autograder runs: grade ROOT/submission with the release in ROOT/source."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from scenewords.course.loading import load_course
from scenewords.grading.results import ExerciseResult
from scenewords.grading.worker_process import WorkerProcess
from scenewords.runtime.worker.loader import read_sources
from scenewords.teaching.hidden_grader import HiddenCaseGrader
from scenewords.teaching.sandbox import UnprivilegedProcess
from scenewords.teaching.submissions.files import expand_zips, list_directory_files
from scenewords.teaching.submissions.manifest import OtherAssignmentError, exclude_other_assignments
from scenewords.teaching.submissions.source_selection import select_sources
from scenewords.teaching.tasks import TaskResult, load_grader_class
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import write_text

SETTINGS_FILE = "course/gradescope.json"  # The `visibility` of hidden results, and a `notice`.
METADATA_FILE = "submission_metadata.json"
VISIBLE_PACKS_DIRECTORY = "course/visible-packs"
# Of the course's `minutes`, in addition to them: by default, Gradescope allows twice as many.
VISIBLE_TIME_FRACTION = 0.5


def grade_upload(root: Path, launch: type[WorkerProcess] = UnprivilegedProcess) -> dict[str, Any]:
    """Return the contents of Gradescope's results.json."""
    source = root / "source"
    course = load_course(source)
    settings = json.loads((source / SETTINGS_FILE).read_bytes())
    notes: list[str] = []
    try:
        with ExitStack() as stack:
            files = expand_zips(list_directory_files(root / "submission"), stack, notes)
            assert course.identity
            files = exclude_other_assignments(files, course.identity, notes)
            selected = select_sources(files, course.exercises_and_tasks)
    except ScenewordsError as error:
        notes = [f"Your upload was refused: {error}"]
        previous = _read_previous_results(root) if isinstance(error, OtherAssignmentError) else {}
        if tests := previous.get("tests", []):
            notes.append(
                "These are the results of your previous upload. Activate that one in Submission "
                "History, or upload the right submission.zip."
            )
        return _create_results(notes, tests, previous.get("leaderboard", []))
    if not course.scored_exercises and not course.scored_tasks:
        return _create_results([*notes, settings["notice"]], [])

    grader = HiddenCaseGrader(course, read_sources(source / "solutions"), launch)
    tests = []
    if settings["visibility"] != "visible":
        # First, and in other workers, so that these results cannot depend on a hidden case.
        tests += _run_visible_checks(grader, source, selected.sources)
    for result in grader.grade_sources(selected.sources):
        tests.append(_create_scored_test(result, settings["visibility"]))
    leaderboard = []
    for task in course.scored_tasks:
        task_grader = load_grader_class(task.name).from_release(source, launch)
        task_result = task_grader.grade_submission(selected.sources, _read_student_ids(root))
        tests += _create_task_tests(task_result, settings["visibility"])
        leaderboard += _create_leaderboard(task_result.details)
    return _create_results([*notes, *selected.notes, settings["notice"]], tests, leaderboard)


def _create_task_tests(task_result: TaskResult, visibility: str) -> list[dict[str, Any]]:
    """Return a visible test without a score or a status, and the scored one, which is deferred.

    Otherwise repeated uploads would reveal the answers. Gradescope shows no total while a test is
    hidden.
    """
    result = task_result.result
    interim_test = {
        "name": f"{result.exercise.name}: before grades are published",
        "output": task_result.interim_message,
        "output_format": "text",
        "visibility": "visible",
    }
    deferred_visibility = "hidden" if visibility == "hidden" else "after_published"
    return [interim_test, _create_scored_test(result, deferred_visibility)]


def _create_leaderboard(details: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return the columns of a challenge result. The private accuracy is never among them."""
    if "public_accuracy" not in details:
        return []
    return [
        {"name": "Accuracy (%)", "value": round(100 * details["public_accuracy"], 1)},
        {"name": "Processor time (s)", "value": round(details["cpu_seconds"], 1), "order": "asc"},
    ]


def _create_scored_test(result: ExerciseResult, visibility: str) -> dict[str, Any]:
    scores = {"score": result.points, "max_score": result.exercise.points}
    return _create_test(result.exercise.name, result, visibility) | scores


def _run_visible_checks(
    grader: HiddenCaseGrader, source: Path, sources: dict[str, bytes]
) -> Iterator[dict[str, Any]]:
    """Yield a test without points for each exercise, from the cases that students have."""
    paths = (source / VISIBLE_PACKS_DIRECTORY).glob("*.pack")
    course = replace(
        grader.course,
        packs={path.stem: path.read_bytes() for path in paths},
        minutes=VISIBLE_TIME_FRACTION * grader.course.minutes,
    )
    for result in replace(grader, course=course).grade_sources(sources):
        yield _create_test(f"{result.exercise.name}: visible checks", result, "visible")


def _create_test(name: str, result: ExerciseResult, visibility: str) -> dict[str, Any]:
    return {
        "name": name,
        "status": "passed" if result.status == "passed" else "failed",
        "output": result.format_details(),
        "output_format": "text",
        "visibility": visibility,
    }


def _create_results(
    notes: list[str], tests: list[dict[str, Any]], leaderboard: Sequence[dict[str, Any]] = ()
) -> dict[str, Any]:
    """Gradescope needs a total unless every test has a score."""
    results: dict[str, Any] = {"output": " ".join(filter(None, notes)), "output_format": "text"}
    if leaderboard:
        results["leaderboard"] = leaderboard
    tests = [
        {"score": 0, "max_score": 0} | test | {"number": str(number)}
        for number, test in enumerate(tests, 1)
    ]
    return results | ({"tests": tests} if tests else {"score": 0})


def _read_student_ids(root: Path) -> list[str]:
    """Return each submitter's student id and e-mail address, which an export has too."""
    with suppress(FileNotFoundError):
        users = json.loads((root / METADATA_FILE).read_bytes()).get("users") or []
        return [str(user[key]) for user in users for key in ("sid", "email") if user.get(key)]
    return []


def _read_previous_results(root: Path) -> dict[str, Any]:
    """Return the results of the student's latest earlier upload. Each test has its visibility."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        metadata = json.loads((root / METADATA_FILE).read_bytes())
        latest = max(
            metadata["previous_submissions"],
            key=lambda submission: datetime.fromisoformat(submission["submission_time"]),
        )
        results = latest["results"]
        return {"tests": list(results["tests"]), "leaderboard": results.get("leaderboard")}
    return {}


def main() -> None:
    root = Path(sys.argv[1])
    write_text(root / "results" / "results.json", json.dumps(grade_upload(root), allow_nan=False))


if __name__ == "__main__":
    main()
