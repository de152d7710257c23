"""Kill a worker that exceeds its time or memory limit, on any operating system."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from math import inf
from threading import Event, Thread
from time import monotonic
from typing import Literal, NamedTuple

lazy import psutil

from scenewords.grading.worker_process import WorkerProcess

POLL_SECONDS = 0.02
PROCESS_SCAN_SECONDS = 0.25  # Listing descendants reads the system's whole process table.
WALL_TIME_FACTOR = 3  # On a loaded computer, wall time may be this multiple of CPU time.
LAUNCHER_MEGABYTES = 20  # For bubblewrap or the Windows launcher, which a poll measures too.
# The worker reports what its imports cost. It is not trusted, so the allowances are capped.
MAX_IMPORT_SECONDS = 30
MAX_BASELINE_MEGABYTES = 500


class Limits(NamedTuple):
    """The limits of one call. Neither includes Python itself or the import of a library.

    `seconds` is CPU time, so that system load changes no result. `megabytes` is resident memory.
    """

    seconds: float = 10
    megabytes: int = 512


class Watchdog:
    """Polls a worker's resource usage in a thread, and kills the worker at a limit."""

    wall_time_factor: float = WALL_TIME_FACTOR

    def __init__(
        self, process: WorkerProcess, limits: Limits, baseline_megabytes: float = 0
    ) -> None:
        self.kill_reason: Literal["timeout", "memory"] | None = None  # Why the worker was killed.
        self.peak_megabytes = 0.0  # Of the worker and its descendants, over all polls.
        self.polled_cpu_seconds = 0.0  # Since the worker started. It outlasts the worker.
        self._process = process
        self._limits = limits
        self._baseline_megabytes = baseline_megabytes  # Of Python and the imported libraries.
        self._call_start_time: float | None = None  # None between calls.
        self._extra_seconds = 0.0
        self._import_seconds = 0.0  # In the current call.
        self._is_importing = False
        self._deadline = inf
        self._stop_event = Event()
        Thread(target=self._poll_usage, daemon=True).start()

    @contextmanager
    def monitor_call(self, deadline: float = inf) -> Iterator[None]:
        """Monitor one call, which must also end by `deadline` on the monotonic clock."""
        self._deadline = deadline
        self._extra_seconds = 0.0
        self._import_seconds = 0.0
        self._call_start_time = monotonic()
        try:
            yield
        finally:
            self._call_start_time = None

    def extend_timeout(self, seconds: float) -> None:
        """Extend the current call's timeout for the grader's overhead, to at most double."""
        self._extra_seconds = min(self._extra_seconds + seconds, self._limits.seconds)

    def begin_import(self) -> None:
        """Grant the maximum allowances until `end_import` gives a library's actual cost."""
        self._is_importing = True

    def end_import(self, cpu_seconds: float, wall_seconds: float, megabytes: float) -> None:
        """Exclude the cost of a library's import from the limits."""
        import_seconds = self._import_seconds + self._get_charged_seconds(cpu_seconds, wall_seconds)
        self._import_seconds = min(MAX_IMPORT_SECONDS, import_seconds)
        baseline_megabytes = self._baseline_megabytes + max(0, megabytes)
        self._baseline_megabytes = min(MAX_BASELINE_MEGABYTES, baseline_megabytes)
        self._is_importing = False

    def exceeds_memory_limit(self, resident_megabytes: float) -> bool:
        baseline = MAX_BASELINE_MEGABYTES if self._is_importing else self._baseline_megabytes
        return resident_megabytes - baseline > self._limits.megabytes

    def measure_usage(self) -> tuple[float, float]:
        """Return the CPU seconds so far and resident megabytes of the worker's process tree."""
        return _measure_usage(_list_process_tree(self._process.popen.pid))

    def stop(self) -> None:
        """Stop the polling thread."""
        self._stop_event.set()

    def _poll_usage(self) -> None:
        previous_start_time = None
        initial_cpu_seconds = 0.0
        next_scan_time = -inf
        while not (self.kill_reason or self._stop_event.wait(POLL_SECONDS)):
            if monotonic() > next_scan_time:
                processes = _list_process_tree(self._process.popen.pid)
                next_scan_time = monotonic() + PROCESS_SCAN_SECONDS
            start_time = self._call_start_time
            cpu_seconds, megabytes = _measure_usage(processes)
            self.polled_cpu_seconds = max(self.polled_cpu_seconds, cpu_seconds)
            self.peak_megabytes = max(self.peak_megabytes, megabytes)
            if start_time != previous_start_time:  # The first poll of a new call.
                previous_start_time = start_time
                initial_cpu_seconds = cpu_seconds
            if start_time and self._is_timed_out(start_time, cpu_seconds - initial_cpu_seconds):
                self.kill_reason = "timeout"
            elif self.exceeds_memory_limit(megabytes - LAUNCHER_MEGABYTES):
                self.kill_reason = "memory"  # Between calls too, since a thread may allocate.
        if self.kill_reason:
            self._process.kill()

    def _is_timed_out(self, start_time: float, cpu_seconds: float) -> bool:
        seconds = self._get_charged_seconds(cpu_seconds, monotonic() - start_time)
        import_seconds = MAX_IMPORT_SECONDS if self._is_importing else self._import_seconds
        timeout = self._limits.seconds + self._extra_seconds + import_seconds
        is_same_call = start_time == self._call_start_time  # It may have ended during the poll.
        return is_same_call and (seconds > timeout or monotonic() > self._deadline)

    def _get_charged_seconds(self, cpu_seconds: float, wall_seconds: float) -> float:
        return max(cpu_seconds, wall_seconds / self.wall_time_factor)


def _list_process_tree(pid: int) -> list[psutil.Process]:
    """Return a process and its descendants. On Windows the worker is a child of its launcher."""
    try:
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    except psutil.Error:  # It has just exited.
        return []


def _measure_usage(processes: Sequence[psutil.Process]) -> tuple[float, float]:
    """Return the total CPU seconds and resident megabytes of `processes`."""
    seconds = 0.0
    megabytes = 0.0
    for process in processes:
        with suppress(psutil.Error):  # It may have just exited.
            seconds += sum(process.cpu_times()[:4])
            megabytes += process.memory_info().rss / 10**6
    return seconds, megabytes
