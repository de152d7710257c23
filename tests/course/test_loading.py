"""A workspace's registry extends the installed one."""

from pathlib import Path

import pytest

import scenewords
from scenewords import ScenewordsError
from scenewords.course.loading import find_course, load_course
from tests.support.course import EXERCISES
from tests.support.paths import SOLUTIONS

ENTRY = '[exercises.extra]\nmodule = "extras"\nlesson = "00_start"\npoints = 2\nhints = ["Add."]\n'


def write_registry(text):
    Path("course").mkdir(exist_ok=True)
    Path("course/exercises.toml").write_text(text)


def test_workspace_without_a_registry_gets_the_installed_course(workspace):
    course = find_course()
    assert course.exercises == EXERCISES
    assert course.reference_directory == SOLUTIONS


def test_registry_adds_entries_in_lesson_order_and_overrides_fields(workspace):
    write_registry(f"{ENTRY}[exercises.kmeans]\npoints = 1")
    course = find_course()
    assert list(course.exercises)[2:5] == ["knn_predict", "extra", "sample_descriptors"]
    assert course.exercises["kmeans"] == EXERCISES["kmeans"]._replace(points=1)
    assert course.reference_directory == workspace / "solutions"
    assert load_course(None).exercises == EXERCISES


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("points", "pionts", "Did you mean 'points'"),
        ("points = 2", "", "extra.*'points'"),
        ("points = 2", "points = '2'", "'points'.*number"),
        ("points = 2", "points = -2", "'points'"),
        ("points = 2", "points = 02", "line 4"),
        ('["Add."]', '"Add."', "'hints'.*list"),
        ('["Add."]', "[]", "'hints'"),
        ("00_start", "00_begin", "lesson '00_begin'"),
        ("extras", "extras.py", "'extras.py'"),
        ("[exercises.", "[exercise.", "Did you mean 'exercises'"),
        ("[exercises.extra]", "[exercises]", r"\[exercises.NAME\]"),
    ],
)
def test_invalid_registry_is_reported_with_its_path(workspace, old, new, cause):
    write_registry(ENTRY.replace(old, new))
    with pytest.raises(ScenewordsError, match=rf"côurse.*exercises\.toml: .*{cause}"):
        find_course()


@pytest.mark.parametrize("contents", [None, b"damaged"])
def test_missing_or_damaged_pack_names_the_build_command(workspace, contents):
    write_registry(ENTRY)
    Path("starter/extras.py").write_text("def extra(): pass")
    if contents:
        Path("course/packs").mkdir()
        Path("course/packs/extra.pack").write_bytes(contents)
    with pytest.raises(ScenewordsError, match=r"extra\.pack.*scenewords build"):
        scenewords.check("extra")


def test_damaged_release_file_is_not_replaced_by_the_default(workspace):
    Path("course").mkdir()
    Path("course/release.json").write_text("{}")
    with pytest.raises(ScenewordsError, match=r"release\.json"):
        find_course()
