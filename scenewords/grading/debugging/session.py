"""Call a student's function in this process, under pdb."""

import sys
from bdb import BdbQuit
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from traceback import format_exception_only
from typing import Any
lazy import pdb

import numpy as np

from scenewords.course.registry import Course, Exercise
from scenewords.grading.fallback import adapt_arguments, add_array_types, list_array_parameters
from scenewords.runtime import Implementation
from scenewords.runtime.worker.loader import read_sources
from scenewords.runtime.worker.routing import RoutedPackage, bind_arguments

COMMAND_SUMMARY = (
    "The debugger stops at the first line of your function. No time or memory limit applies.\n"
    "n: next line   s: step into a call   p NAME: print   ll: list   c: continue   q: quit"
)

_package_numbers = count()


@contextmanager
def load_function(
    exercise: Exercise, directory: Path, course: Course, substituted: Collection[str]
) -> Iterator[Callable[..., Any]]:
    """Load `exercise` as the worker does, with the reference for the exercises in `substituted`."""

    def call_reference(name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        bound = bind_arguments(function, args, kwargs)
        arguments = adapt_arguments(list_array_parameters(course, name), bound.args, bound.kwargs)
        reference = Implementation.load(course.reference_directory)
        return getattr(reference.import_module(course.exercises[name].module), name)(*arguments)

    sources = add_array_types(read_sources(directory))
    # Only substituted exercises are routed, so that `s` steps directly into any other.
    routed_names = {
        module: [name for name in names if name in substituted]
        for module, names in course.modules.items()
    }
    missing_modules = [module for module in course.modules if f"{module}.py" not in sources]
    package_name = f"_debugged_{next(_package_numbers)}"
    package = RoutedPackage(
        package_name, directory, sources, routed_names, missing_modules, call_reference
    )
    try:
        function = package.get_function(exercise.module, exercise.name)
        yield getattr(function, "py_func", function)  # pdb cannot step through Numba's output.
    finally:
        sys.meta_path.remove(package)


def debug_call(function: Callable[..., Any], args: Sequence[Any]) -> None:
    """Stop at the first line of `function`, and again where it raises an exception, if it does.

    Raise `BdbQuit` if the user quits the debugger.
    """
    print(f"\n{COMMAND_SUMMARY}")
    debugger = pdb.Pdb()  # A Jupyter kernel replaces this class with its own.
    previous_hook = sys.breakpointhook
    sys.breakpointhook = debugger.set_trace  # Else breakpoint() would start a second debugger.
    try:
        value = debugger.runcall(function, *args)
    except Exception as error:
        print(f"{''.join(format_exception_only(error))}The debugger is at the line that raised it.")
        debugger.reset()
        debugger.interaction(None, error)
        if debugger.quitting:
            raise BdbQuit from None
        return
    finally:
        sys.breakpointhook = previous_hook
    if getattr(debugger, "_user_requested_quit", False):  # `runcall` always sets `quitting`.
        raise BdbQuit
    with np.printoptions(threshold=100):
        print(f"It returned {value!r}")
