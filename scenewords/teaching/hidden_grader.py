"""Grade a submission on the hidden cases too. The grader can be pickled for another machine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from scenewords.course.registry import Course, Exercise
from scenewords.grading.grader import Grader
from scenewords.grading.results import ExerciseResult
from scenewords.grading.worker_process import WorkerProcess
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.pack_cache import CachedPackBuilder
from scenewords.teaching.submissions.source_selection import find_exercises
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import format_truncated_list

RESERVED_SECONDS = 5  # For each remaining exercise, however long the earlier ones hang.
PROVIDED_STUB = "\ndef {}(*args, **kwargs):\n    raise NotImplementedError\n"


@dataclass(frozen=True)
class HiddenCaseGrader:
    """Grades the scored exercises; others only if a failing one calls them."""

    course: Course  # Its packs include the hidden cases.
    reference_sources: Mapping[str, bytes]
    launch: Callable[[], WorkerProcess]

    @classmethod
    def from_assignment(
        cls, assignment: Assignment, launch: Callable[[], WorkerProcess]
    ) -> HiddenCaseGrader:
        """Build the hidden cases, and verify that the solutions pass them on this machine."""
        builder = CachedPackBuilder.from_course(assignment.course, assignment.solutions)
        reference_sources = builder.reference.sources
        required = {"arrays.py", *(exercise.file for exercise in assignment.exercises.values())}
        if missing := sorted(required - reference_sources.keys()):
            raise ScenewordsError(
                f"{assignment.solutions} lacks {format_truncated_list(missing)}. "
                "`scenewords init` restores them."
            )
        seed = assignment.read_or_create_seed()
        packs = {
            name: builder.build_hidden_pack(exercise, seed)
            for name, exercise in assignment.case_exercises.items()
            if assignment.scored_case_exercises or assignment.provided  # Else no case is run.
        }
        grader = cls(assignment.create_course(packs), reference_sources, launch)
        for result in grader.grade_sources(reference_sources):
            if result.status != "passed":
                raise ScenewordsError(
                    f"Even the solution to {result.exercise.name} fails here, so students' would. "
                    f"Are the limits too tight, or does an edit in {assignment.solutions} break "
                    f"the exercise's contract? {' '.join(result.message.split())}"
                )
        return grader

    def grade_sources(self, sources: Mapping[str, bytes]) -> list[ExerciseResult]:
        """Grade the submission `sources` within the course's `minutes`."""
        return self.grade_exercises(self.course.scored_exercises, sources)

    def grade_exercises(
        self, exercises: Sequence[Exercise], sources: Mapping[str, bytes]
    ) -> list[ExerciseResult]:
        if not exercises:
            return []
        sources = self._restore_provided_names(sources)
        timeout = 60 * self.course.minutes
        deadline = monotonic() + timeout
        reserved_seconds = min(RESERVED_SECONDS, timeout / 2 / len(exercises))
        results = []
        with Grader(
            Path("starter"), self.course, self.launch, sources, self.reference_sources
        ) as grader:
            for index, exercise in enumerate(exercises):
                remaining_count = len(exercises) - index - 1
                grader.set_deadline(deadline - reserved_seconds * remaining_count)
                results.append(grader.grade_exercise(exercise))
        return results

    def _restore_provided_names(self, sources: Mapping[str, bytes]) -> dict[str, bytes]:
        """Add a stub for each provided exercise that was deleted, for the reference to replace."""
        restored = dict(sources)
        for name in self.course.provided:
            file = self.course.exercises[name].file
            source = restored.get(file, b"")
            if not find_exercises(source, [name]) and b"\0" not in source:  # UTF-16 has zeros.
                restored[file] = source + PROVIDED_STUB.format(name).encode()
        return restored
