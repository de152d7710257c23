"""Export `dense_sift` with its compiled kernel, for a process that cannot read the toolkit."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from scenewords.runtime.discovery import PACKAGE_DIRECTORY
from scenewords.vision.descriptors.dense_sift import dense_sift
lazy from scenewords.vision.descriptors.sift_kernel import compute_descriptors

SOURCE_PATHS = (
    "__init__.py",
    "utils/__init__.py",
    "utils/arrays.py",
    "utils/errors.py",
    "utils/jit.py",
    "utils/storage.py",
    "vision/__init__.py",
    "vision/descriptors/__init__.py",
    "vision/descriptors/dense_sift.py",
    "vision/descriptors/sift_kernel.py",
)


@cache
def create_sift_bundle() -> dict[str, Any]:
    """Return the modules that `dense_sift` needs, and Numba's cache of its kernel, by path."""
    dense_sift(np.eye(16))  # This compiles the kernel, unless it is cached.
    cache_directory = compute_descriptors.stats.cache_path  # None if no directory is writable.
    cache_paths = Path(cache_directory).glob("sift_kernel.*.nb[ic]") if cache_directory else []
    return {
        "sources": {path: np.fromfile(PACKAGE_DIRECTORY / path, np.uint8) for path in SOURCE_PATHS},
        "numba_cache": {path.name: np.fromfile(path, np.uint8) for path in cache_paths},
    }
