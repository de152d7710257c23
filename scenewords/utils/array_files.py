"""Read and write named arrays as NumPy archives, without pickle."""

from pathlib import Path

import numpy as np

from scenewords.utils.arrays import Arrays
from scenewords.utils.storage import atomic_write


def read_arrays(path: Path) -> Arrays:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return dict(archive)


def write_arrays(path: Path, arrays: Arrays) -> None:
    with atomic_write(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, **arrays)  # type: ignore[arg-type]
