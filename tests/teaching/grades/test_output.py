"""`grade` preserves its input, and every file that it did not write."""

import os
from pathlib import Path

import pytest

from tests.support.cohort import (
    build_solved_sources,
    build_stubs,
    build_zip,
    prefix_paths,
    write_files,
)
from tests.support.files import read_tree
from tests.support.teaching import read_output, write_submissions

requires_symlinks = pytest.mark.skipif(os.name == "nt", reason="needs links")


@pytest.mark.parametrize("source", ["out/code", "out/feedback", "out/figures/../code/."])
def test_submissions_in_an_output_subdirectory_are_refused(run_grade_mocked, source):
    Path("out/figures").mkdir(parents=True)
    write_submissions(source, ada=build_solved_sources(), bob=build_solved_sources())
    before = read_tree()
    assert "overlaps the submissions" in run_grade_mocked(source=source).err
    assert read_tree() == before


@pytest.mark.parametrize(
    "name", ["report.html", "answers.html", "feedback/a.html", "code/x.py", ".records/a.json"]
)
@pytest.mark.parametrize("out", ["out", "out/absent/.."])
def test_directory_with_foreign_files_is_refused(run_grade_mocked, name, out):
    write_submissions(a=build_solved_sources(), b=build_solved_sources())
    write_files(Path("out"), {name: "Another program's"})
    before = read_tree()
    assert f"contains {name}, which `grade` did not write" in run_grade_mocked("--out", out).err
    assert read_tree() == before


def test_submissions_and_gradebook_may_lie_in_the_output_directory(run_grade_mocked):
    write_submissions("out/class", a=build_solved_sources(), b=build_stubs())
    write_files(Path("out"), {"marks export.csv": "Student,Grade\na,\nb,\n"})
    before = read_tree("out")
    run_grade_mocked("--gradebook", "out/marks export.csv", source="out/class")
    assert run_grade_mocked(source="out/class").status == 0
    assert read_output("gradebook-filled.csv") == "Student,Grade\na,20\nb,0\n"
    assert before.items() <= read_tree("out").items()


@requires_symlinks
@pytest.mark.parametrize(("link", "target"), [("out/code", "first"), ("out/code/a", "first/a")])
def test_code_is_not_written_through_a_link(run_grade_mocked, link, target):
    write_submissions("first", a=build_solved_sources(), b=build_solved_sources())
    run_grade_mocked(source="first")
    Path(link).rename("moved")
    Path(link).symlink_to(Path(target).resolve())
    before = read_tree("first")
    write_submissions(a=build_stubs(), b=build_stubs())
    assert "is a link" in run_grade_mocked().err
    assert read_tree("first") == before


@requires_symlinks
def test_linked_marks_file_stays_a_link(run_grade_mocked):
    write_submissions(a=build_solved_sources(), b=build_solved_sources())
    write_files(Path(), {"shared.csv": "student,adjustment\na,1\n", "out/notes.txt": ""})
    Path("out/marks.csv").symlink_to("../shared.csv")
    assert run_grade_mocked().rows["a"]["total"] == "21"
    assert Path("out/marks.csv").is_symlink()
    assert "\nb," in Path("shared.csv").read_text()


def test_instructors_additions_and_edits_survive_a_resubmission(run_grade_mocked):
    write_submissions(
        a=build_solved_sources() | {"unused.py": "", "annotated.py": ""}, b=build_solved_sources()
    )
    run_grade_mocked()
    edited = ["report.html", "answers.html", "feedback/a.html", "code/a/histograms.py"]
    untouched = ["code/a/notes.txt", "code/a/annotated.py", "code/a/vocabulary.py"]
    write_files(Path("out"), {name: f"My {name}" for name in edited + untouched})
    write_submissions(
        "late",
        a=build_solved_sources(histograms="# Revised"),
        b=build_solved_sources(histograms="# Revised"),
    )
    for _ in range(2):
        run_grade_mocked(source="late")
    backups = {path.relative_to("out").as_posix() for path in Path("out").rglob("*-edited-*")}
    assert backups == {name.replace(".", "-edited-1.") for name in edited}
    for name in edited:
        assert read_output(name.replace(".", "-edited-1.")) == f"My {name}"
    for name in untouched:
        assert read_output(name) == f"My {name}"
    assert "# Revised" in read_output("code/a/histograms.py")
    assert not Path("out/code/a/unused.py").exists()


def test_other_assignment_is_refused_and_changed_settings_are_accepted(run_grade_mocked):
    write_submissions(a=build_solved_sources(), b=build_stubs())
    run_grade_mocked()
    Path("other.toml").write_text("lessons = [3]")
    before = read_tree()
    assert "grades of another assignment" in run_grade_mocked("--assignment", "other.toml").err
    assert read_tree() == before
    settings = 'title = "New"\nlessons = [2]\npoints.nearest_words = 5\nlimits.seconds = 3'
    Path("assignment.toml").write_text(settings)
    assert run_grade_mocked().rows["a"]["total"] == "15"


def test_labels_that_differ_in_case_get_distinct_file_names(run_grade_mocked):
    Path("all.zip").write_bytes(
        build_zip(prefix_paths("Ada", build_solved_sources()) | prefix_paths("ada", build_stubs()))
    )
    for _ in range(2):
        rows = run_grade_mocked(source="all.zip").rows
        assert {student: row["total"] for student, row in rows.items()} == {"Ada": "20", "ada": "0"}
    for pattern in ("feedback/*", "code/*", ".records/*.json"):
        assert len({path.name.casefold() for path in Path("out").glob(pattern)}) == 2


def test_damaged_record_is_rebuilt_or_named(run_grade_mocked):
    write_submissions(a=build_solved_sources(), b=build_solved_sources())
    write_submissions("late", c=build_solved_sources(), d=build_solved_sources())
    run_grade_mocked()
    Path("out/.records/a.json").write_text("{")
    assert "a.json is damaged" in run_grade_mocked(source="late").err
    assert list(run_grade_mocked().rows) == ["a", "b", "c", "d"]
