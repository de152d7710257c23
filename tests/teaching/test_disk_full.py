"""`grade` and `release` when the disk is full."""

import errno
import shutil
from pathlib import Path

import pytest

from scenewords import ScenewordsError
from scenewords.teaching.assignment import SEED_FILE, read_assignment
from scenewords.teaching.grades.output import OutputDirectory
from tests.support.cohort import build_zip, write_files
from tests.support.files import fill_disk_at, raise_disk_full, read_directory_files
from tests.support.teaching import build_upload


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EDQUOT])
def test_full_temporary_directory_stops_the_run_without_refusals(run_grade, monkeypatch, code):
    def raise_error(*_):
        raise OSError(code, "No room")

    Path("all.zip").write_bytes(build_zip(dict.fromkeys(["a.zip", "b.zip"], build_upload(""))))
    monkeypatch.setattr(shutil, "copyfileobj", raise_error)
    result = run_grade(source="all.zip")
    assert (result.status, result.rows) == (1, {})
    assert "Cannot write to" in result.err


@pytest.mark.parametrize("step", [(Path, "write_bytes"), (Path, "open"), (Path, "replace")])
def test_failed_table_write_is_not_detected_as_an_edit(tmp_path, monkeypatch, step):
    output = OutputDirectory(tmp_path)
    output.initialize()
    output.write_table("grades.csv", [[1]])
    with monkeypatch.context() as patch:
        patch.setattr(*step, raise_disk_full)
        with pytest.raises(ScenewordsError):
            output.write_table("grades.csv", [[2]])
    OutputDirectory(tmp_path).write_table("grades.csv", [[3]])
    assert [path.name for path in tmp_path.glob("*.csv")] == ["grades.csv"]


def test_failed_seed_write_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Path, "write_text", raise_disk_full)
    with pytest.raises(ScenewordsError, match=SEED_FILE):
        read_assignment().read_or_create_seed()
    assert read_directory_files(tmp_path) == {}


def test_failed_release_preserves_the_earlier_one(cli, monkeypatch):
    archive = build_zip({"scenewords/course/released.json": "{}"})
    earlier = dict.fromkeys(["student.zip", "gradescope.zip"], archive)
    write_files(Path("out"), earlier)
    Path("assignment.toml").write_text("lessons = [0]")
    fill_disk_at("gradescope.zip", monkeypatch)
    assert "gradescope.zip: No space left" in cli("release", "--out", "out").err
    assert read_directory_files("out") == earlier
