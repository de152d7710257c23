"""Train and test an entry in a worker process. The test labels stay in this process."""

import builtins
import zlib
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from scenewords.course.registry import Course
from scenewords.grading.call_result import CallResult, ExceptionInfo
from scenewords.grading.challenge.images import ChallengeImages
from scenewords.grading.challenge.results import RunResult
from scenewords.grading.challenge.settings import ENTRY_FILE, ChallengeSettings
from scenewords.grading.fallback import add_supplied_modules
from scenewords.grading.results import Status
from scenewords.grading.watchdog import Limits, Watchdog
from scenewords.grading.worker_client import WorkerClient
from scenewords.grading.worker_process import WorkerProcess
from scenewords.utils.arrays import Array, Indices

WALL_TIME_FACTOR = 6  # An entry needs at least a sixth of a core to use its whole budget.


def run_entry(
    sources: Mapping[str, bytes],
    images: ChallengeImages,
    settings: ChallengeSettings,
    course: Course,
    sift_bundle: dict[str, Any],
    launch: Callable[[], WorkerProcess] = WorkerProcess,
) -> RunResult:
    """Run challenge.py of `sources`. Its other modules run as they are, with no substitution."""
    if ENTRY_FILE not in sources:
        return RunResult(error=f"There is no {ENTRY_FILE}.")
    kilobytes = len(zlib.compress(b"".join(sources.values()), 9)) / 1000
    if kilobytes > settings.code_kilobytes:
        return RunResult(
            error=f"Your modules compress to {kilobytes:,.1f} kB, and the limit is "
            f"{settings.code_kilobytes} kB. Remove stored data and unused files."
        )
    inputs = {
        "sift_bundle": sift_bundle,
        "train_files": images.train_files,
        "train_labels": images.train_labels,
        "test_files": images.test_files,
    }
    limits = Limits(settings.seconds, settings.megabytes)
    with closing(_ChallengeClient(sources, limits, course, launch, inputs)) as client:
        call, cpu_seconds, megabytes = client.run_challenge()

    result = RunResult(
        cpu_seconds=cpu_seconds, megabytes=megabytes, printed_output=call.printed_output
    )
    if error := _describe_failure(call, cpu_seconds, settings, sources, images):
        status = _get_error_status(call)
        return result._replace(
            error=error, error_status=status, error_details=_format_details(call)
        )
    labels = images.test_labels
    is_correct = np.asarray(call.value) == labels
    is_public = images.is_public
    return result._replace(
        accuracy=_average_over_classes(is_correct, labels),
        public_accuracy=_average_over_classes(is_correct[is_public], labels[is_public]),
        private_accuracy=_average_over_classes(is_correct[~is_public], labels[~is_public]),
    )


class _ChallengeWatchdog(Watchdog):
    """Grants no allowance for imports, since the libraries are loaded before the run."""

    wall_time_factor = WALL_TIME_FACTOR

    def begin_import(self) -> None:
        pass

    def end_import(self, cpu_seconds: float, wall_seconds: float, megabytes: float) -> None:
        pass


class _ChallengeClient(WorkerClient):
    def __init__(
        self,
        sources: Mapping[str, bytes],
        limits: Limits,
        course: Course,
        launch: Callable[[], WorkerProcess],
        inputs: dict[str, Any],
    ) -> None:
        super().__init__(Path("starter"), add_supplied_modules(sources), limits, course, launch)
        self._inputs = inputs

    def run_challenge(self) -> tuple[CallResult, float, float]:
        """Return the result, CPU seconds and peak megabytes. This process measures the last two."""
        self._start_worker()
        assert self._watchdog
        initial_seconds, initial_megabytes = self._watchdog.measure_usage()
        result = self._exchange_messages({}, {})
        seconds, megabytes = self._watchdog.measure_usage()
        seconds = max(seconds, self._watchdog.polled_cpu_seconds)  # It may have been killed.
        megabytes = max(megabytes, self._watchdog.peak_megabytes)
        return result, max(0, seconds - initial_seconds), max(0, megabytes - initial_megabytes)

    def _create_setup(self, process: WorkerProcess) -> dict[str, Any]:
        return super()._create_setup(process) | {
            "challenge": self._inputs,
            "modules": {},
            "skipped_modules": [],
            "monitored_calls": [],
            "hard_timeout": 2 * WALL_TIME_FACTOR * self.limits.seconds + 5,
        }

    def _create_watchdog(self, process: WorkerProcess, baseline_megabytes: float) -> Watchdog:
        return _ChallengeWatchdog(process, self.limits, baseline_megabytes)


def _describe_failure(
    call: CallResult,
    cpu_seconds: float,
    settings: ChallengeSettings,
    sources: Mapping[str, bytes],
    images: ChallengeImages,
) -> str:
    if call.termination_reason == "memory":
        return f"The run needed more than {settings.megabytes} MB of memory."
    if cpu_seconds > settings.seconds:
        return f"The run needed more than {settings.seconds:g} seconds of processor time."
    if call.termination_reason == "timeout":
        return (
            f"The run did not end within {WALL_TIME_FACTOR * settings.seconds:g} seconds of "
            "wall-clock time. It waited for something, or the computer was overloaded."
        )
    if call.termination_reason:
        return "The run ended its Python process."
    if call.error:
        return _describe_exception(call.error, sources)
    labels = call.value
    if not isinstance(labels, np.ndarray) or labels.shape != images.test_labels.shape:
        return "predict_labels must return one integer for each image, in an array of shape (n,)."
    if not np.isin(labels, images.train_labels).all():
        return "predict_labels returned a value that is not among the training labels."
    return ""


def _describe_exception(error: ExceptionInfo, sources: Mapping[str, bytes]) -> str:
    """Use only values from fixed sets: a built-in name, a submitted file and one of its lines."""
    type_name = error.type_name if error.type_name in dir(builtins) else "an exception"
    line_count = len(sources.get(error.file, b"").splitlines())
    location = f" at line {error.line} of {error.file}" if 0 < error.line <= line_count else ""
    message = f"The run raised {type_name}{location}."
    if type_name == "NotImplementedError" and error.file != ENTRY_FILE:
        message += " No reference stands in here: finish that function, or use scikit-learn's."
    return message


def _get_error_status(call: CallResult) -> Status:
    if call.error and (call.error.type_name, call.error.file) == (
        "NotImplementedError",
        ENTRY_FILE,
    ):
        return "todo"
    return "timeout" if call.termination_reason == "timeout" else "error"


def _format_details(call: CallResult) -> str:
    if call.error:
        return f"{call.error.type_name}: {call.error.message}\n{call.error.operands}"
    if call.termination_reason:
        return ""
    if isinstance(call.value, np.ndarray):
        return f"It returned {call.value.dtype} of shape {call.value.shape}."
    return f"It returned: {call.value if isinstance(call.value, str) else 'list'}."


def _average_over_classes(is_correct: Array, labels: Indices) -> float:
    return float(np.mean([is_correct[labels == label].mean() for label in np.unique(labels)]))
