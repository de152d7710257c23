"""The student's functions where they pass their checks, and the reference where they do not."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scenewords.course.registry import Course
from scenewords.grading.fallback import adapt_arguments, add_array_types, list_array_parameters
from scenewords.grading.results import ExerciseResult
from scenewords.runtime import Implementation
from scenewords.runtime.worker.routing import RoutedPackage, bind_arguments
from scenewords.utils.hashing import hash_value


@dataclass(frozen=True)
class Substitute:
    """The reference's version of one exercise, called with a student's arguments."""

    reference: Implementation
    module: str
    array_parameters: dict[str, bool]


@dataclass(frozen=True)
class RoutedImplementation(Implementation):
    """A submission as the worker loads it: with `substitutes`, and without `skipped_modules`."""

    modules: dict[str, list[str]] = field(hash=False)  # The exercises of each affected module.
    skipped_modules: tuple[str, ...]
    substitutes: dict[str, Substitute] = field(hash=False)

    def create_package(self, name: str) -> RoutedPackage:
        return RoutedPackage(
            name, self.directory, self.sources, self.modules, self.skipped_modules, self._route_call
        )

    def hash_modules(self, modules: Iterable[str]) -> str:
        substitute_hashes = {
            name: substitute.reference.hash_modules([substitute.module])
            for name, substitute in self.substitutes.items()
        }
        student_hash = super().hash_modules(modules)
        return hash_value([student_hash, substitute_hashes]) if self.substitutes else student_hash

    def hash_snapshot(self) -> str:
        references = [entry.reference.hash_snapshot() for entry in self.substitutes.values()]
        return hash_value([super().hash_snapshot(), references])

    def _route_call(
        self, name: str, function: Callable[..., Any], args: Any, kwargs: dict[str, Any]
    ) -> Any:
        if name not in self.substitutes:
            return function(*args, **kwargs)
        substitute = self.substitutes[name]
        bound = bind_arguments(function, args, kwargs)
        arguments = adapt_arguments(substitute.array_parameters, bound.args, bound.kwargs)
        return getattr(substitute.reference.import_module(substitute.module), name)(*arguments)


@dataclass(frozen=True)
class MixedImplementation(Implementation):
    """Dispatches each exercise to an implementation of its own."""

    modules: dict[str, list[str]] = field(repr=False, hash=False)
    routes: dict[str, Implementation] = field(repr=False, hash=False)

    def call(self, function: str, *args: object) -> Any:
        return self.routes[function.partition(".")[2]].call(function, *args)

    def hash_modules(self, modules: Iterable[str]) -> str:
        return "".join(
            self.routes[name].hash_modules([module])
            for module in modules
            for name in self.modules[module]
        )


def apply_fallbacks(
    student: Implementation, course: Course, results: Mapping[str, ExerciseResult]
) -> Implementation:
    """Return an implementation that runs each passing exercise as it ran in its check."""
    passed = [name for name, result in results.items() if result.status == "passed"]
    if len(passed) == len(results):
        return student
    broken_modules = _list_broken_modules(student, course, results)
    if course.reference_directory is None:  # A broken module must still not stop its importers.
        return _create_routed(student, course, broken_modules, {})

    reference = Implementation.from_directory(course.reference_directory)
    unloadable = [name for module in broken_modules for name in course.modules[module]]
    routes = dict.fromkeys(course.exercises, reference)
    for passed_name in passed:
        substitutes = {
            name: Substitute(
                reference, course.exercises[name].module, list_array_parameters(course, name)
            )
            for name in [*results[passed_name].substituted_exercises, *unloadable]
        }
        routes[passed_name] = _create_routed(student, course, broken_modules, substitutes)
    return MixedImplementation(student.directory, student.sources, course.modules, routes)


def _create_routed(
    student: Implementation,
    course: Course,
    broken_modules: Collection[str],
    substitutes: dict[str, Substitute],
) -> RoutedImplementation:
    affected_modules = {*broken_modules, *(entry.module for entry in substitutes.values())}
    return RoutedImplementation(
        student.directory,
        add_array_types(student.sources),
        modules={module: course.modules[module] for module in sorted(affected_modules)},
        skipped_modules=tuple(broken_modules),
        substitutes=substitutes,
    )


def _list_broken_modules(
    student: Implementation, course: Course, results: Mapping[str, ExerciseResult]
) -> list[str]:
    """Return the modules that are missing or do not load. An unchecked one is assumed to load."""
    broken_modules = []
    for module, names in course.modules.items():
        load_states = [results[name].is_loaded for name in names if name in results]
        if f"{module}.py" not in student.sources or (load_states and not any(load_states)):
            broken_modules.append(module)
    return broken_modules
