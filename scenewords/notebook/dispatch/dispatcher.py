"""Select what computes a cell's call: the student's code, the reference or a precomputed result."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from IPython.core.getipython import get_ipython

from scenewords.notebook.dispatch import precomputed
from scenewords.notebook.dispatch.blocked_cells import BlockedCellHandler, UnfinishedExerciseError
from scenewords.notebook.dispatch.provenance import Provenance
from scenewords.notebook.dispatch.submission_state import SubmissionState
from scenewords.runtime import Implementation
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.base import Stage

METRIC_EXERCISES = ("confusion_matrix", "mean_class_accuracy")


class Dispatcher:
    """Serves one lesson on one data set.

    `chained_exercises` are those whose precomputed results are each the input of the next.
    """

    def __init__(
        self,
        submission: SubmissionState,
        lesson_name: str,
        dataset_name: str,
        chained_exercises: Sequence[str],
    ) -> None:
        self._course = submission.course
        self._has_reference = self._course.reference_directory is not None
        self.provenance = Provenance(list(self._course.exercises), self._has_reference)
        self.recorded_files: dict[str, bytes] | None = None  # If a dict, it gets each result.
        self._submission = submission
        self._lesson_name = lesson_name
        self._dataset_name = dataset_name
        self._chain = [name for name in chained_exercises if name in self._course.exercises]
        self._may_be_stale = False
        self._shell = get_ipython()
        if self._shell:
            self._shell.events.register("pre_run_cell", self._start_cell)
            self._shell.events.register("post_run_cell", self.provenance.end_cell)
            BlockedCellHandler(self._shell)

    def run_step(
        self, names: Sequence[str], inputs: object, compute: Callable[[Implementation], Any]
    ) -> Any:
        """Return what `compute` gives with the exercises `names`, or else a precomputed result."""
        key = [self._dataset_name, names, inputs]
        self._refresh_submission(names)
        directory = self._course.precomputed.get(self._dataset_name)
        if directory and self._needs_precomputed(names):
            result = precomputed.load_result(directory, key)
            if result is not None:
                self.provenance.record_call(names, substituted=names)
                return result
        result = compute(self.resolve_exercises(*names))
        if self.recorded_files is not None:
            file_name = precomputed.get_file_name(key)
            self.recorded_files[file_name] = precomputed.serialize_result(result)
        return result

    def resolve_exercises(self, *names: str) -> Implementation:
        """Return the code that is on disk now, and record whose version of `names` it calls."""
        self._refresh_submission(names)
        results = [self._submission.results[name] for name in names]
        failing = self._submission.select_failing(names)
        if failing and not self._has_reference:
            failed_dependencies = self._submission.results[failing[0]].waiting_for
            raise UnfinishedExerciseError((failed_dependencies or failing)[0])
        dependencies = [name for result in results for name in result.substituted_exercises]
        self.provenance.record_call(names, substituted=failing + dependencies)
        return self._submission.implementation

    def resolve_pipelines(self, *unbound_pipelines: Pipeline) -> Implementation:
        """Call `resolve_exercises` for all that some pipelines and their metrics call.

        Build them again with the result: checking what they call can change which code is to run.
        """
        stages = [stage for pipeline in unbound_pipelines for stage in pipeline.stages]
        return self.resolve_exercises(*list_called_exercises(stages), *METRIC_EXERCISES)

    def _needs_precomputed(self, names: Sequence[str]) -> bool:
        """Precomputed results fit only each other, so an earlier lesson's later steps count too."""
        if self._has_reference:
            return False
        required = list(names)
        if names[-1] in self._chain:
            for name in self._chain[self._chain.index(names[-1]) :]:
                if self._course.exercises[name].lesson < self._lesson_name:
                    required.append(name)
        return bool(self._submission.select_failing(required))

    def _start_cell(self, *_: object) -> None:
        self._may_be_stale = True
        self.provenance.start_cell()

    def _refresh_submission(self, names: Sequence[str]) -> None:
        """In a notebook, read the directory once a cell, since a network drive is slow."""
        unchecked = [name for name in names if name not in self._submission.results]
        if unchecked or self._may_be_stale or not self._shell:
            self._may_be_stale = False
            self._submission.refresh_results(unchecked)


def list_called_exercises(stages: Iterable[Stage]) -> list[str]:
    names = [call.partition(".")[2] for stage in stages for call in stage.calls]
    return list(dict.fromkeys(names))
