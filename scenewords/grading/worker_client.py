"""Call a submission's functions in a worker process, which is reset between exercises."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from scenewords.course.loading import PACKS_DIRECTORY, PRECOMPUTED_DIRECTORY
from scenewords.course.registry import Course, Exercise
from scenewords.grading.call_result import CallResult, ExceptionInfo
from scenewords.grading.watchdog import MAX_IMPORT_SECONDS, WALL_TIME_FACTOR, Limits, Watchdog
from scenewords.grading.worker_process import WorkerProcess
from scenewords.runtime.discovery import PACKAGE_DIRECTORY
from scenewords.runtime.worker import protocol
from scenewords.utils.errors import ScenewordsError

SubstituteFunction = Callable[[list[Any], dict[str, Any]], CallResult]

# A loop may call a substitute for each row, and each call is a round trip.
SECONDS_PER_SUBSTITUTION = 0.001
DEFAULT_RNG_TARGET = "numpy.random:default_rng"
HIDDEN_DIRECTORIES = ("solutions", "authoring", PACKS_DIRECTORY, PRECOMPUTED_DIRECTORY)
# What a worker that has died, or that sends malformed messages, can cause in this process.
PROTOCOL_ERRORS = (
    EOFError,
    OSError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
)


class WorkerClient:
    """Runs the `sources` of `directory` under `limits`, as the exercises of `course`."""

    def __init__(
        self,
        directory: Path,
        sources: Mapping[str, bytes],
        limits: Limits,
        course: Course,
        launch: Callable[[], WorkerProcess] = WorkerProcess,
    ) -> None:
        self.directory = directory
        self.sources = sources
        self.limits = limits
        self.course = course
        self.deadline = inf  # On the monotonic clock. No call continues past it.
        self._launch = launch
        self._modules = course.modules
        self._process: WorkerProcess | None = None
        self._watchdog: Watchdog | None = None
        # The loaded exercise, then its substituted ones. Calls share state while it is the same.
        self._call_context: tuple[str, ...] | None = None
        self._needs_reset = False
        self._is_worker_fresh = True  # It holds no memory of an earlier call or exercise.
        self._is_worker_reusable = True
        self._request_ids = count()  # So that a stray reply is not taken for the next one.
        # Modules that no worker should import: they are missing, or their import killed one.
        self._load_failures = {
            module: CallResult(error=ExceptionInfo("FileNotFoundError", f"there is no {module}.py"))
            for module in self._modules
            if f"{module}.py" not in sources
        }

    @property
    def is_past_deadline(self) -> bool:
        return monotonic() > self.deadline

    def load(self, exercise: Exercise) -> CallResult:
        """Import an exercise's module afresh, without the state that other exercises left."""
        self._switch_context((exercise.name,))
        return self._run_request(exercise, {}, {})

    def call(
        self,
        exercise: Exercise,
        args: Sequence[Any],
        row_stride: int = 1,
        substitutes: Mapping[str, SubstituteFunction] | None = None,
    ) -> CallResult:
        """Call an exercise. `substitutes` computes its calls of the exercises that it names."""
        substitutes = substitutes or {}
        context = (exercise.name, *substitutes)
        if self._call_context and self._call_context != context:
            self._switch_context(context)
        call = {"args": list(args), "row_stride": row_stride, "substituted": list(substitutes)}
        return self._run_request(exercise, call, substitutes)

    def get_module_code(self, exercise: Exercise) -> str:
        """Return the text of an exercise's module, without docstrings and comments."""
        text = self.sources.get(exercise.file, b"").decode(errors="replace")
        return re.sub(r'""".*?"""|#[^\n]*', "", text, flags=re.S)

    def copy_with_sources(self, added_sources: Mapping[str, bytes]) -> WorkerClient:
        """Return a client with a separate worker of the same kind, and further modules."""
        sources = {**self.sources, **added_sources}
        client = WorkerClient(self.directory, sources, self.limits, self.course, self._launch)
        client.deadline = self.deadline
        client._load_failures = dict(self._load_failures)
        return client

    def close(self) -> None:
        if self._watchdog:
            self._watchdog.stop()
        if self._process:
            self._process.close()
        self._process = None
        self._watchdog = None

    def _switch_context(self, context: tuple[str, ...]) -> None:
        """Make the next request reset the worker, or replace one that cannot be reset."""
        self._call_context = context
        self._needs_reset = True
        self._is_worker_fresh = False
        if not self._is_worker_reusable:
            self.close()

    def _run_request(
        self,
        exercise: Exercise,
        call: dict[str, Any],
        substitutes: Mapping[str, SubstituteFunction],
    ) -> CallResult:
        """Send a request. If a module's import kills the worker, retry without that module."""
        while exercise.module not in self._load_failures:
            if self.is_past_deadline:
                return CallResult(termination_reason="timeout")
            if self._watchdog is None:
                self._start_worker()
            request = {"module": exercise.module, "name": exercise.name, "reset": self._needs_reset}
            self._needs_reset = False
            result = self._exchange_messages(request | call, substitutes)
            if not result.termination_reason:
                if call:
                    self._is_worker_fresh = False
                return result
            self.close()
            if result.termination_reason == "memory" and not self._is_worker_fresh:
                continue  # Earlier calls may hold some of the memory, so a new worker decides.
            if result.termination_reason == "memory" and call and not result.error:
                result.error = self._locate_allocation(request | call, substitutes)
            failed_module = result.loading_module
            if failed_module not in self._modules or failed_module in self._load_failures:
                return result
            self._load_failures[failed_module] = result
        return self._load_failures[exercise.module]

    def _locate_allocation(
        self, request: dict[str, Any], substitutes: Mapping[str, SubstituteFunction]
    ) -> ExceptionInfo | None:
        """Repeat a call that exceeded the memory limit, for a MemoryError with a line and a shape.

        This affects only the feedback. It needs RLIMIT_DATA, which only Linux enforces.
        """
        if sys.platform != "linux":
            return None
        self._start_worker()
        allocation_limit = {"allocation_megabytes": self.limits.megabytes}
        error = self._exchange_messages(request | allocation_limit, substitutes).error
        self.close()
        return error if error and error.type_name == "MemoryError" else None

    def _start_worker(self) -> None:
        self._process = self._launch()
        self._needs_reset = False
        self._is_worker_fresh = True
        self._is_worker_reusable = True
        try:
            protocol.send_message(self._process.requests, self._create_setup(self._process))
            reply = protocol.receive_message(self._process.replies)
        except (EOFError, OSError, ValueError) as error:
            raise ScenewordsError("Cannot start a Python worker process for the checks.") from error
        self._watchdog = self._create_watchdog(self._process, reply["baseline_megabytes"])

    def _create_watchdog(self, process: WorkerProcess, baseline_megabytes: float) -> Watchdog:
        return Watchdog(process, self.limits, baseline_megabytes)

    def _create_setup(self, process: WorkerProcess) -> dict[str, Any]:
        """Return the first message to the worker `process`."""
        return {
            "directory": str(self.directory),
            "sources": {path: np.frombuffer(text, np.uint8) for path, text in self.sources.items()},
            "modules": self._modules,
            "skipped_modules": list(self._load_failures),
            "monitored_calls": list_monitored_calls(self.course),
            "hidden_directories": self._list_hidden_directories(),
            "megabytes": self.limits.megabytes,
            "max_processes": process.max_processes,
            "hard_timeout": 2 * WALL_TIME_FACTOR * self.limits.seconds + 5,
            "hard_import_timeout": WALL_TIME_FACTOR * MAX_IMPORT_SECONDS,
        }

    def _list_hidden_directories(self) -> list[str]:
        roots = {*self.course.roots, PACKAGE_DIRECTORY.parent, self.directory.parent, Path.cwd()}
        directories = [root / name for root in roots for name in HIDDEN_DIRECTORIES]
        return [str(directory) for directory in [PACKAGE_DIRECTORY, *directories]]

    def _exchange_messages(
        self, request: dict[str, Any], substitutes: Mapping[str, SubstituteFunction]
    ) -> CallResult:
        assert self._process
        assert self._watchdog
        result = CallResult()
        request_id = next(self._request_ids)
        try:
            with self._watchdog.monitor_call(self.deadline):
                protocol.send_message(self._process.requests, {"request_id": request_id, **request})
                while True:
                    message = protocol.receive_message(self._process.replies)
                    if message.get("request_id") == request_id:
                        break
                    if "loading" in message:
                        result.loading_module = str(message["loading"])
                    elif "calling" in message and message["calling"] in self.course.exercises:
                        result.called_exercises.add(message["calling"])
                    elif "importing" in message:
                        self._watchdog.begin_import()
                    elif "import_cost" in message:
                        self._watchdog.end_import(**message["import_cost"])
                    elif "substituting" in message:
                        substitute = substitutes[message["substituting"]]
                        reply = _create_reply(substitute(message["args"], message["kwargs"]))
                        protocol.send_message(self._process.requests, reply)
                        self._watchdog.extend_timeout(SECONDS_PER_SUBSTITUTION)
            result.update_from_reply(message)
            self._is_worker_reusable = bool(message["is_reusable"])
            if self._watchdog.exceeds_memory_limit(message["peak_megabytes"]):  # Between two polls.
                result.termination_reason = "memory"
        except PROTOCOL_ERRORS:
            result.termination_reason = "crash"
        result.termination_reason = self._watchdog.kill_reason or result.termination_reason
        return result


def list_monitored_calls(course: Course) -> tuple[str, ...]:
    """Return the library functions whose calls a worker for `course` records."""
    targets = {DEFAULT_RNG_TARGET}
    for exercise in course.exercises.values():
        targets.update(exercise.shortcuts, exercise.two_class_only)
    return tuple(sorted(targets))


def _create_reply(result: CallResult) -> dict[str, Any]:
    if result.error or result.termination_reason or isinstance(result.value, str):
        return {"error": result.error.message if result.error else "it is too large"}
    return {"value": result.value}
