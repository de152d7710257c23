"""A total is final, and reaches the gradebook, only when it is complete."""

import json
from pathlib import Path

import pytest

from tests.support.cohort import (
    build_answered_notebook,
    build_solved_sources,
    build_stubs,
    build_zip,
    prefix_paths,
    write_files,
)
from tests.support.teaching import (
    build_answered_work,
    read_output,
    replace_in_score_file,
    write_submissions,
)

GRADEBOOK_OPTIONS = ("--gradebook", "export.csv")
FILLED_PATH = "out/gradebook-filled.csv"


@pytest.fixture(autouse=True)
def _write_gradebook(run_grade_mocked):
    Path("export.csv").write_text("Name,Grade\na,\nb,\n")


def read_gradebook():
    return dict(line.split(",") for line in Path(FILLED_PATH).read_text().splitlines()[1:])


def test_total_requires_a_score_for_every_answer(run_grade_mocked):
    write_submissions(a=build_answered_work("Because."), b=build_answered_work(""))
    write_files(Path("out"), {"marks.csv": "student,q2.1,q2.2\na,1,\n"})
    result = run_grade_mocked(*GRADEBOOK_OPTIONS)
    assert read_gradebook() == {"a": "", "b": "20"}
    assert [row["final"] for row in result.rows.values()] == ["no", "yes"]
    assert result.rows["a"]["note"] == "Not final. Not scored yet: q2.2."
    assert "1 of 2 totals are not final" in result.out
    assert "`questions = 0`" in result.out
    assert ["not final" in read_output(f"feedback/{name}.html") for name in "ab"] == [True, False]

    replace_in_score_file("a,1,", "a,1,0")
    assert "not final" not in run_grade_mocked().out
    assert read_gradebook() == {"a": "21", "b": "20"}


def test_zero_point_questions_need_no_score(run_grade_mocked):
    Path("assignment.toml").write_text("lessons = [2]\npoints.questions = 0")
    write_submissions(
        a=build_answered_work("Because."), b=build_solved_sources() | {"a.ipynb": "{"}
    )
    run_grade_mocked(*GRADEBOOK_OPTIONS)
    assert read_gradebook() == {"a": "20", "b": "20"}


def test_unreadable_notebook_holds_the_total(run_grade_mocked):
    write_submissions(a=build_solved_sources() | {"a.ipynb": "{"}, b=build_solved_sources())
    assert "scored from it: q2.1, q2.2" in run_grade_mocked(*GRADEBOOK_OPTIONS).rows["a"]["note"]
    assert read_gradebook() == {"a": "", "b": "20"}


@pytest.mark.parametrize(
    ("score_file", "options"),
    [
        ("marks.csv", ()),
        ("marks-ta2.csv", GRADEBOOK_OPTIONS),
        ("marks.csv", ("--gradebook", FILLED_PATH)),
    ],
)
def test_score_of_a_rewritten_answer_expires_until_given_again(
    run_grade_mocked, score_file, options
):
    write_submissions(a=build_answered_work("First."), b=build_answered_work("Same."))
    run_grade_mocked(*GRADEBOOK_OPTIONS)
    write_files(Path("out"), {score_file: "student,q2.1,q2.2\na,1,0.5\nb,1,1\n"})
    run_grade_mocked(*options)
    assert read_gradebook() == {"a": "21.5", "b": "22"}

    write_submissions(
        a=build_answered_work("Second."), b=build_solved_sources(histograms="# Revised")
    )
    for _ in range(2):
        row = run_grade_mocked(*options).rows["a"]
        assert (row["total"], row["final"], read_gradebook()) == ("20", "no", {"a": "", "b": "22"})
    assert "rewritten since it was scored 0.5" in read_output("answers.html")

    replace_in_score_file("a,was 1,was 0.5", "a,1,1")
    run_grade_mocked(*options)
    assert read_gradebook() == {"a": "22", "b": "22"}
    assert not list(Path("out").glob("*-edited-*"))


def test_withdrawn_total_restores_the_exported_value(run_grade_mocked):
    Path("export.csv").write_text("Name,Grade\na,7\nb,\n")
    write_submissions(a=build_solved_sources(), b=build_solved_sources())
    run_grade_mocked(*GRADEBOOK_OPTIONS)
    write_submissions(a=build_answered_work("Now answered."))
    run_grade_mocked()
    assert read_gradebook() == {"a": "7", "b": "20"}


def test_gradebook_that_cannot_be_updated_is_renamed(run_grade_mocked):
    Path("export.csv").write_text("Name,Grade,Maximum Grade\na,,20\n")
    write_submissions(a=build_solved_sources(), b=build_solved_sources())
    run_grade_mocked(*GRADEBOOK_OPTIONS)
    Path("assignment.toml").write_text("lessons = [2]\npoints.nearest_words = 5")
    assert "give --gradebook again" in run_grade_mocked().out
    assert [path.name for path in Path("out").glob("gradebook*")] == [
        "gradebook-filled-outdated-1.csv"
    ]


