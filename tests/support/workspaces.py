"""Workspaces, and the explorers that run in them."""

import gc
import shutil

import pytest

from scenewords.course.workspace import initialize_workspace
from tests.support.paths import SOLUTIONS


@pytest.fixture(scope="session")
def _shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def workspace(tmp_path, monkeypatch, _isolate_directories, _shared_cache):
    """A fresh workspace, as the current directory. The sample is rendered once for all tests."""
    root = tmp_path / "my côurse"
    initialize_workspace(root)
    monkeypatch.chdir(root)
    monkeypatch.setenv("SCENEWORDS_CACHE", str(_shared_cache))
    monkeypatch.delenv("SCENEWORDS_WORK", raising=False)
    yield root
    gc.unfreeze()


@pytest.fixture
def install_solutions(workspace):
    """Put the solutions into starter/, and append code to the modules that are named."""

    def copy_solutions(**appended_code):
        shutil.copytree(SOLUTIONS, workspace / "starter", dirs_exist_ok=True)
        for module, code in appended_code.items():
            with (workspace / "starter" / f"{module}.py").open("a", encoding="utf-8") as file:
                file.write(f"\n{code}\n")

    return copy_solutions


@pytest.fixture
def assert_explorer_updates():
    """Assert that an explorer opens with the image of `figure`, and each control changes it."""

    def assert_explorer_updates(explorer, figure):
        assert explorer.image.value == figure.to_png(), figure.alt_text
        for name, control in explorer.controls.items():
            if control.disabled:
                continue
            before = explorer.image.value
            if hasattr(control, "options"):
                index = 3 if control.index != 3 and name != "other" else 5
                control.index = min(index, len(control.options) - 1)
            else:
                control.value = control.max if control.value < control.max else control.min
            assert explorer.image.value not in (before, b""), (figure.alt_text, name)

    return assert_explorer_updates
