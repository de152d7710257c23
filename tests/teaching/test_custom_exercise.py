"""An exercise that is defined in a workspace works everywhere, with no edit to the package."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import scenewords
from scenewords.course.workspace import initialize_workspace
from scenewords.notebook import Lesson
from tests.support.cohort import write_files
from tests.support.commands import run_module
from tests.support.paths import ROOT
from tests.support.teaching import read_grade_rows

REGISTRY = """
[exercises.row_ranges]
module = "{module}"
lesson = "00_start"
points = 5
hints = ["Use the extremes.", "Use an axis.", "Subtract the minimum from the maximum."]
"""
SOLUTION = '''

def row_ranges(values):
    """Return the range of each row."""
    # BEGIN SOLUTION
    return values.max(axis=1) - values.min(axis=1)
    # END SOLUTION
'''
PLAN = """
from authoring.plans import Plan, build_case
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC


def row_ranges(rng, solve):
    shapes = [(ORDINARY, (3, 5)), (ORDINARY, (7, 3)), (EDGE, (1, 1)), (REALISTIC, (501, 33))]
    cases = [
        build_case(category, {"values": rng.normal(size=shape)}, "close")
        for category, shape in shapes
    ]
    return Plan(cases, [("You reduce the wrong axis.", lambda values: solve(values.T))])
"""
GRADE_ON_GRADESCOPE = """
import json, pathlib
from scenewords.grading.worker_process import WorkerProcess
from scenewords.teaching.gradescope import grade_upload
print(json.dumps(grade_upload(pathlib.Path.cwd().parent, WorkerProcess)))
"""


def define_exercise(module):
    files = {
        "course/exercises.toml": REGISTRY.format(module=module),
        f"authoring/plans/{module}.py": PLAN,
    }
    write_files(Path(), files)
    with Path("solutions", f"{module}.py").open("a", encoding="utf-8") as file:
        file.write(SOLUTION)


@pytest.mark.slow
def test_exercise_in_an_existing_module_is_built_checked_and_hinted(cli, tmp_path):
    initialize_workspace(tmp_path)
    define_exercise("baselines")
    assert "course/packs/row_ranges.pack" in cli("build", "--check").err
    assert cli("build").status == 0
    assert [path.name for path in Path("course/packs").iterdir()] == ["row_ranges.pack"]
    initialize_workspace(tmp_path)  # It must not revert the stub.

    assert "Use the extremes." in cli("hint", "row_ranges").out
    assert "values.max(axis=1)" in cli("hint", "row_ranges", "--solution").out
    assert scenewords.check("row_ranges").results["row_ranges"].status == "todo"
    assert scenewords.check("00", "solutions").points == 29
    ranges = Lesson("00_start", per_class=1).code.row_ranges(values=np.array([[1.0, 4]]))
    assert ranges.tolist() == [3]
    with Path("starter/baselines.py").open("a", encoding="utf-8") as file:
        file.write("def row_ranges(values): return np.ptp(values, axis=0)")
    assert "You reduce the wrong axis." in cli("check", "row_ranges").out


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        ("authoring/plans/extras.py", "def row_ranges", "def other", "plans/extras.py"),
        ("authoring/plans/extras.py", "rng.normal", "rng.nromal", "extras.py:9"),
        ("solutions/extras.py", "    # END SOLUTION\n", "", "extras.py:5"),
        ("solutions/extras.py", "def row_ranges", "def other", "row_ranges"),
    ],
)
def test_build_reports_an_incomplete_definition(cli, tmp_path, path, old, new, cause):
    initialize_workspace(tmp_path)
    define_exercise("extras")
    Path(path).write_text(Path(path).read_text().replace(old, new))
    process = cli("build")
    assert process.status == 1
    assert cause in process.err.replace("\\", "/")
    assert not Path("starter/extras.py").exists()


@pytest.mark.slow
def test_exercise_in_a_new_module_is_tested_released_and_graded(cli, tmp_path, monkeypatch):
    workspace = tmp_path / "instructor"
    initialize_workspace(workspace)
    monkeypatch.chdir(workspace)
    define_exercise("extras")
    Path("assignment.toml").write_text("lessons = [0]")
    assert cli("build").status == 0
    pytest_output = run_module("pytest", "-k", "row_ranges", "--submission", "solutions").stdout
    assert "5 of 5 points" in pytest_output
    process = cli("release", "--out", "out")
    assert process.status == 0, process.err
    assert "`row_ranges` (5)" in Path("out/rubric.md").read_text()

    student = tmp_path / "student"
    shutil.unpack_archive("out/student.zip", student)
    assert "values.max" not in (student / "starter/extras.py").read_text()
    assert "Use the extremes." in run_module("scenewords", "hint", "row_ranges", cwd=student).stdout
    (student / "starter/extras.py").write_text(SOLUTION)
    assert "5 of 29 points" in run_module("pytest", cwd=student).stdout
    run_module("scenewords", "submit", cwd=student, check=True)
    upload = (student / "submission.zip").read_bytes()

    write_files(workspace, {"class/ada.zip": upload})
    cli("grade", "class", "--out", "grades", "--unconfined")
    assert float(read_grade_rows(Path("grades/grades.csv"))["ada"]["row_ranges"]) == 5

    source = tmp_path / "autograder/source"
    shutil.unpack_archive("out/gradescope.zip", source)
    write_files(source.parent, {"submission/submission.zip": upload})
    output = subprocess.check_output([sys.executable, "-c", GRADE_ON_GRADESCOPE], cwd=source)
    scores = {test["name"]: test["score"] for test in json.loads(output)["tests"]}
    assert scores == {"tiny_image": 0, "squared_distances": 0, "knn_predict": 0, "row_ranges": 5}


@pytest.mark.slow
def test_documented_example_builds_and_unsuitable_validator_is_rejected(cli, tmp_path):
    initialize_workspace(tmp_path)
    page = (ROOT / "docs/assignment.md").read_text(encoding="utf-8")
    blocks = re.findall(r"   ```(?:python|toml)\n(.*?)   ```", page, re.DOTALL)
    paths = ["solutions/norms.py", "course/exercises.toml", "authoring/plans/norms.py"]
    files = dict(zip(paths, map(dedent, blocks), strict=True))
    write_files(Path(), files)
    assert cli("build").status == 0
    assert scenewords.check("l1_normalise", "solutions").points == 4

    Path(paths[2]).write_text(files[paths[2]].replace('"close"', '"non_negative_close"'))
    assert "'non_negative_close' rejects" in cli("build").err
