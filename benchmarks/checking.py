"""Time `scenewords check` against starting Python and importing the exercise's module.

Usage: python benchmarks/checking.py [DIRECTORY]. The directory is a complete submission.
"""

import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from scenewords.course.loading import load_course

REPEAT_COUNT = 5


def time_python(arguments, cwd):
    """Return the seconds that a Python process with `arguments` takes."""
    start_time = perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=cwd, check=True, stdout=subprocess.DEVNULL)
    return perf_counter() - start_time


def compare_with_import(directory, modules, exercise_names):
    """Return a table row: the median seconds of importing and of checking, and their ratio."""
    import_code = "import " + ", ".join(f"{directory.name}.{module}" for module in modules)
    check_arguments = ["-m", "scenewords", "check", *exercise_names, "--submission", directory]
    import_times = []
    check_times = []
    ratios = []
    for _ in range(REPEAT_COUNT):
        import_times.append(time_python(["-c", import_code], cwd=directory.parent))
        check_times.append(time_python(check_arguments, cwd=directory.parent))
        ratios.append(check_times[-1] / import_times[-1])
    return f"{median(import_times):8.2f}{median(check_times):9.2f}{median(ratios):7.2f}"


def main(submission="solutions"):
    directory = Path(submission).resolve()
    print(f"{'':25}import s  check s  ratio")
    course = load_course(None)
    for name, exercise in course.exercises.items():
        print(f"{name:25}{compare_with_import(directory, [exercise.module], [name])}")
    print(f"{'all':25}{compare_with_import(directory, course.modules, [])}")


if __name__ == "__main__":
    main(*sys.argv[1:])
