"""The first visible case that an exercise fails, in a form that a student can call and inspect."""

from bdb import BdbQuit
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
lazy from IPython.display import display
lazy from matplotlib.figure import Figure

from scenewords.course.registry import Course, Exercise
from scenewords.grading.call_result import has_values
from scenewords.grading.case_runner import CaseResult
from scenewords.grading.cases import Case, read_pack, serialize_pack
from scenewords.grading.debugging.differences import ArrayComparison, compare_arrays
from scenewords.grading.debugging.session import debug_call, load_function
from scenewords.grading.grader import Grader
from scenewords.grading.results import ExerciseResult
from scenewords.runtime.worker.arguments import deserialize_argument
from scenewords.utils.errors import ScenewordsError
lazy from scenewords.grading.debugging.figure import draw_case, render_png


@dataclass(frozen=True, repr=False, eq=False)
class FailingCase:
    """A call that fails its check. Displayed in a cell, it shows where the result is wrong.

    Attributes
    ----------
    arguments : dict
        By parameter name, so ``function(**case.arguments)`` repeats the call.
    expected : array, tuple of arrays, list or None
        A correct result. None if the result is random, and only its properties are checked.
    actual : array, tuple of arrays, list or None
        The result in the check. None if the call did not finish, or gave no numbers.
    rows : slice
        The rows of the result that `expected` and `actual` hold: all, unless it is large.
    """

    expected: Any
    actual: Any
    _result: ExerciseResult
    _case: Case  # With only the seed that fails.
    _directory: Path
    _course: Course
    _substituted_exercises: Sequence[str]

    @property
    def arguments(self) -> dict[str, Any]:
        """New at each access, since a call advances `rng` and may modify an array."""
        values = map(deserialize_argument, self._case.list_calls()[0])
        return dict(zip(self._case.args, values, strict=True))

    @property
    def rows(self) -> slice:
        stride = self._case.row_stride
        return slice(None, None, -stride) if stride > 1 else slice(None)

    def debug(self) -> None:
        """Call the function, as it is saved now, in this process, and stop at its first line."""
        with suppress(BdbQuit):
            self.run_debugger()

    def run_debugger(self) -> None:
        """Like `debug`, but raise `BdbQuit` if the user quits."""
        print(self)
        exercise = self._result.exercise
        substituted = self._substituted_exercises
        with load_function(exercise, self._directory, self._course, substituted) as function:
            # By position, because a student may have renamed the parameters.
            debug_call(function, list(self.arguments.values()))

    def draw_figure(self) -> Figure | None:
        """Return a figure of the result beside the expected one, if a figure helps."""
        return draw_case(self._case, self.arguments, self.expected, self.actual, self._compare())

    def __repr__(self) -> str:
        lines = [str(self._result), f"arguments: {_format_arguments(self.arguments)}"]
        if self._case.row_stride > 1:
            lines.append(f"expected and actual hold only result[::{self.rows.step}].")
        for comparison in self._compare():
            lines += comparison.format_differences()
        if names := " and ".join(self._substituted_exercises):
            lines.append(
                f"A correct {names} is used in the check and the debugger, as yours fails."
            )
        return "\n".join(lines)

    def _ipython_display_(self) -> None:
        display({"text/plain": repr(self)}, raw=True)
        if figure := self.draw_figure():
            alt_text = f"The result of {self._result.exercise.name} on its failing case"
            metadata = {"image/png": {"alt": alt_text}}
            display({"image/png": render_png(figure)}, metadata=metadata, raw=True)

    def _compare(self) -> list[ArrayComparison]:
        return compare_arrays(self._case, self.expected, self.actual)


def find_failing_case(
    exercises: Sequence[Exercise], directory: Path, course: Course
) -> FailingCase | None:
    """Return the failing case of the first of `exercises` that has one; None if they all pass.

    If there is none, a stub fails its first case. Raise for a function that cannot be called,
    because it does not load or is waiting for a dependency.
    """
    unfinished = []
    with Grader(directory, course) as grader:
        for exercise in exercises:
            result = grader.grade_exercise(exercise)
            if result.visible_failure:
                return create_failing_case(grader, result, directory, course)
            if result.status != "passed":
                unfinished.append(result)
    if not unfinished:
        return None
    result = unfinished[0]
    if not result.is_stub:
        name = result.exercise.name
        raise ScenewordsError(f"{name} has no failing case yet. {result.format_details()}")
    case = read_pack(course, result.exercise.name)[0]
    return FailingCase(
        _convert_value(case, case.expected), None, result, case, directory, course, ()
    )


def create_failing_case(
    grader: Grader, result: ExerciseResult, directory: Path, course: Course
) -> FailingCase:
    """Return the visible failure of `result`, which `grader` gave for `directory`."""
    failure = result.visible_failure
    assert failure
    called_names = failure.call_result.called_exercises - {result.exercise.name}
    substituted = [
        name
        for name in sorted(called_names)
        if grader.grade_exercise(course.exercises[name]).status != "passed"
    ]
    case = _select_failing_seed(result.exercise, failure, directory, course)
    return FailingCase(
        _convert_value(case, case.expected),
        _convert_value(case, failure.call_result.value),
        result,
        case,
        directory,
        course,
        substituted,
    )


def _select_failing_seed(
    exercise: Exercise, failure: CaseResult, directory: Path, course: Course
) -> Case:
    """Return the case of `failure`, with only the seed of the call whose result it holds.

    That is the first seed that fails alone in the same way. If only the comparison of several
    calls fails, it is the last.
    """
    case = failure.case
    if "rng" not in case.args:
        return case
    *earlier_cases, last_case = [
        replace(case, args=case.args | {"rng": [seed]}) for seed in case.args["rng"]
    ]
    for seeded_case in earlier_cases:
        packs = {**course.packs, exercise.name: serialize_pack([seeded_case])}
        with Grader(directory, replace(course, packs=packs)) as grader:
            repeated = grader.grade_exercise(exercise).visible_failure
        if repeated and np.array_equal(repeated.call_result.value, failure.call_result.value):
            return seeded_case
    return last_case


def _convert_value(case: Case, value: Any) -> Any:
    """Convert a copy of a value from a pack or a worker to the form that the exercise returns."""
    if isinstance(value, str) or value is None:  # A string is the name of a non-numeric type.
        return None
    if case.validator == "path" and np.iterable(value):
        return [np.asarray(subset).tolist() for subset in value]
    if isinstance(value, list):
        return tuple(_convert_value(case, part) for part in value)
    is_discarded = isinstance(value, np.ndarray) and not has_values(value)
    return None if is_discarded else deepcopy(value)[()]


def _format_arguments(arguments: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name} {value.shape} {value.dtype}" if isinstance(value, np.ndarray) else name
        for name, value in arguments.items()
    )
