"""Time `scenewords grade` on a synthetic class, beside a student's own `scenewords check`.

Usage: python -m benchmarks.grading [STUDENT_COUNT] [--baseline CHECKOUT]. With --baseline, it times
that checkout's `grade` on the same class instead of `check`. Needs Linux and bubblewrap.
"""

import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import psutil

from tests.support.cohort import (
    build_answered_notebook,
    encode_random_png,
    write_class_download,
    write_files,
)
from tests.support.course import LESSONS
from tests.support.paths import ROOT
from tests.support.teaching import read_grade_rows

SLOW_PROFILES = ("hangs", "doubleloop")


def measure_command(*arguments, cwd, checkout=ROOT):
    """Return a command's wall time in seconds, and the peak memory of its main process in MB."""
    start_time = perf_counter()
    peak_bytes = 0
    command = [sys.executable, "-m", "scenewords", *arguments]
    environment = os.environ | {"PYTHONPATH": str(checkout), "SCENEWORDS_CACHE": f"{cwd}/.cache"}
    process = psutil.Popen(command, cwd=cwd, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak_bytes = max(peak_bytes, process.memory_info().rss)
        sleep(0.01)
    return perf_counter() - start_time, peak_bytes / 10**6


def measure_checks(sources_by_profile, directory):
    """Return the seconds that `scenewords check` takes on each profile, in a student's copy."""
    measure_command("release", "--out", "release", cwd=directory)
    student_directory = directory / "student"
    shutil.unpack_archive(directory / "release/student.zip", student_directory)
    check_seconds = {}
    for profile, sources in sources_by_profile.items():
        write_files(student_directory / "starter", sources)
        repeat_count = 1 if profile in SLOW_PROFILES else 3
        times = [measure_command("check", cwd=student_directory)[0] for _ in range(repeat_count)]
        check_seconds[profile] = median(times)
    return check_seconds


def measure_grading(download, expected, directory, checkout=ROOT, is_released=False):
    """Print and return the seconds of `checkout`'s first `grade` in the new `directory`."""
    directory.mkdir()
    measure = partial(measure_command, cwd=directory, checkout=checkout)
    if is_released:  # It leaves the case packs in the cache.
        measure("release", "--out", "release")
    seconds, megabytes = measure("grade", download, "--out", "out")
    rows = read_grade_rows(directory / "out/grades.csv")
    actual = {student: (row["status"], float(row["total"])) for student, row in rows.items()}
    mismatches = {
        student: actual.get(student)
        for student, (_, status, total) in expected.items()
        if actual.get(student) != (status, total)
    }
    cached_seconds, _ = measure("grade", download, "--out", "out")
    print(f"{checkout}: {len(rows)} rows in {seconds:.1f} s and {megabytes:.0f} MB.")
    print(f"Wrong rows: {mismatches or 'none'}. A second run takes {cached_seconds:.1f} s.")
    return seconds


def main(student_count, baseline, is_released, directory):
    figure = encode_random_png(200)  # About the size of a lesson's figure.
    notebooks = {
        f"notebooks/{lesson}.ipynb": build_answered_notebook(lesson, "So. " * 99, figure)
        for lesson in LESSONS[:6]
    }
    download = directory / "class.zip"
    expected, sources = write_class_download(download, student_count, notebooks)
    seconds = measure_grading(download, expected, directory / "current", ROOT, is_released)
    if baseline:
        baseline_seconds = measure_grading(
            download, expected, directory / "baseline", baseline.resolve(), is_released
        )
        print(f"This checkout takes {seconds / baseline_seconds:.2f} of the baseline's time.")
        return

    check_seconds = measure_checks(sources, directory)
    profiles = [profile for profile, _, _ in expected.values() if profile in check_seconds]
    baselines = {
        "the class's own, on average": mean(check_seconds[profile] for profile in profiles),
        "a right answer with scikit-learn": check_seconds["sklearn"],
        "the solutions": check_seconds["reference"],
    }
    for name, baseline_seconds in baselines.items():
        print(f"{seconds / baseline_seconds:6.1f} checks of {name} ({baseline_seconds:.2f} s)")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("student_count", nargs="?", type=int, default=100)
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT")
    parser.add_argument(
        "--released", dest="is_released", action="store_true", help="run `release` first, untimed"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as temporary_directory:
        main(**vars(options), directory=Path(temporary_directory))
