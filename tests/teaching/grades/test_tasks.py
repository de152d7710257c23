"""Tasks in an assignment and in `grade`. The challenge's grader is a mock that runs no code."""

import re
from pathlib import Path

import pytest

from scenewords.course.diagnosis.pool import select_diagnoses
from scenewords.course.hints import hint
from scenewords.course.stubs import create_stubs
from scenewords.grading.api import get_failing_case
from scenewords.grading.results import ExerciseResult
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.diagnosis.grader import DiagnosisGrader
from scenewords.teaching.submissions.source_selection import find_exercises
from scenewords.teaching.tasks import TaskResult, load_grader_class
from scenewords.utils.errors import ScenewordsError
from tests.support.cohort import write_files
from tests.support.diagnosis import format_diagnoses
from tests.support.paths import ROOT
from tests.support.teaching import get_totals, read_output, write_submissions, write_table

SETTINGS = "lessons = [13, 14]\npoints.questions = 0\n"
ENTRY = {"challenge.py": "def train_model(images, labels):\n    return labels.argmax()\n"}


@pytest.fixture
def challenge_calls(run_grade, monkeypatch):
    """Select the two tasks. Return the list to which each run of the challenge is appended."""
    calls = []

    class MockGrader:
        def __init__(self, assignment, launch):
            self.task = assignment.tasks["challenge"]

        def grade_submission(self, sources, student_ids):
            calls.append(student_ids)
            details = dict.fromkeys(["public_accuracy", "private_accuracy"], 0.5)
            details |= {"nickname": "<i>Wren", "cpu_seconds": 1, "megabytes": 1}
            return TaskResult(ExerciseResult(self.task, "failed", 0.5, ""), details, "")

    grader_class = load_grader_class("challenge")
    monkeypatch.setattr(grader_class, "from_assignment", MockGrader)
    monkeypatch.setattr(grader_class, "get_cache_key", lambda assignment: "key")
    Path("assignment.toml").write_text(SETTINGS)
    return calls


def build_lab(student_id):
    answer_key = DiagnosisGrader.from_assignment(read_assignment(), None).answer_key
    return {"diagnoses.py": format_diagnoses(student_id, select_diagnoses(student_id, answer_key))}


def read_settings(directory, text):
    return read_assignment(write_files(directory, {"assignment.toml": text}) / "assignment.toml")


@pytest.mark.slow
def test_tasks_add_their_points_and_have_no_cases(tmp_path):
    text = "lessons = [0, 1, 2, 3, 4, 5, 13, 14]\nprovided = ['kmeans']\npoints.challenge = 30"
    assignment = read_settings(tmp_path, text)
    assert assignment.points == 100 - 16 + 20 + 30
    course = assignment.create_course({})
    assert list(course.tasks) == ["diagnoses", "challenge"]
    assert course.exercises.keys().isdisjoint(course.tasks)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("provided = ['challenge']", "cannot be provided"),
        ("provided = [13]", "cannot be provided"),
        ("diagnosis.pool = 3", "pool_size"),
        ("challenge.seconds = -1", "seconds"),
        ("challenge = 3", "section"),
    ],
)
def test_invalid_task_settings_are_refused(tmp_path, text, message):
    with pytest.raises(ScenewordsError, match=f"assignment.toml.*{message}"):
        read_settings(tmp_path, SETTINGS + text)


def test_documented_weighting_has_its_stated_shares(tmp_path):
    page = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    assignment = read_settings(tmp_path, re.findall(r"(?s)```toml\n(.*?)```", page)[0])
    course_total = assignment.max_points + 120
    assert course_total == 400
    assert [task.points / course_total for task in assignment.tasks.values()] == [0.25, 0.2]


@pytest.mark.parametrize("name", ["diagnoses", "challenge"])
def test_task_has_hints_and_neither_a_solution_nor_cases(name):
    assert hint(name).startswith("Hint 1 of 3.")
    with pytest.raises(ScenewordsError, match="no single solution"):
        hint(name, solution=True)
    with pytest.raises(ScenewordsError, match="no test cases"):
        get_failing_case(name, ROOT / "starter")


def test_stubs_of_tasks_are_told_from_written_work():
    stubs = create_stubs(ROOT / "solutions")
    stub = (stubs["diagnoses.py"] + stubs["challenge.py"]).encode()
    names = ["diagnoses", "challenge"]
    assert find_exercises(stub, names) == dict.fromkeys(names, False)
    assert find_exercises(b"diagnoses = challenge = 1", names) == {}
    written = f"STUDENT_ID: str = 'a'\n{ENTRY['challenge.py']}"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert find_exercises(written.encode(encoding), names) == dict.fromkeys(names, True)


@pytest.mark.slow
def test_unknown_id_holds_the_total_until_a_gradebook_has_it(run_grade, challenge_calls):
    write_submissions(**{"Ann Lee": build_lab("al17") | ENTRY})
    result = run_grade()
    assert (get_totals(result), result.rows["Ann Lee"]["final"]) == ({"Ann Lee": 10}, "no")
    assert "--gradebook" in result.out
    assert "STUDENT_ID" in read_output("report.html")

    write_table(Path("class.csv"), [["Name", "Login"], ["Ann Lee", "al17"], ["Bo Ek", "be3"]])
    for options in (["--gradebook", "class.csv"], []):
        result = run_grade(*options)
        assert (get_totals(result), result.rows["Ann Lee"]["final"]) == ({"Ann Lee": 30}, "yes")
    assert len(challenge_calls) == 1


@pytest.mark.slow
def test_any_member_of_a_group_may_give_their_id(run_grade, challenge_calls):
    write_table(Path("groups.csv"), [["student", "group"], ["ann", "Red"], ["bob", "Red"]])
    Path("assignment.toml").write_text(f"{SETTINGS}groups = 'groups.csv'")
    write_submissions(ann=build_lab("bob"), cy=build_lab("bob"))
    assert get_totals(run_grade()) == {"ann": 30, "bob": 30, "cy": 10}
    assert read_output("conversations.html").count('class="sheet"') == 3
    report = read_output("report.html")
    assert report.count("<circle") == 2
    assert "<i>" not in report


@pytest.mark.slow
def test_points_rerun_nothing_and_a_resubmission_keeps_the_missing_task(run_grade, challenge_calls):
    write_submissions(ann=build_lab("ann"))
    run_grade()
    Path("assignment.toml").write_text(f"{SETTINGS}points.diagnoses = 5")
    assert get_totals(run_grade()) == {"ann": 15}
    assert len(challenge_calls) == 1

    write_submissions("late", ann=ENTRY)
    assert get_totals(run_grade(source="late")) == {"ann": 15}
    assert len(challenge_calls) == 2


def test_lab_is_not_graded_with_a_new_seed(run_grade, challenge_calls):
    write_submissions(ann=build_lab("ann"))
    Path("secret-seed.txt").unlink()
    result = run_grade()
    assert (result.status != 0, result.rows) == (True, {})
    assert "secret-seed.txt is missing" in result.err
    assert not Path("secret-seed.txt").exists()


@pytest.mark.slow
def test_failed_task_grader_is_retried(run_grade, challenge_calls, monkeypatch):
    write_submissions(ann=build_lab("ann"))
    with monkeypatch.context() as patch:
        patch.setattr(DiagnosisGrader, "grade_submission", lambda *_: 1 / 0)
        row = run_grade().rows["ann"]
    assert (row["status"], row["final"]) == ("error", "no")
    row = run_grade().rows["ann"]
    assert (row["status"], row["total"]) == ("graded", "30")
    assert "failed" not in row["note"]
