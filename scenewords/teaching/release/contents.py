"""The files of each zip. A file that is neither named here nor linked by a lesson stays out.

scenewords/ is the same for every assignment. What differs is in course/, beside it.
"""

import json
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from scenewords.course.loading import serialize_release
from scenewords.course.registry import Course
from scenewords.runtime.discovery import PACKAGE_DIRECTORY, get_installed_root
from scenewords.runtime.worker.loader import read_sources
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.gradescope import SETTINGS_FILE, VISIBLE_PACKS_DIRECTORY
from scenewords.teaching.pack_cache import CachedPackBuilder
from scenewords.teaching.release.links import collect_linked_files
from scenewords.teaching.release.notebooks import create_student_notebook
from scenewords.teaching.release.stubs import generate_stubs
from scenewords.teaching.templating import render_template

type Files = dict[str, bytes]

STUDENT_PACKAGES = ("cli", "course", "grading", "notebook", "runtime", "utils", "vision")
TOOLKIT_PATTERNS = (
    "*.py",
    *(f"{package}/**/*.py" for package in STUDENT_PACKAGES),
    "vision/datasets/manifests/*.csv",
    "notebook/draw/vlfeat.npz",
    "notebook/explore/*.css",
    "notebook/explore/*.js",
    "notebook/page/static/*",
    "vision/report/report.html.jinja",
)
STUB_GENERATOR = "scenewords/course/stubs.py"  # It spells out the markers that no student file has.
PROJECT_FILES = ("LICENSE", "environment.yml", "tests/autograder/test_exercises.py")
GRADESCOPE_SCRIPTS = ("setup.sh", "run_autograder")
UNUSED_ON_GRADESCOPE = (
    "anywidget",
    "huggingface-hub",
    "jupyterlab",
    "math-core",
    "mistune",
    "openpyxl",
    "safetensors",
    "tornado",
    "voila",
)


def build_visible_packs(assignment: Assignment) -> dict[str, bytes]:
    """Return each exercise's visible cases, with the results of the assignment's solutions."""
    builder = CachedPackBuilder.from_course(assignment.course, assignment.solutions)
    return {
        name: builder.build_visible_pack(exercise)
        for name, exercise in assignment.case_exercises.items()
    }


def collect_student_files(assignment: Assignment, visible_packs: Mapping[str, bytes]) -> Files:
    files = _read_toolkit(TOOLKIT_PATTERNS)
    del files[STUB_GENERATOR]
    files |= serialize_release(assignment.create_course(visible_packs))
    files |= _read_files(get_installed_root(), PROJECT_FILES)
    files |= {f"starter/{name}": stub for name, stub in generate_stubs(assignment).items()}
    for lesson in assignment.lessons:
        path = assignment.notebooks / f"{lesson}.ipynb"
        files[f"notebooks/{path.name}"] = create_student_notebook(path, assignment)
    files["README.md"] = render_template("student-readme.md", assignment=assignment)
    files["pyproject.toml"] = render_template(
        "student-pyproject.toml", project=_read_project_table()
    )
    return files | collect_linked_files(files, assignment)


def collect_gradescope_files(
    assignment: Assignment, course: Course, visible_packs: Mapping[str, bytes]
) -> Files:
    """The packs of `course` include the hidden cases."""
    files = _read_toolkit([*TOOLKIT_PATTERNS, "teaching/**/*.py"])
    files |= serialize_release(course)
    notice = render_template("gradescope-notice.txt", assignment=assignment).decode()
    settings = {"visibility": assignment.hidden_results, "notice": " ".join(notice.split())}
    files[SETTINGS_FILE] = json.dumps(settings).encode()
    for name, pack in visible_packs.items():
        files[f"{VISIBLE_PACKS_DIRECTORY}/{name}.pack"] = pack
    for name, source in read_sources(assignment.solutions).items():
        files[f"solutions/{name}"] = source
    requirements = [
        f"{requirement}\n"
        for requirement in _read_project_table()["dependencies"]
        if not requirement.startswith(UNUSED_ON_GRADESCOPE)
    ]
    files["requirements.txt"] = "".join(requirements).encode()
    return files | {name: render_template(name) for name in GRADESCOPE_SCRIPTS}


def _read_toolkit(patterns: Iterable[str]) -> Files:
    files = _read_files(PACKAGE_DIRECTORY, patterns)
    return {f"scenewords/{name}": contents for name, contents in files.items()}


def _read_files(directory: Path, patterns: Iterable[str]) -> Files:
    """Return the files that match `patterns`, except hidden ones, by relative path."""
    files = {}
    for pattern in patterns:
        for path in directory.glob(pattern):
            relative_path = path.relative_to(directory)
            if not any(part.startswith(".") for part in relative_path.parts):
                files[relative_path.as_posix()] = path.read_bytes()
    return files


def _read_project_table() -> dict[str, Any]:
    text = (get_installed_root() / "pyproject.toml").read_text(encoding="utf-8")
    return tomllib.loads(text)["project"]
