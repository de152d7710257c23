"""The command, pytest and the notebooks' call give the same results."""

import json
import shutil

import pytest

import scenewords
from scenewords import ScenewordsError
from scenewords.grading.api import watch_submission
from tests.support.commands import run_module
from tests.support.course import COURSE, EXERCISES, TOTAL_POINTS
from tests.support.paths import ROOT

WRONG_BIN_RANGE = "return np.histogram(args[0], args[1])[0] / max(len(args[0]), 1)"
# `init` never overwrites this file, so workspaces keep it.
TEST_FILE_OF_VERSION_0_1 = '''\
"""Grade a submission: pytest tests/autograder [--submission FOLDER] [-k EXERCISE]."""

import pytest

from scenewords.course.exercises import EXERCISES


@pytest.mark.parametrize("name", EXERCISES)
def test_exercise(name, grade):
    verdict = grade(EXERCISES[name])
    if verdict.status != "passed":
        pytest.fail(f"{verdict.status}: {verdict.place}\\n{verdict.details()}", pytrace=False)
'''


def test_solutions_earn_all_points():
    scorecard = scenewords.check(submission=ROOT / "solutions")
    assert scorecard.passed, scorecard
    assert scorecard.points == TOTAL_POINTS, scorecard


def test_fresh_stubs_earn_no_points(stub_submission):
    scorecard = scenewords.check(submission=stub_submission.directory)
    assert {result.status for result in scorecard.results.values()} == {"todo"}
    assert scorecard.points == 0
    assert not scorecard.is_provisional
    assert "Next: tiny_image" in repr(scorecard)


def test_points_are_the_weights_of_the_passing_categories(submission):
    submission.redefine_exercise(
        "word_histogram", "return solved(*args) if len(args[0]) else [np.nan] * args[1]"
    )
    result = scenewords.check("word_histogram", submission.directory).results["word_histogram"]
    assert result.status == "failed"
    assert result.points == 7
    assert "Passed: ordinary input, realistic size." in result.message


def test_check_prints_feedback_on_a_cp1252_console(submission, tmp_path):
    submission.redefine_exercise("word_histogram", f"print('\\x1b[2J', 'é→'); {WRONG_BIN_RANGE}")
    options = "--submission", submission.directory, "--json", tmp_path / "my marks.json"
    process = run_module("scenewords", "check", "2", *options, encoding="cp1252")
    assert process.returncode == 1
    for line in [
        "+ nearest_words",
        "  word_histogram([3, 3, 4, 7], n_words=10)",
        "  expected  [0.   0.   0.   0.5  0.25 0.   0.   0.25 0.   0.  ]",
        "  got       [0.5  0.   0.25 0.   0.   0.   0.   0.   0.   0.25]",
        r"  | \x1b[2J é\u2192",
        "Next: word_histogram. For a hint: scenewords hint word_histogram",
    ]:
        assert line in process.stdout
    exercises = json.loads((tmp_path / "my marks.json").read_text(encoding="utf-8"))["exercises"]
    assert exercises["nearest_words"] == {
        "status": "passed",
        "points": 10,
        "max_points": 10,
        "message": "",
    }
    assert exercises["word_histogram"]["status"] == "failed"
    assert "lowest word to its highest" in exercises["word_histogram"]["message"]


@pytest.mark.slow
def test_pytest_grades_a_directory_without_running_its_conftest(submission):
    submission.redefine_exercise("word_histogram", WRONG_BIN_RANGE)
    (submission.directory / "conftest.py").write_text("raise SystemExit('The conftest ran.')")
    process = run_module("pytest", "tests/autograder", "--submission", submission.directory)
    assert f"1 failed, {len(EXERCISES) - 1} passed" in process.stdout
    assert "lowest word to its highest" in process.stdout
    assert f"{TOTAL_POINTS - 10} of {TOTAL_POINTS} points" in process.stdout


@pytest.mark.slow
def test_default_pytest_run_does_not_collect_student_code():
    collected = run_module("pytest", "--collect-only", "-q", ".").stdout
    assert "solutions/histograms.py::" in collected
    assert "\nstarter/" not in collected
    assert "\ntests/autograder/" not in collected


def test_check_diagnoses_mistakes_without_solutions(submission, tmp_path):
    root = tmp_path / "student copy"
    for name in ("scenewords", "course"):
        shutil.copytree(ROOT / name, root / name)
    submission.redefine_exercise("word_histogram", WRONG_BIN_RANGE)
    submission.redefine_exercise("squared_distances", "raise NotImplementedError")
    submission.directory.rename(root / "starter")
    output = run_module("scenewords", "check", cwd=root).stdout
    assert "lowest word to its highest" in output
    assert "Waiting for squared_distances" in output
    assert "(provisional)" in output
    assert (
        "without solutions"
        in run_module("scenewords", "hint", "kmeans", "--solution", cwd=root).stderr
    )


def test_check_rereads_the_source_and_escapes_html(submission):
    assert scenewords.check("word_histogram", submission.directory)
    submission.redefine_exercise("word_histogram", "raise ValueError('<script>')")
    scorecard = scenewords.check("word_histogram", submission.directory)
    assert not scorecard
    assert "ValueError: &lt;script&gt;" in scorecard._repr_html_()


def test_watch_yields_after_a_save(submission, monkeypatch):
    sleep_calls = []

    def save_during_third_sleep(_):
        sleep_calls.append(None)
        if len(sleep_calls) == 3:
            submission.append_code("histograms", "# saved")

    monkeypatch.setattr("scenewords.grading.api.sleep", save_during_third_sleep)
    changes = watch_submission(submission.directory)
    assert [len(sleep_calls) for _ in zip(range(2), changes, strict=False)] == [0, 3]


@pytest.mark.parametrize(
    "choice", [2, "02", "02_histograms", "Histograms", "starter/histograms.py"]
)
def test_lesson_is_selected_by_number_name_or_module(choice):
    assert [exercise.name for exercise in COURSE.select_exercises(choice)] == [
        "nearest_words",
        "word_histogram",
    ]


def test_check_suggests_the_closest_exercise_name():
    with pytest.raises(ScenewordsError, match="Did you mean 'kmeans'"):
        scenewords.check("k-means")


@pytest.mark.parametrize("name", EXERCISES)
def test_hint_shows_three_steps_and_the_solution_only_on_request(name):
    assert [scenewords.hint(name, number).count("Hint ") for number in (1, 2, 3)] == [1, 2, 3]
    assert f"def {name}(" not in scenewords.hint(name, 3)
    solution = scenewords.hint(name, solution=True)
    assert solution.count("\ndef ") == 1
    assert "    return " in solution


def test_pytest_runs_in_a_workspace_of_version_0_1(workspace):
    (workspace / "tests/autograder/test_exercises.py").write_text(TEST_FILE_OF_VERSION_0_1)
    output = run_module("pytest", "-v", "-k", "word_histogram").stdout
    assert "tests/autograder/test_exercises.py::test_exercise[word_histogram] FAILED" in output
    assert f"1 failed, {len(EXERCISES) - 1} deselected" in output
    node_id = "tests/autograder/test_exercises.py::test_exercise[word_histogram]"
    output = run_module("pytest", node_id, "--submission", "solutions").stdout
    assert "10 of 10 points" in output
