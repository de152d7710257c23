"""The kernel's resource limits on Linux, a backstop behind the parent's watchdog."""

import re
import sys
from pathlib import Path

MAX_FILE_BYTES = 50 * 10**6
# RLIMIT_DATA counts libraries and untouched pages, so it must be well above the memory limit.
DATA_MARGIN_MEGABYTES = 1500


def apply_limits(megabytes: int, max_processes: int | None) -> None:
    """Make an array far above `megabytes` a MemoryError at the line that allocates it."""
    if sys.platform == "linux":
        import resource

        limits = {
            resource.RLIMIT_DATA: (megabytes + DATA_MARGIN_MEGABYTES) * 10**6,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_CORE: 0,
        }
        if max_processes is not None:
            limits[resource.RLIMIT_NPROC] = max_processes
        for resource_id, limit in limits.items():
            _, hard_limit = resource.getrlimit(resource_id)
            if hard_limit < 0 or limit <= hard_limit:  # A negative value means unlimited.
                resource.setrlimit(resource_id, (limit, limit))


def restrict_allocations(megabytes: int) -> None:
    """Make allocations past `megabytes` more than the current size raise MemoryError."""
    if sys.platform == "linux":
        import resource

        [kibibytes] = re.findall(rb"VmData:\s*(\d+)", Path("/proc/self/status").read_bytes())
        _, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
        limit = 1024 * int(kibibytes) + megabytes * 10**6
        if hard_limit < 0 or limit <= hard_limit:
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard_limit))
