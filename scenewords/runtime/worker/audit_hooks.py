"""Keep a submission away from the parent's pipes, the solutions and the expected values.

These guards stop forbidden calls and accidents. They are no sandbox against a determined attacker.
"""

import io
import os
import sys
from collections.abc import Sequence
from typing import IO, Any

MAX_CAPTURED_BYTES = 2000
FORBIDDEN_PACKAGES = ("solutions", "scenewords", "authoring")
PROCESS_EVENTS = {
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.kill",
    "os.killpg",
    "os.posix_spawn",
    "os.spawn",
    "os.startfile",
    "os.system",
    "subprocess.Popen",
    "_winapi.CreateProcess",
}


def detach_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Return the pipes from and to the parent, and redirect stdin and stdout to the null device."""
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_descriptor, 0)
    os.dup2(null_descriptor, 1)
    return incoming, outgoing


class OutputCapture(io.RawIOBase):
    """Buffers the first `MAX_CAPTURED_BYTES` that are printed, and discards the rest."""

    def __init__(self) -> None:
        self._captured = b""
        self._stream = io.TextIOWrapper(self, "utf-8", "replace", write_through=True)  # type: ignore[type-var]
        self.redirect_streams()

    def redirect_streams(self) -> None:
        sys.stdout = sys.stderr = self._stream

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._captured += data[: MAX_CAPTURED_BYTES - len(self._captured)]
        return len(data)

    def pop_text(self) -> str:
        text = self._captured.decode(errors="replace")
        self._captured = b""
        return text


def install_audit_hook(hidden_directories: Sequence[str]) -> None:
    """Reject imports of the course's packages, files in `hidden_directories`, and subprocesses."""
    prefixes = tuple(_normalize_path(directory) + os.sep for directory in hidden_directories)

    def check_event(event: str, args: tuple[Any, ...]) -> None:
        if event == "import" and args[0].partition(".")[0] in FORBIDDEN_PACKAGES:
            raise ImportError(f"an exercise may not import {args[0]}: write this one yourself")
        if event in ("open", "os.link") and not isinstance(args[0], int):
            if _normalize_path(args[0]).startswith(prefixes):
                raise PermissionError("an exercise may not read the course's own files")
        elif event in PROCESS_EVENTS:
            raise PermissionError("an exercise may not start or stop other programs")

    sys.addaudithook(check_event)


def _normalize_path(path: Any) -> str:
    return os.path.normcase(os.path.realpath(os.fsdecode(path)))
