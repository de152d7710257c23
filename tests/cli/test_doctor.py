"""The commands that `doctor` prints are run in real shells."""

import json
import os
import shutil
import subprocess
import sys
import venv
from importlib.metadata import PackageNotFoundError
from pathlib import Path

import pytest

from scenewords.cli import doctor, teaching
from scenewords.teaching.sandbox import build_bubblewrap_command
from scenewords.utils.shell import format_command

DIAGNOSE_GRADER = doctor._diagnose_grader  # A fixture replaces it.
POWERSHELL = shutil.which("pwsh") or shutil.which("powershell")
PRINT_ARGUMENTS = "import json, sys\nprint(json.dumps(sys.argv[1:]))\n"


def get_first_problem():
    """Return the lines of the first problem that `doctor` finds."""
    results = doctor.run_diagnostics()
    lines = [next(message for status, message in results if status == "problem")]
    for status, message in results:
        if status:
            break
        lines.append(message)
    return lines


@pytest.fixture(autouse=True)
def _skip_slow_diagnostics(monkeypatch):
    monkeypatch.delenv("PSModulePath", raising=False)
    for name in ("_diagnose_sift", "_diagnose_grader"):
        monkeypatch.setattr(doctor, name, lambda: doctor.DiagnosticResult("ok", ""))


@pytest.mark.slow
@pytest.mark.parametrize("shell", ["system", "powershell"] if POWERSHELL else ["system"])
@pytest.mark.parametrize("name", ["plain", "my côurse (2)", "it's $HOME & `x`", "it\u2019s"])
def test_command_passes_its_arguments_unchanged(tmp_path, monkeypatch, shell, name):
    monkeypatch.setenv("PSModulePath", str(tmp_path))
    venv.create(tmp_path / name, symlinks=os.name != "nt")
    python = next((tmp_path / name).glob("*/python.exe" if os.name == "nt" else "bin/python"))
    (tmp_path / "echo.py").write_text(PRINT_ARGUMENTS)
    arguments = ["numba>=0.68,<1", "--sys-prefix", str(tmp_path / name)]
    lines = format_command(python, "echo.py", *arguments).splitlines()
    if shell == "system":
        output = subprocess.check_output(lines[0].partition(": ")[2], shell=True, cwd=tmp_path)
    else:
        command = [POWERSHELL, "-NoProfile", "-Command", lines[-1].partition(": ")[2]]
        output = subprocess.check_output(command, cwd=tmp_path)
    assert json.loads(output) == arguments


def test_windows_command_has_a_form_for_cmd_and_one_for_powershell(monkeypatch):
    monkeypatch.setenv("PSModulePath", "modules")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        text = format_command(r"C:\My Course\python.exe", "-m", "pip", "install", "av>=19")
    assert text.splitlines() == [
        r'Run: "C:\My Course\python.exe" -m pip install "av>=19"',
        r"Or, in PowerShell: & 'C:\My Course\python.exe' -m pip install 'av>=19'",
    ]


@pytest.mark.parametrize(
    ("installers", "expected_commands"),
    [
        ({"pip", "uv"}, ["python -m pip install"]),
        ({"uv"}, ["uv pip install --python python"]),
        (set(), ["python -m ensurepip", "python -m pip install"]),
    ],
)
def test_missing_library_is_installed_with_an_available_installer(
    monkeypatch, installers, expected_commands
):
    def get_distribution_except_numba(name):
        if name == "numba":
            raise PackageNotFoundError

    monkeypatch.setattr(doctor, "distribution", get_distribution_except_numba)
    monkeypatch.setattr(doctor, "find_spec", installers.__contains__)
    monkeypatch.setattr(doctor, "which", installers.__contains__)
    monkeypatch.setattr(sys, "executable", "python")
    lines = get_first_problem()
    for line, expected in zip(lines, expected_commands, strict=True):
        assert line.partition("Run: ")[2].startswith(expected)
    assert "numba>=" in lines[-1]


def test_missing_workspace_is_one_problem(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.anchor)
    monkeypatch.setattr(doctor, "_diagnose_grader", DIAGNOSE_GRADER)
    [problem] = [message for status, message in doctor.run_diagnostics() if status == "problem"]
    assert "scenewords init" in problem


@pytest.mark.parametrize("can_grade", [True, False])
def test_missing_sandbox_is_optional_and_needs_the_grade_command(workspace, monkeypatch, can_grade):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(teaching, "is_available", lambda: can_grade)
    monkeypatch.setattr(doctor, "build_bubblewrap_command", build_bubblewrap_command.__wrapped__)
    statuses = [status for status, message in doctor.run_diagnostics() if "bubblewrap" in message]
    assert statuses == (["optional"] if can_grade else [])


@pytest.mark.slow
def test_remedy_replaces_the_user_kernel_spec(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")
    spec_path = Path(tmp_path, "jupyter/kernels/python3/kernel.json")
    spec_path.parent.mkdir(parents=True)
    spec_path.write_text(json.dumps({"argv": [str(tmp_path / "old/python")]}))
    command = get_first_problem()[0].partition("Run: ")[2]
    assert command.endswith("--user")  # Else the command would modify the tests' environment.
    subprocess.run(command, shell=True, check=True)
    assert "problem" not in [status for status, _ in doctor.run_diagnostics()]
