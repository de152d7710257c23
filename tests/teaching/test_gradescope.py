"""results.json, from the files of gradescope.zip."""

import json

import pytest

from scenewords.grading.worker_process import WorkerProcess
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.gradescope import grade_upload
from scenewords.teaching.hidden_grader import HiddenCaseGrader
from scenewords.teaching.release.contents import collect_gradescope_files
from tests.support.cohort import build_lookup_table_sources, build_solved_sources, write_files
from tests.support.course import COURSE

pytestmark = pytest.mark.slow

LATE_POLICY = "[late]\ndeadline = 2027-03-12\ntimezone = 'UTC'\npercent = 10"


@pytest.fixture
def build_autograder(tmp_path, monkeypatch):
    """Return a function that takes an assignment.toml, and returns one that grades an upload."""
    monkeypatch.chdir(tmp_path)

    def grade_files(files):
        write_files(tmp_path / "submission", files)
        return grade_upload(tmp_path, WorkerProcess)

    def build_release(settings):
        (tmp_path / "assignment.toml").write_text(settings)
        assignment = read_assignment()
        course = HiddenCaseGrader.from_assignment(assignment, WorkerProcess).course
        files = collect_gradescope_files(assignment, course, COURSE.packs)
        write_files(tmp_path / "source", files)
        return grade_files

    return build_release


def list_scores(results):
    return [(test["visibility"], test["score"], test["max_score"]) for test in results["tests"]]


def test_results_are_visible_by_default(build_autograder):
    results = build_autograder("lessons = [2]\npoints.questions = 0")(build_solved_sources())
    assert list_scores(results) == [("visible", 10, 10)] * 2
    assert results["output"] == ""


def test_visible_results_do_not_depend_on_hidden_cases(build_autograder):
    grade_files = build_autograder(
        f"lessons = [2]\nhidden_results = 'after_due_date'\n{LATE_POLICY}"
    )
    correct = grade_files(build_solved_sources())
    assert list_scores(correct) == [("visible", 0, 0)] * 2 + [("after_due_date", 10, 10)] * 2
    assert "written answers" in correct["output"]
    assert "late penalty" in correct["output"]

    hard_coded = grade_files(build_lookup_table_sources())
    assert hard_coded["tests"].pop()["score"] == 0
    correct["tests"].pop()
    assert hard_coded == correct


def test_other_assignment_is_refused_and_keeps_the_previous_results(build_autograder, tmp_path):
    grade_files = build_autograder("title = 'Second'\nlessons = [2]\nhidden_results = 'hidden'")
    previous = grade_files(build_solved_sources())
    identity = {"title": "First", "lessons": ["01_vocabulary"], "id": ""}
    refused = grade_files({"submission.json": json.dumps({"assignment": identity})})
    assert refused["score"] == 0
    assert '"First" (lessons 01), not "Second"' in refused["output"]

    submissions = [{"submission_time": "2027-03-06T14:24:48.087023-07:00", "results": previous}]
    metadata = json.dumps({"previous_submissions": submissions})
    (tmp_path / "submission_metadata.json").write_text(metadata)
    assert grade_files({})["tests"] == previous["tests"]


def test_assignment_without_exercises_scores_nothing(build_autograder):
    results = build_autograder("lessons = [5]")({"05_visualise_and_tune.ipynb": "{}"})
    assert (results["score"], results.get("tests")) == (0, None)
    assert "2 of the 2 points" in results["output"]
