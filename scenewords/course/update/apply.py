"""Update a copy: plan every change, write the backups, and then replace the files."""

import os
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from textwrap import indent

from scenewords.course.update.plan import MANAGED_DIRECTORIES, TOOLKIT_DIRECTORY, UpdatePlan
from scenewords.course.update.release_files import (
    get_release_time,
    read_release_files,
    require_later_release,
    require_same_assignment,
)
from scenewords.course.update.snapshot import SNAPSHOT_FILE, Snapshot
from scenewords.runtime.discovery import PACKAGE_DIRECTORY
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import atomic_write

BACKUP_DIRECTORY = "updates"
CONFLICTS_FILE = "conflicts.md"
MAX_LOGGED_CONFLICTS = 5  # Of each file.


def update_copy(
    root: Path,
    release_path: Path,
    original_path: Path | None = None,
    log: Callable[[str], object] = print,
) -> None:
    """Apply the student.zip at `release_path` to the copy `root`.

    `original_path` is the zip that `root` was unpacked from, for a copy that has no snapshot.
    """
    if release_path.resolve() == root.resolve():
        raise ScenewordsError(f"{release_path} is the copy to update. Name the new student.zip.")
    files = read_release_files(release_path)
    require_later_release(root, files, release_path)
    base = None
    if original_path:
        original_files = read_release_files(original_path)
        require_same_assignment(files, original_files, original_path)
        base = Snapshot.from_files(original_files)
    elif (root / SNAPSHOT_FILE).is_file():
        base = Snapshot.from_json((root / SNAPSHOT_FILE).read_bytes())
    plan = UpdatePlan(root, base, Snapshot.from_files(files, get_release_time(files)))
    plan.add_release(files)

    directory = _write_backups(plan) if plan.changes else None
    needs_installation = _needs_installation(plan, files)
    _write_changes(plan)
    for line in _describe_update(plan, directory):
        log(line)
    if needs_installation:
        log(
            "To finish, install this copy's toolkit: repeat step 2 of README.md in this directory. "
            "On a JupyterHub, your instructor does that."
        )


def _write_backups(plan: UpdatePlan) -> Path | None:
    """Write the backups and the conflicts, if there are any, into a new directory.

    Their suffixes keep them from being graded if the student submits the whole copy.
    """
    files = dict(plan.backups)
    if plan.conflicts:
        files[CONFLICTS_FILE] = "\n\n".join(_format_conflicts(plan)).encode(errors="replace")
    if not files:
        return None
    candidates = (plan.root / BACKUP_DIRECTORY / str(number) for number in count(1))
    directory = next(path for path in candidates if not path.exists(follow_symlinks=False))
    with atomic_write(directory) as temporary_directory:
        for name, contents in files.items():
            (temporary_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (temporary_directory / name).write_bytes(contents)
    return directory


def _write_changes(plan: UpdatePlan) -> None:
    """Write every file under a temporary name, and then rename them all, the snapshot last."""
    with ExitStack() as handlers, ExitStack() as renames:  # Each exits in reverse order.
        for name, contents in reversed(plan.changes.items()):
            if contents is not None:
                renames.enter_context(atomic_write(plan.root / name)).write_bytes(contents)
        for number in (signal.SIGINT, signal.SIGTERM):  # Half a toolkit could not finish the job.
            handlers.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        for name, contents in plan.changes.items():
            if contents is None:
                (plan.root / name).unlink()
                with suppress(OSError):  # Raised at the first directory that is not empty.
                    os.removedirs((plan.root / name).parent)


def _needs_installation(plan: UpdatePlan, files: Mapping[str, bytes]) -> bool:
    """Tell whether the dependencies change, or the installed toolkit is not the release's."""
    if "pyproject.toml" in plan.changes:
        return True
    if PACKAGE_DIRECTORY.resolve() == (plan.root / TOOLKIT_DIRECTORY).resolve():
        return False
    paths = {
        name: PACKAGE_DIRECTORY.parent / name
        for name in files
        if name.startswith(TOOLKIT_DIRECTORY)
    }
    return any(
        not path.is_file() or path.read_bytes() != files[name] for name, path in paths.items()
    )


def _format_conflicts(plan: UpdatePlan) -> Iterator[str]:
    yield "# What to check after this update"
    for name, conflicts in plan.conflicts.items():
        yield f"## {name}"
        for description, released_text in conflicts:
            yield f"{description[0].upper()}{description[1:]}."
            if released_text:
                yield f"The release has:\n\n{indent(released_text, '    ')}"


def _describe_update(plan: UpdatePlan, directory: Path | None) -> Iterator[str]:
    changed_names = plan.changes.keys() - {SNAPSHOT_FILE}
    for name in sorted(changed_names):
        if not name.startswith(MANAGED_DIRECTORIES):
            yield f"{'Removed' if plan.changes[name] is None else 'Updated'} {name}"
    for prefix in MANAGED_DIRECTORIES:
        if any(name.startswith(prefix) for name in changed_names):
            yield f"Updated {prefix}"
    for name, conflicts in plan.conflicts.items():
        for conflict in conflicts[:MAX_LOGGED_CONFLICTS]:
            yield f"Check {name}: {conflict.description}."
        if len(conflicts) > MAX_LOGGED_CONFLICTS:
            yield f"Check {name}: {len(conflicts) - MAX_LOGGED_CONFLICTS} more."
    if directory and plan.conflicts:
        yield f"{directory / CONFLICTS_FILE} lists these, with the text of the release."
    if directory and plan.backups:
        yield f"Backups are in {directory}"
    if plan.base is None and plan.conflicts:
        yield (
            "This copy had no record of its release, so corrections could not be told from your "
            "edits. To apply them, repeat the command with --original and the zip that you first "
            "unpacked."
        )
    if changed_names:
        yield "Your copy is updated. If JupyterLab is running, restart it without saving."
    elif not plan.conflicts:
        yield "Your copy is up to date."
