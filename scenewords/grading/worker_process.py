"""Start and stop a worker. Imports no NumPy, so that parent and worker can load theirs at once."""

import os
import signal
import subprocess
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

WORKER_DIRECTORY = Path(__file__).parents[1] / "runtime" / "worker"
BOOTSTRAP_CODE = (
    "import sys; sys.path.insert(0, sys.argv.pop()); import worker; del sys.path[0];"
    "from worker.server import Server; Server().serve_forever()"
)
ENVIRONMENT = {  # With one thread, times and memory mean the same everywhere.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "BLIS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "LOKY_MAX_CPU_COUNT": "1",
    "PYTHON_CPU_COUNT": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "Agg",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",  # It decides the order of a set of strings.
    "PYTHONOPTIMIZE": "",  # The user's values of these two would change what raises.
    "PYTHONWARNINGS": "",
}


def build_worker_command(worker_directory: Path, python: str = sys.executable) -> list[str]:
    return [python, "-P", "-c", BOOTSTRAP_CODE, str(worker_directory.parent)]


class WorkerProcess:
    """A Python process in an empty directory, with a pipe in each direction.

    It has the permissions of this process. Subclasses add a sandbox, for untrusted code.
    """

    max_processes: int | None = None  # Threads count too.

    def __init__(self) -> None:
        self._working_directory = TemporaryDirectory(
            prefix="scenewords-", ignore_cleanup_errors=True
        )
        self.popen = self._open(
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._working_directory.name,
            start_new_session=True,
        )
        assert self.popen.stdin
        assert self.popen.stdout
        self.requests = self.popen.stdin
        self.replies = self.popen.stdout

    def _open(self, **options: Any) -> subprocess.Popen[bytes]:
        # JupyterLab's debugger would make the worker wait for a client that never attaches.
        pydevd = sys.modules.get("pydevd")
        with pydevd.skip_subprocess_arg_patch() if pydevd else nullcontext():
            return subprocess.Popen(
                build_worker_command(WORKER_DIRECTORY), env=os.environ | ENVIRONMENT, **options
            )

    def kill(self) -> None:
        """Kill the worker and its process group."""
        with suppress(OSError):
            if sys.platform != "win32" and self.popen.returncode is None:
                os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.kill()

    def close(self) -> None:
        self.kill()
        for pipe in (self.requests, self.replies):
            with suppress(OSError):
                pipe.close()
        self.popen.wait()
        self._working_directory.cleanup()
