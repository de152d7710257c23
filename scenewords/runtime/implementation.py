"""An implementation as a value: a snapshot of a directory's source, and calls into it."""

import re
import traceback
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import numpy as np

from scenewords.runtime.discovery import find_implementation_directory
from scenewords.runtime.worker.loader import PrivatePackage, get_top_level_name, read_sources
from scenewords.runtime.worker.serialization import coerce_result
from scenewords.utils.arrays import Array
from scenewords.utils.errors import ScenewordsError

type ImplementationLike = Implementation | str | PathLike[str] | None


@dataclass(frozen=True)
class Implementation:
    """A directory of the course's modules, as they were when it was read. Can be pickled."""

    directory: Path
    sources: dict[str, bytes] = field(repr=False, hash=False)

    @classmethod
    def load(cls, choice: ImplementationLike = None) -> Implementation:
        """Read `solutions`, `starter` or any directory of their modules."""
        if isinstance(choice, Implementation):
            return choice
        return cls.from_directory(find_implementation_directory(choice))

    @classmethod
    def from_directory(cls, directory: Path) -> Self:
        """Read exactly this directory, whichever modules it has."""
        return cls(directory, read_sources(directory))

    def hash_modules(self, modules: Iterable[str]) -> str:
        """Return a hash of `modules` and of all the siblings that they might import.

        A sibling counts if its name occurs anywhere in their text, which covers every way of
        writing an import.
        """
        included: dict[str, bytes] = {}
        names = set(modules)
        while True:
            paths = [path for path in self.sources if get_top_level_name(path) in names]
            if len(paths) == len(included):
                return sha256(repr(sorted(included.items())).encode()).hexdigest()
            for path in set(paths) - included.keys():
                included[path] = self.sources[path]
                names.update(re.findall(r"\w+", included[path].decode(errors="replace")))

    def hash_snapshot(self) -> str:
        """Return a hash of the directory's path and of all its sources."""
        return sha256(repr((self, self.sources)).encode()).hexdigest()

    def call(self, function: str, *args: object) -> Any:
        """Call ``"module.function"``. What it raises becomes one line that points at its source."""
        module, name = function.split(".")
        package = _get_package(self)
        try:
            return package.get_function(module, name)(*map(_make_read_only, args))
        except NotImplementedError as error:
            path, _, unfinished_name = self._locate_error(error, module, name)
            raise ScenewordsError(f"Please finish {unfinished_name} first, in {path}.") from None
        except Exception as error:
            path, line, _ = self._locate_error(error, module, name)
            cause = f"{type(error).__name__}: {error}".replace(f"{package.name}.", "")
            raise ScenewordsError(f"{name} failed at {path}:{line} with {cause}") from error

    def import_module(self, name: str) -> ModuleType:
        return _get_package(self).import_module(name)

    def validate_array(
        self, function: str, value: Any, shape: tuple[int, ...], index_limit: int | None = None
    ) -> Array:
        """Return the result `value` of `function` as a finite array of `shape`.

        If `index_limit` is given, the values must be indices from 0 to ``index_limit - 1``.
        """
        array = coerce_result(value, allow_parts=False)
        if not isinstance(array, np.ndarray):
            raise self._create_result_error(function, f"a {array} that is not an array of numbers")
        if index_limit and array.shape == (*shape, 1):
            array = array[..., 0]
        if array.shape != shape:
            raise self._create_result_error(function, f"shape {array.shape} instead of {shape}")
        is_float = array.dtype.kind == "f"
        if is_float and not np.isfinite(array).all():
            raise self._create_result_error(function, "NaN or infinity")
        if not index_limit:
            return array
        is_in_range = array.min(initial=0) >= 0 and array.max(initial=0) < index_limit
        if not is_in_range or (is_float and (array % 1).any()):
            problem = f"values that are not integers from 0 to {index_limit - 1}"
            raise self._create_result_error(function, problem)
        return array.astype(np.intp, copy=False)

    def call_for_array(
        self, function: str, *args: object, shape: tuple[int, ...], index_limit: int | None = None
    ) -> Array:
        """Call a function that returns one array, and validate that array."""
        return self.validate_array(function, self.call(function, *args), shape, index_limit)

    def call_for_pair(
        self,
        function: str,
        *args: object,
        index_limit: Mapping[str, int] | None = None,
        **shapes: tuple[int, ...],
    ) -> dict[str, Array]:
        """Call a function that returns two arrays, and validate them. `shapes` names them."""
        pair = self.call(function, *args)
        if not isinstance(pair, Sized) or len(pair) != 2:
            name = function.partition(".")[2]
            raise ScenewordsError(f"{name} must return a pair: ({', '.join(shapes)}).")
        return {
            name: self.validate_array(function, part, shape, (index_limit or {}).get(name))
            for (name, shape), part in zip(shapes.items(), pair, strict=True)  # type: ignore[call-overload]
        }

    def create_package(self, name: str) -> PrivatePackage:
        """Return the import hook that serves this snapshot as the package `name`."""
        return PrivatePackage(name, self.directory, self.sources)

    def _create_result_error(self, function: str, problem: str) -> ScenewordsError:
        module, name = function.split(".")
        return ScenewordsError(f"{name} in {self.directory / module}.py returned {problem}.")

    def _locate_error(
        self, error: Exception, module: str, name: str
    ) -> tuple[Path, int | None, str]:
        """Return the file, line and function of the traceback's last frame in this directory."""
        if isinstance(error, SyntaxError) and error.filename:
            return Path(error.filename), error.lineno, name
        paths = {self.directory / path for path in self.sources}
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if Path(frame.filename) in paths:
                return Path(frame.filename), frame.lineno, frame.name
        return self.directory / f"{module}.py", 1, name


@cache  # Equal snapshots share one package, so each module is executed once.
def _get_package(implementation: Implementation) -> PrivatePackage:
    return implementation.create_package(f"_course_{implementation.hash_snapshot()[:16]}")


def _make_read_only(value: object) -> object:
    """Make a write to the caller's array an error, rather than a silently wrong result."""
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value
