"""A killed process or a full disk loses no earlier work, and leaves no temporary files."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from scenewords import ScenewordsError
from scenewords.utils import storage
from scenewords.utils.jit import jit_kernel
from scenewords.utils.storage import TEMPORARY_PREFIX, atomic_write, read_saved_text, write_text
from scenewords.vision.datasets.archives import read_members
from tests.support.files import fill_disk_at, raise_disk_full, read_directory_files

KILLED_WRITER = """
import os, pathlib, scenewords.utils.storage
with scenewords.utils.storage.atomic_write(pathlib.Path("set")) as path:
    path.write_text("half")
    os._exit(1)
"""


def test_write_removes_only_abandoned_temporary_directories(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WRITER], cwd=tmp_path)
    [abandoned] = tmp_path.iterdir()
    others = {
        f"{TEMPORARY_PREFIX}{os.getppid()}-a",
        abandoned.name.replace(TEMPORARY_PREFIX, ".draft-elsewhere-"),
    }
    others |= {f"{TEMPORARY_PREFIX}notes", f"{abandoned.name}.backup"}
    for name in others:
        (tmp_path / name).mkdir()
    write_text(tmp_path / "set", "whole")
    assert {path.name for path in tmp_path.iterdir()} == others | {"set"}


def block_renames(monkeypatch, failure_count, winerror):
    """Make the first `failure_count` renames fail. Return the list that records the delays."""
    delays = []
    original_replace = Path.replace

    def replace_unless_blocked(source, target):
        if len(delays) < failure_count:
            error = PermissionError(13, "Access is denied")
            error.winerror = winerror
            raise error
        return original_replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_blocked)
    monkeypatch.setattr(storage, "sleep", delays.append)
    return delays


@pytest.mark.parametrize("winerror", [5, 32])
def test_rename_is_retried_while_windows_locks_the_file(tmp_path, monkeypatch, winerror):
    block_renames(monkeypatch, 3, winerror)
    write_text(tmp_path / "marks.csv", "new")
    assert read_directory_files(tmp_path) == {"marks.csv": b"new"}


@pytest.mark.parametrize(("winerror", "max_seconds"), [(32, 10), (None, 0)])
def test_permanently_blocked_rename_keeps_the_target(tmp_path, monkeypatch, winerror, max_seconds):
    write_text(tmp_path / "marks.csv", "old")
    delays = block_renames(monkeypatch, 1000, winerror)
    with pytest.raises(ScenewordsError, match=r"marks\.csv: Access is denied"):
        write_text(tmp_path / "marks.csv", "new")
    assert read_directory_files(tmp_path) == {"marks.csv": b"old"}
    assert sum(delays) <= max_seconds


def test_temporary_directory_has_default_permissions(tmp_path):
    """On Windows, a file keeps the permissions of the directory in which it was created."""
    (tmp_path / "reference").mkdir()
    with atomic_write(tmp_path / "set") as path:
        path.mkdir()
        assert path.parent.stat().st_mode == (tmp_path / "reference").stat().st_mode


def test_run_rejects_unwritable_output_before_training(cli, split_directory):
    Path("file").touch()
    result = cli("run", "tiny", "--data", split_directory, "--out", "file/run")
    assert (result.status, result.out) == (1, "")
    assert result.err.startswith("Error: Cannot write to file")


@pytest.mark.parametrize("file_name", ["model.npz", "result.json"])
def test_full_disk_preserves_earlier_run(cli, split_directory, monkeypatch, file_name):
    assert cli("run", "tiny", "--data", split_directory, "--seed", 1, "--out", "out").status == 0
    earlier = read_directory_files("out")
    fill_disk_at(file_name, monkeypatch)
    if file_name == "model.npz":
        monkeypatch.setattr(np, "savez", raise_disk_full)
    for out in (["--out", "out"], []):
        assert (
            f"{file_name}: No space left" in cli("run", "tiny", "--data", split_directory, *out).err
        )
    assert (read_directory_files("out"), read_directory_files("runs")) == (earlier, {})


def test_kernel_runs_without_cache_directory():
    assert jit_kernel()(eval("lambda x: x + 1"))(1) == 2  # It has no source file.


def test_full_disk_under_kernel_cache_is_explained(monkeypatch):
    def increment_value(value):
        return value + 1

    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile.save", raise_disk_full)
    with pytest.raises(ScenewordsError, match=r"Numba's cache: No space left.*NUMBA_CACHE_DIR"):
        jit_kernel()(increment_value)(1)


def test_unreadable_archive_is_reported_as_read_error(tmp_path):
    with pytest.raises(ScenewordsError, match=r"gone\.zip cannot be read"):
        list(read_members([tmp_path / "gone.zip"], bool))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[(text, "utf-8") for text in ("", "σ² too large", "très bien", "½ point", "好")],
        ("Zoë: très bien", "cp1252"),
        ("σ² too large", "utf-8-sig"),
        ("σ² too large", "utf-16"),
    ],
)
def test_saved_text_is_decoded_exactly(tmp_path, text, encoding):
    (tmp_path / "marks.csv").write_bytes(text.encode(encoding))
    assert read_saved_text(tmp_path / "marks.csv") == text


@pytest.mark.parametrize("contents", [b"\x81\x8d\xff", b"a\0b\0"])
def test_text_in_an_unknown_encoding_is_rejected(tmp_path, contents):
    (tmp_path / "marks.csv").write_bytes(contents)
    with pytest.raises(ScenewordsError, match="UTF-8"):
        read_saved_text(tmp_path / "marks.csv")
