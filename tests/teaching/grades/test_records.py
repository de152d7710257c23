"""An output directory of format 1, as the first release wrote it, opens whole.

stored/grades-format-1.zip holds an assignment on lesson 04, three students' zips from `submit`, a
late one, and `grade`'s output with manual scores and a gradebook. Its paths are changed to /course.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.cohort import build_zip, write_files
from tests.support.teaching import read_grade_rows, read_output

ANSWERS = [
    *("Bedrooms and living rooms.", "The classes differ in size.", "Coasts and fields."),
    *("It weighs each class equally.", "Streets and cities."),
]


@pytest.fixture(autouse=True)
def _unpack_stored_directory(run_grade):
    with ZipFile(Path(__file__).parents[1] / "stored" / "grades-format-1.zip") as archive:
        archive.extractall()
    Path("grades").rename("out")


def test_totals_scores_and_answers_are_unchanged(run_grade):
    stored_rows, stored_scores = (
        read_grade_rows(Path("out/grades.csv")),
        Path("out/marks.csv").read_bytes(),
    )
    stored_gradebook = read_output("gradebook-filled.csv")
    Path("out/feedback/bob.html").write_text("Edited under format 1")
    result = run_grade(source="submissions")
    assert "later work of Zoë" in result.out
    assert [row["total"] for row in result.rows.values()] == ["100.5", "61", "100.5"]
    assert [row.pop("final") for row in result.rows.values()] == ["yes", "no", "yes"]
    for row in stored_rows.values():
        row |= {"late_penalty": "0", "group": ""}
    stored_rows["bob"]["note"] = "Not final. Not scored yet: q4.2."
    assert result.rows == stored_rows
    assert Path("out/marks.csv").read_bytes() == stored_scores
    assert [text for text in ANSWERS if text in read_output("answers.html")] == ANSWERS
    assert "Très bien" in read_output("feedback/ada.html")
    assert read_output("pages-backup-1/feedback/bob.html") == "Edited under format 1"
    assert read_output("gradebook-filled-outdated-1.csv") == stored_gradebook
    assert not list(Path("out").rglob("*-edited-*"))


@pytest.mark.slow
def test_stored_submission_zips_grade_alike_in_a_new_directory(run_grade):
    run_grade("--out", "new", source="submissions")
    totals = {
        student: row["total"] for student, row in read_grade_rows(Path("new/grades.csv")).items()
    }
    assert totals == {"ada": "100", "bob": "60", "Zoë": "60"}


def test_incomplete_total_is_withdrawn_from_the_stored_gradebook(run_grade_mocked):
    run_grade_mocked("--gradebook", "out/gradebook-filled.csv", "--column", "Lab", source="late")
    assert read_output("gradebook-filled.csv") == "Name,Lab\nada,100.5\nbob,\nZoë,100.5\n"


def test_only_the_same_lessons_are_accepted(run_grade_mocked):
    Path("assignment.toml").write_text("lessons = [3]")
    assert "grades of another assignment" in run_grade_mocked(source="submissions").err
    Path("assignment.toml").write_text('title = "New"\nlessons = [4]\npoints.questions = 3')
    assert run_grade_mocked(source="submissions").rows["ada"]["total"] == "14.5"


def test_scores_that_format_1_reported_as_rewritten_expire(run_grade_mocked):
    path = Path("out/.records/ada.json")
    note = '"notes": ["Any marks for q4.2 were for other answers."]'
    path.write_text(path.read_text().replace('"notes": []', note))
    assert run_grade_mocked(source="submissions").rows["ada"]["answers"] == "2"
    assert "ada,2,was 1.5,-3," in read_output("marks.csv")


def build_notebook(answer):
    question = "**Question 2.1.** Why?"
    cells = [
        {"cell_type": "markdown", "source": question, "metadata": {"tags": ["question", "q2.1"]}},
        {"cell_type": "markdown", "source": answer, "metadata": {"tags": ["answer", "q2.1"]}},
    ]
    return json.dumps({"cells": cells})


def test_version_hashes_equal_those_of_format_1(run_grade_mocked):
    """The hashes cover the notes, so these submissions have one of each common type."""
    names = ["new/histograms.py", "new/histograms (1).py", "new/extra.py"]
    copies = dict.fromkeys(names, "def word_histogram(): 0")
    copies["histograms.py"] = "word_histogram = 'The exercise word_histogram is still to do.'"
    notebooks = {"a.ipynb": build_notebook("One"), "old/b.ipynb": build_notebook("Two")}
    uploads = {  # With the start of the hash that the first release stored.
        "copies": (build_zip(copies), "14e6a9d2407ba848"),
        "notebooks": (build_zip(notebooks | {"c.ipynb": "{"}), "5e9b49b888bc8417"),
        "empty": (build_zip({}), "4bf26ae62fe2cce1"),
        "unsafe": (build_zip({"../x.py": ""}), "300f23955aa3cd92"),
        "damaged": (b"PK", "a25cf9c4767be8b0"),
        "large": (build_zip({"histograms.py": bytes(3 * 10**6)}), "f85ba58c437b090e"),
    }
    Path("assignment.toml").write_text("lessons = [2]")
    write_files(Path("uploads"), {f"{name}.zip": upload for name, (upload, _) in uploads.items()})
    run_grade_mocked("--out", "new", source="uploads")
    for name, (_, expected_hash) in uploads.items():
        record = json.loads(Path(f"new/.records/{name}.json").read_text())
        assert record["versions"][0][:16] == expected_hash, record["notes"]
