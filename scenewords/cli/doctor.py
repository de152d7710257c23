"""Diagnose an installation. Works even if NumPy does not import."""

import re
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, distribution, requires
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from tempfile import TemporaryFile
from typing import Literal, NamedTuple

lazy from jupyter_client.kernelspec import KernelSpecManager
lazy from jupyter_core.paths import jupyter_data_dir

from scenewords.cli import teaching
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.shell import format_command
lazy from scenewords.course.loading import find_course, load_course
lazy from scenewords.course.workspace import find_workspace
lazy from scenewords.grading.api import check
lazy from scenewords.runtime.discovery import find_workspace_root
lazy from scenewords.teaching.sandbox import build_bubblewrap_command
lazy from scenewords.utils.storage import get_cache_directory
lazy from scenewords.vision.datasets.registry import DATASETS
lazy from scenewords.vision.descriptors.dino import weights


class DiagnosticResult(NamedTuple):
    status: Literal["ok", "optional", "problem", ""]  # An empty status continues the previous line.
    message: str


def run_diagnostics() -> Iterator[DiagnosticResult]:
    """Yield the result of each diagnostic. One that raises has found a problem."""
    diagnostics = {
        "libraries": _diagnose_libraries,
        "sift": _diagnose_sift,
        "workspace": _diagnose_workspace,
        "checks": _diagnose_grader,
        "kernel": _diagnose_kernel,
        "cache": _diagnose_cache,
        "data": _diagnose_data,
        "weights": _diagnose_weights,
        "vlfeat": _diagnose_vlfeat,
    }
    if teaching.is_available():
        diagnostics["sandbox"] = _diagnose_sandbox
    if find_workspace_root(Path.cwd()) is None:
        del diagnostics["checks"]  # It would repeat the problem of "workspace".
    for subject, diagnose in diagnostics.items():
        try:
            status, message = diagnose()
        except ScenewordsError as error:
            status = "problem"
            message = str(error)
        except Exception as error:
            status = "problem"
            message = f"Cannot test the {subject} ({error}). Fix the problems above first."
        first_line, *other_lines = message.split("\n")
        yield DiagnosticResult(status, first_line)
        yield from (DiagnosticResult("", line) for line in other_lines)


def _diagnose_libraries() -> DiagnosticResult:
    missing = []
    for requirement in requires("scenewords") or []:
        try:
            if "extra ==" not in requirement:
                distribution(re.split(r"[^\w-]", requirement)[0])
        except PackageNotFoundError:
            missing.append(requirement)
    if missing:
        remedy = _format_install_commands(missing)
        return DiagnosticResult("problem", f"Libraries are missing. {remedy}")
    return DiagnosticResult("ok", f"Python {sys.version.split()[0]} has all the libraries.")


def _format_install_commands(requirements: list[str]) -> str:
    """Return the commands that install into this environment. One made by uv has no pip."""
    pip_command = format_command(sys.executable, "-m", "pip", "install", *requirements)
    if find_spec("pip"):
        return pip_command
    if which("uv"):
        return format_command("uv", "pip", "install", "--python", sys.executable, *requirements)
    ensurepip_command = format_command(sys.executable, "-m", "ensurepip")
    return f"So is pip. {ensurepip_command}\nThen install them. {pip_command}"


def _diagnose_sift() -> DiagnosticResult:
    # In another process, since incompatible libraries may crash it.
    code = "import scenewords, seaborn, sklearn.svm; scenewords.dense_sift([range(20)] * 20)"
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, errors="replace")
    if process.returncode:
        error_lines = process.stderr.strip().splitlines()
        cause = error_lines[-1] if error_lines else "Python crashed"
        remedy = "Install scenewords again, in a new environment or with uv's --reinstall."
        return DiagnosticResult("problem", f"The numerical libraries fail ({cause}). {remedy}")
    return DiagnosticResult("ok", "The libraries load, and dense SIFT runs.")


def _diagnose_workspace() -> DiagnosticResult:
    root = find_workspace()
    course = load_course(root)
    names = [f"starter/{module}.py" for module in course.modules]
    names += [f"notebooks/{lesson}.ipynb" for lesson in course.lessons]
    if missing := [name for name in names if not (root / name).is_file()]:
        if course.is_release:
            remedy = "Copy them from the zip that you were given."
        else:
            command = format_command("scenewords", "init", root)
            remedy = f"`init` restores them and changes nothing else. {command}"
        return DiagnosticResult("problem", f"Missing: {', '.join(missing)}. {remedy}")
    return DiagnosticResult("ok", f"Your workspace is {root}")


def _diagnose_grader() -> DiagnosticResult:
    course = find_course()
    check(next(iter(course.exercises)), course=course)
    return DiagnosticResult("ok", "Checks run.")


def _diagnose_kernel() -> DiagnosticResult:
    kernel_spec = KernelSpecManager().get_kernel_spec("python3")
    python = Path(kernel_spec.argv[0])
    if python.is_absolute() and python.parent != Path(sys.executable).parent:
        # The user's own kernel spec would still take precedence over one in this environment.
        is_user_spec = Path(kernel_spec.resource_dir).is_relative_to(jupyter_data_dir())
        scope = "--user" if is_user_spec else "--sys-prefix"
        command = format_command(sys.executable, "-m", "ipykernel", "install", scope)
        remedy = f"Replace the kernel spec in {kernel_spec.resource_dir}. {command}"
        message = f"Notebooks would run on another Python, {python}. {remedy}"
        return DiagnosticResult("problem", message)
    return DiagnosticResult("ok", "Notebooks run on this Python.")


def _diagnose_cache() -> DiagnosticResult:
    directory = get_cache_directory()
    try:
        directory.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=directory).close()
    except OSError as error:
        remedy = "Set SCENEWORDS_CACHE to a directory that you can write to."
        message = f"Cannot write to {directory} ({error.strerror}). {remedy}"
        return DiagnosticResult("problem", message)
    return DiagnosticResult("ok", f"The cache is {directory}")


def _diagnose_data() -> DiagnosticResult:
    if DATASETS["scenes15"].is_ready():
        return DiagnosticResult("ok", "The lessons use the photographs of scenes15.")
    remedy = "For photographs, run: scenewords data fetch scenes15"
    return DiagnosticResult("optional", f"The lessons use synthetic images. {remedy}")


def _diagnose_weights() -> DiagnosticResult:
    if weights.has_valid_weights():
        return DiagnosticResult("ok", "The weights of DINOv2 are here, with the expected SHA-256.")
    if weights.has_weights():
        message = f"{weights.get_weights_path()} is damaged."
        return DiagnosticResult("problem", f"{message} Replace it with: {weights.FETCH_COMMAND}")
    message = "Only lesson 12 and descriptor=dino need the weights of DINOv2."
    return DiagnosticResult("optional", f"{message} For them, run: {weights.FETCH_COMMAND}")


def _diagnose_vlfeat() -> DiagnosticResult:
    if find_spec("cyvlfeat"):
        return DiagnosticResult("ok", "cyvlfeat is installed.")
    return DiagnosticResult("optional", "cyvlfeat is not installed. Only sift=vlfeat needs it.")


def _diagnose_sandbox() -> DiagnosticResult:
    try:
        build_bubblewrap_command()
    except ScenewordsError as error:
        return DiagnosticResult("optional", f"Only `grade` needs a sandbox. {error}")
    return DiagnosticResult("ok", "The sandbox of `grade` starts.")
