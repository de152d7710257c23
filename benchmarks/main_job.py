"""Time the main job against its two peers, as complete processes in alternation.

Usage: python benchmarks/main_job.py [REPEATS]. Needs cyvlfeat, scenes15, and Linux or macOS.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from scenewords.utils.storage import get_data_directory

PEERS_DIRECTORY = Path(__file__).with_name("peers")
BASELINE_JOB = "--no-cache --no-report"
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class Measurement(NamedTuple):
    seconds: float
    peak_megabytes: float
    accuracy: str  # The first percentage that the process printed, if any.


def measure_process(arguments, environment=None):
    """Run Python with `arguments`, and return its `Measurement`."""
    start_time = perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    seconds = perf_counter() - start_time
    match = re.search(r"[\d.]+%", output)
    return Measurement(seconds, usage.ru_maxrss * RSS_UNIT_BYTES / 1e6, match[0] if match else "")


def measure_jobs(repeat_count):
    """Return each job's list of measurements."""
    data_directory = get_data_directory() / "scenes15"
    with TemporaryDirectory() as temporary_directory:
        environment = os.environ | {"SCENEWORDS_CACHE": temporary_directory}
        output_directory = Path(temporary_directory, "out")
        command = ["-m", "scenewords", "run", "--data", "scenes15", "--out", output_directory]
        jobs = {
            BASELINE_JOB: [*command, "--no-cache", "--no-report"],
            "course-style script": [PEERS_DIRECTORY / "course_style.py", data_directory],
            "--no-cache": [*command, "--no-cache"],
            "tuned peer": [PEERS_DIRECTORY / "tuned.py", data_directory],
            "cached": command,
            "cached, --no-report": [*command, "--no-report"],
        }
        measure_process(command, environment)  # Compiles the kernel and fills the caches.
        measurements = {name: [] for name in jobs}
        for _ in range(repeat_count):
            for name, arguments in jobs.items():
                measurements[name].append(measure_process(arguments, environment))
    return measurements


def main(repeat_count):
    measurements = measure_jobs(repeat_count)
    baseline_seconds = [run.seconds for run in measurements[BASELINE_JOB]]
    print(f"scenes15, median of {repeat_count} repeats, {os.cpu_count()} cores")
    print(f"{'':24}{'seconds':>8}{'ratio':>7}{'(range)':>16}{'peak MB':>9}{'accuracy':>10}")
    for name, runs in measurements.items():
        seconds = [run.seconds for run in runs]
        ratios = [time / baseline for time, baseline in zip(seconds, baseline_seconds, strict=True)]
        ratio_range = f"({min(ratios):.2f} to {max(ratios):.2f})"
        peak_megabytes = max(run.peak_megabytes for run in runs)
        print(
            f"{name:24}{median(seconds):8.2f}{median(ratios):7.2f}{ratio_range:>16}"
            f"{peak_megabytes:9.0f}{runs[0].accuracy:>10}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
