"""A workspace is a directory with notebooks/ and starter/: a clone, or what `init` creates."""

from pathlib import Path

from scenewords.course.checksums import read_checksums
from scenewords.course.loading import load_source_course
from scenewords.runtime.discovery import (
    find_installed_solutions,
    find_workspace_root,
    format_workspace_remedy,
)
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import atomic_write
lazy from scenewords.course.stubs import write_stubs  # A student's copy lacks it.

COPIED_PATTERNS = ("notebooks/*.ipynb", "solutions/*.py", "tests/autograder/*.py", ".gitignore")
PYTEST_INI = (
    "[pytest]\ntestpaths = tests/autograder\naddopts = -p scenewords.grading.pytest_plugin\n"
)


def initialize_workspace(directory: Path) -> list[Path]:
    """Copy the course into `directory`. Return the existing files that differ and were skipped."""
    solutions = find_installed_solutions()
    if solutions is None:
        raise ScenewordsError("This toolkit came with a workspace, and cannot create another.")
    directory = directory.resolve()  # Else the files in "missing/../workspace" would seem absent.
    if directory.is_file():
        raise ScenewordsError(f"init needs a directory, and {directory} is a file.")
    installed_root = solutions.parent
    files = {
        directory / path.relative_to(installed_root): path.read_bytes()
        for pattern in COPIED_PATTERNS
        for path in sorted(installed_root.glob(pattern))
    }
    if not (directory / "pyproject.toml").exists():  # pytest.ini would override its settings.
        files[directory / "pytest.ini"] = PYTEST_INI.encode()
    read_checksums(directory / "starter")  # Reject a foreign file before anything is written.
    skipped_paths = []
    for path, contents in files.items():
        if not path.exists(follow_symlinks=False):
            with atomic_write(path) as temporary_path:
                temporary_path.write_bytes(contents)
        elif not path.is_file() or path.read_bytes() != contents:
            skipped_paths.append(path)
    # The workspace's own solutions, if it defines exercises: their stubs must not be reverted.
    solutions = load_source_course(directory).reference_directory or solutions
    return write_stubs(solutions, directory / "starter") + skipped_paths


def find_workspace() -> Path:
    """Return the workspace that the current directory is, or is inside."""
    if root := find_workspace_root(Path.cwd()):
        return root
    raise ScenewordsError(f"There are no lessons here. {format_workspace_remedy()}")
