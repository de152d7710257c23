"""A submission is read or graded again exactly when something that it depends on has changed."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.grades import batch
from scenewords.teaching.grades.cache_keys import (
    GRADER_ROOT_MODULES,
    READER_MODULES,
    compute_grading_key,
    compute_reader_key,
)
from tests.support.cohort import build_zip, prefix_paths, write_files
from tests.support.paths import ROOT
from tests.support.teaching import build_upload


@pytest.mark.parametrize("source", ["in", "all.zip"])
def test_only_changed_submissions_are_read_again(run_grade, monkeypatch, source):
    def write_uploads(text):
        files = {"a.zip": build_upload(text), "b.zip": build_upload("Other")}
        write_files(Path(), {"all.zip": build_zip(files)} | prefix_paths("in", files))

    write_uploads("First")
    rows = run_grade(source=source).rows
    with monkeypatch.context() as patch:
        patch.delattr(batch, "build_record")
        assert run_grade(source=source).rows == rows
    shutil.rmtree("out/figures")
    run_grade(source=source)
    assert Path("out/figures").exists()
    write_uploads("Second")
    run_grade(source=source)
    assert "Second" in Path("out/answers.html").read_text(encoding="utf-8")


PRINT_KEYS = """
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.grades.cache_keys import compute_grading_key, compute_reader_key
assignment = read_assignment()
print(compute_reader_key(assignment, []), compute_grading_key(assignment, True))
"""
UNRELATED_PATTERNS = [
    "scenewords/notebook/**/*.py",
    "scenewords/vision/**/*.py",
    "scenewords/teaching/templates/*.jinja",
    "scenewords/teaching/templating.py",
    "scenewords/teaching/grades/html.py",
    "scenewords/teaching/grades/gradebook.py",
    "scenewords/utils/spreadsheets.py",
]


@pytest.mark.slow
def test_keys_cover_only_the_source_files_that_they_depend_on(tmp_path):
    for name in ("scenewords", "solutions", "authoring", "course", "notebooks"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "assignment.toml").write_text("lessons = [2]")

    def compute_keys():
        command = [sys.executable, "-c", PRINT_KEYS]
        return subprocess.check_output(command, cwd=tmp_path).split()

    def append_comment(pattern):
        paths = list(tmp_path.glob(pattern))
        assert paths, pattern
        for path in paths:
            path.write_bytes(path.read_bytes() + b"# Edited\n")

    keys = compute_keys()
    for pattern in UNRELATED_PATTERNS:
        append_comment(pattern)
    assert compute_keys() == keys

    for pattern, expected_changes in [
        ("scenewords/teaching/submissions/written_answers.py", [True, False]),
        ("scenewords/grading/validators/*.py", [False, True]),
        ("scenewords/runtime/worker/limits.py", [False, True]),
        ("solutions/histograms.py", [False, True]),
        ("authoring/plans/histograms.py", [False, True]),
    ]:
        append_comment(pattern)
        previous_keys = keys
        keys = compute_keys()
        changes = [old != new for old, new in zip(previous_keys, keys, strict=True)]
        assert changes == expected_changes, pattern


def test_grading_key_lists_the_teaching_modules_that_the_hidden_grader_imports():
    source = (ROOT / "scenewords/teaching/hidden_grader.py").read_text(encoding="utf-8")
    imported = set(re.findall(r"from (scenewords\.teaching\.[\w.]+) import", source))
    assert imported - set(GRADER_ROOT_MODULES) == {"scenewords.teaching.assignment"}


@pytest.mark.parametrize("module", READER_MODULES + GRADER_ROOT_MODULES)
def test_hashed_module_exists(module):
    assert find_spec(module)


@pytest.mark.parametrize(
    ("changes", "is_regraded"),
    [({"points": 3}, False), ({"hints": ["New"]}, False), ({"shortcuts": ["numpy.sum"]}, True)],
)
def test_grading_key_covers_forbidden_calls_but_not_points_or_hints(
    run_grade, changes, is_regraded
):
    assignment = read_assignment()
    exercise = assignment.exercises["word_histogram"]._replace(**changes)
    edited = replace(assignment, exercises=assignment.exercises | {exercise.name: exercise})
    is_changed = compute_grading_key(edited, True) != compute_grading_key(assignment, True)
    assert is_changed == is_regraded


def test_reader_key_covers_the_text_of_lessons_and_questions(default_assignment):
    question = default_assignment.questions["q2.1"]._replace(text="Reworded?")
    edited = replace(
        default_assignment, questions=default_assignment.questions | {"q2.1": question}
    )
    key = compute_reader_key(default_assignment, ["A cell"])
    assert compute_reader_key(default_assignment, ["Another cell"]) != key
    assert compute_reader_key(edited, ["A cell"]) != key
