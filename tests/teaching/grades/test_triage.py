"""The first part of the class report, which lists what needs a person."""

import re
from pathlib import Path

import pytest

from scenewords.course.notebook_format import get_tags, open_notebook
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.release.notebooks import read_model_answers
from tests.support.cohort import (
    build_answered_notebook,
    build_solved_sources,
    build_sources_with_answers,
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
from tests.support.triage import generate_prose, read_report_rows

pytestmark = pytest.mark.slow


def test_zeros_are_listed_with_their_causes(run_grade):
    write_submissions(
        ann=build_solved_sources(),
        bob=build_stubs(),
        cy={"report.pdf": "%PDF"},
        dee=build_solved_sources(histograms="def oops(:"),
        eve={"work.zip": "damaged"},
        fay=build_solved_sources(),
    )
    run_grade()
    replace_in_score_file("fay,,,,", "fay,,,-20,")
    totals = get_totals(run_grade())
    causes = {student: cause for cause, student in read_report_rows("zeros")}
    assert causes.keys() == {student for student, total in totals.items() if total == 0}
    expected = {
        "bob": "not written",
        "cy": "No code",
        "dee": "loaded from histograms.py",
        "eve": "refused",
        "fay": "adjustment",
    }
    assert [student for student, cause in causes.items() if expected[student] not in cause] == []


def test_unmarked_answers_are_listed_by_question(run_grade_mocked):
    write_submissions(
        ann=build_answered_work("One."), bob=build_answered_work("Two."), cy=build_solved_sources()
    )
    run_grade_mocked()
    replace_in_score_file("ann,,", "ann,0,")
    run_grade_mocked()
    assert read_report_rows("unscored") == [["q2.1", "bob"], ["q2.2", "ann; bob"]]


def test_shared_passages_appear_only_in_the_report(run_grade_mocked):
    with open_notebook((ROOT / "notebooks/02_histograms.ipynb").read_bytes()) as notebook:
        cells = [cell.source for cell in notebook.cells if "question" in get_tags(cell)]
        quotation = f"{notebook.cells[0].source} {cells[0].partition('** ')[2]}"
    passage = f"{generate_prose(0, 12)} <img src=x> {generate_prose(1, 12)}"
    write_submissions(
        ann=build_answered_work(passage),
        bob=build_answered_work(passage),
        cy=build_answered_work(read_model_answers(read_assignment())["q2.1"]),
        dee=build_answered_work(f"> {quotation}"),
        eve=build_answered_work(f"> {quotation}"),
    )
    result = run_grade_mocked()
    [model_row, pair_row] = read_report_rows("passages")
    assert ("model answer" in model_row[0], model_row[1]) == (True, "cy")
    assert (passage in pair_row[0], pair_row[1]) == (True, "ann; bob")
    assert "<img src=x" not in read_output("report.html")
    assert set(get_totals(result).values()) == {20}
    write_submissions("alone", ann=build_answered_work(passage))
    run_grade_mocked("--out", "other", source="alone")
    assert read_output("feedback/ann.html") == Path("other/feedback/ann.html").read_text("utf-8")


def test_reference_code_is_listed_unless_the_exercise_is_provided(run_grade_mocked):
    Path("assignment.toml").write_text('lessons = [2]\nprovided = ["word_histogram"]')
    independent = build_solved_sources()
    independent["histograms.py"] = build_sources_with_answers(nearest_words="right_loop")[
        "histograms.py"
    ].replace("def nearest_words", "def unused", 1)
    write_submissions(ann=build_solved_sources(), bob=independent)
    run_grade_mocked()
    assert read_report_rows("reference") == [["nearest_words", "ann"]]


def test_group_members_are_listed_together_and_never_compared(run_grade_mocked):
    Path("assignment.toml").write_text('lessons = [2]\ngroups = "groups.csv"')
    Path("groups.csv").write_text("student,group\nann,A\nbob,A\ncy,B\ndee,B\neve,C\n")
    passage = generate_prose(0, 30)
    write_submissions(ann=build_answered_work(passage), bob=build_answered_work(f"So {passage}"))
    write_submissions(cy=build_answered_work("Short."))
    run_grade_mocked()
    assert read_report_rows("passages") == []
    assert read_report_rows("unscored")[0] == ["q2.1", "ann; bob; cy + dee"]
    assert re.search(r'(?s)id="missing".*?eve.*?</section>', read_output("report.html"))
    write_submissions(cy=build_answered_work(passage))
    run_grade_mocked()
    assert [row[1] for row in read_report_rows("passages")] == ["ann; cy + dee"]


def test_assignment_without_exercises_lists_zeros_of_written_answers(run_grade_mocked):
    Path("assignment.toml").write_text("lessons = [5]")
    for student, text in {"ann": "One.", "bob": "Two.", "cy": "", "dee": "Four."}.items():
        notebook = build_answered_notebook("05_visualise_and_tune", text)
        write_submissions(**{student: {"05_visualise_and_tune.ipynb": notebook}})
    run_grade_mocked()
    replace_in_score_file("ann,,", "ann,1,1")
    replace_in_score_file("bob,,", "bob,0,0")
    run_grade_mocked()
    assert read_report_rows("zeros") == [
        ["Every answer was scored 0.", "bob"],
        ["No answer was found.", "cy"],
    ]
    assert read_report_rows("unscored") == [["q5.1", "dee"], ["q5.2", "dee"]]
