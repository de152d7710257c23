"""init, submit, doctor, and the wheel that carries the course."""

import json
import os
import re
import shutil
import subprocess
from importlib.metadata import PackageNotFoundError
from itertools import takewhile
from zipfile import ZipFile

import pytest

from scenewords.cli import doctor
from scenewords.course.workspace import initialize_workspace
from scenewords.grading.submission_archive import submit
from tests.support.commands import run_module
from tests.support.course import EXERCISES, LESSONS, TOTAL_POINTS
from tests.support.paths import ROOT


def test_init_restores_missing_files_and_preserves_edited_ones(workspace):
    edited = [workspace / "starter/histograms.py", workspace / "notebooks/00_start.ipynb"]
    deleted = [workspace / "starter/baselines.py", workspace / "notebooks/02_histograms.ipynb"]
    for path in edited:
        path.write_text("mine")
    for path in deleted:
        path.unlink()
    assert initialize_workspace(workspace) == edited
    assert [path.read_text() for path in edited] == ["mine", "mine"]
    assert all(path.exists() for path in deleted)


def test_submit_includes_a_module_with_a_syntax_error(workspace, install_solutions):
    install_solutions(evaluation="def oops(:")
    lines = []
    with ZipFile(submit(dataset_name="sample", log=lines.append)) as archive:
        assert archive.read("starter/evaluation.py").rstrip().endswith(b"def oops(:")
        assert f"notebooks/{LESSONS[-1]}.ipynb" in archive.namelist()
        assert not [name for name in archive.namelist() if "solutions" in name]
        assert json.loads(archive.read("submission.json"))["data"] == "sample"
    assert "  starter/evaluation.py" in lines
    summary = list(takewhile(lambda line: not line.startswith("Wrote "), lines))
    assert summary[-3].startswith("starter/evaluation.py does not load")
    assert summary[-1] == "Not passed: confusion_matrix, mean_class_accuracy."


def test_doctor_reports_no_problem_in_a_fresh_workspace(workspace):
    process = run_module("scenewords", "doctor")
    assert process.returncode == 0, process.stdout
    assert not any(line.startswith("problem") for line in process.stdout.splitlines())
    assert "scenewords data fetch scenes15" in process.stdout


@pytest.mark.slow
def test_doctor_reports_each_problem_with_its_remedy(workspace, monkeypatch):
    def get_distribution_except_numba(name):
        if name == "numba":
            raise PackageNotFoundError

    (workspace / "starter/baselines.py").unlink()
    monkeypatch.setenv("SCENEWORDS_CACHE", str(workspace / "pytest.ini" / "cache"))
    monkeypatch.setattr(doctor, "distribution", get_distribution_except_numba)
    library, files, cache = [
        text for status, text in doctor.run_diagnostics() if status == "problem"
    ]
    assert re.search("pip install .*['\"]numba>=", library)
    assert "starter/baselines.py" in files
    assert "scenewords init" in files
    assert "Set SCENEWORDS_CACHE" in cache


def test_lab_outside_a_workspace_suggests_init(tmp_path):
    process = run_module("scenewords", "lab", cwd=tmp_path.anchor)
    assert process.returncode == 1
    assert "scenewords init" in process.stderr


@pytest.mark.parametrize("command", ["lab", "check", "submit"])
def test_student_toolkit_does_not_suggest_init(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path.anchor)
    monkeypatch.setattr("scenewords.runtime.discovery.find_installed_solutions", lambda: None)
    process = cli(command)
    assert "unzipped" in process.err
    assert "scenewords init" not in process.err


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_ignores_the_seed_and_the_grades_of_a_workspace(workspace):
    names = ["secret-seed.txt", "grades/grades.csv", "release/gradescope.zip"]
    subprocess.run(["git", "init", "--quiet"], cwd=workspace, check=True)
    command = ["git", "check-ignore", "starter/baselines.py", *names]
    assert subprocess.check_output(command, cwd=workspace, text=True).split() == names


@pytest.mark.slow
def test_wheel_creates_a_working_workspace(tmp_path):
    site = tmp_path / "site"
    root = tmp_path / "a course"
    run_module("pip", "install", "--no-deps", "--target", site, ROOT, check=True)
    assert {path.name.partition("-")[0] for path in site.iterdir()} <= {"scenewords", "bin"}
    options = {"env": os.environ | {"PYTHONPATH": str(site)}}
    run_module("scenewords", "init", root, cwd=tmp_path, check=True, **options)
    assert (root / ".gitignore").is_file()
    options["cwd"] = root
    hint = ["scenewords", "hint", "kmeans", "--solution"]
    assert str(root) in run_module(*hint, **options).stdout
    assert str(site) in run_module(*hint, **options | {"cwd": tmp_path}).stdout
    assert run_module("scenewords", "doctor", **options).returncode == 0
    assert f"0 of {TOTAL_POINTS} points" in run_module("pytest", **options).stdout
    assert (
        f"{len(EXERCISES)} passed"
        in run_module("pytest", "--submission", "solutions", **options).stdout
    )
    assert run_module("scenewords", "build", "--check", **options).returncode == 0
    (root / "assignment.toml").write_text("lessons = [0]")
    run_module("scenewords", "release", "--out", "release", check=True, **options)
    shutil.copytree(root / "solutions", root / "class" / "a")
    run_module("scenewords", "grade", "class", "--out", "grades", "--unconfined", **options)
    assert "\na,graded,24," in (root / "grades" / "grades.csv").read_text()
    lesson = ["jupyter", "execute", "notebooks/01_vocabulary.ipynb"]
    process = run_module(*lesson, **options)
    assert process.returncode == 0, process.stderr
