"""Sandboxed workers that start without importing Python's libraries again, for a whole class.

Each still has a new bubblewrap sandbox. A fork server, which has the libraries loaded, forks the
worker into it.
"""

import atexit
import json
import os
import socket
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from scenewords.course.registry import Course
from scenewords.grading.worker_client import list_monitored_calls
from scenewords.grading.worker_process import WORKER_DIRECTORY
from scenewords.teaching.sandbox import (
    PYTHON_EXECUTABLE,
    BubblewrapProcess,
    build_bubblewrap_command,
    build_environment,
)

BOOTSTRAP_CODE = (
    "import sys; sys.path.insert(0, sys.argv.pop()); import worker; del sys.path[0];"
    "from worker.fork_server import serve_forks; serve_forks()"
)


class ForkedProcess(BubblewrapProcess):
    """A worker whose call monitor has the targets `monitored_calls`.

    If the system forbids entering a sandbox, or the server has died, it starts as its base class
    does.
    """

    def __init__(self, monitored_calls: tuple[str, ...]) -> None:
        self._monitored_calls = monitored_calls
        super().__init__()

    def _open(self, **options: Any) -> subprocess.Popen[bytes]:
        with suppress(OSError):
            return self._fork_worker(_start_fork_server(self._monitored_calls))
        return super()._open(**options)

    def _fork_worker(self, connection: socket.socket) -> subprocess.Popen[bytes]:
        """Return the process of a new sandbox, with the pipes of the worker in it."""
        popen, sandbox_pid = _start_idle_sandbox()
        request_reader, request_writer = os.pipe()
        reply_reader, reply_writer = os.pipe()
        popen.stdin = os.fdopen(request_writer, "wb")
        popen.stdout = os.fdopen(reply_reader, "rb")
        with suppress(OSError):
            socket.send_fds(connection, [b"%d" % sandbox_pid], [request_reader, reply_writer])
        os.close(request_reader)
        os.close(reply_writer)
        if not popen.stdout.readline():  # The worker sends a line once it is confined.
            _stop_process(popen)
            raise OSError(f"No worker entered the sandbox of process {sandbox_pid}.")
        return popen


def prepare_forked_launch(course: Course) -> Callable[[], ForkedProcess]:
    """Start the fork server of `course`, and return a picklable function that starts a worker."""
    monitored_calls = list_monitored_calls(course)
    with suppress(OSError):
        _start_fork_server(monitored_calls)
    return partial(ForkedProcess, monitored_calls)


@cache
def _start_fork_server(monitored_calls: tuple[str, ...]) -> socket.socket:
    """Start a server that lasts as long as this process, and return its socket without waiting."""
    sandbox, sandbox_pid = _start_idle_sandbox()
    atexit.register(_stop_process, sandbox)
    connection, server_connection = socket.socketpair(type=socket.SOCK_SEQPACKET)
    atexit.register(connection.close)
    # Without -s, Python would import from the user's site directory, which is in the host's /tmp.
    command = [str(PYTHON_EXECUTABLE), "-s", "-P", "-c", BOOTSTRAP_CODE]
    with server_connection:
        server = subprocess.Popen(
            [*command, *monitored_calls, str(WORKER_DIRECTORY.parent)],
            # A worker can reach this file as /proc/self/exe, so it must be on a read-only mount.
            executable=f"/proc/{sandbox_pid}/root{PYTHON_EXECUTABLE}",
            stdin=server_connection.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=build_environment("/tmp"),
            start_new_session=True,
        )
    atexit.register(_stop_process, server)
    return connection


def _start_idle_sandbox() -> tuple[subprocess.Popen[bytes], int]:
    """Return bubblewrap's process and the id of its init process, once the sandbox is complete."""
    executable, *arguments = build_bubblewrap_command()
    info_reader, info_writer = os.pipe()
    with os.fdopen(info_reader, "rb") as info_stream:
        with os.fdopen(info_writer, "wb"):
            arguments += ["--info-fd", str(info_writer)]
            popen = subprocess.Popen(
                [executable, *arguments, "/bin/sh", "-c", "echo; exec sleep infinity"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[info_writer],
                cwd="/",
                env=build_environment("/tmp"),
                start_new_session=True,
            )
        assert popen.stdout
        with popen.stdout:
            is_complete = bool(popen.stdout.readline())
        if not is_complete:
            _stop_process(popen)
            raise OSError(f"{executable} cannot run /bin/sh in a sandbox.")
        return popen, json.load(info_stream)["child-pid"]


def _stop_process(popen: subprocess.Popen[bytes]) -> None:
    with popen:
        popen.kill()
