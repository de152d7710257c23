"""Read a student.zip, and verify that it is a later release of a copy's assignment."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile

from scenewords.course.identity import AssignmentIdentity
from scenewords.course.loading import RELEASE_FILE, RELEASE_FILES
from scenewords.course.update.snapshot import SNAPSHOT_FILE, Snapshot
from scenewords.utils.errors import ScenewordsError


def read_release_files(path: Path) -> dict[str, bytes]:
    """Read a student.zip, or the directory that a browser unpacked it into, by relative path."""
    members = _read_members(path)
    prefixes = [
        name.removesuffix(marker)
        for name in members
        for marker in RELEASE_FILES
        if f"/{name}".endswith(f"/{marker}")
    ]
    prefix = min(prefixes, key=len, default="")
    files = {
        name.removeprefix(prefix): contents
        for name, contents in members.items()
        if name.startswith(prefix) and not _is_system_file(name)
    }
    if not prefixes or "README.md" not in files or "run_autograder" in files:
        raise ScenewordsError(f"{path} is not the student.zip of an assignment.")
    return files


def require_later_release(root: Path, files: Mapping[str, bytes], path: Path) -> None:
    """Raise unless `files`, read from `path`, may replace the release of the copy `root`."""
    markers = [name for name in RELEASE_FILES if (root / name).is_file()]
    if not markers:
        raise ScenewordsError(
            f"{root} was not unpacked from a student.zip, as it has no {RELEASE_FILE}. Run "
            "`update` inside your copy of the assignment."
        )
    names = [name for name in [*markers, "README.md", SNAPSHOT_FILE] if (root / name).is_file()]
    local_files = {name: (root / name).read_bytes() for name in names}
    require_same_assignment(local_files, files, path)
    if RELEASE_FILE not in files or get_release_time(files) < get_release_time(local_files):
        raise ScenewordsError(
            f"{path} is an earlier release than this copy's, so nothing was changed. Name the zip "
            "that you downloaded last."
        )


def require_same_assignment(
    expected_files: Mapping[str, bytes], files: Mapping[str, bytes], path: Path
) -> None:
    expected, expected_has_id = _read_identity(expected_files)
    actual, actual_has_id = _read_identity(files)
    is_same = expected.lessons == actual.lessons
    if expected_has_id and actual_has_id:
        is_same = expected.is_same_assignment(actual)
    if not is_same:
        raise ScenewordsError(
            f"{path} is the assignment {actual.format_name()}, and this copy is "
            f"{expected.format_name()}. Nothing was changed. Unzip another assignment into a "
            "directory of its own."
        )


def get_release_time(files: Mapping[str, bytes]) -> float:
    return Snapshot.from_json(files[SNAPSHOT_FILE]).release_time if SNAPSHOT_FILE in files else 0


def _read_identity(files: Mapping[str, bytes]) -> tuple[AssignmentIdentity, bool]:
    """Return a release's identity, and whether its format records the assignment's id."""
    name = next(name for name in RELEASE_FILES if name in files)
    try:
        settings = json.loads(files[name])
        if settings.get("assignment"):
            return AssignmentIdentity.from_json(settings["assignment"]), True
        lessons = settings["graded_lessons" if name == RELEASE_FILE else "graded"]
    except ValueError, LookupError, TypeError, AttributeError:
        raise ScenewordsError(f"{name} is damaged. Restore it from your zip.") from None
    heading = files.get("README.md", b"").decode(errors="replace").partition("\n")[0]
    return AssignmentIdentity(heading.strip("# \r"), lessons), False


def _read_members(path: Path) -> dict[str, bytes]:
    if path.is_dir():
        is_release = any((path / name).is_file() for name in RELEASE_FILES)
        paths = filter(Path.is_file, path.rglob("*") if is_release else [])
        return {file.relative_to(path).as_posix(): file.read_bytes() for file in paths}
    if not path.exists():
        raise ScenewordsError(f"{path} does not exist.")
    try:
        with ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            members = {entry.filename.replace("\\", "/"): archive.read(entry) for entry in entries}
    except BadZipFile, RuntimeError, EOFError, zlib.error:  # RuntimeError: it is encrypted.
        raise ScenewordsError(f"{path} is damaged, or is not a zip. Download it again.") from None
    for name in members:
        if any(PureWindowsPath(part).drive or part in ("", "..") for part in name.split("/")):
            raise ScenewordsError(f"{path} would write outside your copy, to {name}.")
    return members


def _is_system_file(name: str) -> bool:
    parts = name.split("/")
    return any(part.startswith(".") or part in ("__pycache__", "__MACOSX") for part in parts)
