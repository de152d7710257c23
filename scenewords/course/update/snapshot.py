"""The snapshot of a release in a student's copy, which is the base of the next merge."""

import json
from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

from scenewords.utils.errors import ScenewordsError

SNAPSHOT_FILE = "course/snapshot.json"


class Snapshot(NamedTuple):
    checksums: dict[str, str]  # The SHA-256 of every file, by relative path.
    texts: dict[str, str]  # The contents of those that can be merged.
    release_time: float = 0  # In seconds since the epoch, or 0 if it is unknown.

    @classmethod
    def from_files(cls, files: Mapping[str, bytes], release_time: float = 0) -> Snapshot:
        names = sorted(files.keys() - {SNAPSHOT_FILE})
        return cls(
            {name: sha256(files[name]).hexdigest() for name in names},
            {name: files[name].decode() for name in names if is_mergeable(name)},
            release_time,
        )

    @classmethod
    def from_json(cls, contents: bytes) -> Snapshot:
        try:
            return cls(**json.loads(contents))
        except ValueError, TypeError:
            raise ScenewordsError(f"{SNAPSHOT_FILE} is damaged. Delete it, and retry.") from None

    def to_json(self) -> bytes:
        return (json.dumps(self._asdict(), indent=1, sort_keys=True) + "\n").encode()

    def has_contents(self, name: str, contents: bytes) -> bool:
        return self.checksums.get(name) == sha256(contents).hexdigest()


def is_mergeable(name: str) -> bool:
    return name.endswith(".ipynb") or (name.startswith("starter/") and name.endswith(".py"))
