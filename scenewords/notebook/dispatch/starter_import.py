"""Make ``from starter.MODULE import NAME`` give the student's own code, as it is saved now."""

import sys
from collections.abc import Callable
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from IPython.core.getipython import get_ipython

from scenewords.grading.fallback import add_supplied_modules
from scenewords.runtime import Implementation
from scenewords.runtime.worker.loader import read_sources

PACKAGE_NAME = "starter"


class StarterImporter:
    """An import hook whose modules are empty, and look up each attribute in the current source.

    So nothing in `sys.modules` becomes stale, and the real modules are ordinary ones, whose
    functions have their file's path and no wrapper.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._shell = get_ipython()
        self._origins: dict[object, tuple[str, str]] = {}  # Each function's module and name.

    def install_hook(self) -> None:
        """Replace the hook of an earlier lesson, and any `starter` that was already imported."""
        for finder in list(sys.meta_path):
            if isinstance(finder, StarterImporter):
                finder.remove_hook()
        for name in list(sys.modules):
            if name.partition(".")[0] == PACKAGE_NAME:
                del sys.modules[name]
        sys.meta_path.insert(0, self)
        if self._shell:
            self._shell.events.register("pre_run_cell", self._rebind_functions)

    def remove_hook(self) -> None:
        sys.meta_path.remove(self)
        if self._shell:
            self._shell.events.unregister("pre_run_cell", self._rebind_functions)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        top_level_name, *parts = name.split(".")
        if top_level_name != PACKAGE_NAME:
            return None
        path = self._directory.joinpath(*parts)
        if not path.is_dir() and not path.with_suffix(".py").is_file():
            return None
        return ModuleSpec(name, self, is_package=path.is_dir())  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if name := module.__name__.partition(".")[2]:
            vars(module).update(
                __doc__=self._load_module(name).__doc__,
                __getattr__=partial(self._get_attribute, name),
                __dir__=lambda: dir(self._load_module(name)),
            )

    def _load_module(self, name: str) -> ModuleType:
        sources = add_supplied_modules(read_sources(self._directory))
        return Implementation(self._directory, sources).import_module(name)

    def _get_attribute(self, module: str, name: str) -> Any:
        if name == "__all__":  # For `import *`.
            return [key for key in vars(self._load_module(module)) if not key.startswith("_")]
        if name.startswith("__"):  # Libraries probe every module for these.
            raise AttributeError(name)
        try:
            value = getattr(self._load_module(module), name)
        except AttributeError as error:
            if error.name != name:  # The module's own code raised it, and `import` would hide that.
                raise ImportError(f"{PACKAGE_NAME}.{module} does not load: {error}") from error
            raise AttributeError(f"{PACKAGE_NAME}.{module} has no attribute '{name}'") from None
        if type(value) is FunctionType:
            self._origins[value] = module, name
        return value

    def _rebind_functions(self, *_: object) -> None:
        """Update the functions that earlier cells imported, so that no cell calls an old one."""
        assert self._shell
        namespace = self._shell.user_ns
        for variable, value in list(namespace.items()):
            if type(value) is not FunctionType or value not in self._origins:
                continue
            try:
                namespace[variable] = self._get_attribute(*self._origins[value])
            except Exception as error:
                namespace[variable] = _create_raising_function(error)
                self._origins[namespace[variable]] = self._origins[value]


def _create_raising_function(error: Exception) -> Callable[..., None]:
    def raise_load_error(*_: object, **__: object) -> None:
        raise error

    return raise_load_error
