"""Fixtures and helpers for the tests of `grade`."""

import csv
from contextlib import ExitStack
from io import StringIO
from pathlib import Path
from shutil import which
from types import SimpleNamespace

import pytest
lazy from openpyxl import Workbook

from scenewords.grading.results import ExerciseResult
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.hidden_grader import HiddenCaseGrader
from scenewords.teaching.submissions.anomalies import find_module_exercises
from scenewords.teaching.submissions.files import expand_zips
from scenewords.teaching.submissions.roster import read_submissions
from scenewords.teaching.submissions.source_selection import select_sources
from scenewords.utils.errors import ScenewordsError
from tests.support.cohort import (
    build_answered_notebook,
    build_solved_sources,
    build_zip,
    write_files,
)
from tests.support.course import COURSE, EXERCISES


@pytest.fixture
def run_grade(cli, tmp_path):
    """Grade "student work" on lesson 02 alone, which is worth 20 points."""
    (tmp_path / "assignment.toml").write_text("lessons = [2]")

    def run(*options, source="student work"):
        unconfined = [] if which("bwrap") else ["--unconfined"]
        result = cli("grade", source, "--out", "out", *unconfined, *options)
        return SimpleNamespace(
            **vars(result), rows=read_grade_rows(tmp_path / "out" / "grades.csv")
        )

    return run


def read_grade_rows(path):
    if not path.exists():
        return {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture
def run_grade_mocked(run_grade, monkeypatch):
    """As `run_grade`, but run no code: an exercise passes if its module has more than a stub."""

    def get_results(sources):
        exercises = find_module_exercises(sources, COURSE)
        return [
            ExerciseResult(exercise, "passed", 1, "")
            if exercises.get(name)
            else ExerciseResult(exercise, "todo", 0, "")
            for name, exercise in read_assignment().scored_exercises.items()
        ]

    monkeypatch.setattr(
        HiddenCaseGrader, "from_assignment", lambda *_: SimpleNamespace(grade_sources=get_results)
    )
    return run_grade


def write_submissions(directory="student work", **students):
    for student, files in students.items():
        write_files(Path(directory, student), files)


def build_answered_work(answer_text):
    return build_solved_sources() | {
        "02_histograms.ipynb": build_answered_notebook("02_histograms", answer_text)
    }


def read_output(name):
    return Path("out", name).read_text(encoding="utf-8-sig")


def get_totals(result):
    return {student: float(row["total"]) for student, row in result.rows.items()}


def replace_in_score_file(old, new):
    text = read_output("marks.csv")
    assert old in text
    Path("out/marks.csv").write_text(text.replace(old, new))


@pytest.fixture(scope="session")
def default_assignment():
    return read_assignment()


def write_table(path, rows, encoding="utf-8", separator=","):
    """Save `rows` as CSV, or as a workbook if `encoding` is "xlsx"."""
    if encoding == "xlsx":
        workbook = Workbook()
        for row in rows:  # Excel stores the ids as numbers.
            cells = [int(cell) if cell in ("11", "12") else cell.lstrip("=") for cell in row]
            workbook.active.append(cells)
        workbook.save(path)
    else:
        text = StringIO()
        csv.writer(text, delimiter=separator).writerows(rows)
        path.write_bytes(text.getvalue().encode(encoding))
    return path


def build_modules(tag):
    """Return two minimal modules, from which `get_tags_by_student` recovers `tag`."""
    return {"histograms.py": f"def word_histogram(): {tag}", "vocabulary.py": "def kmeans(): 0"}


def get_tags_by_student(selections):
    return {
        student: selection.sources["histograms.py"].split()[-1].decode()
        for student, selection in selections.items()
    }


def select_or_get_error(submission):
    try:
        with ExitStack() as stack:
            return select_sources(expand_zips(submission.files, stack, []), EXERCISES)
    except ScenewordsError as error:
        return str(error)


@pytest.fixture(params=["directory", "zip"])
def read_download(request, tmp_path):
    """Return each student's selected sources, or the reason for refusing the submission."""

    def read(files):
        if request.param == "zip":
            source = tmp_path / "all.zip"
            source.write_bytes(build_zip(files))
        else:
            source = write_files(tmp_path / "all", files)
        with ExitStack() as stack:
            submissions = read_submissions(source, stack)
            return {student: select_or_get_error(submissions[student]) for student in submissions}

    return read


def build_upload(text):
    return build_zip({"a.ipynb": build_answered_notebook("02_histograms", text)})
