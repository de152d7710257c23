"""What student.zip contains, and what it must not."""

import json
import os
import shutil
from dataclasses import replace
from zipfile import ZipFile

import pytest

from scenewords.grading.cases import CATEGORY_WEIGHTS, ORDINARY, deserialize_pack
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.pack_builder import PackBuilder
from scenewords.teaching.release import contents
from scenewords.teaching.release.contents import build_visible_packs, collect_student_files
from scenewords.teaching.release.leak_check import find_leaks
from scenewords.teaching.release.notebooks import read_model_answers
from tests.support.cohort import build_answered_notebook, build_solved_sources, write_files
from tests.support.commands import run_module
from tests.support.course import COURSE, EXERCISES
from tests.support.paths import ROOT, SOLUTIONS
from tests.support.releases import build_cell, build_question, encode_notebook

PACK_BUILDER = PackBuilder.from_course(COURSE, SOLUTIONS)


@pytest.fixture
def assignment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return read_assignment()


@pytest.mark.slow
def test_student_files_omit_answers_and_outputs_of_a_used_clone(assignment, tmp_path):
    used_notebooks = {
        f"{lesson}.ipynb": build_answered_notebook(lesson, "My answer")
        for lesson in assignment.lessons
    }
    assignment = replace(assignment, notebooks=write_files(tmp_path, used_notebooks))
    files = collect_student_files(assignment, build_visible_packs(assignment))
    assert not list(find_leaks(files, assignment))
    all_contents = b"".join(files.values())
    for secret in [b"My answer", b"model answer", b"06_grey_patches.ipynb", b"minlength=n_words"]:
        assert secret not in all_contents
    assert b"gp_dc" not in files["course/release.json"]
    assert sum(name.endswith(".pack") for name in files) == 11


def test_scan_finds_each_type_of_leak(assignment):
    hidden = PACK_BUILDER.build_hidden_pack(EXERCISES["word_histogram"], seed=1)
    lesson = (ROOT / "notebooks/02_histograms.ipynb").read_bytes()
    line = b"return np.bincount(words,minlength=n_words) / max(len(words), 1)"
    for name, text, cause in [
        ("scenewords/a.pyc", b"", "the file"),
        ("solutions/a.py", b"", "the file"),
        ("scenewords/a.py", line, "a line of a solution"),
        ("tests/a.py", b"def wrong_axis():", "solutions or answers"),
        ("README.md", str(assignment.read_or_create_seed()).encode(), "the secret seed"),
        ("a.pack", hidden, "hidden cases"),
        ("a.ipynb", lesson, "a model answer"),
        ("a.ipynb", build_answered_notebook("02_histograms", "").encode(), "outputs"),
    ]:
        assert cause in " ".join(find_leaks({name: text}, assignment))


@pytest.mark.parametrize("model_answer", ["", "No", "Counts grow with the size of the image."])
def test_added_question_is_scanned_and_needs_an_onward_tag(tmp_path, monkeypatch, model_answer):
    name = "notebooks/00_start.ipynb"
    cells = [
        *build_question("0.1", "Why normalise?"),
        build_cell(model_answer, "q0.1", "model-answer"),
        build_cell("Now for the next topic.", "onward"),
    ]
    write_files(tmp_path, {name: encode_notebook(cells), "assignment.toml": "lessons = [0]"})
    monkeypatch.chdir(tmp_path)
    assignment = read_assignment()
    assert read_model_answers(assignment) == {"q0.1": model_answer}
    assert not list(find_leaks({name: encode_notebook(cells[:2] + cells[3:])}, assignment))

    untagged_cells = [*cells[:2], build_cell("Now for the next topic.")]
    (leak,) = find_leaks({name: encode_notebook(untagged_cells)}, assignment)
    assert "below question 0.1" in leak


def test_release_writes_nothing_after_a_leak(cli, tmp_path, monkeypatch):
    (tmp_path / "assignment.toml").write_text("lessons = [0]")
    sources = {name: text.encode() for name, text in build_solved_sources().items()}
    monkeypatch.setattr(contents, "generate_stubs", lambda _: sources)
    process = cli("release", "--out", "out")
    assert process.status == 1
    assert not (tmp_path / "out").exists()
    assert "Nothing was written" in process.err


def test_student_copy_has_only_its_assignment(cli, tmp_path):
    (tmp_path / "assignment.toml").write_text("lessons = [0]\npoints.tiny_image = 2")
    assert cli("release", "--out", "out").status == 0
    assert "| All | 2 | | 20 |" in (tmp_path / "out/rubric.md").read_text()
    with ZipFile(tmp_path / "out/gradescope.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111 == 0o111
    root = tmp_path / "student"
    shutil.unpack_archive(tmp_path / "out/student.zip", root)
    assert "0 of 3 passed, 0 of 20 points" in run_module("pytest", cwd=root).stdout
    assert "invalid choice" in run_module("scenewords", "grade", cwd=root).stderr
    output = run_module("scenewords", "submit", cwd=root).stdout
    assert "notebooks/00_start.ipynb: no answer is saved for 0.1, 0.2." in output
    last_cell = json.loads((root / "notebooks/00_start.ipynb").read_bytes())["cells"][-1]
    assert "Next" not in last_cell["source"][-1]


@pytest.mark.slow
def test_every_exercise_has_distinct_hidden_cases():
    for name, exercise in EXERCISES.items():
        cases = deserialize_pack(PACK_BUILDER.build_hidden_pack(exercise, seed=2**100))
        assert sum(case.is_hidden and case.category == ORDINARY for case in cases) >= 2, name
        assert {case.category for case in cases} == set(CATEGORY_WEIGHTS), name


@pytest.mark.slow
def test_toolkit_of_one_assignment_serves_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toolkits = []
    for name, settings in [("first", "lessons = [0]"), ("second", "lessons = [2]")]:
        (tmp_path / "assignment.toml").write_text(settings)
        assignment = read_assignment()
        files = collect_student_files(assignment, build_visible_packs(assignment))
        write_files(tmp_path / name, files)
        toolkits.append({path: files[path] for path in files if path.startswith("scenewords/")})
    assert toolkits[0] == toolkits[1]

    second = tmp_path / "second"
    shutil.rmtree(second / "scenewords")  # So that only the first one's toolkit can run.
    options = {"cwd": second, "env": os.environ | {"PYTHONPATH": str(tmp_path / "first")}}
    output = run_module("scenewords", "submit", **options).stdout
    assert "0 of 20 points" in output
    assert "no answer is saved for 2.1" in output
    with ZipFile(second / "submission.zip") as archive:
        assert "notebooks/02_histograms.ipynb" in archive.namelist()

    shutil.rmtree(second / "course")
    process = run_module("scenewords", "submit", **options)
    assert process.returncode == 1
    assert "course/release.json" in process.stderr
