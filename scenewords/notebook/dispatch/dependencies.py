"""Track which substituted exercises each variable of a notebook depends on.

A top-level statement depends on the substituted exercises that it calls, and on the dependencies
of the variables that it reads. Each variable that it assigns or mutates inherits them. What cannot
be analysed, such as a magic command, depends on every exercise substituted in this kernel.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType
from typing import Any

from IPython.core.getipython import get_ipython

from scenewords.notebook.dispatch.inspection import analyse_statement, summarise_value

DYNAMIC_ACCESS_NAMES = ("get_ipython", "globals", "locals", "vars", "eval", "exec")


class DependencyTracker:
    def __init__(self, shell: Any) -> None:
        self._namespace: dict[str, Any] = shell.user_ns
        self._all_substituted: set[str] = set()
        self._current = self._all_substituted  # Outside a statement, the inputs are unknown.
        self._dependencies: dict[str, set[str]] = {}
        self._checksums: dict[str, int | None] = {}
        # IPython has events for cells only. It calls `run_code` once for each top-level statement.
        self._run_code = shell.run_code
        shell.run_code = self._run_statement

    def get_dependencies(self) -> set[str]:
        """Return the dependencies of the running statement, so far."""
        return set(self._current)

    def record_exercises(self, substituted: Collection[str]) -> None:
        self._current.update(substituted)
        self._all_substituted.update(substituted)

    def record_callback(self, callback: object) -> None:
        """Add the dependencies of the variables that `callback` reads, as they are now."""
        self._read_variables(summarise_value(callback, self._namespace).global_names, set())

    @contextmanager
    def use_dependencies(self, dependencies: set[str]) -> Iterator[None]:
        """Record into `dependencies`, and afterwards add them to the enclosing statement's."""
        enclosing = self._current
        self._current = dependencies
        try:
            yield
        finally:
            self._current = enclosing
            enclosing.update(dependencies)

    async def _run_statement(self, code: CodeType, *args: Any, **kwargs: Any) -> bool:
        previous_values = dict(self._namespace)
        for name in previous_values.keys() - self._dependencies.keys():  # Set by a callback.
            self._dependencies[name] = set(self._all_substituted)
        reads, assigned_names = analyse_statement(code)
        read_names: set[str] = set()
        dependencies: set[str] = set()
        with self.use_dependencies(dependencies):
            for name, overwritten_names in reads:
                self._read_variables([name], read_names, overwritten_names)
            has_failed: bool = await self._run_code(code, *args, **kwargs)

        for name, value in list(self._namespace.items()):
            is_rebound = name not in previous_values or value is not previous_values[name]
            if is_rebound or (name in assigned_names and not has_failed):
                self._update_checksum(name)
                self._dependencies[name] = set(dependencies)
            elif name in read_names and self._update_checksum(name):
                self._dependencies[name] |= dependencies
        return has_failed

    def _read_variables(
        self, names: Iterable[str], read_names: set[str], overwritten_names: Collection[str] = ()
    ) -> None:
        """Add the dependencies of `names`, and of the globals of functions in their values."""
        for name in names:
            if name in DYNAMIC_ACCESS_NAMES:
                self._current.update(self._all_substituted)
            if name in read_names or name in overwritten_names or name not in self._namespace:
                continue
            read_names.add(name)
            summary = summarise_value(self._namespace[name], self._namespace)
            dependencies = self._dependencies.setdefault(name, set(self._all_substituted))
            previous_checksum = self._checksums.get(name, summary.checksum)
            if summary.checksum is None or summary.checksum != previous_checksum:
                dependencies.update(self._all_substituted)  # Unreadable, or mutated via an alias.
            self._checksums[name] = summary.checksum
            self._current.update(dependencies)
            self._read_variables(summary.global_names, read_names, overwritten_names)

    def _update_checksum(self, name: str) -> bool:
        """Store the checksum of the variable `name`, and return whether it has changed."""
        previous_checksum = self._checksums.get(name)
        self._checksums[name] = summarise_value(self._namespace[name], self._namespace).checksum
        return self._checksums[name] != previous_checksum


def get_tracker() -> DependencyTracker | None:
    """Return the kernel's tracker, which outlives a lesson as its variables do; else None."""
    shell = get_ipython()
    return _create_tracker(shell) if shell else None


@cache
def _create_tracker(shell: Any) -> DependencyTracker:
    return DependencyTracker(shell)


def bind_dependencies[Result](
    function: Callable[..., Result], *, history_callback: object = None
) -> Callable[..., Result]:
    """Make each later call of `function` start from the running statement's dependencies.

    If `function` retains the results of a `history_callback`, its calls' dependencies accumulate.
    """
    tracker = get_tracker()
    if tracker is None:
        return function
    dependencies = tracker.get_dependencies()

    def call_with_dependencies(**kwargs: Any) -> Result:
        with tracker.use_dependencies(dependencies if history_callback else set(dependencies)):
            tracker.record_callback(history_callback)
            return function(**kwargs)

    return call_with_dependencies
