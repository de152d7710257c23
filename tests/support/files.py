"""Inspect directories, and simulate file system conditions."""

import errno
from pathlib import Path

import pytest


def raise_disk_full(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


def fill_disk_at(name, monkeypatch):
    """Make `Path.write_bytes` raise ENOSPC for any file called `name`."""
    original_write_bytes = Path.write_bytes

    def write_bytes(path, contents):
        if path.name == name:
            raise_disk_full()
        return original_write_bytes(path, contents)

    monkeypatch.setattr(Path, "write_bytes", write_bytes)


def read_directory_files(directory):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir()}


def read_tree(directory="."):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


def create_symlink(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this account cannot create symbolic links")
