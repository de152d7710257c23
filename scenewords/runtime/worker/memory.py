"""Measure this process's resident memory."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

lazy import psutil


class MemoryUsage(NamedTuple):
    megabytes: float
    peak_megabytes: float  # Since the process started.


def measure_memory() -> MemoryUsage:
    if sys.platform == "linux":  # There, getrusage would include the parent's peak.
        status = Path("/proc/self/status").read_bytes()
        kibibytes = dict(re.findall(rb"(VmRSS|VmHWM):\s*(\d+)", status))
        current_bytes = 1024 * int(kibibytes[b"VmRSS"])
        peak_bytes = 1024 * int(kibibytes.get(b"VmHWM", 0))  # gVisor omits it.
    elif sys.platform == "win32":
        info = psutil.Process().memory_info()
        current_bytes = info.rss
        peak_bytes = info.peak_wset
    else:
        import resource

        current_bytes = psutil.Process().memory_info().rss
        peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return MemoryUsage(current_bytes / 10**6, peak_bytes / 10**6)
