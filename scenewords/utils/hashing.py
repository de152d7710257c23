"""Hashes of values and of source code, from which cache keys are built."""

import re
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import numpy as np

PACKAGE_DIRECTORY = Path(__file__).parents[1]
IMPORT = re.compile(r"^ *(?:lazy )?(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.M)
DISTRIBUTIONS = {  # The libraries whose version can change a cached result, by import name.
    "PIL": "pillow",
    "cv2": "opencv-python-headless",
    "matplotlib": "matplotlib",
    "numba": "numba",
    "numpy": "numpy",
    "pillow_heif": "pillow-heif",
    "scipy": "scipy",
    "seaborn": "seaborn",
    "sklearn": "scikit-learn",
}


def hash_value(value: object) -> str:
    """Hash nested lists, tuples and dicts of arrays and of values with a stable `repr`."""
    if isinstance(value, np.ndarray):
        value = value.dtype.str, value.shape, sha256(np.ravel(value).data).hexdigest()
    if isinstance(value, dict):
        value = sorted(value.items())
    if isinstance(value, list | tuple):
        value = [hash_value(item) for item in value]
    return sha256(repr(value).encode()).hexdigest()


@cache
def hash_code(module_name: str, recursive: bool = True) -> str:
    """Hash the source of a module of this package, and the versions of the libraries it imports.

    If `recursive`, include every module that it imports, directly or indirectly. The modules are
    read, not imported, so lazy imports stay lazy.
    """
    parts: dict[str, str] = {}
    pending = [module_name]
    while pending:
        name = pending.pop()
        if name in parts:
            continue
        library = name.partition(".")[0]
        if library in DISTRIBUTIONS:
            parts[library] = _get_library_version(library)
        elif (recursive or name == module_name) and (source := _read_source(name)):
            parts[name] = source
            pending += _list_imports(name)
    return hash_value(parts)


@cache
def _get_library_version(library: str) -> str:
    return version(DISTRIBUTIONS[library])


def _find_source_path(module_name: str) -> Path | None:
    package, *parts = module_name.split(".")
    stem = PACKAGE_DIRECTORY.joinpath(*parts)
    if package != PACKAGE_DIRECTORY.name or not parts:
        return None
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


@cache
def _read_source(module_name: str) -> str:
    """Return a module's source, or "" if the name is not that of a module of this package."""
    path = _find_source_path(module_name)
    return path.read_text(encoding="utf-8") if path and path.is_file() else ""


@cache
def _list_imports(module_name: str) -> list[str]:
    """Return the dotted names that a module imports. Some name a function, and not a module."""
    imports = []
    for parent, names, module in IMPORT.findall(_read_source(module_name)):
        if parent.startswith("."):  # Only the worker's modules have relative imports.
            parent = (module_name.rpartition(".")[0] + parent).rstrip(".")
        imports.append(parent or module)
        imports += [f"{parent}.{name}" for name in re.findall(r"\b[a-z]\w*", names)]
    return imports
