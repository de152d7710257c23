"""Route calls of exercises, so that one exercise's failure need not be another's.

The worker and the lessons both load a submission this way, so code that passed its check runs
the same in a cell.
"""

import inspect
from annotationlib import Format
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any

from .loader import PrivatePackage

# Takes the exercise's name, the submitted function, and the call's args and kwargs.
type Router = Callable[[str, Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]


class RoutedPackage(PrivatePackage):
    """A package in which every call of an exercise goes through `route_call`.

    A module that does not load is still importable, as a module of functions that raise. So a
    syntax error in one file does not stop another that imports from it.

    Parameters
    ----------
    modules : dict
        The names of the exercises to route, by module.
    skipped_modules : collection of str
        Modules that are known not to load, and are not executed.
    on_loading : callable
        Given the name of the module that is being executed, or None after the last.
    load_error : type
        The base class of the exceptions that count as a module's failure to load.
    """

    def __init__(
        self,
        name: str,
        directory: Path,
        sources: Mapping[str, bytes],
        modules: Mapping[str, Sequence[str]],
        skipped_modules: Collection[str],
        route_call: Router,
        on_loading: Callable[[str | None], None] = lambda module: None,
        load_error: type[BaseException] = Exception,
    ) -> None:
        empty_sources = {f"{module}.py": b"" for module in skipped_modules}
        super().__init__(name, directory, empty_sources | dict(sources))
        self._modules = modules
        self._route_call = route_call
        self._on_loading = on_loading
        self._load_error = load_error
        self._skipped_errors: dict[str, BaseException] = {
            module: ImportError(module) for module in skipped_modules
        }
        self._errors = dict(self._skipped_errors)
        self._import_stack: list[str | None] = [None]

    def get_function(self, module: str, name: str) -> Any:
        loaded = self.import_module(module)
        if module in self._errors:
            raise self._errors[module]
        function = getattr(loaded, name, None)
        if not callable(function):
            raise NameError(f"{module}.py has no function called {name}")
        return function

    def unload_modules(self) -> None:
        super().unload_modules()
        self._errors = dict(self._skipped_errors)

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.removeprefix(f"{self.name}.")
        if name not in self._modules:
            super().exec_module(module)
            return
        is_first_attempt = name not in self._errors
        self._import_stack.append(name)
        self._on_loading(name)  # If this hangs or crashes, the parent knows which module did it.
        try:
            if is_first_attempt:
                super().exec_module(module)
        except self._load_error as error:
            self._errors[name] = error
        finally:
            self._import_stack.pop()
        importer = self._import_stack[-1]
        self._on_loading(importer)
        if is_first_attempt and self._is_importer_in_cycle(self._errors.get(name)):
            raise self._errors[name]  # The importer fails too.
        if name in self._errors:
            _fill_with_placeholders(module, name, self._modules[name])
        for exercise in self._modules[name]:
            self._wrap_exercise(module, exercise)

    def _is_importer_in_cycle(self, error: BaseException | None) -> bool:
        """Return whether `error` is a circular import of a module that is still being executed."""
        return "circular import" in str(error) and any(
            f"'{self.name}.{module}'" in str(error) for module in self._import_stack
        )

    def _wrap_exercise(self, module: ModuleType, name: str) -> None:
        original = vars(module).get(name)
        if not inspect.isfunction(original):  # Numba could not call a wrapper from compiled code.
            return

        @wraps(original)
        def call_router(*args: Any, **kwargs: Any) -> Any:
            return self._route_call(name, original, args, kwargs)

        setattr(module, name, call_router)


def bind_arguments(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> inspect.BoundArguments:
    """Bind a call to a submitted `function`, which may have renamed or added parameters."""
    # A student's annotation may name something that was never imported.
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    return signature.bind(*args, **kwargs)


def _fill_with_placeholders(module: ModuleType, name: str, exercises: Sequence[str]) -> None:
    def raise_import_error(*_: object, **__: object) -> None:
        raise ImportError(f"this needs {name}.py, which does not load")

    def get_placeholder(attribute: str) -> object:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        return raise_import_error

    vars(module).update(dict.fromkeys(exercises, raise_import_error), __getattr__=get_placeholder)
