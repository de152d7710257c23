"""Import a directory's modules under a private name, so that two can share one process.

Uses the standard library only.
"""

import builtins
import importlib
import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any


class PrivatePackage:
    """An import hook that serves `sources` as the modules of a package called `name`.

    It executes the bytes that it is given, never the files or their bytecode, so the code that
    runs is the code that was hashed. The directory's own ``__init__.py`` is not executed, so each
    module loads or fails independently.
    """

    def __init__(self, name: str, directory: Path, sources: Mapping[str, bytes]) -> None:
        self.name = name
        self.directory = directory
        self.sources = sources
        self._sibling_names = {get_top_level_name(path) for path in sources}
        self._aliases = {"starter", directory.name}
        sys.meta_path.insert(0, self)

    def import_module(self, module: str) -> ModuleType:
        return importlib.import_module(f"{self.name}.{module}")

    def get_function(self, module: str, name: str) -> Any:
        return getattr(self.import_module(module), name)

    def unload_modules(self) -> None:
        """Free the modules' globals. The next import executes each module again."""
        for name in list(sys.modules):
            if name.partition(".")[0] == self.name:
                vars(sys.modules.pop(name)).clear()

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        top_level_name, *parts = name.split(".")
        if top_level_name != self.name:
            return None
        stem = "/".join(parts)
        is_package = not stem or any(path.startswith(f"{stem}/") for path in self.sources)
        path = f"{stem}/__init__.py" if is_package else f"{stem}.py"
        if not is_package and path not in self.sources:
            return None
        return ModuleSpec(name, self, loader_state=path, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        path = module.__spec__.loader_state
        if path in self.sources:
            module.__file__ = str(self.directory / path)
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._redirect_import}
            exec(_compile_source(self.sources[path], module.__file__), vars(module))

    def _redirect_import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """Keep ``import vocabulary`` and ``import starter.vocabulary`` inside this package."""
        top_level_name = name.partition(".")[0]
        if level == 0 and top_level_name in self._sibling_names:
            module = self.import_module(name)
            if fromlist:
                return __import__(module.__name__, fromlist=fromlist)
            return self.import_module(top_level_name)
        if level == 0 and top_level_name in self._aliases:
            name = self.name + name.removeprefix(top_level_name)
        return __import__(name, globals, locals, fromlist, level)


@lru_cache(maxsize=64)
def _compile_source(source: bytes, file_name: str) -> CodeType:
    return compile(source, file_name, "exec")


def get_top_level_name(path: str) -> str:
    """Return the name by which a source file's siblings import it, or the package it is in."""
    return path.partition("/")[0].removesuffix(".py")


def read_sources(directory: Path) -> dict[str, bytes]:
    """Return the Python files in `directory` and its direct subdirectories, by relative path."""
    paths = sorted([*directory.glob("[!.]*.py"), *directory.glob("[!.]*/[!.]*.py")])
    return {
        path.relative_to(directory).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file()
    }
