"""A disk cache of named arrays, keyed by a hash of their inputs and of the code that makes them."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from scenewords.utils.array_files import read_arrays, write_arrays
from scenewords.utils.arrays import Arrays
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.hashing import hash_code, hash_value
from scenewords.utils.storage import get_cache_directory

MAX_BYTES = 2 * 10**9
ENTRY_NAME = re.compile(r"[a-z]+-[0-9a-f]{64}\.npz")
TEMPORARY_NAME = re.compile(r"\.draft-[0-9a-f]{8}-[0-9]+-\w+")  # Created by `atomic_write`.


class Cache:
    """Entries are written atomically and are immutable, so concurrent runs need no lock."""

    def __init__(self, enabled: bool, name: str = "stages", max_bytes: int | None = None) -> None:
        self.directory = get_cache_directory() / name if enabled else None
        self.max_bytes = max_bytes or MAX_BYTES
        self.hits: list[str] = []  # The stage of each entry read that this cache did not compute.
        self._computed_keys: set[str] = set()
        self._reserved_bytes = 0  # What may be written before the directory is listed again.

    @property
    def is_enabled(self) -> bool:
        return self.directory is not None

    def get(
        self,
        stage: str,
        inputs: object,
        compute: Callable[[], Arrays],
        code_hash: str | None = None,
    ) -> Arrays:
        """Return the arrays cached for `stage` and `inputs`, or else call `compute` and store them.

        `code_hash` identifies the code that the result depends on. It defaults to the hash of the
        module that defines `compute`, and of every module that this one imports.
        """
        if self.directory is None:
            return compute()
        key = hash_value([code_hash or hash_code(compute.__module__), inputs])
        path = self.directory / f"{stage}-{key}.npz"
        with suppress(Exception):  # A missing or damaged entry is computed again.
            arrays = read_arrays(path)
            if key not in self._computed_keys:
                self.hits.append(stage)
            with suppress(OSError):
                path.touch()
            return arrays
        arrays = compute()
        self._computed_keys.add(key)
        with suppress(ScenewordsError, OSError):  # A full or read-only cache costs only time.
            byte_count = sum(array.nbytes for array in arrays.values())
            if byte_count < self.max_bytes / 2:  # A larger entry would evict most others.
                write_arrays(path, arrays)
                self._reserved_bytes -= path.stat().st_size
                if self._reserved_bytes < 0:
                    self._reserved_bytes = self.max_bytes // 10
                    _evict_old_entries(self.directory, self.max_bytes - self._reserved_bytes)
        return arrays


def _evict_old_entries(directory: Path, max_bytes: int) -> None:
    """Delete the least recently used entries, and killed runs' temporary files, past `max_bytes`.

    Any other file in `directory` is the user's, and is neither counted nor deleted.
    """
    paths = [
        path
        for path in directory.iterdir()
        if ENTRY_NAME.fullmatch(path.name) or TEMPORARY_NAME.fullmatch(path.name)
    ]
    total_bytes = 0
    for path in sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True):
        total_bytes += path.stat().st_size
        if total_bytes <= max_bytes:
            continue
        if path.suffix == ".npz":
            path.unlink()
        else:
            shutil.rmtree(path)
