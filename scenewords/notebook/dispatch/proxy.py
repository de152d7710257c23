"""`my`: the exercises, as a lesson's cells call them."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from scenewords.grading.cases import read_pack
from scenewords.notebook.dispatch.dispatcher import Dispatcher
from scenewords.notebook.dispatch.submission_state import SubmissionState
from scenewords.runtime import Implementation
from scenewords.runtime.worker.serialization import coerce_result
from scenewords.utils.errors import ScenewordsError

# One call of these is a cell's whole work, so it gets a progress bar.
LONG_RUNNING_EXERCISES = ("kmeans", "knn_predict", "train_one_vs_all", "floating_search")
DTYPES_BY_KIND = {"i": np.intp, "b": bool}


class ExerciseProxy:
    """``my.kmeans(...)`` calls your `kmeans` if it passes its check, and else the reference's.

    A result always comes back as arrays, whichever accepted form the function returned.
    """

    def __init__(
        self,
        submission: SubmissionState,
        dispatcher: Dispatcher,
        create_progress_bar: Callable[[int | None, str], Any],
    ) -> None:
        self._course = submission.course
        self._submission = submission
        self._functions: dict[str, Callable[..., Any]] = {}
        self._dispatcher = dispatcher
        self._create_progress_bar = create_progress_bar

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__") or name not in self._course.exercises:
            raise AttributeError(f"{name} is not an exercise", name=name, obj=self)
        if name not in self._functions or not self._functions[name].__doc__:
            self._functions[name] = self._create_function(name)
        return self._functions[name]

    def __dir__(self) -> list[str]:
        return list(self._course.exercises)

    def _create_function(self, name: str) -> Callable[..., Any]:
        """Return a function with the exercise's name, parameters and docstring, for `my.NAME?`."""

        def call_exercise(*args: Any, **kwargs: Any) -> Any:
            return self._dispatch_call(name, *args, **kwargs)

        parameter_names = read_pack(self._course, name)[0].args
        parameters = [Parameter(key, Parameter.POSITIONAL_OR_KEYWORD) for key in parameter_names]
        call_exercise.__name__ = name
        call_exercise.__qualname__ = name
        call_exercise.__doc__ = self._submission.read_docstring(name)
        vars(call_exercise)["__signature__"] = Signature(parameters)
        return call_exercise

    def _dispatch_call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Pass every argument by position, because a student may have renamed the parameters."""
        parameters = list(read_pack(self._course, name)[0].args)
        expected_keywords = parameters[len(args) : len(args) + len(kwargs)]
        if set(expected_keywords) != set(kwargs):
            raise TypeError(f"The arguments are {name}({', '.join(parameters)}).")
        args += tuple(kwargs[keyword] for keyword in expected_keywords)
        return self._dispatcher.run_step([name], args, partial(self._call_exercise, name, args))

    def _call_exercise(self, name: str, args: tuple[Any, ...], impl: Implementation) -> Any:
        is_long = name in LONG_RUNNING_EXERCISES
        with self._create_progress_bar(None, name) if is_long else nullcontext():
            value = impl.call(f"{self._course.exercises[name].module}.{name}", *args)
        example = read_pack(self._course, name)[0]
        if example.validator == "path":
            return [sorted(map(int, subset)) for subset in value]
        if isinstance(example.expected, list):
            return tuple(map(partial(_conform_result, name), value, example.expected, strict=False))
        return _conform_result(name, value, example.expected)


def _conform_result(name: str, value: Any, example: Any) -> Any:
    """Return `value` as an array with the dtype kind and rank of `example`, if there is one."""
    array = coerce_result(value, allow_parts=False)
    if not isinstance(array, np.ndarray):
        raise ScenewordsError(f"{name} returned a {array} that is not an array of numbers.")
    if example is None:
        return array
    array = np.asarray(array, DTYPES_BY_KIND.get(example.dtype.kind))
    if example.ndim == 0:
        return float(array)
    return array.ravel() if example.ndim == 1 else array