CODE_CELL = {"cell_type": "code", "source": build_solved_sources()["histograms.py"]}
OTHER_WORK = build_stubs() | {"baselines.py": build_solved_sources()["baselines.py"]}
SUSPECT_SUBMISSIONS = {
    "cells": (
        build_stubs() | {"a.ipynb": json.dumps({"cells": [CODE_CELL]})},
        "is in a.ipynb",
        "0",
    ),
    "only cells": ({"a.ipynb": json.dumps({"cells": [CODE_CELL]})}, "is in a.ipynb", "0"),
    "other file": (
        build_stubs() | {"hw.py": build_solved_sources()["histograms.py"]},
        "is in hw.py",
        "0",
    ),
    "other exercises": (OTHER_WORK, "another assignment", "0"),
    "other modules": ({"baselines.py": build_stubs()["baselines.py"]}, "another assignment", "0"),
    "other answers": (
        build_stubs() | {"a.ipynb": build_answered_notebook("00_start", "So.")},
        "another assign",
        "0",
    ),
    "two students": (
        prefix_paths("cy", build_solved_sources()) | prefix_paths("di", build_solved_sources()),
        "contains cy, di",
        "20",
    ),
}


@pytest.mark.parametrize("case", SUSPECT_SUBMISSIONS)
def test_suspect_total_is_held_until_confirmed(run_grade_mocked, case):
    files, reason, total = SUSPECT_SUBMISSIONS[case]
    write_submissions(
        a=files, b=build_stubs() | {"a.ipynb": build_answered_notebook("02_histograms", "")}
    )
    result = run_grade_mocked(*GRADEBOOK_OPTIONS)
    assert reason in result.rows["a"]["note"]
    assert [row["status"] == "graded" for row in result.rows.values()] == [False, True]
    assert "yes under 'confirmed'" in result.out
    assert read_gradebook() == {"a": "", "b": "0"}

    replace_in_score_file("\na,,,,,", "\na,,,,,Yes")
    run_grade_mocked()
    assert read_gradebook() == {"a": total, "b": "0"}


def test_confirmation_expires_with_a_new_submission(run_grade_mocked):
    write_submissions(a=OTHER_WORK, b=build_solved_sources())
    write_files(Path("out"), {"marks.csv": "student,confirmed\na,yes\n"})
    assert run_grade_mocked().rows["a"]["final"] == "yes"
    write_submissions(a={"helper.py": ""})
    assert run_grade_mocked().rows["a"]["final"] == "no"
    assert "a,was yes" in read_output("marks.csv")


def test_submission_for_another_assignment_does_not_replace_graded_code(run_grade_mocked):
    write_submissions(a=build_solved_sources(), b=build_solved_sources())
    run_grade_mocked()
    write_files(Path("late"), {"a.zip": build_zip(OTHER_WORK)})
    row = run_grade_mocked(source="late").rows["a"]
    assert (row["total"], row["status"]) == ("20", "needs review")
    assert run_grade_mocked().rows["a"]["final"] == "yes"


def test_question_comment_reaches_the_feedback_as_text(run_grade_mocked):
    write_submissions(a=build_answered_work("Because."), b=build_solved_sources())
    write_files(Path("out"), {"marks.csv": "student,comment q2.2\na,Why <b>?\n"})
    run_grade_mocked()
    assert "Why &lt;b&gt;?" in read_output("feedback/a.html").partition("Question 2.2")[2]


def test_refused_resubmission_holds_the_earlier_total(run_grade_mocked):
    write_submissions(a=build_solved_sources(), b=build_solved_sources())
    run_grade_mocked(*GRADEBOOK_OPTIONS)
    write_files(Path("late"), {"a.zip": build_zip(build_solved_sources())[:900]})
    for source in ("late", "student work"):
        row = run_grade_mocked(source=source).rows["a"]
        assert (row["total"], row["status"]) == ("20", "needs review")
        assert read_gradebook() == {"a": "", "b": "20"}
    replace_in_score_file("\na,,,,,", "\na,,,,,yes")
    run_grade_mocked(source="late")
    assert read_gradebook() == {"a": "20", "b": "20"}


def test_score_from_an_unreadable_notebook_expires_with_the_notebook(run_grade_mocked):
    write_submissions(a=build_solved_sources() | {"a.ipynb": "{ First"}, b=build_solved_sources())
    write_files(Path("out"), {"marks.csv": "student,q2.1,q2.2\na,1,1\n"})
    run_grade_mocked(*GRADEBOOK_OPTIONS)
    assert read_gradebook() == {"a": "22", "b": "20"}
    write_submissions(a=build_solved_sources(histograms="# Revised") | {"a.ipynb": "{ Second"})
    run_grade_mocked()
    assert read_gradebook() == {"a": "", "b": "20"}
    replace_in_score_file("was 1,was 1", "1,0")
    run_grade_mocked()
    assert read_gradebook() == {"a": "21", "b": "20"}
