"""`pytest tests/autograder`: one test for each exercise of the workspace's course.

Loaded with -p: from a conftest.py, --submission would be known too late, and pytest would take
the directory for tests and run its conftest.py.
"""

from bdb import BdbQuit
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from scenewords.utils.errors import ScenewordsError
lazy from scenewords.course.loading import load_course
lazy from scenewords.course.registry import Course, Exercise
lazy from scenewords.grading.debugging.failing_case import create_failing_case
lazy from scenewords.grading.grader import Grader
lazy from scenewords.grading.results import ASCII_SYMBOLS, ExerciseResult, Scorecard
lazy from scenewords.runtime.discovery import find_implementation_directory, find_workspace_root

EXERCISES_FILE = "tests/autograder/test_exercises.py"
RESULTS_KEY = pytest.StashKey[dict[str, Any]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--submission", default="starter", metavar="FOLDER", help="the directory to grade"
    )


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    """Collect the exercises in place of `EXERCISES_FILE`.

    That file is never imported: `init` does not overwrite it, so a workspace may have one that was
    written for another version of the toolkit.
    """
    collectors = yield
    if file_path.match(EXERCISES_FILE):
        return [ExerciseCollector.from_parent(parent, path=file_path)]
    return collectors


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if results := config.stash.get(RESULTS_KEY, None):
        terminalreporter.write_line(Scorecard(results).format_summary().translate(ASCII_SYMBOLS))


class DebuggedFailure(BdbQuit):
    """A failure under --pdb. For a `BdbQuit`, pytest starts no debugger in the plugin's code."""


class ExerciseCollector(pytest.File):
    """Collects the exercises, and owns the grader that their tests share."""

    def collect(self) -> Iterator[pytest.Item]:
        try:
            exercises = self._course.exercises
        except ScenewordsError as error:
            raise self.CollectError(str(error)) from None
        for name, exercise in exercises.items():
            yield ExerciseItem.from_parent(self, name=f"test_exercise[{name}]", exercise=exercise)

    def grade_exercise(self, exercise: Exercise) -> ExerciseResult:
        result = self._grader.grade_exercise(exercise)
        self.config.stash.setdefault(RESULTS_KEY, {})[exercise.name] = result
        return result

    def debug_exercise(self, result: ExerciseResult) -> None:
        """Run the failing case of `result` under pdb, on the terminal."""
        directory = self._find_submission()
        failing_case = create_failing_case(self._grader, result, directory, self._course)
        capture_manager = self.config.pluginmanager.getplugin("capturemanager")
        capture_manager.suspend_global_capture(in_=True)
        try:
            print()
            failing_case.run_debugger()
        except BdbQuit:
            pytest.exit("Quitting debugger")
        finally:
            capture_manager.resume_global_capture()

    @property
    def _tests_root(self) -> Path | None:
        return find_workspace_root(self.config.rootpath.resolve())

    @cached_property
    def _course(self) -> Course:
        return load_course(self._tests_root or find_workspace_root(Path.cwd()))

    @cached_property
    def _grader(self) -> Grader:
        try:
            directory = self._find_submission()
        except ScenewordsError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        stack = ExitStack()
        self.config.add_cleanup(stack.close)
        return stack.enter_context(Grader(directory, self._course))

    def _find_submission(self) -> Path:
        """Look up a name in the current workspace or, outside one, in that of the tests."""
        choice = self.config.getoption("--submission")
        current_root = find_workspace_root(Path.cwd())
        tests_root = self._tests_root
        if choice == "starter" and current_root and tests_root and current_root != tests_root:
            raise ScenewordsError(
                f"The current workspace is {current_root}, but the tests are in {tests_root}. "
                "Give the path of the code to grade with --submission."
            )
        start = current_root or tests_root
        return find_implementation_directory(choice, start, self._course.modules)


class ExerciseItem(pytest.Item):
    def __init__(self, *, exercise: Exercise, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._exercise = exercise

    def runtest(self) -> None:
        assert isinstance(self.parent, ExerciseCollector)
        try:
            result = self.parent.grade_exercise(self._exercise)
        except ScenewordsError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if result.status == "passed":
            return
        message = f"{result.status}: {result.source_location}\n{result.format_details()}"
        if self.config.getoption("usepdb"):
            if result.visible_failure:
                self.parent.debug_exercise(result)
            raise DebuggedFailure(message)
        if result.visible_failure:
            message += f'\nTo debug it, run pytest again with: --pdb -k "[{result.exercise.name}]"'
        pytest.fail(message, pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, DebuggedFailure):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
