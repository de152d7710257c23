"""The student's directory, and the result of each exercise's check."""

import ast
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from traceback import walk_stack

from scenewords.course.registry import Course, Exercise
from scenewords.grading.grader import Grader
from scenewords.grading.results import ExerciseResult
from scenewords.notebook.dispatch.fallback import apply_fallbacks
from scenewords.notebook.display.progress import ProgressBar
from scenewords.runtime import Implementation

LOOP_NODES = (ast.For, ast.While, ast.comprehension)


class SubmissionState:
    """Tracks a directory as it is edited, and rechecks only what an edit may have changed."""

    def __init__(self, directory: Path, course: Course, names: Iterable[str]) -> None:
        self.directory = directory
        self.course = course
        self.results: dict[str, ExerciseResult] = {}  # Of `names`, and of others on request.
        self._checked_hashes: dict[str, str] = {}  # The hash of the source behind each result.
        self._snapshot = Implementation(directory, {})
        self.implementation = self._snapshot  # With fallbacks for the exercises that fail.
        self.refresh_results(names)

    def refresh_results(self, forced_names: Iterable[str] = ()) -> None:
        """Read the directory, and check `forced_names` and each exercise whose source changed."""
        snapshot = Implementation.from_directory(self.directory)
        forced_names = set(forced_names)
        if snapshot == self._snapshot and not forced_names:
            return
        module_hashes = {module: snapshot.hash_modules([module]) for module in self.course.modules}
        with (
            ProgressBar(None, "checking", suggest_subset=False),
            Grader(self.directory, self.course, sources=snapshot.sources) as grader,
        ):
            for name, exercise in self.course.exercises.items():
                source_hash = module_hashes[exercise.module]
                is_stale = name in self.results and self._checked_hashes[name] != source_hash
                if is_stale or name in forced_names:
                    result = grader.grade_exercise(exercise)
                    self._checked_hashes[name] = source_hash
                    self.results[name] = result
        self._snapshot = snapshot
        self.implementation = apply_fallbacks(snapshot, self.course, self.results)

    def select_failing(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self.results[name].status != "passed"]

    def read_docstring(self, name: str) -> str | None:
        """Return the reference's docstring of the exercise `name`, or else the student's."""
        file_name = self.course.exercises[name].file
        for directory in filter(None, [self.course.reference_directory, self.directory]):
            with suppress(OSError, SyntaxError, KeyError):
                function = _parse_functions((directory / file_name).read_bytes())[name]
                return ast.get_docstring(function)
        return None

    def find_looping_exercise(self) -> Exercise | None:
        """Return the innermost exercise that a thread is in, if it is the student's and loops."""
        for innermost_frame in sys._current_frames().values():
            for frame, _ in walk_stack(innermost_frame):
                if exercise := self.course.exercises.get(frame.f_code.co_name):
                    path = Path(frame.f_code.co_filename)
                    return exercise if self._has_student_loop(path, exercise.name) else None
        return None

    def _has_student_loop(self, path: Path, function_name: str) -> bool:
        if path.parent != self.directory or self.directory.name == "solutions":
            return False
        try:
            functions = _parse_functions(self._snapshot.sources.get(path.name, b""))
        except SyntaxError:  # It was edited after the running code was loaded.
            return False
        nodes = ast.walk(functions[function_name]) if function_name in functions else ()
        return any(isinstance(node, LOOP_NODES) for node in nodes)


def _parse_functions(source: bytes) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}
