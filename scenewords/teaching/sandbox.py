"""Sandboxed worker processes for untrusted code: in bubblewrap, or as an unprivileged user."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from scenewords.grading.worker_process import (
    ENVIRONMENT,
    WORKER_DIRECTORY,
    WorkerProcess,
    build_worker_command,
)
from scenewords.utils.errors import ScenewordsError

MAX_PROCESSES = 256
TMPFS_BYTES = 200 * 10**6
# Any other environment variable may contain the instructor's secrets.
INHERITED_VARIABLE_PREFIXES = ("OPENBLAS_", "MKL_", "LD_LIBRARY_PATH")
PYTHON_EXECUTABLE = Path(sys.executable).resolve()  # A symlink to it may be in any directory.
WORKER_MOUNT_POINT = "/course/worker"
UNCONFINED_HINT = "--unconfined runs without a sandbox; submissions then have all your permissions."
APPARMOR_EXECUTABLE = Path("/usr/bin/bwrap")  # The only path that the profile applies to.
APPARMOR_HINT = (
    "On Ubuntu 24.04, load the AppArmor profile bwrap-userns-restrict, which permits them: "
    "`sudo apt install bubblewrap apparmor-profiles && "
    "sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && "
    "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`."
)


class BubblewrapProcess(WorkerProcess):
    """Can read Python and its libraries, and has access to no other file, process or network."""

    max_processes = MAX_PROCESSES

    def _open(self, **options: Any) -> subprocess.Popen[bytes]:
        command = [
            *build_bubblewrap_command(),
            *build_worker_command(Path(WORKER_MOUNT_POINT), str(PYTHON_EXECUTABLE)),
        ]
        return subprocess.Popen(command, env=build_environment("/tmp"), **options)


class UnprivilegedProcess(WorkerProcess):
    """For a container, where root cannot use bubblewrap. File permissions protect secrets."""

    max_processes = MAX_PROCESSES
    user = 50_000 + os.getpid() % 10_000  # A user id needs no account.

    def _open(self, **options: Any) -> subprocess.Popen[bytes]:
        home_directory = options["cwd"]
        worker_copy = shutil.copytree(WORKER_DIRECTORY, Path(home_directory, "course", "worker"))
        for path in [home_directory, worker_copy.parent, worker_copy, *worker_copy.rglob("*")]:
            shutil.chown(path, self.user)
        command = build_worker_command(worker_copy)
        return self._start_as_user(command, env=build_environment(home_directory), **options)

    def kill(self) -> None:
        super().kill()
        # Process id -1 stands for every process of `self.user`.
        self._start_as_user(["sh", "-c", "kill -9 -1"], stderr=subprocess.DEVNULL).wait()

    def _start_as_user(self, command: list[str], **options: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command, user=self.user, group=self.user, extra_groups=[], **options
        )


@cache
def build_bubblewrap_command() -> list[str]:
    """Return the prefix that runs a command in the sandbox. Raise if bubblewrap cannot run."""
    if sys.platform != "linux":
        raise ScenewordsError(
            "Submissions are sandboxed with bubblewrap, which needs Linux: WSL 2 on Windows, or a "
            f"virtual machine on a Mac. {UNCONFINED_HINT}"
        )
    executable = shutil.which("bwrap")
    if not executable:
        raise ScenewordsError(
            "Submissions are sandboxed with bubblewrap. Install it: sudo apt install bubblewrap "
            f"(or with dnf, or from conda-forge). {UNCONFINED_HINT}"
        )
    # Older versions of bubblewrap reject these options, so the second probe omits them.
    recent_options = ["--unshare-user", "--disable-userns", "--size", str(TMPFS_BYTES)]
    for extra_options in (recent_options, []):
        command = [executable, "--unshare-all", "--cap-drop", "ALL", "--die-with-parent"]
        command += extra_options
        command += ["--tmpfs", "/tmp", "--chdir", "/tmp"]
        command += _build_library_mounts()
        command += ["--ro-bind", str(WORKER_DIRECTORY), WORKER_MOUNT_POINT]
        command += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/"]
        probe = subprocess.run(
            [*command, str(PYTHON_EXECUTABLE), "-c", ""],
            env=build_environment("/tmp"),
            capture_output=True,
            text=True,
        )
        if probe.returncode == 0:
            return command
    raise ScenewordsError(_format_probe_failure(Path(executable), probe.stderr.strip()))


def _format_probe_failure(executable: Path, stderr: str) -> str:
    sentences = [
        f"bubblewrap cannot create a sandbox here ({stderr}).",
        "It needs user namespaces, which most containers forbid, and Ubuntu restricts.",
        APPARMOR_HINT,
    ]
    if executable.resolve() != APPARMOR_EXECUTABLE:
        sentences.append(
            f"The profile applies only to {APPARMOR_EXECUTABLE}, which must precede {executable} "
            "on PATH."
        )
    return " ".join([*sentences, UNCONFINED_HINT])


def _build_library_mounts() -> list[str]:
    """Return options that mount what Python needs, and mask any scenewords, which has solutions."""
    prefixes = ["/", "/usr", sys.base_prefix, sys.prefix, str(PYTHON_EXECUTABLE.parents[1])]
    names = ["bin", "lib", "lib64", "pyvenv.cfg"]
    paths = {Path(prefix, name) for prefix in prefixes for name in names}
    paths |= {Path("/etc/ld.so.cache"), Path("/etc/alternatives")}
    paths.update(map(Path, _list_package_directories()))
    masked_paths = {Path(directory, "scenewords") for directory in _list_package_directories()}
    options = []
    for path in sorted(paths):
        if path.exists():
            options += ["--ro-bind", str(path), str(path)]
            masked_paths.update(path.glob("python*/*-packages/scenewords"))
    for path in sorted(masked_paths):
        if path.is_dir():
            options += ["--tmpfs", str(path), "--remount-ro", str(path)]
    return options


def _list_package_directories() -> list[str]:
    return [directory for directory in sys.path if directory.endswith("-packages")]


def build_environment(home_directory: str) -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(INHERITED_VARIABLE_PREFIXES)
    }
    user = {"HOME": home_directory, "TMPDIR": home_directory, "USER": "student", "LANG": "C.UTF-8"}
    python_path = {"PYTHONPATH": os.pathsep.join(_list_package_directories())}
    return inherited | user | ENVIRONMENT | python_path
