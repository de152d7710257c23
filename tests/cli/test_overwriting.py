"""A command replaces only the files that it wrote itself."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from scenewords import ScenewordsError, run, save_run
from scenewords.course.registry import Course
from scenewords.course.workspace import initialize_workspace
from scenewords.utils import cache
from scenewords.utils.storage import get_cache_directory, get_data_directory
from scenewords.vision.datasets.download import fetch_dataset
from tests.support.files import create_symlink

GRADE_REPORT = "<!doctype html><title>Class report · Work on scenes · scenewords</title>"


@pytest.mark.parametrize("output_directory", ["out", "missing/../out"])
@pytest.mark.parametrize(
    ("name", "text"),
    [("report.html", GRADE_REPORT), ("result.json", '{"format_version": 1}'), ("model.npz", "x")],
)
def test_run_rejects_foreign_file_before_training(
    cli, split_directory, output_directory, name, text
):
    path = Path("out", name)
    path.parent.mkdir()
    path.write_text(text, encoding="utf-8")
    process = cli("run", "tiny", "--data", split_directory, "--out", output_directory)
    assert process.status == 1
    assert process.out == ""
    assert name in process.err
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text(encoding="utf-8") == text


def test_save_run_replaces_a_run_but_not_a_separately_saved_model(split_directory, tmp_path):
    result = run("tiny", split_directory)
    directory = save_run(result, tmp_path / "out")
    (directory / "notes.txt").write_text("mine")
    save_run(result, directory, report=False)
    assert {path.name for path in directory.iterdir()} == {"model.npz", "result.json", "notes.txt"}
    result.model.save(tmp_path / "model.npz")
    with pytest.raises(ScenewordsError, match=r"model\.npz"):
        save_run(result, tmp_path)
    np.savez(directory / "model.npz", weights=[1])
    with pytest.raises(ScenewordsError, match=r"model\.npz"):
        save_run(result, directory)


@pytest.mark.parametrize("command", [("submit", "--out"), ("check", "--json")])
@pytest.mark.parametrize("path", ["starter/vocabulary.py", "missing/../starter/vocabulary.py"])
def test_output_path_cannot_be_a_source_file(cli, tmp_path, command, path):
    initialize_workspace(tmp_path)
    expected = Path("starter/vocabulary.py").read_bytes()
    process = cli(*command, path)
    assert process.status == 1
    assert process.out == ""
    assert "Cannot overwrite" in process.err
    assert Path("starter/vocabulary.py").read_bytes() == expected


def test_check_replaces_its_own_json_but_not_a_link(cli, tmp_path):
    initialize_workspace(tmp_path)
    Path("scores.json").touch()  # As mktemp creates it.
    for exercise in ("tiny_image", "word_histogram"):
        cli("check", exercise, "--json", "scores.json")
        assert exercise in Path("scores.json").read_text()
    create_symlink(Path("link.json"), "scores.json")
    assert "symbolic link" in cli("check", "--json", "link.json").err
    assert Path("link.json").is_symlink()


def test_submit_replaces_a_submission_unless_files_were_added(cli, tmp_path, monkeypatch):
    initialize_workspace(tmp_path)
    monkeypatch.setattr(Course, "select_exercises", lambda *_: [])  # For speed.
    assert [cli("submit").status for _ in range(2)] == [0, 0]
    with ZipFile("submission.zip", "a") as archive:
        archive.writestr("essay.pdf", "mine")
    expected = Path("submission.zip").read_bytes()
    assert cli("submit").status == 1
    assert Path("submission.zip").read_bytes() == expected


def test_init_preserves_edits_through_a_missing_parent_and_preserves_links(tmp_path):
    workspace = tmp_path / "course"
    initialize_workspace(workspace)
    (workspace / "starter/__init__.py").write_text("mine")
    links = [workspace / "starter/baselines.py", workspace / "notebooks/00_start.ipynb"]
    for link in links:
        link.unlink()
        create_symlink(link, tmp_path / "unmounted")
    initialize_workspace(tmp_path / "missing/../course")
    assert (workspace / "starter/__init__.py").read_text() == "mine"
    assert all(link.is_symlink() for link in links)


def test_init_rejects_a_foreign_checksum_file(tmp_path):
    path = tmp_path / "starter/.generated.json"
    path.parent.mkdir()
    path.write_text('{"by": "another program"}')
    with pytest.raises(ScenewordsError, match=r"generated\.json"):
        initialize_workspace(tmp_path)
    assert path.read_text() == '{"by": "another program"}'


def test_cache_pruning_preserves_user_files(monkeypatch):
    directory = get_cache_directory() / "stages"
    paths = [directory / "features.npz", directory / ".draft-thesis" / "chapter.txt"]
    paths[1].parent.mkdir(parents=True)
    for path in paths:
        path.write_bytes(bytes(50_000))
    monkeypatch.setattr(cache, "MAX_BYTES", 30_000)
    for key in range(5):
        cache.Cache(True).get("stage", key, lambda: {"a": np.ones(1000)})
    assert all(path.exists() for path in paths)
    assert len(list(directory.glob("stage-*.npz"))) == 3


def test_fetch_rejects_a_directory_with_user_files(tmp_path):
    path = get_data_directory() / "scenes15" / "notes.txt"
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    (tmp_path / "empty").mkdir()
    archive = Path(shutil.make_archive(tmp_path / "images", "zip", tmp_path / "empty"))
    with pytest.raises(ScenewordsError, match="does not hold scenes15"):
        fetch_dataset("scenes15", [archive])
    assert path.read_text() == "mine"
