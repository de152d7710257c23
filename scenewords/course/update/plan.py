"""Decide what an update does to each file. Nothing is written here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from scenewords.course.update.module_merge import merge_module
from scenewords.course.update.notebook_merge import merge_notebook
from scenewords.course.update.snapshot import SNAPSHOT_FILE, Snapshot, is_mergeable
from scenewords.course.update.text_merge import Conflict
from scenewords.utils.errors import ScenewordsError

TOOLKIT_DIRECTORY = "scenewords/"
MANAGED_DIRECTORIES = (TOOLKIT_DIRECTORY, "course/")  # An edit here is backed up, not kept.
# Without a base, these are replaced too.
PROJECT_FILES = (
    "LICENSE",
    "README.md",
    "environment.yml",
    "pyproject.toml",
    "tests/autograder/test_exercises.py",
)


@dataclass
class UpdatePlan:
    root: Path
    base: Snapshot | None  # None if the copy predates snapshots.
    snapshot: Snapshot  # The base of the next update.
    changes: dict[str, bytes | None] = field(default_factory=dict)  # None deletes the file.
    backups: dict[str, bytes] = field(default_factory=dict)  # NAME.old and NAME.new.
    conflicts: dict[str, list[Conflict]] = field(default_factory=dict)

    def add_release(self, files: Mapping[str, bytes]) -> None:
        for name in sorted(self.snapshot.checksums):
            self._add_file(name, files[name])
        for name in self._list_previous_files():
            if name not in files and (self.root / name).is_file(follow_symlinks=False):
                self._add_removed_file(name)
        path = self.root / SNAPSHOT_FILE
        contents = self.snapshot.to_json()
        if not path.is_file() or path.read_bytes() != contents:
            self.changes[SNAPSHOT_FILE] = contents

    def _add_file(self, name: str, released: bytes) -> None:
        path = self.root / name
        if not path.exists(follow_symlinks=False):
            self.changes[name] = released
            return
        local = path.read_bytes() if path.is_file() else None
        is_managed = name.startswith(MANAGED_DIRECTORIES)
        if local == released or (self._is_in_base(name, released) and not is_managed):
            return
        if local is None or path.is_symlink():
            self._postpone_file(name, "it is not a regular file")
        elif self._is_in_base(name, local):
            self.changes[name] = released
        elif is_mergeable(name):
            self._merge_file(name, local, released)
        elif is_managed or (self.base is None and name in PROJECT_FILES):
            self._replace_file(name, local, released)
            if self.base:
                self.conflicts[name] = [Conflict("replaced your edited version, and backed it up")]
        else:
            self.backups[f"{name}.new"] = released
            self.conflicts[name] = [Conflict("kept your version; the release's is the .new file")]

    def _merge_file(self, name: str, local: bytes, released: bytes) -> None:
        base = None
        if self.base and name in self.base.texts:
            base = self.base.texts[name].encode()
        merge = merge_notebook if name.endswith(".ipynb") else merge_module
        try:
            contents, conflicts = merge(base, local, released)
        except ScenewordsError as error:
            self._postpone_file(name, str(error))
            return
        if contents != local:
            self._replace_file(name, local, contents)
        if conflicts:
            self.conflicts[name] = conflicts

    def _postpone_file(self, name: str, cause: str) -> None:
        """Leave a file and its base unchanged, so that the next run merges it."""
        self.conflicts[name] = [Conflict(f"not updated, as {cause}. Fix that, and update again")]
        del self.snapshot.checksums[name]
        self.snapshot.texts.pop(name, None)
        if self.base and name in self.base.checksums:
            self.snapshot.checksums[name] = self.base.checksums[name]
        if self.base and name in self.base.texts:
            self.snapshot.texts[name] = self.base.texts[name]

    def _list_previous_files(self) -> list[str]:
        if self.base:
            return list(self.base.checksums)
        paths = sorted((self.root / TOOLKIT_DIRECTORY).rglob("*"))
        names = [path.relative_to(self.root).as_posix() for path in paths]
        return [name for name in names if "__pycache__" not in name]

    def _add_removed_file(self, name: str) -> None:
        local = (self.root / name).read_bytes()
        if self._is_in_base(name, local):
            self.changes[name] = None
        elif name.startswith(MANAGED_DIRECTORIES):
            self._replace_file(name, local, None)
        else:
            self.conflicts[name] = [Conflict("kept, though the release has removed it")]

    def _replace_file(self, name: str, local: bytes, contents: bytes | None) -> None:
        self.backups[f"{name}.old"] = local
        self.changes[name] = contents

    def _is_in_base(self, name: str, contents: bytes) -> bool:
        return self.base is not None and self.base.has_contents(name, contents)
