"""A regrade lists each total that changed, with its cause, and later runs keep the list."""

from pathlib import Path
from zipfile import ZipFile

import pytest

from scenewords.utils import storage
from tests.support.cohort import (
    build_solved_sources,
    build_sources_with_answers,
    build_sources_with_body,
    build_stubs,
)
from tests.support.paths import ROOT
from tests.support.teaching import (
    build_answered_work,
    get_totals,
    read_output,
    replace_in_score_file,
    write_submissions,
)
from tests.support.triage import read_changes, read_report_rows

pytestmark = pytest.mark.slow

LOG_PATH = Path("out/.records/grades.history")
ADJUSTMENT_CHANGE = ["ann", "20", "17", "Adjustment: from 0 to -3."]


@pytest.fixture(params=["snapshot", "no snapshot"])
def prepare_regrade(request):
    """Return a function that may leave the directory as a version without snapshots did."""
    return LOG_PATH.unlink if request.param == "no snapshot" else lambda: None


@pytest.fixture
def _enter_adjustment(run_grade_mocked):
    write_submissions(ann=build_solved_sources())
    run_grade_mocked()
    replace_in_score_file("ann,,,,", "ann,,,-3,")


def test_each_change_has_its_own_cause(run_grade_mocked, prepare_regrade):
    solved = build_answered_work("Text.")
    write_submissions(ann=solved, bob=solved, cy=build_stubs(), dee=solved)
    assert "changed" not in run_grade_mocked().out
    prepare_regrade()
    replace_in_score_file("ann,,,,", "ann,,,-3,")
    replace_in_score_file("bob,,", "bob,1,0.5")
    write_submissions(cy=solved, **{"=eve": solved})
    result = run_grade_mocked()
    resubmission = "Resubmission: nearest_words from 0 to 10, word_histogram from 0 to 10."
    expected = [
        ADJUSTMENT_CHANGE,
        ["cy", "0", "20", resubmission],
        ["bob", "20", "21.5", "Manual scores: from 0 to 1.5."],
    ]
    assert read_changes() == [["'=eve", "", "20", "Added: had no grade before."], *expected]
    assert read_report_rows("changes")[1:] == expected
    assert "cy: from 0 to 20 (resubmission)" in result.out


def test_changed_points_are_not_taken_for_a_new_result(run_grade, prepare_regrade):
    write_submissions(
        ann=build_sources_with_answers(word_histogram="wrong_empty"), bob=build_stubs()
    )
    run_grade()
    prepare_regrade()
    Path("assignment.toml").write_text("lessons = [2]\npoints.word_histogram = 3.33")
    run_grade()
    cause = "Changed points: word_histogram is worth 3.33 instead of 10."
    assert read_changes() == [["ann", "17", "12.33", cause]]


def test_new_result_of_unchanged_code_is_not_blamed_on_a_resubmission(run_grade):
    """The resubmission changes a module that `word_histogram` does not import."""
    sources = build_sources_with_body("word_histogram", "np.ones(50_000_000); return solved(*args)")
    write_submissions(ann=sources)
    Path("assignment.toml").write_text("lessons = [2]\nlimits.megabytes = 300")
    assert get_totals(run_grade()) == {"ann": 10}
    write_submissions(ann={"evaluation.py": f"{sources['evaluation.py']}# Edited."})
    Path("assignment.toml").write_text("lessons = [2]\nlimits.seconds = 60")
    run_grade()
    [[*totals, cause]] = read_changes()
    assert totals == ["ann", "10", "20"]
    assert cause.startswith("Same code, new result: word_histogram from 0 to 10 (passed, was ")


def test_rewritten_answer_explains_the_loss_of_its_score(run_grade_mocked):
    write_submissions(ann=build_answered_work("First."))
    run_grade_mocked()
    replace_in_score_file("ann,,", "ann,1,1")
    run_grade_mocked()
    write_submissions(ann=build_answered_work("Second draft."))
    run_grade_mocked()
    cause = "Resubmission: a new answer to q2.1, a new answer to q2.2. Manual scores: from 2 to 0."
    assert read_changes()[0] == ["ann", "22", "20", cause]


@pytest.mark.usefixtures("_enter_adjustment")
def test_later_runs_keep_the_list(run_grade_mocked):
    run_grade_mocked()
    Path("out/grade-changes.csv").unlink()
    assert "No grade changed" in run_grade_mocked().out
    assert read_changes() == read_report_rows("changes") == [ADJUSTMENT_CHANGE]
    replace_in_score_file("-3", "-1")
    run_grade_mocked()
    latest = ["ann", "17", "19", "Adjustment: from -3 to -1."]
    assert read_changes() == read_report_rows("changes") == [latest, ADJUSTMENT_CHANGE]


@pytest.mark.usefixtures("_enter_adjustment")
@pytest.mark.parametrize("name", [LOG_PATH.name, "grade-changes.csv", "grades.csv"])
def test_interruption_neither_loses_nor_repeats_a_change(
    run_grade_mocked, prepare_regrade, monkeypatch, name
):
    def rename_or_interrupt(source, target):
        if target.name == name:
            raise KeyboardInterrupt
        return source.replace(target)

    prepare_regrade()
    with monkeypatch.context() as patch:
        patch.setattr(storage, "rename_path", rename_or_interrupt)
        interrupted = run_grade_mocked()
    assert interrupted.status
    assert get_totals(interrupted) == {"ann": 20}
    run_grade_mocked()
    assert read_changes() == [ADJUSTMENT_CHANGE]


@pytest.mark.usefixtures("_enter_adjustment")
def test_damaged_log_keeps_the_earlier_table_and_does_not_stop_grading(run_grade_mocked):
    run_grade_mocked()
    table = read_output("grade-changes.csv")
    LOG_PATH.write_text("{")
    replace_in_score_file("-3", "-1")
    assert "damaged" in run_grade_mocked().out
    assert read_output("grade-changes-backup-1.csv") == table
    assert read_changes() == [["ann", "17", "19", "Adjustment: from -3 to -1."]]


def test_directory_of_the_first_release_is_compared_with_its_table(run_grade):
    with ZipFile(ROOT / "tests/teaching/stored/grades-format-1.zip") as archive:
        archive.extractall()
    Path("grades").rename("out")
    assignment = Path("assignment.toml")
    assignment.write_text(assignment.read_text().replace("60", "50"))
    run_grade(source="submissions")
    cause = "Changed points: confusion_matrix is worth 50 instead of 60."
    assert read_changes() == [
        ["ada", "100.5", "90.5", cause],
        ["bob", "61", "51", cause],
        ["Zoë", "100.5", "90.5", cause],
    ]


def test_late_penalty_and_joining_a_group_are_causes(run_grade_mocked, prepare_regrade):
    write_submissions(ann=build_solved_sources(), bob=build_stubs(), cy=build_solved_sources())
    run_grade_mocked()
    prepare_regrade()
    Path("groups.csv").write_text("student,group\nann,Pair\nbob,Pair\n")
    Path("out/marks-confirmed.csv").write_text("student,confirmed\nann,yes\n")
    Path("assignment.toml").write_text(
        'lessons = [2]\ngroups = "groups.csv"\n'
        '[late]\ndeadline = 2027-03-12\ntimezone = "UTC"\npercent = 10\nsubmitted.cy = 2027-03-13'
    )
    run_grade_mocked()
    [[*totals, cause], late_change] = read_changes()
    assert totals == ["bob", "0", "20"]
    assert cause.startswith("Another member's submission: nearest_words from 0 to 10")
    assert late_change == ["cy", "20", "18", "Late penalty: from 0 to 2."]
