"""A later run into the same output directory replaces the right submission, and no other."""

from pathlib import Path

import pytest

from tests.support.cohort import (
    build_answered_notebook,
    build_solved_sources,
    build_stubs,
    build_zip,
    write_files,
)
from tests.support.teaching import get_totals, read_output, write_submissions


@pytest.mark.parametrize(
    "upload",
    [
        {"ada_17_21_a.ipynb": build_answered_notebook("02_histograms", "")},
        {"ada_17_21_vocabulary.py": build_solved_sources()["vocabulary.py"]},
        {"ada_17_21_submission.zip": "damaged"},
    ],
    ids=["notebook", "one module", "damaged"],
)
def test_second_download_at_the_same_path_keeps_the_code_it_lacks(run_grade_mocked, upload):
    other = {"bob_18_19_submission.zip": build_zip(build_solved_sources())}
    for files in ({"ada_17_20_submission.zip": build_zip(build_solved_sources())}, upload):
        Path("all.zip").write_bytes(build_zip(files | other))
        assert run_grade_mocked(source="all.zip").rows["ada_17"]["total"] == "20"
    assert read_output("code/ada_17/histograms.py") == build_solved_sources()["histograms.py"]


def test_sections_graded_separately_keep_equal_labels_apart(run_grade_mocked):
    write_submissions("section1", ada=build_solved_sources(), bob=build_solved_sources())
    write_submissions("section2", ada=build_stubs(), cy=build_solved_sources())
    for source in ("section1", "section2", "section1", "section2"):
        rows = run_grade_mocked(source=source).rows
    totals = {student: row["total"] for student, row in rows.items()}
    assert totals == {"ada": "20", "bob": "20", "cy": "20", "section2/ada": "0"}


def test_late_submission_keeps_a_label_that_resembles_canvas(run_grade_mocked):
    labels = ["hw2_1_401_ada", "hw2_1_402_bob"]
    write_files(
        Path("student work"), {f"{label}.zip": build_zip(build_stubs()) for label in labels}
    )
    run_grade_mocked()
    write_files(Path("late"), {"hw2_1_402_bob.zip": build_zip(build_solved_sources())})
    rows = run_grade_mocked(source="late").rows
    assert {student: row["total"] for student, row in rows.items()} == {
        labels[0]: "0",
        labels[1]: "20",
    }


def test_late_directory_replaces_the_submission_with_the_same_label(run_grade_mocked):
    write_submissions(ada=build_stubs(), bob=build_solved_sources())
    run_grade_mocked()
    write_submissions("extension", ada=build_solved_sources(), cy=build_stubs())
    assert get_totals(run_grade_mocked(source="extension")) == {"ada": 20, "bob": 20, "cy": 0}


def test_late_submission_replaces_neither_of_two_equal_labels(run_grade_mocked):
    write_submissions("section1", ada=build_solved_sources(), bob=build_stubs())
    write_submissions("section2", ada=build_solved_sources(), cy=build_solved_sources())
    write_submissions("late", ada=build_stubs(), bob=build_solved_sources())
    for source in ("section1", "section2", "late", "late", "section1"):
        totals = get_totals(run_grade_mocked(source=source))
    assert totals == {"ada": 20, "section2/ada": 20, "late/ada": 0, "bob": 20, "cy": 20}
