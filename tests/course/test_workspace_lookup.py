"""Which code is meant by "starter" and "solutions", wherever a command runs."""

import shutil
from functools import partial
from zipfile import ZipFile

import pytest

import scenewords
from scenewords import Implementation, ScenewordsError
from scenewords.course.workspace import initialize_workspace
from scenewords.grading.submission_archive import submit
from scenewords.notebook import Lesson
from scenewords.runtime.discovery import find_installed_solutions
from tests.support.commands import run_module


@pytest.fixture
def subdirectory(workspace, monkeypatch):
    path = workspace / "notes" / "week 1" / "drafts"
    path.mkdir(parents=True)
    monkeypatch.chdir(path)
    return path


def create_unrelated_solutions(parent):
    (parent / "solutions").mkdir()
    for name in ("vocabulary.py", "evaluation.py"):
        (parent / "solutions" / name).write_text("answer = 42")


def test_subdirectory_uses_the_code_of_its_workspace(workspace, subdirectory, install_solutions):
    install_solutions()
    create_unrelated_solutions(subdirectory)
    for choice in ("starter", "solutions", None):
        assert Implementation.load(choice).directory == workspace / (choice or "solutions")
    assert scenewords.check("word_histogram").passed
    assert str(workspace / "solutions") in scenewords.hint("kmeans", solution=True)


def test_unrelated_solutions_do_not_shadow_starter(workspace):
    shutil.rmtree(workspace / "solutions")
    create_unrelated_solutions(workspace)
    assert Implementation.load().directory == workspace / "starter"
    assert Implementation.load("solutions").directory == find_installed_solutions()


def test_only_solutions_are_available_outside_a_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create_unrelated_solutions(tmp_path)
    assert (
        Implementation.load().directory
        == Implementation.load("solutions").directory
        == find_installed_solutions()
    )
    for command in (partial(submit, dataset_name="sample"), scenewords.check):
        with pytest.raises(ScenewordsError, match="not inside a workspace"):
            command()


def test_lookup_stops_at_a_nested_workspace_without_starter(workspace, monkeypatch):
    inner = workspace / "inner"
    initialize_workspace(inner)
    shutil.rmtree(inner / "starter")
    monkeypatch.chdir(inner / "notebooks")
    with pytest.raises(ScenewordsError, match=r"in the workspace .*inner"):
        submit(dataset_name="sample")


@pytest.mark.slow
def test_front_ends_in_a_subdirectory(workspace, subdirectory, install_solutions):
    install_solutions()
    with ZipFile(submit(dataset_name="sample")) as archive:
        assert b"still to do" not in archive.read("starter/baselines.py")
        assert "notebooks/00_start.ipynb" in archive.namelist()
    assert Lesson("00_start").check().passed
    assert f"Your workspace is {workspace}" in run_module("scenewords", "doctor").stdout


@pytest.mark.slow
def test_pytest_grades_one_unambiguous_workspace(
    workspace, subdirectory, install_solutions, tmp_path
):
    install_solutions()
    command = ["pytest", workspace / "tests/autograder", "-k", "word_histogram"]
    for directory in (subdirectory, tmp_path):
        assert "10 of 10 points" in run_module(*command, cwd=directory).stdout
    initialize_workspace(tmp_path / "other")
    assert "but the tests are in" in run_module(*command, cwd=tmp_path / "other").stdout
