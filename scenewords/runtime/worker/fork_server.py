"""Import the libraries once, then fork a worker into each sandbox that the parent creates.

Linux only. The server runs outside the sandboxes, and receives only a process id and two pipes for
each. It never holds a submission or a case, so every worker starts from the same memory.
"""

import ctypes
import fcntl
import gc
import os
import signal
import socket
import sys
from importlib import import_module
from pathlib import Path
from time import sleep

from .call_monitor import CallMonitor
from .server import Server

# In any worker these load on attribute access, so preloading them supplies no missing import.
PRELOADED_MODULES = (
    "numpy.random",
    "numpy.typing",
    "PIL.Image",
    "scipy.sparse",
    "scipy.spatial.distance",
    "sklearn.cluster",
    "sklearn.linear_model",
    "sklearn.metrics",
    "sklearn.neighbors",
    "sklearn.svm",
)
NAMESPACES = ("cgroup", "ipc", "mnt", "net", "pid", "uts")
MAX_REQUEST_BYTES = 32
ADOPTION_POLL_SECONDS = 0.001
# From the kernel's headers.
NS_GET_USERNS = 0xB701
PR_CAPBSET_DROP = 24
PR_SET_NO_NEW_PRIVS = 38
LINUX_CAPABILITY_VERSION_3 = 0x20080522


def serve_forks() -> None:
    """Serve the socket on stdin until it closes. The arguments are the calls to monitor."""
    monitor = CallMonitor(sys.argv[1:])  # First, since a library may import another's function.
    del sys.argv[1:]
    for name in PRELOADED_MODULES:
        import_module(name)
    monitor.calls.clear()
    gc.freeze()  # Else a worker's first collection would copy every page.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps the children.
    connection = socket.socket(fileno=os.dup(0))
    while True:
        request, pipes, _, _ = socket.recv_fds(connection, MAX_REQUEST_BYTES, 2)
        if not request:
            os._exit(0)
        if os.fork() == 0:
            connection.close()
            try:
                _run_worker(int(request), pipes, monitor)
            finally:
                os._exit(1)
        for pipe in pipes:
            os.close(pipe)


def _run_worker(sandbox_pid: int, pipes: list[int], monitor: CallMonitor) -> None:
    """Enter the sandbox whose init process is `sandbox_pid`, and serve requests on `pipes`."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for descriptor, pipe in enumerate(pipes):
        os.dup2(pipe, descriptor)
    _enter_namespaces(sandbox_pid)
    _drop_capabilities()
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    os.chdir("/tmp")
    if os.fork():  # Only a child enters the PID namespace.
        os.wait()
        return
    if os.fork():
        return
    while os.getppid() != 1:  # The watchdog measures only descendants of the sandbox's init.
        sleep(ADOPTION_POLL_SECONDS)
    os.setsid()  # Else a signal to its process group would reach the server.
    os.write(1, b"\n")
    Server(monitor).serve_forever()


def _enter_namespaces(pid: int) -> None:
    """Enter every namespace of the process `pid`. The caller must close the descriptors."""
    descriptors = {name: os.open(f"/proc/{pid}/ns/{name}", os.O_RDONLY) for name in NAMESPACES}
    user_descriptor = os.open(f"/proc/{pid}/ns/user", os.O_RDONLY)
    # bubblewrap may nest the process's user namespace in the one that owns the other namespaces.
    owner_descriptor = fcntl.ioctl(descriptors["mnt"], NS_GET_USERNS)
    os.setns(owner_descriptor)
    for descriptor in descriptors.values():
        os.setns(descriptor)
    if not os.path.sameopenfile(owner_descriptor, user_descriptor):
        os.setns(user_descriptor)


def _drop_capabilities() -> None:
    """Drop the capabilities that entering a user namespace grants, and any way to regain them."""
    libc = ctypes.CDLL(None)
    libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
    last_capability = int(Path("/proc/sys/kernel/cap_last_cap").read_bytes())
    return_codes = [libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)]
    for capability in range(last_capability + 1):
        return_codes.append(libc.prctl(PR_CAPBSET_DROP, capability, 0, 0, 0))
    header = (ctypes.c_uint32 * 2)(LINUX_CAPABILITY_VERSION_3, 0)
    empty_sets = (ctypes.c_uint32 * 6)()
    return_codes.append(libc.capset(header, empty_sets))
    if any(return_codes):
        raise PermissionError("prctl or capset failed, so capabilities may remain.")
